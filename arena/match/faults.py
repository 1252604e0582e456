"""Faults, each of which forfeits one match, and strikes, the faults that can exclude a bot."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal

import msgspec

FaultKind = Literal["error", "illegal", "timeout", "memory", "crash"]
STRIKE_KINDS = frozenset({"timeout", "memory", "crash"})
"""The kinds of fault that count as strikes, because each costs the league a process."""
_PUBLIC_DETAILS = {
    "error": "Its code raised an exception.",
    "illegal": "It chose a move that is not allowed.",
    "timeout": "It went over a time limit.",
    "memory": "It went over the memory limit.",
    "crash": "Its process ended, or broke its connection.",
}


class Fault(msgspec.Struct, frozen=True, array_like=True):
    """A bot's failure that forfeits one match, such as an exception, an illegal move or a timeout.

    Faults are stored as arrays, so add fields only at the end, with defaults.
    """

    seat: int
    kind: FaultKind
    at: int
    """The number of moves made in the match before the fault."""
    detail: str
    view: str = ""
    """The position that the bot faced, as text."""
    traceback: str = ""
    """The traceback, limited to frames in the bot's own code."""

    @property
    def is_strike(self) -> bool:
        """Whether this fault counts towards excluding the bot."""
        return self.kind in STRIKE_KINDS

    def in_public(self) -> "Fault":
        """Return the fault with its private details replaced by a stock sentence for its kind."""
        return Fault(self.seat, self.kind, self.at, _PUBLIC_DETAILS[self.kind])


class Strikes:
    """A count of each bot's strikes (timeouts, memory faults and crashes).

    A bot with more than `limit` strikes is out.
    """

    def __init__(self, limit: int) -> None:
        self.out: dict[str, Fault] = {}
        """The bots that are out, in order, each with the strike that put it out."""
        self._limit = limit
        self._counts: Counter[str] = Counter()

    def add(self, faults: Iterable[tuple[str, Fault]]) -> None:
        """Count the strikes among these (bot name, fault) pairs."""
        for bot, fault in faults:
            self._counts[bot] += fault.is_strike
            if self._counts[bot] > self._limit:
                self.out.setdefault(bot, fault)

    def any_out(self, bots: Iterable[str]) -> bool:
        """Return whether any of these bots has too many strikes."""
        return not self.out.keys().isdisjoint(bots)
