"""One comparison, from the first deal to the verdict."""

from collections.abc import Generator
from contextlib import closing
from pathlib import Path

from arena.hosting.pool import memory_budget
from arena.kit.compare.contest import Contest
from arena.kit.compare.deals import Deals
from arena.kit.compare.standing import Scorer, Standing
from arena.league.batching import UnitSize
from arena.league.workers import all_cores, local_executor
from arena.rating import SequentialTest


def standings(
    contest: Contest,
    store: Path,
    seed: str,
    test: SequentialTest,
    workers: int | None = None,
    batch: int = UnitSize.matches,
) -> Generator[Standing, None, None]:
    """How things stand as play goes on; the last is the result. Closing this ends every process."""
    deals = Deals(contest, seed, test.max_deals, batch)
    scorer = Scorer(test, deals.matches_a_deal, contest.conditions.limits.strikes)
    with closing(local_executor(store, workers or _workers_that_fit(contest))) as executor:
        yield from scorer.follow(deals.play(executor))


def _workers_that_fit(contest: Contest) -> int:
    """Each worker keeps a host for every bot in every seat."""
    needed = min(contest.memory, memory_budget(1))
    return next((n for n in range(all_cores(), 1, -1) if memory_budget(n) >= needed), 1)
