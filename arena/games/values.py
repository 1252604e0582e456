"""The immutable values that a game is made of.

They are msgspec structs, so they compare by value, hash, and cross the wire with no more code.
"""

from collections.abc import Callable, Iterable
from typing import Any, ClassVar, TypeVar

import msgspec


class Rules(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """A game's options. Every field has a default, and the defaults are the first preset."""


class View(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """What the seat to move may know.

    A game's view has `seat`, `rules`, a `legal_actions` tuple that is never empty, and
    `sample(rng)`. Only fields cross the wire, so make a property of whatever can be derived.
    """


class Action(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """A move."""

    @property
    def type(self) -> str:
        return self.__class__.__name__.lower()

    def __hash__(self) -> int:
        # msgspec's own mixes in the class's address, so a set's order would differ by process.
        return hash(msgspec.structs.astuple(self))

    def __repr__(self) -> str:
        # As a bot would write it: Bid(3, 4), Keep(6, stop=True).
        values = msgspec.structs.asdict(self).items()
        written = (f"{k}={v}" if isinstance(v, bool) else repr(v) for k, v in values)
        return f"{self.__class__.__name__}({', '.join(written)})"


Move = TypeVar("Move", bound=Action)


def finder(actions: Iterable[Move]) -> Callable[[Any], Move | None]:
    """Makes a function that gives the one of `actions` which equals its argument, or None."""
    known = {(type(action), msgspec.structs.astuple(action)): action for action in actions}

    def find(action: Any) -> Move | None:
        try:
            return known.get((type(action), msgspec.structs.astuple(action)))
        except TypeError:  # no struct, or one that cannot be hashed, as with Bid([3], 4)
            return None

    return find


class Event(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """Something that happened. `tag` is its type: `class Go(Event, tag="go", frozen=True)`."""

    private: ClassVar[bool] = False
    """A private event is in the record, but no bot is told of it."""

    @property
    def type(self) -> str:
        return str(self.__struct_config__.tag)


class Faulted(Event, tag="fault", frozen=True):
    """The referee's own event: a seat has forfeited, and fallback moves play it from here."""

    seat: int
    kind: str


def plain(value: Any) -> Any:
    """A value as JSON data: its fields and its properties, by name."""
    if isinstance(value, Action | Event):
        return {"type": value.type} | {k: plain(getattr(value, k)) for k in value.__struct_fields__}
    if isinstance(value, msgspec.Struct):
        kind = type(value)
        derived = [k for k in dir(kind) if k[0] != "_" and isinstance(getattr(kind, k), property)]
        return {k: plain(getattr(value, k)) for k in (*value.__struct_fields__, *derived)}
    if isinstance(value, tuple | list):
        return [plain(item) for item in value]
    return value
