"""Holding hosts to the cap on their temporary folders, without root or a mount.

The kernel caps each file. The referee measures a folder while it waits for that host, and the
template patrols them all, since a bot's threads can write while the referee looks elsewhere.
"""

import contextlib
import os
import re
import signal
import time
from pathlib import Path

from arena.hosting import temporary
from arena.hosting.linux import procfs

PATROL_SECONDS = 0.05
_UNUSED_SINCE = 1_000_000_000
_MAPPED_BYTES = temporary.MOST_BYTES // 4
"""Stands for the size of a deleted file that is only mapped, which root alone could look up."""


def create(folder: Path) -> None:
    folder.mkdir(0o700)
    os.utime(folder, (_UNUSED_SINCE, _UNUSED_SINCE))  # a confined bot cannot set it back


def is_used(folder: Path) -> bool:
    """Whether anything was ever made in it. Most bots make nothing, and cost only this."""
    try:
        return folder.stat().st_mtime != _UNUSED_SINCE
    except OSError:
        return False


def size(pid: int, folder: Path) -> int:
    """The bytes in the folder's files, with those that were deleted and are still open."""
    return temporary.size(folder) + sum(_deleted_but_open(procfs.live_thread(pid), folder).values())


def _deleted_but_open(thread: Path, folder: Path) -> dict[int, int]:
    """Sizes by inode."""
    sizes = {}
    with contextlib.suppress(OSError):
        device = folder.stat().st_dev
        for link in (thread / "fd").iterdir():
            with contextlib.suppress(OSError):
                found = link.stat()
                if not found.st_nlink and found.st_dev == device:
                    sizes[found.st_ino] = found.st_size
    return sizes


def _size_with_maps(pid: int, folder: Path) -> int:
    thread = procfs.live_thread(pid)
    deleted = rb"(?m) (\d+) +/.*/%s/.* \(deleted\)$" % os.fsencode(folder.name)
    mapped = map(int, re.findall(deleted, procfs.read(thread / "maps")))
    hidden = dict.fromkeys(mapped, _MAPPED_BYTES) | _deleted_but_open(thread, folder)
    return temporary.size(folder) + sum(hidden.values())


class Quota:
    """The template's record of one host's folder."""

    def __init__(self, pid: int, folder: Path) -> None:
        self.folder, self.exceeded = folder, False
        self._pid, self._cpu_at_last_look = pid, 0.0

    def patrol(self) -> None:
        """Measure the folder if its host has had time to fill it, and end a host that has."""
        cpu = procfs.cpu_seconds(self._pid)
        if cpu - self._cpu_at_last_look < PATROL_SECONDS / 2:
            return
        self._cpu_at_last_look = cpu
        if not is_used(self.folder):
            return
        was_running = not self._is_still()
        if was_running:
            self._hold_still()
        if _size_with_maps(self._pid, self.folder) > temporary.MOST_BYTES:
            self.exceeded = True
            os.kill(self._pid, signal.SIGKILL)
        elif was_running:
            os.kill(self._pid, signal.SIGCONT)

    def _hold_still(self) -> None:
        """Or it could move files about faster than they are counted."""
        os.kill(self._pid, signal.SIGSTOP)
        deadline = time.monotonic() + PATROL_SECONDS
        while not self._is_still() and time.monotonic() < deadline:
            time.sleep(0.0001)

    def _is_still(self) -> bool:
        peek = os.WSTOPPED | os.WEXITED | os.WNOHANG | os.WNOWAIT
        return os.waitid(os.P_PID, self._pid, peek) is not None
