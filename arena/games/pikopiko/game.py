"""Piko Piko's `Game` class, and the hook that registers it."""

from collections.abc import Iterator, Sequence
from types import MappingProxyType

from arena.games.dice import Dice
from arena.games.pikopiko import drawing, encoding, style, words
from arena.games.pikopiko.events import Busted, Kept, Rolled, Took
from arena.games.pikopiko.rules import ACTIONS, Keep, Rules, State, View
from arena.games.protocol import Game
from arena.games.scene import Scene
from arena.games.values import Event
from arena.hooks import hookimpl


class PikoPiko(Game):
    """The game of Piko Piko: its presets and moves, and how to start, describe and draw a match."""

    name = "pikopiko"
    title = "Piko Piko"
    aliases = ("Pickomino", "Heckmeck", "Regenwormen")
    players = range(2, 8)
    presets = MappingProxyType({"standard": Rules(), "short": Rules(flip_returned=True)})
    view_type = View
    event_types = (Rolled, Kept, Took, Busted)
    actions = ACTIONS
    counters = style.COUNTERS
    statistics = style.STATISTICS
    move_help = words.MOVE_HELP
    features = staticmethod(encoding.features)
    move_indices = staticmethod(encoding.move_indices)

    def start(self, rules: Rules, players: int, dice: Dice) -> State:
        return State.start(rules, players, dice)

    def fallback(self, view: View) -> Keep:
        return Keep(view.legal_actions[0].face, stop=True)

    def count_style(self, events: Sequence[Event], players: int) -> list[list[int]]:
        return style.count_style(events, players)

    def describe(self, event: Event, names: Sequence[str]) -> str:
        return words.describe(event, names)

    def describe_view(self, view: View, names: Sequence[str]) -> str:
        return words.describe_view(view, names)

    def draw(self, rules: Rules, players: int, events: Sequence[Event]) -> Iterator[Scene]:
        return drawing.draw(players, events)

    def write_move(self, action: Keep) -> str:
        return words.write_move(action)

    def read_move(self, text: str, view: View) -> Keep | None:
        return words.read_move(text)


@hookimpl
def arena_games() -> list[Game]:
    """Register Piko Piko with Arena."""
    return [PikoPiko()]
