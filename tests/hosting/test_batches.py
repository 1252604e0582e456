"""A quick program gets its requests in batches, and plays as if it got them one at a time."""

import json
import random
import re

import msgspec
import pytest

from arena.games.registry import find_game
from arena.games.values import plain
from arena.hosting import json_cache
from arena.match import Match
from arena.match.rows import decode_numbers
from arena.store.archive import open_archive
from tests.hosting.both import add_program, checked
from tests.support import Contest

# Each program ends with one of the READERS, and does one of the HABITS in some positions.
PROGRAM = """\
import json, os, re, sys, time
def spin(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end: pass
def answer(line):
    if "view" not in (request := json.loads(line)): return
    view = request["view"]
    move = view["legal_actions"][request["seed"] % len(view["legal_actions"])]
    if request["seed"] % 11 == 0 and view["total_dice"] == 7:
        {habit}
    print(json.dumps(move), flush=True)
{reader}
"""
LINES = "for line in sys.stdin: answer(line)"
READERS = {
    "counts": """
rest = b""
while chunk := os.read(0, 1 << 16):
    *lines, rest = (rest + chunk).split(b"\\n")
    print("waiting", sum(b'"view"' in line for line in lines), file=sys.stderr)
    for line in lines: answer(line)
""",
    "takes each read for whole lines": """
while chunk := os.read(0, 4096):
    for line in chunk.splitlines():
        if b'"legal_actions"' in line:  # half a line gives another move, and no error
            print(re.findall(r'{"type"[^{}]*}', line.decode())[-1], flush=True)
""",
    "drops an unfinished line": """
while chunk := os.read(0, 8192):
    for line in chunk.split(b"\\n")[:-1]:
        if b'"over"' not in line and line.startswith(b'{"match"') or not line: answer(line)
""",
    "reorders": """
import threading
threading.Thread(target=threading.Event().wait, daemon=True).start()
rest = b""
while chunk := os.read(0, 1 << 16):
    *lines, rest = (rest + chunk).split(b"\\n")
    print("waiting", sum(b'"view"' in line for line in lines), file=sys.stderr)
    for line in reversed(lines): answer(line)
""",
    "answers only the last line": """
rest = b""
while chunk := os.read(0, 1 << 16):
    *lines, rest = (rest + chunk).split(b"\\n")
    for line in lines[-1:]: answer(line)
""",
}
HABITS = {
    "prints": ('print("thinking {")', None),
    "dies": ("sys.exit(3)", "crash"),
    "cheats": ('move = {"type": "bid", "quantity": 9, "face": 2}', "illegal"),
    "dances": ('move = {"type": "dance"}', "illegal"),
    "hangs": ("spin(9)", "timeout"),
    "ponders": ("spin(0.15)", None),
}


@pytest.fixture(scope="module")
def leagues(tmp_path_factory):
    """The same league played one move at a time and in batches, each as (results, outcome)."""
    contest = Contest(tmp_path_factory.mktemp("batches"))
    programs = {name: ("pass", reader) for name, reader in READERS.items()}
    programs |= {name: (habit, LINES) for name, (habit, _) in HABITS.items()}
    for name, (habit, reader) in programs.items():
        source = PROGRAM.format(habit=habit, reader=reader)
        add_program(contest, "[python3, bot.py]", {"bot.py": source}, name)
    gauntlet = {"format": "gauntlet", "opponents": ["steady"]}
    contest.configure(["steady", "bots"], 24, gauntlet, limits={"move_seconds": 0.4})
    played = []
    for quick_moves in (10**9, 1):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("arena.hosting.program_host._QUICK_MOVES_TO_BATCH", quick_moves)
            patch.setattr("arena.hosting.program_host._QUICK_SECONDS", 1)
            results = contest.folder / str(quick_moves)
            played.append((results, contest.play(results)))
    return played


def most_waiting(results, name):
    log = (results / f"logs/{name}.log").read_text(encoding="utf-8")
    return max(map(int, re.findall(r"waiting (\d+)", log)))


def test_only_a_program_with_one_thread_is_sent_several_requests_at_once(leagues):
    (singly, _), (batched, _) = leagues
    assert most_waiting(singly, "counts") == most_waiting(batched, "reorders") == 1
    assert most_waiting(batched, "counts") > 5


@pytest.mark.parametrize("name", [*READERS, *HABITS])
def test_a_program_has_the_same_moves_and_faults_in_batches(leagues, name):
    singly, batched = (
        {key: match for key, match in outcome.record().items() if name in match[0]}
        for _, outcome in leagues
    )
    assert len(singly) == 24 and batched == singly
    kinds = {kind for *_, faults in singly.values() for _, kind in faults}
    assert kinds == {HABITS.get(name, ("", None))[1]} - {None}


def test_a_slow_move_in_a_batch_is_charged_to_its_own_match(leagues):
    def slow_matches(results):
        with open_archive(results) as archive:
            lines = archive.lineups(archive.manifest.divisions[0])
            (line,) = (line for line in lines if "ponders" in line.bots)
            rows = [row for rows in archive.rows(line) for row in rows]
        tallies = {(row.deal, row.rotation): decode_numbers(row.tally) for row in rows}
        return {key for key, tally in tallies.items() if max(tally) > 60_000}  # microseconds

    singly, batched = (slow_matches(results) for results, _ in leagues)
    assert batched == singly != set()


def test_a_check_does_not_warn_a_program_that_cannot_take_batches(contest, monkeypatch):
    monkeypatch.setattr("arena.hosting.program_host._QUICK_MOVES_TO_BATCH", 1)
    monkeypatch.setattr("arena.hosting.program_host._QUICK_SECONDS", 1)
    source = PROGRAM.format(habit="pass", reader=READERS["drops an unfinished line"])
    add_program(contest, "[python3, bot.py]", {"bot.py": source})
    report = checked(contest.configure(["steady", "bots"]), "entry", matches=12)
    assert report.outcome == "accepted" and not any(step.problems for step in report.steps)


@pytest.mark.parametrize("name", ["perudo", "pikopiko"])
@pytest.mark.parametrize("cached", [7, 20_000])
def test_cached_json_is_the_plain_json(monkeypatch, name, cached):
    monkeypatch.setattr(json_cache, "_MOST_CACHED", cached)
    game, rng = find_game(name), random.Random(0)
    for number, rules in enumerate(game.presets.values()):
        match = Match(game, rules, 3, bytes([number]))
        while not match.result and len(match.moves) < 150:
            view, news = match.view(), match.news(match.to_move)
            written = msgspec.json.encode(
                [json_cache.json_fields(view), json_cache.cached_json(news)]
            )
            assert written.decode() == json.dumps(plain([view, news]), separators=(",", ":"))
            match.play(game.actions.index(rng.choice(view.legal_actions)))
