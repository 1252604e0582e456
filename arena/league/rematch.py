"""Having the frozen submissions play the stored matches again, to see who moves differently."""

import sys
from collections.abc import Callable, Iterator
from typing import NamedTuple

import msgspec

from arena.hosting.pool import Conditions
from arena.house import VERSIONS
from arena.league.batching import Batcher
from arena.league.units import Pace, Played
from arena.league.workers import Executor
from arena.plugins.entrant import Entrant
from arena.store.archive import Archive
from arena.store.keys import DivisionKeys
from arena.store.match import Match
from arena.store.records import Division, Lineup, Row
from arena.submissions import intact

_FIRST_GUESS = Pace(0.05, 0)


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
        batcher = Batcher(
            division, DivisionKeys(manifest.seed, division), entrants, conditions, paces
        )
        yield from _in_division(archive, division, batcher, executor, checked)


def _in_division(
    archive: Archive,
    division: Division,
    batcher: Batcher,
    executor: Executor,
    checked: Callable[[int], object],
) -> Iterator[Departure]:
    lineups = {
        each.id: each
        for each in archive.lineups(division)
        if batcher.entrants.keys() >= set(each.bots)
    }
    stored: dict[tuple[int, int, int], Row] = {}

    def work() -> Iterator[tuple[Lineup, list[int]]]:
        for lineup in lineups.values():
            for rows in archive.rows(lineup):
                stored.update({(lineup.id, row.deal, row.rotation): row for row in rows})
                yield lineup, sorted({row.deal for row in rows})

    for played in executor.run(batcher.units(work(), executor.unit_size)):
        assert isinstance(played, Played)
        batcher.paces.update(played.paces)
        for replayed in played.rows:
            before, now = stored.pop(replayed[:3]), Row(*replayed[1:])
            if (before.moves, before.faults) != (now.moves, now.faults):
                lineup = lineups[replayed[0]]
                matches = (archive.match(division, lineup, row) for row in (before, now))
                yield from _first_difference(*matches)
        checked(len(played.rows))


def _first_difference(before: Match, now: Match) -> Iterator[Departure]:
    for number, (state, _) in enumerate(now.steps()):
        faults = [{(f.seat, f.kind) for f in m.faults if f.at == number} for m in (before, now)]
        if unshared := faults[0] ^ faults[1]:
            seat, kind = min(unshared)
            yield Departure(now.bots[seat], now.id, number + 1, kind in ("timeout", "memory"))
            return
        if before.moves[number : number + 1] != now.moves[number : number + 1]:
            yield Departure(now.bots[state.to_move or 0], now.id, number + 1, False)
            return
