"""Schedules made by the formats alone, with no bot and no store."""

from arena.formats import format_of
from arena.standings import Standings
from arena.store.records import Division, Lineup


def schedule(names, players, matches, played=None, outdated=None, **more):
    """What a format asks for, given what was played before."""
    division = Division(
        "", "", 1, players, {}, entrants=tuple(sorted(names)), matches_per_bot=matches, **more
    )
    format, lines = format_of(division), []
    step = format.inherit(played or {}, outdated or {})
    while True:
        lines += [Lineup(0, bots, (), b"", "", deals) for bots, deals in step]
        standings = Standings(None, division, division.entrants, lines)
        if not (step := format.next(standings)):
            return standings.deals
