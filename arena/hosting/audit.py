"""Noticing, on any system, what a bot does that a contest would refuse or could not repeat.

This is advice for `arena check`, not protection. Each finding is one line of the bot's output.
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
# These look at the machine, or import a library that does, and cope or fail by themselves.
_COPING = ("importlib._bootstrap", "_frozen_importlib", "platform", "uuid", "ctypes.util")
_ABOUT_THE_MACHINE = ("/proc/", "/sys/", "/dev/", "/etc/", "/private/etc/", "/usr/", "/System/")


class Notice(NamedTuple):
    finding: str
    where: str
    """The bot's file and line."""
    path: str
    """The file that it opened or changed, if any."""


def notices_in(output: bytes) -> list[Notice]:
    return [
        Notice(*(part.decode(errors="replace") for part in parts))
        for parts in _LINE.findall(output)
    ]


def without_notices(output: bytes) -> bytes:
    return _LINE.sub(b"", output)


def watch(folder: Path) -> None:
    """Report from now on. There is no way to stop."""
    auditor = _Auditor(folder)
    for name in (*_CLOCKS, *(f"{name}_ns" for name in _CLOCKS)):
        setattr(time, name, auditor.watched(getattr(time, name)))
    sys.addaudithook(auditor.on_event)


class _Auditor:
    def __init__(self, folder: Path) -> None:
        self._own = f"{folder}{os.sep}"
        temporary = [os.path.realpath(os.environ["TMPDIR"])] if "TMPDIR" in os.environ else []
        self._writable = tuple(f"{path}{os.sep}" for path in (*temporary, os.devnull))
        self._readable = tuple(f"{path}{os.sep}" for path in (folder, *library_folders()))
        self._reported: set[str] = set()

    def watched(self, clock: Callable[[], float]) -> Callable[[], float]:
        def read() -> float:
            if self._is_own(caller := sys._getframe(1)):  # libraries read it for their own ends
                self._report(CLOCK, caller)
            return clock()

        return read

    def on_event(self, event: str, arguments: tuple[Any, ...]) -> None:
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
        probing = path.startswith(_ABOUT_THE_MACHINE) and not self._is_own(caller)
        if not (f"{path}{os.sep}".startswith(allowed) or probing):
            self._report(finding, caller, path.removeprefix(self._own))

    def _report(self, finding: str, frame: FrameType | None, path: str = "") -> None:
        """Name the bot's line, unless the call is a library's own affair."""
        while frame and not self._is_own(frame):
            if frame.f_globals.get("__name__") in _COPING:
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
    """Whether a socket is one end of a pair within the process, such as asyncio needs."""
    frames = filter(None, (caller, caller.f_back, caller.f_back and caller.f_back.f_back))
    return any(frame.f_code.co_name.endswith("socketpair") for frame in frames)


def _is_within_an_open_folder(event: str, arguments: tuple[Any, ...]) -> bool:
    """Then the path is unknown. It is how a TemporaryDirectory is cleared away."""
    return event in ("os.remove", "os.rmdir") and arguments[1] not in (None, -1)
