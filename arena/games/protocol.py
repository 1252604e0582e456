"""What a game gives the referee."""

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
    """A move that the rules do not allow here. The message says which rule."""


class State(Protocol):
    """A match in progress, hidden dice included."""

    to_move: int | None
    """The seat that must act, or None at the end."""
    events: list[Event]
    """All that has happened so far. The referee adds its own `fault` events."""

    @property
    def places(self) -> tuple[int, ...] | None:
        """Each seat's place from 1, with ties sharing the better one. None until the end."""

    def view(self) -> Any:
        """The view of the seat to move."""

    def apply(self, action: Any) -> None:
        """Play a move, or raise IllegalMove and change nothing."""

    def copy(self) -> Self:
        """A match that can be played on without changing this one. It shares the dice."""


@dataclass(frozen=True)
class Statistic:
    """One measure of playing style: a ratio of two of a game's `counters`."""

    key: str
    label: str
    meaning: str
    count: str
    out_of: str
    percent: bool = True


class Game(ABC):
    """A turn-based dice game. It is pure: no I/O, no clock and no generator of its own."""

    name: str
    """As configs and bots write it."""
    title: str
    aliases: tuple[str, ...] = ()
    version: int = 1
    """Raise it when the same dice and moves would give another match."""
    players: range
    presets: Mapping[str, Rules]
    """The first is the default, and has every option at its default."""
    view_type: type[View]
    event_types: tuple[type[Event], ...]
    actions: Sequence[Action]
    """Every move there is. The store keeps positions in this list, so only ever append."""
    counters: tuple[str, ...] = ()
    statistics: tuple[Statistic, ...] = ()
    move_help: str = "Type a move's name, followed by its values."
    """How a person types a move; see `read_move`."""
    luck_version: int = 0
    """0 for a game without `luck`. Raise it when the same events would give other luck."""

    @property
    def default_rules(self) -> Rules:
        return next(iter(self.presets.values()))

    @abstractmethod
    def start(self, rules: Any, players: int, dice: Dice) -> State: ...

    @abstractmethod
    def fallback(self, view: Any) -> Action:
        """The move for a seat that has forfeited. It must be legal and lead towards the end."""

    def count_style(self, events: Sequence[Event], players: int) -> Sequence[Sequence[int]]:
        """For each seat of a finished match, the value of each of `counters`."""
        return [()] * players

    def luck(self, rules: Any, players: int, matches: Sequence[Sequence[Event]]) -> tuple[Any, Any]:
        """What the dice gave in each finished match, as two arrays or nested lists.

        The first is [match][i][j]: what they added to seat i's score against seat j, which is 1
        ahead and 0 behind. The second is [match][i]: what they added to its chance of first place.
        Sum, over every roll, a value after the roll less its exact mean over all possible rolls.
        The value may use nothing that came later, and so a forfeit never takes a roll back.
        """
        raise NotImplementedError(f"{type(self).__name__} sets luck_version, so it needs luck()")

    def features(self, view: Any) -> Sequence[float]:
        """For `arena.encode`: numbers from -1 to 1, as many for every view of one table."""
        return features_of(view, self.players[-1])

    def index_count(self, view: Any) -> int:
        """The length of `arena.action_mask`, which is the same for every view of one table."""
        return len(self.actions)

    def move_indices(self, view: Any) -> Sequence[int]:
        """For `arena.decode`: the index of each of the view's `legal_actions`, in their order."""
        return [self._positions[move] for move in view.legal_actions]

    @cached_property
    def _positions(self) -> Mapping[Action, int]:
        return {move: position for position, move in enumerate(self.actions)}

    def describe(self, event: Any, names: Sequence[str]) -> str:
        """One of `event_types` as a sentence. `names` has a name for each seat.

        The sentence may be shown to a player, so it gives away nothing of a private event.
        """
        who = f"{names[event.seat]}: " if hasattr(event, "seat") else ""
        shown = () if event.private else event.__struct_fields__
        facts = [f"{k} {getattr(event, k)}" for k in shown if k != "seat"]
        return who + ", ".join([event.type, *facts])

    def describe_view(self, view: Any, names: Sequence[str]) -> str:
        """The position as a few lines of text, for a person who must move."""
        shown = [k for k in view.__struct_fields__ if k not in ("seat", "rules")]
        return "\n".join(f"{k}: {getattr(view, k)}" for k in shown)

    def draw(self, rules: Any, players: int, events: Sequence[Event]) -> Iterator[Scene]:
        """The table after each event, `fault` events included: one scene for each."""
        return (() for _ in events)

    def write_move(self, action: Any) -> str:
        """A move as a person would type it."""
        values = (getattr(action, k) for k in action.__struct_fields__)
        return " ".join(map(str, (action.type, *values))).lower()

    def read_move(self, text: str, view: Any) -> Action | None:
        """The move that a person means, legal or not, or None if it is not clear."""
        typed = " ".join(text.lower().split())
        exact = [a for a in self.actions if self.write_move(a) == typed]
        begun = [a for a in view.legal_actions if typed and self.write_move(a).startswith(typed)]
        found = exact or begun
        return found[0] if len(found) == 1 else None


def missing_parts(game: Game) -> list[str]:
    """The attributes that have no default and that `game` has not set."""
    required = ("name", "title", "players", "presets", "view_type", "event_types", "actions")
    return [name for name in required if not getattr(game, name, None)]


def places_by(scores: Sequence[Any]) -> tuple[int, ...]:
    """Places for scores where higher is better. Ties share the better place: 1, 1, 3."""
    return tuple([1 + sum([other > score for other in scores]) for score in scores])
