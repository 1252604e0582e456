"""Tournament formats, which decide who plays whom. Each is a class that picks the next deals."""

from arena.formats.adaptive import Adaptive
from arena.formats.format import Format, LineupDeals
from arena.formats.gauntlet import Gauntlet
from arena.formats.round_robin import RoundRobin
from arena.store.records import Division

__all__ = ["Format", "LineupDeals", "format_of"]

_IN_CONFIGS: dict[str, type[Format]] = {
    "round-robin": RoundRobin,
    "gauntlet": Gauntlet,
    "adaptive": Adaptive,
}


def format_of(division: Division) -> Format:
    """Create the tournament format that the division's config names."""
    return _IN_CONFIGS[division.format](division)
