"""Running bots' processes for `arena check`, recording one bot's time, memory and output.

Play stops at a deadline.
"""

import math
import re
import time
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

from arena.hosting import audit, wire
from arena.hosting.handle import Host
from arena.hosting.pool import Conditions, HostPool
from arena.hosting.seat import Seat
from arena.plugins.entrant import Entrant, Plugin
from arena.plugins.loader import folder_of
from arena.plugins.tracebacks import as_handed_in

_TAIL_BYTES = 16_384
_STACK_DUMP = re.compile(r"(?m)^(Fatal Python error|.*\(most recent call first\):)")


class OutOfTime(Exception):
    """Raised when the check has used up its own time budget. The bot is not at fault."""


@dataclass
class PeakUsage:
    """The most time and memory that a bot was seen to use.

    Each field is named after the limit that it counts against, and is None if it was not measured.
    """

    startup_seconds: float | None = None
    move_seconds: float | None = None
    match_seconds: float | None = None
    memory_mb: float | None = None

    def note(self, limit: str, used: float | None) -> None:
        """Record a measurement for the field named `limit`, if it is the highest so far."""
        if used and used > (getattr(self, limit) or 0):
            setattr(self, limit, used)


class BotOutput:
    """The end of what a bot has printed, and the warnings about its behaviour found there.

    The warnings are audit notices, such as of a forbidden write. A league's log keeps the start of
    the output instead.
    """

    def __init__(self, plugin: Plugin, folder: Path) -> None:
        self.noticed: dict[str, audit.Notice] = {}
        """The first audit notice of each kind, such as a forbidden write or a read of the clock."""
        self._plugin, self._folder = plugin, folder
        self._tail = b""

    def add(self, text: bytes) -> None:
        for notice in audit.notices_in(self._tail[-audit.LONGEST_LINE :] + text):
            where = as_handed_in(notice.where, self._plugin, self._folder)
            self.noticed.setdefault(notice.finding, notice._replace(where=where))
        self._tail = (self._tail + text)[-_TAIL_BYTES:]

    def clear(self) -> None:
        """Discard the bot's output so far, but keep the warnings about its behaviour."""
        self._tail = b""

    def last(self) -> str:
        """Return the end of the bot's output, without audit notices or Python's stack dump."""
        text = audit.without_notices(self._tail).decode(errors="replace").replace("\r\n", "\n")
        return _STACK_DUMP.split(text)[0].replace(f"{self._folder}/", "").strip("\n")


class MeteredPool(HostPool):
    """A pool of bot processes that records the time, memory and output of `bot` alone.

    It runs the opponents of `bot` too.
    """

    def __init__(self, submissions: Path, bot: Entrant) -> None:
        super().__init__(submissions)
        self.bot = bot
        self.deadline = math.inf
        """The monotonic time after which asking for a host or for `bot`'s move raises OutOfTime."""
        self.usage = PeakUsage()
        self.load_seconds = math.inf
        """The shortest wall-clock time that `bot` has taken to load."""
        self.output = BotOutput(bot.plugin, folder_of(bot.plugin, submissions))

    def host(
        self, entrant: Entrant, game: str | None, conditions: Conditions, place: Hashable
    ) -> Host:
        self.stop_if_late()
        began, starts = time.monotonic(), self.starts
        host = super().host(entrant, game, conditions, place)
        if entrant.name != self.bot.name:
            return host
        if self.starts > starts:
            self.load_seconds = min(self.load_seconds, time.monotonic() - began)
        self.usage.note("startup_seconds", host.startup_seconds)
        return cast(Host, _MeteredHost(host, self))

    def stop_if_late(self) -> None:
        if time.monotonic() > self.deadline:
            raise OutOfTime

    def start_afresh(self) -> None:
        """End every bot's process and discard the output, so that the next match starts afresh."""
        self.close()
        self.output.clear()

    def _log(self, entrant: Entrant, text: bytes) -> None:
        if entrant.name == self.bot.name:
            self.output.add(text)


class _MeteredHost:
    """A wrapper around a bot's process, which records the time and memory that each answer took."""

    def __init__(self, host: Host, pool: MeteredPool) -> None:
        self._host, self._pool = host, pool

    def __getattr__(self, name: str) -> Any:
        return getattr(self._host, name)

    def act(self, seats: Sequence[Seat]) -> wire.Answer:
        return self._measured(self._host.act, seats)

    def finish(self, seats: Sequence[Seat]) -> wire.Answer:
        return self._measured(self._host.finish, seats)

    def _measured(
        self, ask: Callable[[Sequence[Seat]], wire.Answer], seats: Sequence[Seat]
    ) -> wire.Answer:
        self._pool.stop_if_late()
        usage = self._pool.usage
        try:
            answer = ask(seats)
        finally:
            usage.note("memory_mb", self._host.memory / (1 << 20))
        usage.note("move_seconds", max(answer.seconds))
        return answer
