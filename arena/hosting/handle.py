"""The referee's handle on one host: one entrant, in one seat number."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NoReturn

import msgspec

from arena.hosting import wire
from arena.hosting.crowding import SHORTAGE
from arena.hosting.protocols import HostingFailure, Launcher
from arena.hosting.seat import Seat
from arena.hosting.watch import TICK, HostLost, Watchdog, check_size, death, stack_in

_TAIL_BYTES = 16_384
_START_SECONDS = 120
_SIZE_CHECK_SECONDS = 0.002  # too short a time to take much memory in
_RESTLESS_SECONDS = 0.02
_STACK_SECONDS = 0.1
JUNK = (
    "It wrote to Arena's own connection, where only moves are expected. "
    "Return moves from act(), and print to descriptors 1 and 2 only."
)


class Host(ABC):
    """After HostLost, the process is gone and the handle is of no more use."""

    shared = False
    """It has been asked about more than one match, so a fault in one may be another's doing."""
    startup_seconds: float | None = None
    """None for a program, which does not say when it is ready."""
    warm_up_seconds = 0.0
    """To start and make its first move: what replacing it would cost."""

    def __init__(self, launcher: Launcher, spec: wire.Spec, log: Callable[[bytes], None]) -> None:
        self.spec = spec
        self.ready = wire.Ready([])
        self.alive = True
        self.memory = 0
        self._log = log
        self._tail = b""
        self._buffer = b""
        self._exchange = 0
        self._first_seed: int | None = None
        self._last_marker = wire.BETWEEN_MOVES
        self._restless = False
        self._idle_seconds = 0.0
        self._process = launcher.launch(spec, self._logged)
        self._cpu = self._cpu_at_size_check = 0.0

    @abstractmethod
    def load(self) -> None:
        """Start the bot and fill in `ready`."""

    @abstractmethod
    def act(self, seats: Sequence[Seat]) -> wire.Answer:
        """A move for each seat, after it has been told its news."""

    @abstractmethod
    def finish(self, seats: Sequence[Seat]) -> wire.Answer:
        """Tell each seat its last news and the result."""

    @abstractmethod
    def drop(self, seat: Seat) -> None:
        """Let the host forget a match that it will not be told the end of."""

    def rest(self) -> None:
        """A host that is not being asked has no business running."""
        self._process.pause()

    def stop(self) -> int:
        self.alive = False
        return self._process.stop()

    def release(self) -> None:
        self.alive = False
        self._process.release()

    def _logged(self, output: bytes) -> None:
        self._tail = (self._tail + output)[-_TAIL_BYTES:]
        self._log(output)

    def _begin(self) -> None:
        """Have the process confine itself. None of the bot's code has run, so failure is ours."""
        self._process.send(wire.framed(0, self.spec))
        deadline = time.monotonic() + _START_SECONDS
        while not (started := self._take_message()):
            data = self._process.receive(TICK)
            if data == b"" or time.monotonic() > deadline:
                started = wire.Started(self._tail.decode(errors="replace")[-300:] or "it ended")
                break
            self._buffer += data or b""
        if not isinstance(started, wire.Started) or started.failure:
            self.stop()
            why = getattr(started, "failure", "")
            raise HostingFailure(f"A process for a bot could not be set up: {why}.")
        self._cpu = self._process.cpu()

    def _take_message(self) -> object:
        """The next whole message, or None if it has not all arrived."""
        buffer, size = self._buffer, wire.HEADER.size
        if len(buffer) < size:
            return None
        mark, exchange, length = wire.HEADER.unpack_from(buffer)
        if mark != wire.MARK or exchange != self._exchange or length > wire.MOST_REPLY_BYTES:
            raise HostLost("crash", JUNK, sure=False)
        if len(buffer) < size + length:
            return None
        self._buffer = buffer[size + length :]
        try:
            return wire.decode_reply(buffer[size : size + length])
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            raise HostLost("crash", JUNK, sure=False) from None

    def _converse(
        self, data: bytes, take: Callable[[], Any], seats: Sequence[Seat], starting: bool
    ) -> tuple[Any, float]:
        """Send, and wait under watch until `take` has a reply. Also gives the CPU time used."""
        process, limits = self._process, self.spec.limits
        if not self.shared and seats:
            if self._first_seed is None:
                self._first_seed = seats[0].seed
            self.shared = any(seat.seed != self._first_seed for seat in seats)
        before = self._cpu
        if not self._restless:
            self._idle_seconds += max(process.cpu() - before - 0.001, 0)
            self._restless = self._idle_seconds > _RESTLESS_SECONDS
        process.send(data)
        watch = None
        while (reply := take()) is None:
            arrived = process.receive(TICK)
            if arrived == b"":
                self._last_marker = process.marker()
                raise death(self.stop())
            if arrived:
                self._buffer += arrived
                if (reply := take()) is not None:
                    break
            watch = watch or Watchdog(process, limits, seats, starting)
            watch.look()
        if self._restless:
            process.pause()
        self._cpu = max(process.cpu(), before)
        if starting:
            self.warm_up_seconds = self._cpu
        if starting or self._cpu - self._cpu_at_size_check > _SIZE_CHECK_SECONDS:
            self._cpu_at_size_check = self._cpu
            usage = process.usage()
            self.memory = usage.memory
            check_size(usage, limits)
        return reply, self._cpu - before

    def _give_up(self, loss: HostLost, matches: int, *, stuck: bool) -> NoReturn:
        """End the process, and add to `loss` which match and which line it was at."""
        if self.alive:
            self._last_marker = self._process.marker()
            if stuck:
                self._fetch_stack()
            self.stop()
        if self.shared and self._may_come_of_sharing(loss):
            loss.sure = False
        if loss.index is None and 0 <= self._last_marker < matches:
            loss.index = self._last_marker
        if not loss.traceback and (stack := stack_in(self._tail, Path(self.spec.folder))):
            loss.detail += f" It was in {stack[0][0][:100]}, line {stack[0][1]}."
            lines = (f'  File "{file}", line {line}, in {name}\n' for file, line, name in stack)
            loss.traceback = "".join(reversed(list(lines)))[-3000:]
        loss.detail += self._advice(loss)
        raise loss

    def _may_come_of_sharing(self, loss: HostLost) -> bool:
        """A program that ends is taken at its word: it may have choked on a match's last line."""
        if loss.kind == "crash" and self.spec.plugin.kind == "program":
            return bool(SHORTAGE.search(self._tail.decode(errors="replace")))
        return True

    def _advice(self, loss: HostLost) -> str:
        """What to add to the detail of a loss."""
        return ""

    def _fetch_stack(self) -> None:
        """Wait for the stack until the process has had its chance, however busy the machine is."""
        process, self._tail = self._process, b""
        process.dump_stack()
        enough, deadline = process.cpu() + _STACK_SECONDS, time.monotonic() + 5
        idle = 0.0
        while b" in main\n" not in self._tail and process.receive(0.01) != b"":
            idle += 0 if process.usage().runnable else 0.01
            if process.cpu() + idle > enough or time.monotonic() > deadline:
                break
