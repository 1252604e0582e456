"""The seam between the referee and the operating system: starting and watching one process."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, Protocol

from arena.errors import ArenaError
from arena.hosting.wire import Spec


class HostingFailure(ArenaError):
    """Arena or the machine failed. No bot is to blame, and the work may be tried again."""


class Usage(NamedTuple):
    memory: int
    """Resident bytes: the peak so far, where the system keeps one."""
    threads: int
    runnable: bool
    """Some thread is running or waiting for a core, so the process is not merely asleep."""


class Process(Protocol):
    def send(self, data: bytes) -> None:
        """Never blocks: what does not fit goes out during `receive`."""

    def receive(self, seconds: float) -> bytes | None:
        """What has arrived: None if nothing yet, and empty at the end. Output goes to the log."""

    def marker(self) -> int:
        """Which of the request's matches the host says that it is playing."""

    def cpu(self) -> float:
        """Seconds used so far."""

    def usage(self) -> Usage: ...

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


def make_launcher() -> Launcher:
    if sys.platform == "linux":
        from arena.hosting.linux.launcher import ForkLauncher

        return ForkLauncher()
    from arena.hosting.portable import SpawnLauncher

    return SpawnLauncher()


def why_no_sandbox() -> str | None:
    """None if bots can be confined here."""
    if sys.platform == "linux":
        from arena.hosting.linux.sandbox import why_unavailable

        return why_unavailable()
    return "the kernel sandbox exists only on Linux"


def readable_by_bots(path: Path) -> bool:
    """Whether the sandbox would let every bot read this, as part of a library."""
    if sys.platform == "linux":
        from arena.hosting.linux.sandbox import readable_by_all

        return any(map(path.resolve().is_relative_to, readable_by_all()))
    return True
