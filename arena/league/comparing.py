"""Playing a comparison of two bots, for `arena compare` and for tuning."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace

import msgspec

from arena.formats.compare import Compare, Comparison, roles
from arena.hosting.pool import Conditions
from arena.league.admission import Admission, luck_version_of
from arena.league.inputs import RunInputs
from arena.league.loop import play
from arena.league.schedule import Schedule
from arena.match import Table
from arena.plugins.entrant import Entrant
from arena.rating import SequentialTest
from arena.runner.batching import UnitSize
from arena.runner.workers import Executor
from arena.store.records import Division, Manifest
from arena.store.schema import SCHEDULES
from arena.store.writer import Writer, in_memory_store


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
    kept: Writer | None = None,
) -> Iterator[Comparison]:
    """Play two bots to find the stronger, yielding the running result as matches finish.

    The last value is the final result. Any bots after the first two fill the other seats. With
    `kept`, the matches are saved there as a run. Comparisons that share an executor must have
    tables of different names, which keeps their bots' processes apart. To stop before the end,
    close the executor.
    """
    luck = luck_version_of(table.game) if test.adjusted else 0
    entrants = in_roles(bots)
    names = tuple(entrant.name for entrant in entrants)
    with nullcontext(kept) if kept else in_memory_store() as store:
        division = Division(
            *msgspec.structs.astuple(table),
            entrants=names,
            format=Compare.name,
            luck=luck,
            schedule=store.count(SCHEDULES),
        )
        format = Compare(division, seed, test, conditions.limits.strikes)
        inputs = RunInputs(seed, False, conditions, store.add_versions(entrants))
        schedule, run = Schedule(store, inputs, format), None
        for progress in play([schedule], executor, replace(executor.unit_size, matches=batch)):
            if kept and not progress.done:  # a step begins, and may be interrupted
                run = store.save_run(_manifest(inputs, schedule), run)
            if progress.played:
                yield format.so_far()
        if kept:
            store.save_run(_manifest(inputs, schedule), run)
        yield format.so_far()


def _manifest(inputs: RunInputs, schedule: Schedule) -> Manifest:
    """Return the record of a comparison, by which its matches can be listed and replayed."""
    admission = Admission(tuple(inputs.entrants.values()), (schedule.division(),), (), ())
    return admission.record("comparison", inputs)
