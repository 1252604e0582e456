"""Playing a comparison of two bots on as many workers as fit in memory."""

from collections.abc import Generator
from pathlib import Path

from arena.formats.compare import Comparison
from arena.hosting.memory import memory_budget
from arena.kit.compare.matchup import Matchup
from arena.league.comparing import compare
from arena.rating import SequentialTest
from arena.runner.batching import UnitSize
from arena.runner.executors import open_executor
from arena.runner.workers import all_cores


def comparisons(
    matchup: Matchup,
    submissions: Path,
    seed: str,
    test: SequentialTest,
    workers: int | None = None,
    batch: int = UnitSize.matches,
) -> Generator[Comparison, None, None]:
    """Play two bots against each other, and yield the running result. The last one is final.

    Closing the generator ends every process that it started.
    """
    with open_executor(submissions, workers or workers_that_fit(matchup)) as executor:
        table, conditions = matchup.table, matchup.conditions
        yield from compare(table, matchup.entrants, seed, test, conditions, executor, batch)


def workers_that_fit(matchup: Matchup) -> int:
    """Return how many worker processes fit in memory, from one up to the number of cores.

    Each worker keeps a process for every bot in every seat.
    """
    needed = min(matchup.memory, memory_budget(1))
    return next((n for n in range(all_cores(), 1, -1) if memory_budget(n) >= needed), 1)
