"""The interfaces that each operating system implements to start and watch a bot's process."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from arena.errors import ArenaError
from arena.hosting.wire import Spec


class HostingFailure(ArenaError):
    """Arena or the machine failed to run a bot. No bot is to blame, and the work may be retried."""


class ProcessUsage(NamedTuple):
    """A snapshot of the resources that a bot's process is using."""

    memory: int
    """The process's resident memory in bytes: its peak so far, where the system records that."""
    threads: int
    runnable: bool
    """Whether some thread is running or waiting for a core, so that the process is not asleep."""
    temporary: int = 0
    """The bytes stored in the process's temporary folder."""
    has_read: bool = False
    """Whether the bot is a separate program that is known to have read all that it was sent."""


class Process(Protocol):
    """A bot's running process, as the referee talks to it, measures it and ends it."""

    def send(self, data: bytes) -> None:
        """Send bytes to the process without blocking. Any excess goes out during `receive`."""

    def receive(self, seconds: float) -> bytes | None:
        """Wait up to `seconds` for bytes from the process, and return them.

        Return None if nothing has come, and empty bytes once the process has closed its end. What
        the bot prints goes to the log instead.
        """

    def marker(self) -> int:
        """Return the index, in the current request, of the match that the process says it is on."""

    def cpu(self) -> float:
        """Return the CPU seconds that the process has used so far."""

    def usage(self) -> ProcessUsage: ...

    def pause(self) -> None:
        """Keep the process from running until the next `send`, if the system can."""

    def dump_stack(self) -> None:
        """Ask a Python bot's process to write its stack to its log, if the system can."""

    def stop(self) -> int:
        """End the process, and return its exit status: negative for a signal."""

    def release(self) -> None:
        """Free the process's pipes and files, in place of `stop`, once its launcher is closed."""


class Launcher(Protocol):
    """One operating system's way of starting the processes that bots run in."""

    def launch(self, spec: Spec, log: Callable[[bytes], None]) -> Process:
        """Start a process for a bot, whose printed output is passed to `log`.

        The process waits to be sent `spec`, and answers it with `Started`.
        """

    def capacity(self) -> int:
        """Return how many processes the launcher can keep running at once."""

    def close(self) -> None:
        """End every process that this launcher started."""
