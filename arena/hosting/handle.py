"""The referee's handle on a host: a process that runs one entrant's bot."""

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
from arena.plugins.tracebacks import as_handed_in

_TAIL_BYTES = 16_384
_START_SECONDS = 120
_SIZE_CHECK_SECONDS = 0.002  # a bot cannot take much memory in less CPU time than this
_RESTLESS_SECONDS = 0.02
_STACK_SECONDS = 0.1
JUNK = (
    "It wrote to Arena's own connection, where only moves are expected. "
    "Return moves from act(), and print to descriptors 1 and 2 only."
)


class Host(ABC):
    """The referee's handle on the process that runs one bot: it asks for moves and enforces limits.

    Once a method has raised HostLost, the process is gone and the handle cannot be used again.
    """

    shared = False
    """Whether the host has served several matches, so that one may have caused another's fault."""
    startup_seconds: float | None = None
    """The CPU time that the bot took to load. None for a program, which never says it is ready."""
    warm_up_seconds = 0.0
    """The CPU time to start the bot and make its first move: the cost of replacing this host."""

    def __init__(self, launcher: Launcher, spec: wire.Spec, log: Callable[[bytes], None]) -> None:
        self.spec = spec
        self.ready = wire.Ready([])
        self.alive = True
        self.memory = 0
        self.waited: Callable[[bool], None] = lambda loading: None
        """Called after each short wait for the bot, with whether the bot was loading."""
        self._log = log
        self._tail = b""
        self._buffer = b""
        self._exchange = 0
        self._first_seed: int | None = None
        self._last_marker = wire.BETWEEN_MOVES
        self._restless = False
        """Whether the bot has used CPU time between requests, and so is paused after each reply."""
        self._idle_seconds = 0.0
        self._watch: Watchdog | None = None
        """The watchdog of the latest request, or None if the reply came too soon to need one."""
        self._process = launcher.launch(spec, self._logged)
        self._cpu = self._cpu_at_size_check = 0.0

    @abstractmethod
    def load(self) -> None:
        """Start the bot, and record in `ready` which games it plays and what it must be told."""

    @abstractmethod
    def act(self, seats: Sequence[Seat]) -> wire.Answer:
        """Tell the bot each seat's new events, and return its move for each seat."""

    @abstractmethod
    def finish(self, seats: Sequence[Seat]) -> wire.Answer:
        """Tell the bot the last events and the result of each seat's finished match."""

    @abstractmethod
    def drop(self, seat: Seat) -> None:
        """Let the bot's process forget a seat's match, without telling it the result."""

    def rest(self) -> None:
        """Pause the bot's process until its next request, so that it uses no CPU while idle."""
        self._process.pause()

    def stop(self) -> int:
        """End the bot's process, and return its exit status: negative for a signal."""
        self.alive = False
        return self._process.stop()

    def release(self) -> None:
        """Free the handle's resources, in place of `stop`, once the launcher has been closed."""
        self.alive = False
        self._process.release()

    def _marker(self) -> int:
        """Return the index, in the current request, of the seat that the bot is working on."""
        return self._process.marker()

    def _logged(self, output: bytes) -> None:
        self._tail = (self._tail + output)[-_TAIL_BYTES:]
        self._log(output)

    def _begin(self) -> None:
        """Send the new process its spec, and wait until it has applied its limits and sandbox.

        None of the bot's code has run yet, so a failure is Arena's and raises HostingFailure.
        """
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
        """Remove and decode the next message in the buffer, or return None if it is incomplete."""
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
        """Send `data` to the bot's process, and return its reply and the CPU time that it used.

        `take` parses a reply from the buffer, or returns None while there is none. HostLost is
        raised if the process dies or breaks a limit meanwhile.
        """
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
        self._watch = None
        while (reply := take()) is None:
            arrived = process.receive(TICK)
            self.waited(starting)
            if arrived == b"":
                self._last_marker = process.marker()
                raise death(self.stop())
            if arrived:
                self._buffer += arrived
                if (reply := take()) is not None:
                    break
            self._watch = self._watch or Watchdog(process, limits, seats, starting, self._marker)
            self._watch.look()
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
        """End a bot's failed process and raise `loss`, adding the match and line of code it was at.

        With `stuck`, the process is first asked for its stack.
        """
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
        loss.detail = self._as_handed_in(loss.detail) + self._advice(loss)
        loss.traceback = self._as_handed_in(loss.traceback)
        raise loss

    def _as_handed_in(self, text: str) -> str:
        return as_handed_in(text, self.spec.plugin, Path(self.spec.folder))

    def _may_come_of_sharing(self, loss: HostLost) -> bool:
        """Return whether a bot process's failure could be due to the other matches that it played.

        A program's crash counts as its own unless its output mentions a shortage. It may have
        crashed on the closing line of an earlier match, which a retry alone would not repeat.
        """
        if loss.kind == "crash" and self.spec.plugin.kind == "program":
            return bool(SHORTAGE.search(self._tail.decode(errors="replace")))
        return True

    def _advice(self, loss: HostLost) -> str:
        """Return a hint for the bot's author about why its process failed, if there is one."""
        return ""

    def _fetch_stack(self) -> None:
        """Ask a stuck process to write its stack to its log, and wait for the stack to arrive.

        The wait counts the process's own running and sleeping time, so a busy machine does not cut
        it short. It lasts five seconds at most.
        """
        process, self._tail = self._process, b""
        process.dump_stack()
        enough, deadline = process.cpu() + _STACK_SECONDS, time.monotonic() + 5
        idle = 0.0
        while b" in main\n" not in self._tail and process.receive(0.01) != b"":
            idle += 0 if process.usage().runnable else 0.01
            if process.cpu() + idle > enough or time.monotonic() > deadline:
                break
