"""The interface that a game implements: `Game`, and the `State` of a match in progress."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol, Self

from arena.games.dice import Dice
from arena.games.features import features_of
from arena.games.scene import Scene
from arena.games.values import Action, Event, Rules, View


class IllegalMove(ValueError):
    """Raised for a move that the rules do not allow in this position. The message says why."""


class State(Protocol):
    """A match in progress, hidden dice included."""

    to_move: int | None
    """The seat that must move next, or None when the match is over."""
    events: list[Event]
    """Every event of the match so far, in order. The referee adds its own `fault` events."""

    @property
    def places(self) -> tuple[int, ...] | None:
        """Each seat's place from 1, or None until the match ends. Ties share the better place."""

    def view(self) -> Any:
        """Return the view of the seat to move: everything that this player may know."""

    def apply(self, action: Any) -> None:
        """Play a move, or raise IllegalMove and change nothing."""

    def copy(self) -> Self:
        """Return a copy with a position of its own. It shares this match's source of dice."""


@dataclass(frozen=True)
class Statistic:
    """A measure of playing style for reports: the ratio of two of a game's `counters`.

    Attributes:
        key: The statistic's identifier, unique within its game.
        label, meaning: Its heading in a report, and a sentence that explains it.
        count, out_of: The names of the counters in the numerator and the denominator.
        percent: Whether the ratio is shown as a percentage.
    """

    key: str
    label: str
    meaning: str
    count: str
    out_of: str
    percent: bool = True


class Game(ABC):
    """The base class of a turn-based dice game. A subclass describes the game and starts matches.

    A game must be pure: no I/O, no clock and no random generator of its own.
    """

    name: str
    """The game's identifier, as configs and bots write it."""
    title: str
    """The game's name as it is shown to people."""
    aliases: tuple[str, ...] = ()
    """Other names by which a config or a bot may refer to the game."""
    version: int = 1
    """The version of the rules. Raise it when the same dice and moves would give another match."""
    players: range
    """The numbers of players that the game allows."""
    presets: Mapping[str, Rules]
    """Named sets of rules. The first is the default, and has every option at its default."""
    view_type: type[View]
    event_types: tuple[type[Event], ...]
    actions: Sequence[Action]
    """Every possible move. The store records a move as its index in this list, so only append."""
    counters: tuple[str, ...] = ()
    """The names of the per-seat counts that `count_style` returns."""
    statistics: tuple[Statistic, ...] = ()
    move_help: str = "Type a move's name, followed by its values."
    """The help text that tells a person how to type a move; see `read_move`."""
    luck_version: int = 0
    """The version of `luck`, or 0 if the game has none. Raise it when `luck`'s results change."""

    @property
    def default_rules(self) -> Rules:
        return next(iter(self.presets.values()))

    @abstractmethod
    def start(self, rules: Any, players: int, dice: Dice) -> State:
        """Return the state at the start of a new match, which takes all its rolls from `dice`."""

    @abstractmethod
    def fallback(self, view: Any) -> Action:
        """Return the move to play for a seat that has forfeited.

        The move must be legal, and must bring the match closer to its end.
        """

    def count_style(self, events: Sequence[Event], players: int) -> Sequence[Sequence[int]]:
        """Count how each seat played in a finished match: one value for each of `counters`."""
        return [()] * players

    def luck(self, rules: Any, players: int, matches: Sequence[Sequence[Event]]) -> tuple[Any, Any]:
        """Measure how much the dice helped each seat in each finished match.

        Return two arrays or nested lists. The first, indexed [match][i][j], is what the dice added
        to seat i's score against seat j, where finishing ahead scores 1 and behind 0. The second,
        indexed [match][i], is what they added to seat i's chance of first place.

        To compute luck, sum over all rolls the value of the position after the roll, minus the
        exact mean of that value over every possible roll. The value must not use anything that
        happened later, so that forfeiting cannot cancel a roll's luck.
        """
        raise NotImplementedError(f"{type(self).__name__} sets luck_version, so it needs luck()")

    def features(self, view: Any) -> Sequence[float]:
        """Encode a view as numbers from -1 to 1, for `arena.encode`.

        The length must be the same for every view with the same rules and number of seats.
        """
        return features_of(view, self.players[-1])

    def index_count(self, view: Any) -> int:
        """Return the length of `arena.action_mask`, which is fixed by the rules and seat count."""
        return len(self.actions)

    def move_indices(self, view: Any) -> Sequence[int]:
        """Return the index in `arena.action_mask` of each of `view.legal_actions`, in order."""
        return [self._positions[move] for move in view.legal_actions]

    @cached_property
    def _positions(self) -> Mapping[Action, int]:
        return {move: position for position, move in enumerate(self.actions)}

    def describe(self, event: Any, names: Sequence[str]) -> str:
        """Describe an event in one sentence. `names` has a name for each seat.

        The sentence may be shown to a player, so it must not reveal a private event's secrets.
        """
        who = f"{names[event.seat]}: " if hasattr(event, "seat") else ""
        shown = () if event.private else event.__struct_fields__
        facts = [f"{k} {getattr(event, k)}" for k in shown if k != "seat"]
        return who + ", ".join([event.type, *facts])

    def describe_view(self, view: Any, names: Sequence[str]) -> str:
        """Describe the position in a few lines of text, for a person who must move."""
        shown = [k for k in view.__struct_fields__ if k not in ("seat", "rules")]
        return "\n".join(f"{k}: {getattr(view, k)}" for k in shown)

    def draw(self, rules: Any, players: int, events: Sequence[Event]) -> Iterator[Scene]:
        """Yield one scene for each event, `fault` events included: the table after that event."""
        return (() for _ in events)

    def write_move(self, action: Any) -> str:
        """Return a move as the text that a person would type for it."""
        values = (getattr(action, k) for k in action.__struct_fields__)
        return " ".join(map(str, (action.type, *values))).lower()

    def read_move(self, text: str, view: Any) -> Action | None:
        """Parse a person's text as a move, legal or not. Return None if the text is unclear."""
        typed = " ".join(text.lower().split())
        exact = [a for a in self.actions if self.write_move(a) == typed]
        begun = [a for a in view.legal_actions if typed and self.write_move(a).startswith(typed)]
        found = exact or begun
        return found[0] if len(found) == 1 else None


def missing_parts(game: Game) -> list[str]:
    """Return the names of the required attributes that `game` has not set."""
    required = ("name", "title", "players", "presets", "view_type", "event_types", "actions")
    return [name for name in required if not getattr(game, name, None)]


def places_by(scores: Sequence[Any]) -> tuple[int, ...]:
    """Convert scores, where higher is better, to places. Ties share the better place: 1, 1, 3."""
    return tuple([1 + sum([other > score for other in scores]) for score in scores])
