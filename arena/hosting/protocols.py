"""What each system's way of starting and watching a process must offer."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from arena.errors import ArenaError
from arena.hosting.wire import Spec


class HostingFailure(ArenaError):
    """Arena or the machine failed. No bot is to blame, and the work may be tried again."""


class ProcessUsage(NamedTuple):
    memory: int
    """Resident bytes: the peak so far, where the system keeps one."""
    threads: int
    runnable: bool
    """Some thread is running or waiting for a core, so the process is not merely asleep."""
    temporary: int = 0
    """Bytes in its temporary folder."""
    has_read: bool = False
    """It is a program, and is known to have read all that it was sent."""


class Process(Protocol):
    def send(self, data: bytes) -> None:
        """Never blocks: what does not fit goes out during `receive`."""

    def receive(self, seconds: float) -> bytes | None:
        """What has arrived: None if nothing yet, and empty at the end. Output goes to the log."""

    def marker(self) -> int:
        """Which of the request's matches the host says that it is playing."""

    def cpu(self) -> float:
        """Seconds used so far."""

    def usage(self) -> ProcessUsage: ...

    def pause(self) -> None:
        """Keep it from running until the next `send`."""

    def dump_stack(self) -> None:
        """Have a Python host write where it is to its log, if the system can."""

    def stop(self) -> int:
        """End it, and give its exit status: negative for a signal."""

    def release(self) -> None:
        """In place of `stop`, once its launcher is closed."""


class Launcher(Protocol):
    def launch(self, spec: Spec, log: Callable[[bytes], None]) -> Process:
        """A process that waits to be sent `spec`, and answers it with `Started`."""

    def capacity(self) -> int:
        """How many processes it can keep at once."""

    def close(self) -> None:
        """End every process."""
