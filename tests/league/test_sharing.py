"""A bot is blamed only for what it would do alone, and gains nothing from being tried again."""

import itertools
import re
import sys

import pytest

from arena.config import read_config
from arena.games import perudo
from arena.games.registry import find_game
from arena.hosting import player, wire
from arena.hosting.sharing import SharingRecord
from arena.kit.check.verdict import check
from arena.match import Limits
from arena.plugins.bot import Bot
from arena.plugins.generators import Switch
from tests.support import Contest, bot_source

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs the kernel's limits")

MATCHES = 48
TOP = """
import errno, tempfile, threading, numpy as np
print("started")
KEPT, LOCK = [], threading.Semaphore(20)
def files(count): return [open(__file__) for _ in range(count)]
"""
THREADS = """
threading.stack_size(32 << 20)
self.over = threading.Event()
for _ in range(6): threading.Thread(target=self.over.wait, daemon=True).start()
"""
# What each does in __init__. Alone it works, and the bot then plays as one that does nothing.
HABITS = {
    "files": "self.files = files(30)",
    "files, all at once": "self.files = files(110)",
    "leaked files": "KEPT.extend(files(30))",
    "wrapped": "try: self.files = files(30)\nexcept OSError as e: raise KeyError('no') from e",
    "failing later": "try: self.files = files(30)\nexcept OSError: pass\nself.files",
    "playing otherwise": "try: self.files = files(30)\nexcept OSError: self.rng.random()",
    "leaked, and caught": "try: KEPT.extend(files(30))\nexcept OSError: self.rng.random()",
    "threads": THREADS,
    "wrapped memory": "try: self.room = bytes(200 << 20)\nexcept MemoryError: pass\nself.room",
    "a lock": "LOCK.acquire()",
    "exits": "try: self.files = files(110)\nexcept OSError: os._exit(1)",
    "a full temporary folder": "self.file = tempfile.TemporaryFile(); self.file.truncate(20 << 20)",
    "a temporary name": "open(f'{tempfile.gettempdir()}/{len(KEPT) % 9}', 'x'); KEPT.append(1)",
    "a full disk": "KEPT.append(1)\nif len(KEPT) > 5: raise ExceptionGroup('', [OSError(28, '')])",
}


def entry(start="pass", act="", top=""):
    init = "def __init__(self):\n" + "".join(f"    {line}\n" for line in start.splitlines())
    return bot_source(act, TOP + top, init)


def league(contest, source, matches=MATCHES, **limits):
    contest.add("entry.py", source)
    return contest.configure(["steady", "bots"], matches, limits={"memory_mb": 200} | limits)


def starts(contest):
    return (contest.results / "logs/entry.log").read_text(encoding="utf-8").count("started")


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    return played(league(Contest(tmp_path_factory.mktemp("undisturbed")), entry()).play())


def played(outcome):
    assert not outcome.excluded
    return outcome.record()


@pytest.mark.parametrize(
    "habit",  # waiting for the lock takes seconds
    [pytest.param(each, marks=[pytest.mark.slow] * (each == "a lock")) for each in HABITS],
)
def test_what_only_adds_up_across_matches_changes_no_match(contest, undisturbed, habit):
    assert played(league(contest, entry(HABITS[habit]), move_seconds=0.5).play()) == undisturbed


@pytest.mark.slow
def test_open_weights_play_alike_in_a_check_and_on_any_workers(contest, undisturbed, monkeypatch):
    import numpy as np

    contest.add("entry/bot.py", entry("self.w = [np.load('w.npz') for _ in range(20)]"))
    np.savez(contest.bots / "entry/w.npz", w=np.arange(3))
    contest.configure(["steady", "bots"], MATCHES)
    assert played(contest.play()) == undisturbed
    assert played(contest.play(contest.folder / "two", workers=2, batch=6)) == undisturbed
    monkeypatch.setattr("arena.kit.check.evidence.MATCHES_A_GAME", MATCHES)
    assert check(str(contest.bots / "entry"), read_config(contest.config), 600, print).ok


PROGRAM = """
import json, sys
files = {}
for request in map(json.loads, sys.stdin):
    if "view" not in request:
        files.pop(request["match"], None)
        continue
    if request["match"] not in files:
        files[request["match"]] = [open(__file__) for _ in range(100)]
    print(json.dumps(request["view"]["legal_actions"][0]), flush=True)
"""


def test_a_program_that_dies_for_want_of_files_is_tried_again_too(contest):
    contest.add("entry/main.py", PROGRAM)
    contest.add("entry/bot.yaml", "games: [perudo]\ncommand: [python3, main.py]")
    outcome = contest.configure(["steady", "bots"], 16).play()
    assert len(played(outcome)) == 16 and not outcome.faults()
    assert "Too many open files" in (contest.results / "logs/entry.log").read_text(encoding="utf-8")


# A stand-in for a pause over a large heap, which takes long only once many matches have been seen.
PAUSE = """
import gc
def pause(phase, info):
    if phase == "start" and len(KEPT) > 10:
        end = time.process_time() + 0.3
        while time.process_time() < end: pass
gc.callbacks.append(pause)
"""


def test_a_collector_pause_that_other_matches_built_up_is_no_timeout(contest, undisturbed):
    source = entry("KEPT.append(1); gc.collect(0)", top=PAUSE)
    assert played(league(contest, source, move_seconds=0.2, strikes=0).play()) == undisturbed


def test_a_crowded_bot_gets_fewer_matches_at_once_and_then_keeps_its_hosts(contest):
    outcome = league(contest, entry(HABITS["files"]), 400).play(batch=20)
    assert len(outcome.matches) == 400 and not outcome.faults()
    assert starts(contest) < 15  # or each of the 20 batches would cost two


@pytest.mark.parametrize(
    "fault", ["raise OSError(errno.EMFILE, 'x')", "KEPT.extend(files(1)) or leak()"]
)
def test_a_bot_that_always_runs_short_is_blamed_and_costs_few_hosts(contest, fault):
    leak = "def leak():\n    while True: KEPT.extend(files(1))"
    outcome = league(contest, entry(act=f"if view.seat: {fault}", top=leak), 400).play()
    assert [(fault.seat, fault.kind) for _, fault, _ in outcome.faults()] == [(1, "error")] * 200
    assert starts(contest) < 30


def test_an_ordinary_error_is_not_tried_again(contest):
    outcome = league(contest, entry(act="if view.seat: print('raised'); 1 / 0")).play()
    log = (contest.results / "logs/entry.log").read_text(encoding="utf-8")
    assert len(outcome.faults()) == MATCHES // 2
    assert log.count("raised") == MATCHES // 2


def test_a_second_try_shows_no_host_the_same_dice_twice(contest):
    start = "print('host', HOST, 'seed', self.rng.getrandbits(60)); self.moves = 0; KEPT.append(1)"
    act = "self.moves += 1\nif self.moves == 3 and len(KEPT) > 1: raise OSError(errno.EMFILE, 'x')"
    outcome = league(contest, entry(start, act, "HOST = os.urandom(8).hex()"), 12).play()
    log = (contest.results / "logs/entry.log").read_text(encoding="utf-8")
    seen = re.findall(r"host (\w+) seed (\d+)", log)
    assert not outcome.faults()
    assert len(seen) == len(set(seen)) > len({seed for _, seed in seen})


def test_time_spent_on_a_move_that_stands_is_not_given_back(contest):
    """It thinks, and asks for a second try in which it hurries to that point and thinks again."""
    act = """
        self.moves += 1
        if view.seat and self.moves == (1 if len(KEPT) > 1 else 2):
            end = time.process_time() + 0.12
            while time.process_time() < end: pass
            self.thought = True
        if view.seat and len(KEPT) > 1 and self.moves == 2:
            raise OSError(errno.EMFILE, "x")
        if self.moves == 1:
            return view.legal_actions[hasattr(self, "thought")]
    """
    source = entry("self.moves = 0; KEPT.append(1)", act)
    faults = league(contest, source, 4, match_seconds=0.2).play().faults()
    assert [(fault.seat, fault.kind) for _, fault, _ in faults] == [(1, "timeout")]


def test_an_error_counts_at_once_only_while_it_has_always_recurred():
    sharing, tried = SharingRecord(), []
    for count in range(100):
        tried += [count] * (not sharing.is_known("OSError in bot.py, line 3: a"))
        sharing.recurred("OSError in bot.py, line 3: b")
    assert tried == [*range(9), 16, 32, 64]
    assert not sharing.is_known("OSError in bot.py, line 4: a")
    sharing.cleared()
    assert not sharing.is_known("OSError in bot.py, line 3: a")


@pytest.mark.parametrize("phase", [0, 0.005, 0.015])
def test_a_tick_of_a_coarse_clock_is_not_charged_to_one_move(monkeypatch, tmp_path, phase):
    now, lengths = [phase], itertools.chain([0.001] * 200, [0.1])

    class Timed(Bot):
        def act(self, view):
            now[0] += next(lengths)
            return view.legal_actions[0]

    monkeypatch.setattr(player, "perf_counter", lambda: now[0])
    monkeypatch.setattr(player, "process_time", lambda: now[0] // (1 / 64) / 64)
    limits, view = Limits(move_seconds=0.005), perudo.position([1, 2, 3, 4, 5])
    host = player.RequestHandler(Timed, {}, find_game("perudo"), limits, tmp_path, Switch(), [0])
    answer = host.answer(wire.Request(list(range(200)), [view] * 200, [], [], []))
    assert max(answer.seconds) == pytest.approx(0.001)
    assert sum(answer.seconds) == pytest.approx(0.2, abs=2 / 64)
    assert host.answer(wire.Request([0], [view], [], [], [])).kind == "timeout"
