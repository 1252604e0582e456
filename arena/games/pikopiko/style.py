"""Statistics of a Piko Piko player's style, counted from the events of a match."""

from collections.abc import Sequence

from arena.games.pikopiko.events import Busted, Took
from arena.games.pikopiko.rules import worms
from arena.games.protocol import Statistic
from arena.games.values import Event

COUNTERS = ("turns", "busts", "steals", "worms")
_TURNS, _BUSTS, _STEALS, _WORMS = range(len(COUNTERS))

STATISTICS = (
    Statistic("bust_rate", "Bust rate", "Turns that end in a bust.", "busts", "turns"),
    Statistic("steal_rate", "Steals", "Turns that take a rival's tile.", "steals", "turns"),
    Statistic(
        "worms_per_turn",
        "Worms a turn",
        "Worms on the tiles taken or stolen, over all turns.",
        "worms",
        "turns",
        percent=False,
    ),
)


def count_style(events: Sequence[Event], players: int) -> list[list[int]]:
    """Count each seat's turns, busts, steals and worms won in a match."""
    counts = [[0, 0, 0, 0] for _ in range(players)]
    for event in events:
        if type(event) is Took:
            own = counts[event.seat]
            own[_TURNS] += 1
            own[_STEALS] += event.victim is not None
            own[_WORMS] += worms(event.tile)
        elif type(event) is Busted:
            own = counts[event.seat]
            own[_TURNS] += 1
            own[_BUSTS] += 1
    return counts
