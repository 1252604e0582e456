"""What the store holds. These shapes are its format: add fields only at the end, with defaults."""

from typing import Any, Literal, NamedTuple

import msgspec

from arena.hosting.limits import FaultKind, Limits, Sandbox
from arena.plugins.entrant import Entrant, Exclusion


class Fault(msgspec.Struct, frozen=True, array_like=True):
    seat: int
    kind: FaultKind
    at: int
    """How many moves had been made."""
    detail: str
    view: str = ""
    """The position that the bot faced, in words."""
    traceback: str = ""
    """The bot's own frames."""


class Row(NamedTuple):
    """One match of a line-up. In rotation r, seat s holds the line-up's bot (s + r) % players."""

    deal: int
    rotation: int
    moves: bytes
    """msgpack: each move's position in the game's `actions`, fallback moves included."""
    places: bytes
    """One byte a seat."""
    tally: bytes
    """msgpack, one flat list. For each seat: decisions, CPU microseconds, the game's counters.

    The counters of a match with a fault are zero, since fallback moves are nobody's style.
    """
    faults: bytes | None
    """msgpack: a list of Fault, in the order in which they happened."""
    seal: int
    """A checksum of the dice, moves, places and faults."""


class Division(msgspec.Struct, frozen=True):
    name: str
    game: str
    version: int
    players: int
    rules: dict[str, Any]
    """Every option."""
    entrants: tuple[str, ...]
    """Those scheduled, in name order. Strikes may exclude some of them later."""
    score: Literal["places", "wins"] = "places"
    design: Literal["complete", "sampled", "gauntlet"] = "complete"
    """A gauntlet's line-up is a challenger and then opponents; the opponents decide its dice."""
    opponents: tuple[str, ...] = ()
    twin: int = 0
    """How many earlier divisions have this game, size and rules. Each gets dice of its own."""
    matches_per_bot: int = 0
    """As the config asked."""


class Manifest(msgspec.Struct, frozen=True):
    """The latest run."""

    name: str
    arena_version: str
    python_version: str
    config_path: str
    config_text: str
    seed: str
    """Not for showing: use `Archive.public_seed`."""
    secret: bool
    """The seed was drawn, not given."""
    sandbox: Sandbox
    limits: Limits
    anchor: str | None
    entrants: tuple[Entrant, ...]
    """Every entry that could be frozen, admitted or not."""
    divisions: tuple[Division, ...]
    excluded: tuple[Exclusion, ...]
    notes: tuple[str, ...] = ()
    """Things that the organiser should know, such as identical submissions."""
    reused: int = 0
    """Rated matches that were in the store before this run."""
    finished: bool = False
    """The run played its schedule to the end."""


class Lineup(msgspec.Struct, frozen=True, gc=False):
    """A line of the schedule: the first `deals` deals of these entrants, in this order."""

    id: int
    bots: tuple[str, ...]
    deals: int


encode = msgspec.msgpack.Encoder().encode
decode_numbers = msgspec.msgpack.Decoder(list[int]).decode
decode_faults = msgspec.msgpack.Decoder(tuple[Fault, ...]).decode
