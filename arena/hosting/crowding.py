"""Detecting, inside a bot's process, that its matches together are using up a resource.

Many matches share one process. Between them they can run out of files, threads or memory that would
be enough for each alone. This is called crowding, and it must not count as the bot's fault.
"""

import _thread
import errno
import mmap
import os
import re
from pathlib import Path

from arena.match import Limits
from arena.plugins.tracebacks import causes, message_of

SHORTAGE = re.compile(
    r"too many open files|no space left|disk (is )?full|quota exceeded|file too large"
    r"|out ?of ?memory|(cannot|can't|unable to|failed to) allocate|bad_alloc"
    r"|(start|create) (new |native )*thread|temporarily unavailable|MemoryError",
    re.IGNORECASE,
)
"""Matches the error text of Python, a library or a runtime that has run out of some resource."""

_SHORTAGE_ERRNOS = {
    errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.ENOBUFS,
    errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EAGAIN,
}  # fmt: skip
_MOST_FILES = 256  # the sandbox's limit, and macOS's
_MANY_THREADS = 32  # far below the limit on threads, since their stacks can exhaust memory first


class CrowdingMonitor:
    """Detects that the matches in a bot's process are using up its files, threads, memory or disk.

    Create it just after the bot has loaded: that moment is the baseline for files and threads.
    """

    def __init__(self, limits: Limits) -> None:
        self._many_files = (_next_descriptor() + _MOST_FILES) // 2
        self._many_threads = _thread._count() + _MANY_THREADS
        self._much_memory = (limits.memory_mb + 256) << 20  # half of what the kernel allows
        self._folder = os.environ.get("TMPDIR")
        self._temporary_files = self._list_folder()

    def is_high(self) -> bool:
        """Return whether the process may soon run out of files or threads.

        The check takes about a microsecond.
        """
        return _next_descriptor() > self._many_files or _thread._count() > self._many_threads

    def may_explain(self, error: BaseException) -> bool:
        """Return whether `error` may be due to a shortage that the process's other matches caused.

        The state of the process is checked as well as the error, since a bot may catch the real
        error and fail later.
        """
        return (
            any(map(_is_shortage, causes(error)))
            or self.is_high()
            or self._list_folder() != self._temporary_files
            or not _can_reserve(self._much_memory)
        )

    def _list_folder(self) -> set[Path] | None:
        try:
            return set(Path(self._folder).iterdir()) if self._folder else None
        except OSError:
            return None


def _next_descriptor() -> int:
    """Return the lowest free file descriptor, as a cheap estimate of how many files are open."""
    try:
        os.close(free := os.dup(2))
    except OSError as error:
        return _MOST_FILES + 1 if error.errno in _SHORTAGE_ERRNOS else 0
    return free


def _can_reserve(size: int) -> bool:
    try:
        mmap.mmap(-1, size, access=mmap.ACCESS_COPY).close()  # never touched, so never resident
    except (OSError, MemoryError, OverflowError):
        return False
    return True


def _is_shortage(error: BaseException) -> bool:
    if isinstance(error, OSError) and type(error.errno) is int and error.errno in _SHORTAGE_ERRNOS:
        return True
    return isinstance(error, MemoryError) or bool(SHORTAGE.search(message_of(error)[:2000]))
