"""The base classes of a game's immutable values: rules, views, actions and events.

They are msgspec structs, so they compare by value, are hashable, and can be sent between processes
with no further code.
"""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, ClassVar, TypeVar

import msgspec


class Rules(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """The base class of a game's options.

    Every field has a default, and the defaults make up the game's first preset.
    """


class View(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """The base class of a game's view: everything that the player to move may know.

    Every view has `seat`, `rules`, a `legal_actions` tuple that is never empty, and `sample(rng)`.
    Only fields are sent to a bot's process, so make a property of whatever can be derived.
    """


class Action(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """The base class of a game's moves. A bot's `act` returns an instance of a subclass."""

    @property
    def type(self) -> str:
        """The kind of move, which is its class's name in lower case, such as "bid"."""
        return self.__class__.__name__.lower()

    def __hash__(self) -> int:
        # msgspec's hash includes the class's address, so a set's order would differ by process.
        return hash(msgspec.structs.astuple(self))

    def __repr__(self) -> str:
        # As a bot would write it: Bid(3, 4), Keep(6, stop=True).
        values = msgspec.structs.asdict(self).items()
        written = (f"{k}={v}" if isinstance(v, bool) else repr(v) for k, v in values)
        return f"{self.__class__.__name__}({', '.join(written)})"


Move = TypeVar("Move", bound=Action)


def finder(actions: Iterable[Move]) -> Callable[[Any], Move | None]:
    """Return a lookup function that maps a move to the equal item of `actions`, or to None."""
    known = {(type(action), msgspec.structs.astuple(action)): action for action in actions}

    def find(action: Any) -> Move | None:
        try:
            return known.get((type(action), msgspec.structs.astuple(action)))
        except TypeError:  # not a struct, or an unhashable one such as Bid([3], 4)
            return None

    return find


class Event(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """The base class of a game's events, each of which records one thing that happened in a match.

    A subclass names its `type` with a tag: `class Go(Event, tag="go", frozen=True)`.
    """

    private: ClassVar[bool] = False
    """Whether the event is hidden from bots.

    A private event still appears in the match's record.
    """

    @property
    def type(self) -> str:
        """The kind of event, such as "bid" or "roll"."""
        return str(self.__struct_config__.tag)


class Faulted(Event, tag="fault", frozen=True):
    """The `fault` event: `seat` has forfeited, and the game's fallback moves play for it from now.

    The referee adds this event in every game. `kind` is "error", "illegal", "timeout", "memory" or
    "crash".
    """

    seat: int
    kind: str


def plain(value: Any) -> Any:
    """Convert a view, move, event or rules to JSON data.

    A struct becomes a dict of its fields and properties; a move or an event, of its fields and
    type.
    """
    if isinstance(value, msgspec.Struct):
        return {key: plain(getattr(value, key)) for key in json_keys(type(value))}
    if isinstance(value, tuple | list):
        return [plain(item) for item in value]
    return value


@cache
def json_keys(kind: type[msgspec.Struct]) -> tuple[str, ...]:
    """Return the names of the attributes that make up this kind of struct in JSON."""
    if issubclass(kind, Action | Event):
        return ("type", *kind.__struct_fields__)
    derived = (k for k in dir(kind) if k[0] != "_" and isinstance(getattr(kind, k), property))
    return (*kind.__struct_fields__, *derived)
