"""One comparison, from the first deal to the verdict."""

from collections.abc import Generator
from dataclasses import replace
from pathlib import Path

from arena.formats.compare import Compare, Comparison
from arena.hosting.pool import memory_budget
from arena.kit.compare.matchup import Matchup
from arena.league.plan import Plan, play_step, steps_to_play
from arena.league.terms import Terms
from arena.rating import SequentialTest
from arena.runner.batching import UnitSize
from arena.runner.executors import open_executor
from arena.runner.units import Pace
from arena.runner.workers import all_cores
from arena.store.writer import passing_store

_UNTIMED = Pace(1.0, 0)  # so that a first unit is one deal, however slow the bots are


def comparisons(
    matchup: Matchup,
    submissions: Path,
    seed: str,
    test: SequentialTest,
    workers: int | None = None,
    batch: int = UnitSize.matches,
) -> Generator[Comparison, None, None]:
    """How things stand as play goes on; the last is the result. Closing this ends every process."""
    division, conditions = matchup.division, matchup.conditions
    compare = Compare(division, seed, test, conditions.limits.strikes)
    with (
        passing_store() as store,
        open_executor(submissions, workers or _workers_that_fit(matchup)) as executor,
    ):
        terms = Terms(seed, False, conditions, store.add_versions(matchup.entrants))
        plan = Plan(store, terms, compare, dict.fromkeys(division.entrants, _UNTIMED))
        for _ in steps_to_play([plan]):
            for _ in play_step([plan], executor, replace(executor.unit_size, matches=batch)):
                compare.score(plan.standings)
                yield compare.so_far()
                if compare.done:
                    return
        yield compare.so_far()


def _workers_that_fit(matchup: Matchup) -> int:
    """Each worker keeps a host for every bot in every seat."""
    needed = min(matchup.memory, memory_budget(1))
    return next((n for n in range(all_cores(), 1, -1) if memory_budget(n) >= needed), 1)
