"""Reading another process's state, memory, threads and CPU time from the Linux kernel."""

import io
import re
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

_STATUS = re.compile(rb"\nState:\s+(\w).*?\nVmHWM:\s+(\d+).*?\nThreads:\s+(\d+)", re.DOTALL)


class Status(NamedTuple):
    """A process's state letter, peak resident bytes and number of threads, as /proc has them."""

    state: bytes
    peak_memory: int
    threads: int


def read(path: str | Path) -> bytes:
    """Return the whole of a /proc file, or empty bytes if its process has gone.

    No fixed size is enough, since a long list of groups makes a status file long.
    """
    try:
        with io.FileIO(path) as file:
            return file.readall()
    except (FileNotFoundError, ProcessLookupError):
        return b""


def status(pid: int) -> Status | None:
    """Return a process's state, peak memory and number of threads, or None if it has ended."""
    found = _STATUS.search(read(f"/proc/{pid}/status"))
    found = found or _STATUS.search(read(live_thread(pid) / "status"))
    return Status(found[1], int(found[2]) << 10, int(found[3])) if found else None


def cpu_seconds(pid: int) -> float:
    """Return the CPU seconds that a process has used, or 0 if it has gone."""
    try:
        return time.clock_gettime((~pid << 3) | 2)  # as clock_getcpuclockid(3) makes it
    except OSError:
        return 0


def thread_states(pid: int) -> Iterator[tuple[Path, bytes]]:
    """Yield the /proc folder and the state letter of each of a process's threads."""
    try:
        threads = list(Path(f"/proc/{pid}/task").iterdir())
    except (FileNotFoundError, ProcessLookupError):
        return
    for thread in threads:
        if state := read(thread / "stat").rpartition(b") ")[2][:1]:
            yield thread, state


def live_thread(pid: int) -> Path:
    """Return the /proc folder of a live thread of the process, or else the process's own folder.

    The process's own folder says nothing useful once its first thread has ended.
    """
    live = (thread for thread, state in thread_states(pid) if state not in b"ZX")
    return next(live, Path(f"/proc/{pid}"))
