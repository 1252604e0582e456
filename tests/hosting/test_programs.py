"""Bots in other languages, through bot.yaml."""

import pytest

from arena.hosting.process import why_no_sandbox
from tests.support import ROOT, Contest, needs_node, needs_sandbox

pytestmark = needs_node

SCRIPT = """
const fs = require("fs");
const open = new Set();
require("readline").createInterface({{input: process.stdin}}).on("line", line => {{
  const request = JSON.parse(line);
  if (request.over) {{ if (!open.delete(request.match)) process.exit(9); return; }}
  open.add(request.match);
  const view = request.view;
  let move = view.legal_actions[(request.seed + view.total_dice) % view.legal_actions.length];
  if (view.dice.slice(0, 3).join() === "1,1,1") {{ {misdeed} }}
  console.log(JSON.stringify(move));
}});
"""
MISDEEDS = {
    "junk": ('console.log("thinking {"); console.log("[1]"); console.error("hm")', None),
    "illegal": ('move = {type: "bid", quantity: 2.5, face: 3}', "illegal"),
    "unknown": ('move = {type: "dance"}', "illegal"),
    "hangs": ("for (;;);", "timeout"),
    "no JSON": ("return console.log(move)", "timeout"),
    "silent": ("return", "timeout"),
    "exits": ("process.exit(2)", "crash"),
    "throws": ("view.nothing.here", "crash"),
}


def add_program(contest, name, misdeed, command="node"):
    contest.add(f"{name}/bot.yaml", f"games: [perudo]\ncommand: [{command}, bot.js]\n")
    contest.add(f"{name}/bot.js", SCRIPT.format(misdeed=misdeed))


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    contest = Contest(tmp_path_factory.mktemp("programs"))
    for name, (misdeed, _) in MISDEEDS.items():
        add_program(contest, name, misdeed)
    add_program(contest, "stranded", "", command="no-such-runtime")
    bots = ["steady", "bots", str(ROOT / "examples/counter")]
    gauntlet = {"format": "gauntlet", "opponents": ["steady"]}
    # A program that fails on its first request is given the time to start, so keep that short.
    contest.configure(bots, 12, gauntlet, limits={"move_seconds": 0.2, "startup_seconds": 1})
    return contest, contest.play(workers=2)


@pytest.mark.parametrize("name", MISDEEDS)
def test_a_program_is_under_the_same_faults(played, name):
    _, outcome = played
    kind = MISDEEDS[name][1]
    faults = [(fault.kind, match.moves) for bot, fault, match in outcome.faults() if bot == name]
    illegal = [match.moves for bot, _, match in outcome.faults() if bot == "illegal"]
    assert illegal
    assert faults == ([(kind, moves) for moves in illegal] if kind else [])


def test_other_output_goes_to_the_log(played):
    log = (played[0].results / "logs/junk.log").read_text(encoding="utf-8")
    assert "thinking {\n" in log and "[1]\n" in log and "hm\n" in log


def test_a_missing_runtime_is_named(played):
    assert list(played[1].excluded) == ["stranded"]
    assert "'no-such-runtime', which is not installed" in played[1].excluded["stranded"]


def test_the_sample_plays_without_a_fault(played):
    own = [match for match in played[1].matches if "counter" in match.bots]
    assert len(own) == 12 and not any(match.faults for match in own)
    assert played[1].manifest.sandbox == ("process" if why_no_sandbox() else "confined")


@needs_sandbox
def test_a_program_reads_its_own_folder_only(contest):
    add_program(contest, "reader", "")
    script = contest.bots / "reader/bot.js"
    reads = (
        f'require("fs").readFileSync("bot.yaml"); require("fs").readFileSync("{contest.config}");'
    )
    script.write_text(reads + script.read_text())
    reason = contest.configure(matches=2).play().excluded["reader"]
    assert "EACCES" in reason and "league.yaml" in reason


def test_a_program_plays_the_same_as_a_plain_process(contest, tmp_path, request):
    add_program(contest, "entry", "")
    forked = contest.configure(["steady", "bots"], 10, sandbox="off").play()
    request.getfixturevalue("portable_hosts")
    assert not forked.faults()
    assert contest.play(tmp_path / "portable").record() == forked.record()


def test_a_timeout_quotes_what_was_written_in_place_of_an_answer(played):
    details = {bot: fault.detail for bot, fault, _ in played[1].faults()}
    assert "It wrote \"{ type: '" in details["no JSON"]
    assert "flush its output" in details["silent"]
