"""Whatever the check accepts, a league's qualifier admits: at any limits, and under any load."""

import itertools
import random
import time
import types

import pytest

from arena.config import read_config
from arena.hosting.pool import Conditions, HostPool
from arena.kit.check.verdict import check
from arena.runner.qualifier import Trial, try_out
from arena.submissions import resolve_bot
from tests.support import bot_source

TOP = """
def spin(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end: pass
"""
# Each cost is far from every limit below, so that no verdict rests on the clock's noise.
LIMITS = [{}, {"move_seconds": 0.05}, {"match_seconds": 0.05}, {"memory_mb": 100}]
DEEDS = ["pass", "1 / 0", "return None", "os._exit(1)", "spin(0.12)", "self.kept = b'x' * 2**27"]
WHENS = [
    "self.moves == 1",
    "self.moves == 3",
    "self.moves == 1 and view.seat",
    "self.moves == 1 and len(view.dice_counts) == 3",
    "self.moves == 2 and len(view.dice_counts) == 2",
]
BID = "return view.legal_actions[0]"


def as_if_slower(monkeypatch, seconds):
    """Make the check's own clock lose this much at every look, as on a busy machine."""
    lost = itertools.count(0, seconds)
    clock = types.SimpleNamespace(monotonic=lambda: time.monotonic() + next(lost))
    for module in ("evidence", "meter", "sparring"):
        monkeypatch.setattr(f"arena.kit.check.{module}.time", clock)


def verdicts(contest, monkeypatch, seed):
    rng = random.Random(seed)
    act = f"self.moves += 1\nif {rng.choice(WHENS)}: {rng.choice(DEEDS)}\n{BID}"
    path = contest.add("entry.py", bot_source(act, TOP, "moves = 0"))
    sizes = rng.sample([2, 3, 4], rng.randint(1, 2))
    tables = [{"game": "perudo", "players": n, "rules": {"dice": 2}} for n in sizes]
    league = read_config(contest.configure(divisions=tables, limits=rng.choice(LIMITS)).config)
    as_if_slower(monkeypatch, rng.choice([0, 0.01, 100]))
    report = check(str(path), league, rng.choice([0.001, 0.2, 1]), lambda _: None)
    if not report.ok:
        return False
    assert report.matches >= len(tables)
    bot = resolve_bot(str(path), store := contest.folder / "store" / "submissions")
    trial = Trial(bot, tuple(d.table() for d in league.divisions), Conditions(league.limits, False))
    with HostPool(store) as pool:
        assert len(try_out(trial, pool).passed) == len(tables), (seed, act, report.summary)
    return True


@pytest.mark.parametrize(
    "seeds", [range(14), pytest.param(range(14, 60), marks=pytest.mark.slow)], ids=str
)
def test_what_the_check_accepts_the_qualifier_admits(contest, monkeypatch, seeds):
    accepted = [verdicts(contest, monkeypatch, seed) for seed in seeds]
    assert 2 < sum(accepted) < len(seeds) - 2
