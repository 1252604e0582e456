"""Who plays whom. A format is one class in one file, and says which deals to play next."""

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
    return _IN_CONFIGS[division.format](division)
