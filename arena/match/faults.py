"""What forfeits a match, and which of those faults count towards exclusion."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal

import msgspec

FaultKind = Literal["error", "illegal", "timeout", "memory", "crash"]
STRIKE_KINDS = frozenset({"timeout", "memory", "crash"})
"""The faults that cost the league a process."""


class Fault(msgspec.Struct, frozen=True, array_like=True):
    """This shape is stored: add fields only at the end, with defaults."""

    seat: int
    kind: FaultKind
    at: int
    """How many moves had been made."""
    detail: str
    view: str = ""
    """The position that the bot faced, in words."""
    traceback: str = ""
    """The bot's own frames."""

    @property
    def is_strike(self) -> bool:
        return self.kind in STRIKE_KINDS


class Strikes:
    """Counts each bot's strikes. A bot with more than `limit` is out."""

    def __init__(self, limit: int) -> None:
        self.out: dict[str, Fault] = {}
        """The strike that put each bot out, in the order in which they went."""
        self._limit = limit
        self._counts: Counter[str] = Counter()

    def add(self, faults: Iterable[tuple[str, Fault]]) -> None:
        """Each fault comes after the name of its bot."""
        for bot, fault in faults:
            self._counts[bot] += fault.is_strike
            if self._counts[bot] > self._limit:
                self.out.setdefault(bot, fault)

    def any_out(self, bots: Iterable[str]) -> bool:
        return not self.out.keys().isdisjoint(bots)
