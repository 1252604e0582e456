"""Tournament formats, which decide who plays whom. Each is a class that picks the next deals."""

from arena.formats.adaptive import Adaptive
from arena.formats.format import Format, LineupDeals
from arena.formats.gauntlet import Gauntlet
from arena.formats.ladder import Ladder
from arena.formats.round_robin import RoundRobin
from arena.store.records import Division

__all__ = ["FORMATS", "Format", "LineupDeals", "format_of"]

FORMATS: dict[str, type[Format]] = {
    each.name: each for each in (RoundRobin, Gauntlet, Adaptive, Ladder)
}


def format_of(division: Division) -> Format:
    """Create the tournament format that the division names."""
    return FORMATS[division.format](division)
