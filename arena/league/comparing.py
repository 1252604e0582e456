"""Playing a comparison of two bots, for `arena compare` and for tuning."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import msgspec

from arena.formats.compare import Compare, Comparison, roles
from arena.hosting.pool import Conditions
from arena.league.admission import luck_version_of
from arena.league.inputs import RunInputs
from arena.league.loop import play
from arena.league.schedule import Schedule
from arena.match import Table
from arena.plugins.entrant import Entrant
from arena.rating import SequentialTest
from arena.runner.batching import UnitSize
from arena.runner.workers import Executor
from arena.store.records import Division
from arena.store.writer import in_memory_store


def in_roles(bots: Sequence[Entrant]) -> tuple[Entrant, ...]:
    """Return the bots renamed after their roles: "new", "old", "field 0", "field 1" and so on.

    Their own names cannot be used, because two of the bots may have the same name.
    """
    pairs = zip(bots, roles(len(bots)), strict=True)
    return tuple(msgspec.structs.replace(bot, name=role) for bot, role in pairs)


def compare(
    table: Table,
    bots: Sequence[Entrant],
    seed: str,
    test: SequentialTest,
    conditions: Conditions,
    executor: Executor,
    batch: int = UnitSize.matches,
) -> Iterator[Comparison]:
    """Play two bots to find the stronger, yielding the running result as matches finish.

    The last value is the final result. Any bots after the first two fill the other seats, and no
    match is kept. Comparisons that share an executor must have tables of different names, which
    keeps their bots' processes apart. To stop before the end, close the executor.
    """
    luck = luck_version_of(table.game) if test.adjusted else 0
    entrants = in_roles(bots)
    names = tuple(entrant.name for entrant in entrants)
    division = Division(
        *msgspec.structs.astuple(table), entrants=names, format="compare", luck=luck
    )
    format = Compare(division, seed, test, conditions.limits.strikes)
    with in_memory_store() as store:
        inputs = RunInputs(seed, False, conditions, store.add_versions(entrants))
        size = replace(executor.unit_size, matches=batch)
        for progress in play([Schedule(store, inputs, format)], executor, size):
            if progress.played:
                yield format.so_far()
        yield format.so_far()
