"""A pool of hosts that measures one bot's time and memory, and stops play at a deadline."""

import math
import time
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

from arena.hosting import wire
from arena.hosting.handle import Host
from arena.hosting.pool import Conditions, HostPool
from arena.hosting.seat import Seat
from arena.kit.check.output import Output
from arena.plugins.entrant import Entrant
from arena.plugins.loader import folder_of


class OutOfTime(Exception):
    """The check's own time is up. The bot has done nothing wrong."""


@dataclass
class PeakUsage:
    """The most that was seen, under the name of its limit. None where nothing was measured."""

    startup_seconds: float | None = None
    move_seconds: float | None = None
    match_seconds: float | None = None
    memory_mb: float | None = None

    def note(self, limit: str, used: float | None) -> None:
        if used and used > (getattr(self, limit) or 0):
            setattr(self, limit, used)


class MeteredPool(HostPool):
    """Hosts `bot` and its sparring partners. Only `bot` is measured."""

    def __init__(self, submissions: Path, bot: Entrant) -> None:
        super().__init__(submissions)
        self.bot = bot
        self.deadline = math.inf
        self.usage = PeakUsage()
        self.output = Output(folder_of(bot.plugin, submissions))

    def host(
        self, entrant: Entrant, game: str | None, conditions: Conditions, place: Hashable
    ) -> Host:
        self.stop_if_late()
        host = super().host(entrant, game, conditions, place)
        if entrant.name != self.bot.name:
            return host
        self.usage.note("startup_seconds", host.startup_seconds)
        return cast(Host, _MeteredHost(host, self))

    def stop_if_late(self) -> None:
        if time.monotonic() > self.deadline:
            raise OutOfTime

    def start_afresh(self) -> None:
        """End every host, so that the next match is played as another worker would play it."""
        self.close()
        self.output.clear()

    def _log(self, entrant: Entrant, text: bytes) -> None:
        if entrant.name == self.bot.name:
            self.output.add(text)


class _MeteredHost:
    """Stands in for a host, and notes what each of its answers took."""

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
