"""The messages between the referee and a host. What a host sends is checked, never trusted."""

import struct
from typing import Annotated, Any, Generic, Literal, TypeVar

import msgspec
from msgspec import Meta

from arena.match import Limits
from arena.plugins.entrant import Plugin
from arena.plugins.tracebacks import MOST_DETAIL, MOST_TRACEBACK

HEADER = struct.Struct("<4sII")
"""The mark, the number of the exchange, and the length of what follows."""
MARK = b"\xa7ARN"
MOST_REPLY_BYTES = 16 << 20
NO_MOVE = 1 << 30
"""The code of an answer that is a forfeit, or that ends a match."""
ASK_AGAIN = NO_MOVE + 1
"""In an answer that `listens`: this match needs its events before it can move."""
BETWEEN_MOVES = -1
"""The marker, when the host is not in the bot's code for any one match."""

Detail = Annotated[str, Meta(max_length=MOST_DETAIL)]
ViewT = TypeVar("ViewT")
EventT = TypeVar("EventT")


class Spec(msgspec.Struct, frozen=True):
    """What a new host is to become."""

    plugin: Plugin
    folder: str
    params: dict[str, Any]
    game: str | None
    """None only asks which games the plugin plays."""
    limits: Limits
    confined: bool
    audit: bool = False
    """Report what the bot does that a contest would refuse, or could not repeat."""
    released_generators: bool = False


class Request(msgspec.Struct, Generic[ViewT, EventT], array_like=True, gc=False):
    seeds: list[int]
    """A host sits in one seat and never meets a deal twice, so a seed also names its match."""
    views: list[ViewT]
    """One for each seed, or none when the matches are over."""
    places: list[tuple[int, ...]]
    """One for each seed when the matches are over."""
    events: list[list[EventT]]
    """One list for each seed, or none if the bot does not observe."""
    dropped: list[int]
    """Matches to forget."""


class Started(msgspec.Struct, tag=0, array_like=True):
    """Sent before any of the bot's code has run, so a failure until here is Arena's."""

    failure: str = ""


class Ready(msgspec.Struct, tag=1, array_like=True):
    games: Annotated[list[Detail], Meta(max_length=1000)]
    observes: bool = False
    finishes: bool = False


class Forfeit(msgspec.Struct, array_like=True):
    """A fault that leaves the process fit for other matches."""

    kind: Literal["error", "illegal"]
    detail: Detail
    traceback: Annotated[str, Meta(max_length=MOST_TRACEBACK)] = ""
    doubtful: bool = False
    """The host was short of something, which its other matches may have used up."""


class Answer(msgspec.Struct, tag=2, array_like=True, gc=False):
    moves: list[Annotated[int, Meta(ge=0)]]
    seconds: list[Annotated[float, Meta(ge=0, le=1e6)]]
    forfeits: dict[int, Forfeit]
    """By position in the request."""
    listens: bool = False
    """The bot has gained an `observe` or a `finish`, so from now on it must be told all."""


class GaveUp(msgspec.Struct, tag=3, array_like=True):
    """The host's last message: the plugin would not load, or reached a limit."""

    kind: Literal["error", "timeout", "memory", "crowded"]
    detail: Detail
    traceback: Annotated[str, Meta(max_length=MOST_TRACEBACK)] = ""


encode = msgspec.msgpack.Encoder().encode
decode_spec = msgspec.msgpack.Decoder(Spec).decode
decode_reply = msgspec.msgpack.Decoder(Started | Ready | Answer | GaveUp).decode


def framed(exchange: int, message: object) -> bytes:
    body = encode(message)
    return HEADER.pack(MARK, exchange, len(body)) + body
