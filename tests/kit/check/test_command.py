import json
import zipfile

import pytest

from arena.config import read_config
from arena.kit.check.setting import find_entrant, tables_for
from arena.kit.check.verdict import check
from tests.support import arena, bot_source, needs_node

PROGRAM = """
require("readline").createInterface({input: process.stdin}).on("line", (line) => {
  const {view} = JSON.parse(line);
  if (view) console.log(JSON.stringify(%s));
});
"""


def test_the_tables_are_every_size_under_every_preset():
    names = [table.name for table in tables_for(["pikopiko", "perudo"], None)]
    expected = [f"pikopiko-{n}p ({p})" for n in range(2, 8) for p in ("standard", "short")]
    expected += [
        f"perudo-{n}p ({p})" for n in range(2, 7) for p in ("pirate", "classic", "liars-dice")
    ]
    assert sorted(names) == sorted(expected)


def test_a_fault_at_one_size_and_preset_is_found_and_json_is_all_that_is_printed(contest):
    act = "print('noise'); assert not (view.rules.calza and len(view.dice_counts) == 5)"
    contest.add("entry.py", bot_source(act))
    report = json.loads(arena("check", "entry", "--json", cwd=contest.folder, status=1).stdout)
    assert (report["bot"], report["ok"], report["outcome"]) == ("entry", False, "excluded")
    assert "excluded from perudo-5p (classic):" in report["summary"]
    assert report["limits"]["move_seconds"] == 1


def test_a_zip_passes_in_numbered_steps(contest):
    with zipfile.ZipFile(contest.bots / "entry.zip", "w") as archive:
        archive.writestr("entry/bot.py", bot_source(top="import helper"))
        archive.writestr("entry/helper.py", "")
    contest.configure()
    done = arena("check", "bots/entry.zip", "--config", "league.yaml", cwd=contest.folder)
    lines = done.stdout.splitlines()
    assert [line[0] for line in lines if line.endswith(": ok")] == list("12345")
    assert lines[-1] == "entry would be accepted by league.yaml."


def test_a_bot_that_is_not_there_is_a_wrong_call(tmp_path):
    done = arena("check", "stedy", "--json", cwd=tmp_path, status=2)
    assert done.stdout == ""
    assert "Did you mean 'steady'?" in done.stderr


def test_a_submission_that_cannot_be_read_is_a_failed_check(contest):
    report = check(str(contest.add("entry.zip", "not a zip")), None, 60, print)
    assert (report.outcome, report.steps[0].status) == ("excluded", "failed")


def test_a_league_gives_its_parameters_even_when_the_other_entries_are_absent(contest, tmp_path):
    path = contest.add("entry.py", bot_source())
    bold = {"use": "bots/entry.py", "name": "bold", "params": {"limit": 2}}
    plain = {"use": "bots/entry.py", "params": {"limit": 1}}
    league = read_config(contest.configure(["rivals/*", "gone.py", bold, plain]).config)
    store = tmp_path / "store" / "submissions"

    entrant, notes = find_entrant(str(path), league, store)
    assert (entrant.name, entrant.params) == ("entry", {"limit": 1})
    assert "as bold" in notes[0]
    assert find_entrant("bold", league, store)[0].params == {"limit": 2}
    assert "does not enter it" in find_entrant("steady", league, store)[1][0]


def test_a_bot_for_another_game_has_no_place_in_the_league(checked):
    report = checked(bot_source(game="pikopiko"))
    assert not report.ok
    assert "it plays pikopiko, which no division there has" in report.summary


def test_a_missing_runtime_is_named(checked):
    report = checked("games: [perudo]\ncommand: [no-such-runtime]", "entry/bot.yaml")
    assert report.outcome == "excluded"
    assert "no-such-runtime" in report.steps[0].problems[0].message


@needs_node
@pytest.mark.parametrize(
    ("move", "outcome"),
    [("view.legal_actions[0]", "accepted"), ("{type: 'fold'}", "excluded")],
)
def test_a_program_is_checked_like_any_bot(contest, checked, move, outcome):
    contest.add("entry/bot.js", PROGRAM % move)
    report = checked("games: [perudo]\ncommand: [node, bot.js]", "entry/bot.yaml", seconds=20)
    assert report.outcome == outcome
    assert report.used["memory_mb"] > 0
