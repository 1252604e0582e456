"""Having the frozen submissions play the stored matches again, to see who moves differently."""

import sys
from collections.abc import Callable, Iterator
from typing import NamedTuple

import msgspec

from arena.formats import format_of
from arena.hosting.pool import Conditions
from arena.house import VERSIONS
from arena.league.plan import deals_of
from arena.match import first_difference
from arena.match.rows import Row
from arena.plugins.entrant import Entrant
from arena.runner.batching import Batcher
from arena.runner.units import Deals, Pace, Played
from arena.runner.workers import Executor
from arena.store.archive import Archive
from arena.store.records import Division
from arena.submissions import intact

_FIRST_GUESS = Pace(0.05, 0)
_OF_TIMING = ("timeout", "memory")


class Departure(NamedTuple):
    bot: str
    match_id: str
    move: int
    """From 1."""
    timing: bool
    """It ran out of time or memory in just one of the two, which the seed cannot fix."""


def cannot_play_again(archive: Archive, entrant: Entrant) -> bool:
    plugin = entrant.plugin
    if plugin.kind == "house":
        return plugin.content != str(VERSIONS.get(plugin.target))
    return not intact(archive.submissions, plugin.content)


def departures(
    archive: Archive, executor: Executor, confined: bool, checked: Callable[[int], object]
) -> Iterator[Departure]:
    manifest = archive.manifest
    entrants = {e.name: e for e in manifest.entrants if not cannot_play_again(archive, e)}
    conditions = Conditions(msgspec.structs.replace(manifest.limits, strikes=sys.maxsize), confined)
    for division in manifest.divisions:
        paces = dict.fromkeys(entrants, _FIRST_GUESS)
        batcher = Batcher(division.table(), entrants, conditions, paces)
        yield from _in_division(archive, division, batcher, executor, checked)


def _in_division(
    archive: Archive,
    division: Division,
    batcher: Batcher,
    executor: Executor,
    checked: Callable[[int], object],
) -> Iterator[Departure]:
    lines = [x for x in archive.lineups(division) if batcher.entrants.keys() >= set(x.bots)]
    lineups, format = {line.id: line for line in lines}, format_of(division)
    stored: dict[tuple[int, int, int], Row] = {}

    def work() -> Iterator[Deals]:
        for line in lines:
            for rows in archive.rows(line):
                stored.update({row[:3]: row for row in rows})
                yield deals_of(format, line, sorted({row.deal for row in rows}))

    for played in executor.run(batcher.units(work(), executor.unit_size)):
        assert isinstance(played, Played)
        batcher.paces.update(played.paces)
        for row in played.rows:
            old = stored.pop(row[:3])
            if (old.moves, old.faults) != (row.moves, row.faults):
                now, before = (archive.match(division, lineups[r.lineup], r) for r in (row, old))
                if found := first_difference(now, before):
                    move, timing = len(found.position.moves) + 1, found.fault in _OF_TIMING
                    yield Departure(now.bots[found.seat], now.id, move, timing)
        checked(len(played.rows))
