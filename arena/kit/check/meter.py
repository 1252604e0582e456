"""A pool of hosts that takes the measure of one bot, and stops play at a deadline."""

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
from arena.plugins.entrant import Entrant

FINDINGS = (audit.WRITES, audit.READS, audit.SOCKETS, audit.PROCESSES, audit.CLOCK)
_TAIL_BYTES = 16_384
_FINDING = re.compile(rf"\n{audit.PREFIX}({'|'.join(FINDINGS)}) \((.{{1,500}})\)\n".encode())
_STACK_DUMP = re.compile(r"(?m)^(Fatal Python error|.*\(most recent call first\):)")


class OutOfTime(Exception):
    """The check's own time is up. The bot has done nothing wrong."""


@dataclass
class Usage:
    """The most that was seen, under the name of its limit. None where nothing was measured."""

    startup_seconds: float | None = None
    move_seconds: float | None = None
    match_seconds: float | None = None
    memory_mb: float | None = None

    def note(self, limit: str, used: float) -> None:
        if used > (getattr(self, limit) or 0):
            setattr(self, limit, used)


class MeteredPool(HostPool):
    def __init__(self, submissions: Path, bot: Entrant) -> None:
        super().__init__(submissions)
        self.bot = bot
        self.deadline = math.inf
        self.usage = Usage()
        self.noticed: dict[str, str] = {}
        """Each of the audit's findings, with the file and line of its first occurrence."""
        self._started: set[Host] = set()
        self._tail = b""

    def host(
        self, entrant: Entrant, game: str | None, conditions: Conditions, place: Hashable
    ) -> Host:
        self.keep_time()
        host = super().host(entrant, game, conditions, place)
        new = host not in self._started
        self._started.add(host)
        if entrant.name != self.bot.name:
            return host
        if new and entrant.plugin.kind != "program":  # a program does not say when it is ready
            self.usage.note("startup_seconds", host._cpu)
        return cast(Host, _MeteredHost(host, self))

    def keep_time(self) -> None:
        if time.monotonic() > self.deadline:
            raise OutOfTime

    def start_afresh(self) -> None:
        """Become as another worker would be: no host, and other addresses in memory."""
        self.close()
        self._started.clear()
        self._tail = b""

    def last_output(self) -> str:
        """The end of what the bot itself has printed."""
        text = _FINDING.sub(b"", self._tail).decode(errors="replace").replace("\r\n", "\n")
        folder = self.submissions.resolve() / self.bot.plugin.content
        return _STACK_DUMP.split(text)[0].replace(f"{folder}/", "").strip("\n")

    def _log(self, entrant: Entrant, text: bytes) -> None:
        # The pool's own log is capped, and a chatty bot would push the findings out of it.
        if entrant.name == self.bot.name:
            recent = self._tail[-1000:] + text
            if audit.PREFIX.encode() in recent:
                for finding, where in _FINDING.findall(recent):
                    self.noticed.setdefault(finding.decode(), where.decode(errors="replace"))
            self._tail = (self._tail + text)[-_TAIL_BYTES:]


class _MeteredHost:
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
        self._pool.keep_time()
        usage = self._pool.usage
        try:
            answer = ask(seats)
        finally:
            usage.note("memory_mb", self._host.memory / (1 << 20))
        usage.note("move_seconds", max(answer.seconds))
        return answer
