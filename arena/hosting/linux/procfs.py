"""What the kernel says about another process."""

import io
import re
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

_STATUS = re.compile(rb"\nState:\s+(\w).*?\nVmHWM:\s+(\d+).*?\nThreads:\s+(\d+)", re.DOTALL)


class Status(NamedTuple):
    state: bytes
    peak_memory: int
    threads: int


def read(path: str | Path) -> bytes:
    """All of the file, which a long list of groups makes long. Empty if its process has gone."""
    try:
        with io.FileIO(path) as file:
            return file.readall()
    except (FileNotFoundError, ProcessLookupError):
        return b""


def status(pid: int) -> Status | None:
    """None if it has ended."""
    found = _STATUS.search(read(f"/proc/{pid}/status"))
    found = found or _STATUS.search(read(live_thread(pid) / "status"))
    return Status(found[1], int(found[2]) << 10, int(found[3])) if found else None


def cpu_seconds(pid: int) -> float:
    try:
        return time.clock_gettime((~pid << 3) | 2)  # as clock_getcpuclockid(3) makes it
    except OSError:
        return 0


def thread_states(pid: int) -> Iterator[tuple[Path, bytes]]:
    """Each thread's folder in /proc, and the letter of its state."""
    try:
        threads = list(Path(f"/proc/{pid}/task").iterdir())
    except (FileNotFoundError, ProcessLookupError):
        return
    for thread in threads:
        if state := read(thread / "stat").rpartition(b") ")[2][:1]:
            yield thread, state


def live_thread(pid: int) -> Path:
    """Where to read about a process: its own folder says nothing once its first thread ends."""
    live = (thread for thread, state in thread_states(pid) if state not in b"ZX")
    return next(live, Path(f"/proc/{pid}"))
