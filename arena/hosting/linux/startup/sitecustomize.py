"""Replacements for the standard library's internal calls that the sandbox would refuse.

With them, `ThreadPool`, `shelve` and `shutil.copy` work in a sandboxed bot. This module must run on
any Python 3.7 or later, without Arena.
"""

from __future__ import annotations

import contextlib
import os
from _thread import get_ident
from collections.abc import Callable
from typing import Any

_RECURSIVE = 0


class SemLock:
    """An in-process replacement for `_multiprocessing.SemLock`, which `ThreadPool` needs.

    The real lock is a file in /dev/shm, through which bots could talk. A sandboxed bot has only one
    process, so a lock between threads does the same job.
    """

    SEM_VALUE_MAX = 2**31 - 1
    handle, name = 0, None

    def __init__(self, kind: int, value: int, maxvalue: int, *_: object) -> None:
        import threading

        self.kind, self.maxvalue = kind, maxvalue
        self._value, self._held, self._holder = value, 0, 0
        self._released = threading.Condition()

    def acquire(self, block: bool = True, timeout: float | None = None) -> bool:
        with self._released:
            if self.kind != _RECURSIVE or not self._is_mine():
                if not self._released.wait_for(self._get_value, timeout if block else 0):
                    return False
                self._value -= 1
            self._held += 1
            self._holder = get_ident()
            return True

    def release(self) -> None:
        with self._released:
            if self.kind == _RECURSIVE and not self._is_mine():
                raise AssertionError("this thread does not hold the lock")
            if self._value >= self.maxvalue:
                raise ValueError("released more often than acquired")
            self._held -= 1
            if self.kind != _RECURSIVE or not self._held:
                self._value += 1
                self._released.notify()

    def __enter__(self) -> bool:
        return self.acquire()

    def __exit__(self, *_: object) -> None:
        self.release()

    def _count(self) -> int:
        return self._held

    def _get_value(self) -> int:
        return self._value

    def _is_mine(self) -> bool:
        return self._held > 0 and self._holder == get_ident()

    def _is_zero(self) -> bool:
        return not self._value


def _skip_in_temporary_folder(change: Callable[..., None]) -> Callable[..., None]:
    """Wrap `os.chmod` or `os.utime` so that it does nothing inside the bot's temporary folder.

    The kernel cannot allow these calls in one folder alone, so the sandbox refuses them everywhere.
    `shelve` and `shutil.copy` make them, and work as well without.
    """

    def changed(path: Any, *arguments: Any, **options: Any) -> None:
        folder = os.environ.get("TMPDIR")
        named = "" if isinstance(path, int) else os.path.realpath(os.fsdecode(path))
        if not (folder and named.startswith(f"{os.path.realpath(folder)}/")):
            change(path, *arguments, **options)

    return changed


def install() -> None:
    """Replace `os.chmod`, `os.utime` and `SemLock` with versions that work in the sandbox."""
    vars(os).update({n: _skip_in_temporary_folder(getattr(os, n)) for n in ("chmod", "utime")})
    with contextlib.suppress(ImportError):
        vars(__import__("_multiprocessing"))["SemLock"] = SemLock


if __name__ == "sitecustomize":
    install()
