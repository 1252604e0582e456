"""The one loop that plays matches: for a league, a ladder, a final, a comparison or a search."""

import math
import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, takewhile, zip_longest
from typing import NamedTuple

from arena.league.schedule import Schedule
from arena.runner.luck import Measured
from arena.runner.sizes import UnitSize
from arena.runner.units import Played
from arena.runner.workers import Executor, Task


class Progress(NamedTuple):
    """How far the loop has come."""

    step: int
    """The number of the step, from 0. A step recurs if faults cut some of its units short."""
    due: int
    """How many matches the step had left when it began."""
    done: int
    """How many of those have been played since, or have turned out not to be needed."""
    played: Played | None = None
    """The unit that was just stored, if one was."""


def play(
    schedules: Sequence[Schedule],
    executor: Executor,
    size: UnitSize | None = None,
    *,
    seconds: float = math.inf,
) -> Iterator[Progress]:
    """Play divisions side by side, step by step, until no format wants more.

    This yields as each step begins, and after each result is stored. With `seconds`, it plays just
    one step, begins no unit after that time, and gives up the rest of the step. To stop at any
    other moment, close the executor: what is stored so far is kept.
    """
    for step in count():
        if not (due := sum(schedule.advance() for schedule in schedules)):
            return
        yield Progress(step, due, 0)
        try:
            for result in _play_step(schedules, executor, size or executor.unit_size, seconds):
                yield Progress(step, due, *result)
        finally:
            for schedule in schedules if seconds < math.inf else ():
                schedule.cut_step_short()
        if seconds < math.inf:
            return


def _play_step(
    schedules: Sequence[Schedule], executor: Executor, size: UnitSize, seconds: float
) -> Iterator[tuple[int, Played | None]]:
    """Play every division's current step. For each result, yield the matches done and the unit."""
    by_name = {schedule.format.division.name: schedule for schedule in schedules}
    done, end = 0, time.monotonic() + seconds

    def skipped(matches: int) -> None:
        nonlocal done
        done += matches

    passes = zip_longest(*(each.passes(size, skipped) for each in schedules), fillvalue=())
    tasks: Iterable[Task] = chain(*chain(*passes), *(each.measurements() for each in schedules))
    for result in executor.run(takewhile(lambda _: time.monotonic() < end, tasks)):
        assert isinstance(result, Played | Measured)
        schedule = by_name[result.table]
        schedule.add(result)
        if isinstance(result, Played):
            done += len(result.rows)
            yield done, result
        else:
            done += len(result.luck) * schedule.format.division.players
            yield done, None
