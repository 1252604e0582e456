"""Inside a host: noticing when its matches, together, use up what each would have had alone."""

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
"""How Python, libraries and other runtimes say that a process has run out of something."""

_SHORT_OF = {
    errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.ENOBUFS,
    errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EAGAIN,
}  # fmt: skip
_MOST_FILES = 256  # the sandbox's limit, and macOS's
_MANY_THREADS = 32  # their stacks count as memory, which can run out long before the limit on them


class CrowdingMonitor:
    """Compares the process with how it was when this was made, just after the bot had loaded."""

    def __init__(self, limits: Limits) -> None:
        self._many_files = (_next_descriptor() + _MOST_FILES) // 2
        self._many_threads = _thread._count() + _MANY_THREADS
        self._much_memory = (limits.memory_mb + 256) << 20  # half of what the kernel allows
        self._folder = os.environ.get("TMPDIR")
        self._temporary_files = self._list_folder()

    def is_high(self) -> bool:
        """Whether files or threads may soon run out. It takes about a microsecond."""
        return _next_descriptor() > self._many_files or _thread._count() > self._many_threads

    def may_explain(self, error: BaseException) -> bool:
        """Whether other matches could be why the bot raised this.

        The process is looked at too, since a bot may catch the real error and fail later.
        """
        return (
            any(map(_tells_of_a_shortage, causes(error)))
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
    """The lowest that is free, which is about how many are open."""
    try:
        os.close(free := os.dup(2))
    except OSError as error:
        return _MOST_FILES + 1 if error.errno in _SHORT_OF else 0
    return free


def _can_reserve(size: int) -> bool:
    try:
        mmap.mmap(-1, size, access=mmap.ACCESS_COPY).close()  # never touched, so never resident
    except (OSError, MemoryError, OverflowError):
        return False
    return True


def _tells_of_a_shortage(error: BaseException) -> bool:
    if isinstance(error, OSError) and type(error.errno) is int and error.errno in _SHORT_OF:
        return True
    return isinstance(error, MemoryError) or bool(SHORTAGE.search(message_of(error)[:2000]))
