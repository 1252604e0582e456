"""Perudo's `Game` class, and the hook that registers it."""

from collections.abc import Iterator, Sequence
from types import MappingProxyType

from arena.games.dice import Dice
from arena.games.perudo import drawing, encoding, style, words
from arena.games.perudo.bidding import ACTIONS, MOST_PLAYERS, Action, Bid, Challenge, Rules
from arena.games.perudo.events import BidMade, CalledCalza, Challenged, Revealed, RoundBegan
from arena.games.perudo.rules import State, View
from arena.games.protocol import Game
from arena.games.scene import Scene
from arena.games.values import Event
from arena.hooks import hookimpl


class Perudo(Game):
    """The game of Perudo: its presets and moves, and how to start, describe and draw a match."""

    name = "perudo"
    title = "Perudo"
    aliases = ("Dudo", "Liar's Dice")
    players = range(2, MOST_PLAYERS + 1)
    presets = MappingProxyType(
        {
            "pirate": Rules(),
            "classic": Rules(raises="free", palifico=True, calza=True),
            "liars-dice": Rules(raises="free", jokers="high"),
        }
    )
    view_type = View
    event_types = (RoundBegan, BidMade, Challenged, CalledCalza, Revealed)
    actions = ACTIONS
    counters = style.COUNTERS
    statistics = style.STATISTICS
    move_help = words.MOVE_HELP
    features = staticmethod(encoding.features)
    index_count = staticmethod(encoding.index_count)
    move_indices = staticmethod(encoding.move_indices)

    def start(self, rules: Rules, players: int, dice: Dice) -> State:
        return State.start(rules, players, dice)

    def fallback(self, view: View) -> Action:
        return Challenge() if view.bids else Bid(1, 2)

    def count_style(self, events: Sequence[Event], players: int) -> list[list[int]]:
        return style.count_style(events, players)

    def describe(self, event: Event, names: Sequence[str]) -> str:
        return words.describe(event, names)

    def describe_view(self, view: View, names: Sequence[str]) -> str:
        return words.describe_view(view, names)

    def draw(self, rules: Rules, players: int, events: Sequence[Event]) -> Iterator[Scene]:
        return drawing.draw(events)

    def write_move(self, action: Action) -> str:
        return words.write_move(action)

    def read_move(self, text: str, view: View) -> Action | None:
        return words.read_move(text)


@hookimpl
def arena_games() -> list[Game]:
    """Register Perudo with Arena."""
    return [Perudo()]
