"""The messages between the referee and a bot's process, whose replies are checked, not trusted."""

import struct
from typing import Annotated, Any, Generic, Literal, TypeVar

import msgspec
from msgspec import Meta

from arena.match import Limits
from arena.plugins.entrant import WITHHELD, Plugin
from arena.plugins.tracebacks import MOST_DETAIL, MOST_TRACEBACK

HEADER = struct.Struct("<4sII")
"""The start of every message: MARK, the number of the exchange, and the length of the body."""
MARK = b"\xa7ARN"
MOST_REPLY_BYTES = 16 << 20
NO_MOVE = 1 << 30
"""The code sent in place of a move when the bot forfeits, or when its match is over."""
ASK_AGAIN = NO_MOVE + 1
"""The code sent in place of a move when a bot that has just gained `observe` needs its events."""
BETWEEN_MOVES = -1
"""The value of a host's marker of its current match while it is not playing any match."""

Detail = Annotated[str, Meta(max_length=MOST_DETAIL)]
ViewT = TypeVar("ViewT")
EventT = TypeVar("EventT")


class Spec(msgspec.Struct, frozen=True):
    """The first message to a new bot process: which bot to load, and under which limits."""

    plugin: Plugin
    folder: str
    params: dict[str, Any]
    game: str | None
    """The game to play, or None to ask only which games the plugin plays."""
    limits: Limits
    confined: bool
    audit: bool = False
    """Whether to report what the bot does that a contest would refuse, or could not repeat."""
    released_generators: bool = False
    tools: tuple[str, ...] = ()
    """The paths of the compilers that built a program, whose libraries it may need."""


class Request(msgspec.Struct, Generic[ViewT, EventT], array_like=True, gc=False):
    """The referee's message that asks a bot for moves in many matches, or gives their results."""

    seeds: list[int]
    """The bot's seed in each match, which also identifies the match.

    Seeds are unique within a host, since it never meets a deal twice.
    """
    views: list[ViewT]
    """The bot's view of each match, in the order of `seeds`. Empty when the matches are over."""
    places: list[tuple[int, ...]]
    """The finishing places of each match, in the order of `seeds`. Empty until they are over."""
    events: list[list[EventT]]
    """Each match's new events, in the order of `seeds`. Empty if the bot does not observe."""
    dropped: list[int]
    """The seeds of the matches that the host should forget."""


class Started(msgspec.Struct, tag=0, array_like=True):
    """A new process's reply that its limits and sandbox are in place, or why they are not.

    It is sent before any of the bot's code has run, so a failure up to here is Arena's.
    """

    failure: str = ""


class Ready(msgspec.Struct, tag=1, array_like=True):
    """A host's reply that the bot has loaded: its games, and if it wants events and results."""

    games: Annotated[list[Detail], Meta(max_length=1000)]
    observes: bool = False
    finishes: bool = False


class Forfeit(msgspec.Struct, array_like=True):
    """A bot's error or illegal move, which forfeits one match but leaves its process usable."""

    kind: Literal["error", "illegal"]
    detail: Detail
    traceback: Annotated[str, Meta(max_length=MOST_TRACEBACK)] = ""
    doubtful: bool = False
    """Whether the process was short of a resource that its other matches may have used up."""


class Answer(msgspec.Struct, tag=2, array_like=True, gc=False):
    """A host's reply to a Request: a move code and the CPU seconds used, for each match."""

    moves: list[Annotated[int, Meta(ge=0)]]
    seconds: list[Annotated[float, Meta(ge=0, le=1e6)]]
    forfeits: dict[int, Forfeit]
    """The forfeits, keyed by the position of their match in the request."""
    listens: bool = False
    """Whether the bot has gained `observe` or `finish`, and so now needs events and results."""


class GaveUp(msgspec.Struct, tag=3, array_like=True):
    """The last message from a bot's process, sent if the bot would not load or reached a limit."""

    kind: Literal["error", "timeout", "memory", "crowded"]
    detail: Detail
    traceback: Annotated[str, Meta(max_length=MOST_TRACEBACK)] = ""
    public: Detail = WITHHELD
    """Why the bot did not load, in words that quote none of its code."""


encode = msgspec.msgpack.Encoder().encode
decode_spec = msgspec.msgpack.Decoder(Spec).decode
decode_reply = msgspec.msgpack.Decoder(Started | Ready | Answer | GaveUp).decode


def framed(exchange: int, message: object) -> bytes:
    """Encode a message for sending, behind a header with its exchange number and length."""
    body = encode(message)
    return HEADER.pack(MARK, exchange, len(body)) + body
