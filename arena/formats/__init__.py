"""Tournament formats, which decide who plays whom. Each is a class that picks the next deals."""

from collections.abc import Callable

from arena.errors import UsageError
from arena.formats.adaptive import Adaptive
from arena.formats.format import Format, LineupDeals
from arena.formats.gauntlet import Gauntlet
from arena.formats.knockout import Knockout
from arena.formats.ladder import Ladder
from arena.formats.round_robin import RoundRobin
from arena.standings import Standings
from arena.store.records import Division, Manifest

__all__ = ["FORMATS", "Format", "Knockout", "LineupDeals", "draw", "format_of"]

FORMATS: dict[str, type[Format]] = {
    each.name: each for each in (RoundRobin, Gauntlet, Adaptive, Knockout, Ladder)
}


def format_of(division: Division) -> Format:
    """Create the tournament format that the division names."""
    if division.format not in FORMATS:
        raise UsageError(
            "These matches were kept by `arena compare`, and are no league. "
            "Read them with `arena matches`, `arena replay` or `arena export`."
        )
    return FORMATS[division.format](division)


def draw(run: Manifest, division: Division, standings_of: Callable[[str], Standings]) -> Division:
    """Return a cup's division with its seeds set, from an earlier division's ranking or by lot.

    `standings_of` gives an earlier division's results, by its name.
    """
    ranks = {}
    if division.seeded_by and (source := standings_of(division.seeded_by)).scheduled:
        ranks = dict(zip(source.names, format_of(source.division).ranks(source), strict=True))
    return format_of(division).draw(run, ranks)
