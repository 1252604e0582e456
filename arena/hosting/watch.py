"""Enforcing a bot's limits from outside its process, since the bot can tamper with the inside."""

import re
import signal
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

from arena.hosting import temporary
from arena.hosting.protocols import Process, ProcessUsage
from arena.hosting.seat import Seat
from arena.match import FaultKind
from arena.match.limits import Limits, out_of_memory, out_of_time

TICK = 0.02
MOST_THREADS = 256
_LONGEST_TICK = 0.1  # a longer gap between samples means that the referee stalled, not the bot
_FULL = (
    f"It kept more than {temporary.MOST_BYTES >> 20} MB or {temporary.MOST_FILES:,} files "
    "in its temporary folder."
)
_FRAME = re.compile(r'File ".*?([0-9a-f]{8})[/\\](.+)", line (\d+) in (.+)')


class HostLost(Exception):
    """A bot's process can play no more, and the bot appears to be the cause."""

    def __init__(
        self,
        kind: FaultKind,
        detail: str,
        *,
        sure: bool = True,
        traceback: str = "",
        public: str = "",
    ) -> None:
        super().__init__(detail)
        self.kind: FaultKind = kind
        self.detail = detail
        self.public = public or detail
        """What anyone may be told. It must be given if `detail` quotes the bot."""
        self.traceback = traceback
        self.sure = sure
        """Whether the bot is surely to blame. False if another match or the machine may be."""
        self.index: int | None = None
        """The index, in the request, of the match that was being played. None if it is unknown."""


def sleep_allowance(seconds: float) -> float:
    """Return how long a bot may sleep or wait in one match, given its time limit for a move."""
    return 2 * seconds + 0.5


def check_size(usage: ProcessUsage, limits: Limits) -> None:
    """Raise HostLost if a bot's process has too much memory, threads or temporary data."""
    if usage.memory > limits.memory_mb << 20:
        raise HostLost("memory", out_of_memory(limits), sure=False)
    if usage.threads > MOST_THREADS:
        raise HostLost("memory", f"It started more than {MOST_THREADS} threads.", sure=False)
    if usage.temporary > temporary.MOST_BYTES:
        raise HostLost("memory", _FULL, sure=False)


class Watchdog:
    """Enforces a bot's time and memory limits while the referee waits for one reply.

    It samples the process from outside, and never charges more CPU time than the bot used.
    `marker` returns the index of the seat that the bot is working on. By default, the process says.
    """

    def __init__(
        self,
        process: Process,
        limits: Limits,
        seats: Sequence[Seat],
        starting: bool,
        marker: Callable[[], int] | None = None,
    ) -> None:
        self._process, self._limits, self._seats = process, limits, seats
        self._marker = marker or process.marker
        self._starting = starting
        self._time = time.monotonic()
        self._last: tuple[int, float] | None = None
        self.cpu: defaultdict[int, float] = defaultdict(float)
        """The CPU seconds that the bot was seen to spend on each seat, by the seat's index."""
        self._wall: defaultdict[int, float] = defaultdict(float)
        self._asleep_outside = 0.0
        """The seconds that the process has slept while starting, or outside any seat's move."""
        self._asleep_after_reading = 0.0

    def look(self) -> None:
        """Sample the process, at most once a TICK, and raise HostLost if it has broken a limit."""
        now = time.monotonic()
        if now - self._time < TICK:
            return
        elapsed, self._time = min(now - self._time, _LONGEST_TICK), now
        process, limits = self._process, self._limits
        index, usage, cpu = self._marker(), process.usage(), process.cpu()
        check_size(usage, limits)
        if index != self._marker():
            self._last = None
            return
        known = 0 <= index < len(self._seats)
        seat = self._seats[index] if known else None
        index = index if known else -1
        if self._last and self._last[0] == index:
            self.cpu[index] += cpu - self._last[1]
        self._last = index, cpu
        self._wall[index] += elapsed

        used = self.cpu[index]
        if self._starting:
            allowed = limits.startup_seconds
            too_slow = f"It needed more than {allowed:g} s to start. Do less work at import."
            may_sleep = allowed + 0.5
        else:
            allowed = limits.move_seconds + (not known)
            too_slow = out_of_time(limits, True)
            may_sleep = sleep_allowance(limits.move_seconds)
            if (seat.seconds if seat else 0) + used > limits.match_seconds + (not known):
                raise HostLost("timeout", out_of_time(limits, False))
        if used > allowed:
            raise HostLost("timeout", too_slow)
        slept = 0 if usage.runnable else elapsed
        if seat and not self._starting:
            asleep = seat.asleep = seat.asleep + slept
        else:
            asleep = self._asleep_outside = self._asleep_outside + slept
        if asleep > may_sleep:
            when = "while starting" if self._starting else "in one match"
            raise HostLost("timeout", f"It slept or waited for more than {may_sleep:g} s {when}.")
        if self._starting and usage.has_read:
            self._check_silence(slept)
        # A last resort, for a process that hardly runs and yet looks awake at every sample.
        if self._wall[index] > (most := 30 * allowed + 30):
            raise HostLost("timeout", f"It gave no answer in {most:g} s by the clock.")

    def _check_silence(self, slept: float) -> None:
        """Raise HostLost if a bot's program has slept too long since it read its first request.

        By then it has started, so a match's sleep allowance applies, and not only the start-up one.
        """
        self._asleep_after_reading += slept
        if self._asleep_after_reading > (most := sleep_allowance(self._limits.move_seconds)):
            raise HostLost(
                "timeout", f"It read a request, and then slept or waited for more than {most:g} s."
            )


def death(status: int) -> HostLost:
    """Return the exception that explains why a bot's process ended, given its exit status."""
    if status >= 0:
        return HostLost("crash", f"Its process exited with status {status}.")
    names = {int(number): number.name for number in signal.Signals}
    name = names.get(-status, f"signal {-status}")
    if name == "SIGXFSZ":
        return HostLost("memory", _FULL, sure=False)
    from_outside = name in ("SIGKILL", "SIGTERM", "SIGINT", "SIGHUP")
    detail = f"Its process closed its connection or was ended by {name}."
    if not from_outside:
        detail = f"Its process crashed with {name}."
    return HostLost("crash", detail, sure=not from_outside)


def stack_in(output: bytes, folder: Path) -> list[tuple[str, str, str]]:
    """Return the bot's own frames from the last faulthandler stack dump in `output`.

    Each is (file, line, function). The innermost comes first, and there are at most eight.
    """
    _, found, dump = output.decode(errors="replace").rpartition("(most recent call first):")
    frames = _FRAME.findall(dump) if found else []
    return [(file, line, name) for tail, file, line, name in frames if folder.name.endswith(tail)][
        :8
    ]
