"""Detecting, on any system, what a bot does that a contest would refuse or could not repeat.

This is advice for `arena check`, not protection. Each finding is written as one line of the bot's
output, from which `notices_in` reads it back.
"""

import os
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path
from types import FrameType
from typing import Any, NamedTuple

from arena.hosting.paths import library_folders
from arena.text import shorten

WRITES, READS, SOCKETS, PROCESSES, CLOCK = _ALL = (
    "writes a file",
    "reads a file outside its folder",
    "opens a socket",
    "starts a process",
    "reads the clock",
)
LONGEST_LINE = 2000

_PREFIX = "\narena noticed: "
_LINE = re.compile(rf"{_PREFIX}({'|'.join(_ALL)})\t([^\t\n]*)\t([^\t\n]*)\n".encode())
_FILE_CHANGES = {
    f"os.{name}"
    for name in ("mkdir", "remove", "rename", "rmdir", "chmod", "link", "symlink", "truncate")
}
_STARTS = {"subprocess.Popen", "_winapi.CreateProcess"} | {
    f"os.{name}"
    for name in ("system", "fork", "forkpty", "exec", "spawn", "posix_spawn", "startfile")
}
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT
_CLOCKS = ("time", "monotonic", "perf_counter", "process_time", "thread_time")
# Calls made through these modules are not reported. They inspect the machine, or import a library
# that does, and when the sandbox refuses they either carry on or raise an error of their own.
_IGNORED_MODULES = ("importlib._bootstrap", "_frozen_importlib", "platform", "uuid", "ctypes.util")
_SYSTEM_FOLDERS = ("/proc/", "/sys/", "/dev/", "/etc/", "/private/etc/", "/usr/", "/System/")


class Notice(NamedTuple):
    """One thing that the audit saw a bot do, such as open a socket, and where the bot did it."""

    finding: str
    where: str
    """The file and line of the bot's code that caused the finding."""
    path: str
    """The file that the bot opened or changed, or empty if the finding is not about a file."""


def notices_in(output: bytes) -> list[Notice]:
    """Return the notices of forbidden or unrepeatable acts that a bot's process has logged."""
    return [
        Notice(*(part.decode(errors="replace") for part in parts))
        for parts in _LINE.findall(output)
    ]


def without_notices(output: bytes) -> bytes:
    """Return a bot's output with the audit's lines removed."""
    return _LINE.sub(b"", output)


def watch(folder: Path) -> None:
    """Start auditing the bot whose code is in `folder`. The audit lasts until the process ends."""
    auditor = _Auditor(folder)
    for name in (*_CLOCKS, *(f"{name}_ns" for name in _CLOCKS)):
        setattr(time, name, auditor.watched(getattr(time, name)))
    sys.addaudithook(auditor.on_event)


class _Auditor:
    """The audit hook and clock wrappers that watch a bot. Each kind of finding is reported once."""

    def __init__(self, folder: Path) -> None:
        self._own = f"{folder}{os.sep}"
        temporary = [os.path.realpath(os.environ["TMPDIR"])] if "TMPDIR" in os.environ else []
        self._writable = tuple(f"{path}{os.sep}" for path in (*temporary, os.devnull))
        self._readable = tuple(f"{path}{os.sep}" for path in (folder, *library_folders()))
        self._reported: set[str] = set()

    def watched(self, clock: Callable[[], float]) -> Callable[[], float]:
        """Wrap a clock function, so that a call from the bot's own code is reported."""

        def read() -> float:
            if self._is_own(caller := sys._getframe(1)):  # libraries may read the clock freely
                self._report(CLOCK, caller)
            return clock()

        return read

    def on_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        """Report a Python audit event if it starts a process, opens a socket or misuses a file."""
        if event in _STARTS:
            self._report(PROCESSES, sys._getframe(1))
        elif event == "socket.__new__":
            if not _makes_a_pair(caller := sys._getframe(1)):
                self._report(SOCKETS, caller)
        elif event == "open":
            self._on_file(WRITES if arguments[2] & _WRITING else READS, arguments[0])
        elif event in _FILE_CHANGES and not _is_within_an_open_folder(event, arguments):
            has_target = event in ("os.rename", "os.link", "os.symlink")
            self._on_file(WRITES, arguments[1 if has_target else 0])

    def _on_file(self, finding: str, file: Any) -> None:
        if isinstance(file, int):
            return
        path, caller = os.path.realpath(os.fsdecode(file)), sys._getframe(2)
        allowed = self._writable + (self._readable if finding == READS else ())
        probing = path.startswith(_SYSTEM_FOLDERS) and not self._is_own(caller)
        if not (f"{path}{os.sep}".startswith(allowed) or probing):
            self._report(finding, caller, path.removeprefix(self._own))

    def _report(self, finding: str, frame: FrameType | None, path: str = "") -> None:
        """Write a finding to standard error, with the line of the bot's code that led to it.

        Nothing is written if the call came through an ignored module, such as the import system.
        """
        while frame and not self._is_own(frame):
            if frame.f_globals.get("__name__") in _IGNORED_MODULES:
                return
            frame = frame.f_back
        if frame and finding not in self._reported:
            self._reported.add(finding)
            file = shorten(frame.f_code.co_filename.removeprefix(self._own), 200)
            line = f"{_PREFIX}{finding}\t{file}, line {frame.f_lineno}\t{shorten(path, 200)}\n"
            os.write(2, line.encode(errors="replace"))

    def _is_own(self, frame: FrameType) -> bool:
        return frame.f_code.co_filename.startswith(self._own)


def _makes_a_pair(caller: FrameType) -> bool:
    """Return whether a new socket comes from `socketpair`, which asyncio needs and bots may use."""
    frames = filter(None, (caller, caller.f_back, caller.f_back and caller.f_back.f_back))
    return any(frame.f_code.co_name.endswith("socketpair") for frame in frames)


def _is_within_an_open_folder(event: str, arguments: tuple[Any, ...]) -> bool:
    """Return whether the event removes a file or folder relative to a directory descriptor.

    The full path is then unknown, so it cannot be checked. `TemporaryDirectory` cleans up this way.
    """
    return event in ("os.remove", "os.rmdir") and arguments[1] not in (None, -1)
