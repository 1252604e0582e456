"""Enforcing the size limit on bots' temporary folders, without root or a mount.

The kernel caps each file. The referee measures a folder while it waits for that bot. The template
(the parent of the bots' processes) also checks every folder regularly, since a bot's threads can
write while the referee is busy elsewhere.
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
_OVERFULL_SINCE = 1_100_000_000
"""The date that the template gives a folder to tell the referee that it killed the owner."""
_MAPPED_BYTES = temporary.MOST_BYTES // 4
"""The size assumed for a deleted file that is only mapped, since only root can look it up."""


def create(folder: Path) -> None:
    """Make a bot's temporary folder, with an old date so that `is_used` can detect any change."""
    folder.mkdir(0o700)
    os.utime(folder, (_UNUSED_SINCE, _UNUSED_SINCE))  # a confined bot cannot set it back


def is_used(folder: Path) -> bool:
    """Return whether anything was ever created in a bot's temporary folder.

    Most bots create nothing, so this cheap check saves measuring their folders.
    """
    return _date(folder) != _UNUSED_SINCE


def _date(folder: Path) -> float:
    try:
        return folder.stat().st_mtime
    except OSError:
        return _UNUSED_SINCE


def size(pid: int, folder: Path) -> int:
    """Return the bytes in a bot's temporary folder, counting deleted files that are still open.

    It is TOO_MUCH once the template has killed the bot for it. The kill frees the deleted files,
    and the move that takes the blame must not depend on whether it came before this call.
    """
    hidden = sum(_deleted_but_open(procfs.live_thread(pid), folder).values())
    if _date(folder) == _OVERFULL_SINCE:
        return temporary.TOO_MUCH
    return temporary.size(folder) + hidden


def _deleted_but_open(thread: Path, folder: Path) -> dict[int, int]:
    """Return, by inode, the sizes of a process's open but deleted files on the folder's device."""
    sizes = {}
    with contextlib.suppress(OSError):
        device = folder.stat().st_dev
        for link in (thread / "fd").iterdir():
            with contextlib.suppress(OSError):
                found = link.stat()
                if not found.st_nlink and found.st_dev == device:
                    sizes[found.st_ino] = found.st_size
    return sizes


def hidden_files(pid: int, folder: Path) -> dict[int, int]:
    """Return, by inode, the sizes of the deleted files that a process has open or mapped."""
    thread = procfs.live_thread(pid)
    deleted = rb"(?m) (\d+) +/.*/%s/.* \(deleted\)$" % os.fsencode(folder.name)
    mapped = map(int, re.findall(deleted, procfs.read(thread / "maps")))
    return dict.fromkeys(mapped, _MAPPED_BYTES) | _deleted_but_open(thread, folder)


class Quota:
    """Enforces the size limit on one bot's temporary folder, from the bot's parent process."""

    def __init__(self, pid: int, folder: Path) -> None:
        self.folder, self.exceeded = folder, False
        self._pid, self._cpu_at_last_look = pid, 0.0

    def patrol(self) -> None:
        """Measure the bot's temporary folder, and kill the bot's process if it is over the limit.

        The check is skipped if the process has used little CPU time since the last one.
        """
        cpu = procfs.cpu_seconds(self._pid)
        if cpu - self._cpu_at_last_look < PATROL_SECONDS / 2:
            return
        self._cpu_at_last_look = cpu
        if not is_used(self.folder):
            return
        was_running = not self._is_stopped()
        if was_running:
            self._pause()
        hidden = sum(hidden_files(self._pid, self.folder).values())
        if temporary.size(self.folder) + hidden > temporary.MOST_BYTES:
            self.exceeded = True
            with contextlib.suppress(OSError):
                os.utime(self.folder, (_OVERFULL_SINCE, _OVERFULL_SINCE))
            os.kill(self._pid, signal.SIGKILL)
        elif was_running:
            os.kill(self._pid, signal.SIGCONT)

    def _pause(self) -> None:
        """Pause the bot's process, so that it cannot move files about while they are counted."""
        os.kill(self._pid, signal.SIGSTOP)
        deadline = time.monotonic() + PATROL_SECONDS
        while not self._is_stopped() and time.monotonic() < deadline:
            time.sleep(0.0001)

    def _is_stopped(self) -> bool:
        peek = os.WSTOPPED | os.WEXITED | os.WNOHANG | os.WNOWAIT
        return os.waitid(os.P_PID, self._pid, peek) is not None
