"""Noticing, on any system, what a bot does that a contest would refuse or could not repeat.

This is advice for `arena check`, not protection. Each finding is one line of the bot's output.
"""

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from types import FrameType
from typing import Any

from arena.hosting.paths import library_folders

PREFIX = "arena noticed: "
WRITES, READS, SOCKETS, PROCESSES, CLOCK = (
    "writes a file",
    "reads a file outside its folder",
    "opens a socket",
    "starts a process",
    "reads the clock",
)

_FILE_CHANGES = ("mkdir", "remove", "rename", "rmdir", "chmod", "link", "symlink", "truncate")
_STARTS = ("system", "fork", "forkpty", "exec", "spawn", "posix_spawn", "startfile")
_FINDINGS = (
    {f"os.{name}": WRITES for name in _FILE_CHANGES}
    | {f"os.{name}": PROCESSES for name in _STARTS}
    | {"subprocess.Popen": PROCESSES, "_winapi.CreateProcess": PROCESSES, "socket.__new__": SOCKETS}
)
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT
_CLOCKS = ("time", "monotonic", "perf_counter", "process_time", "thread_time")


def watch(folder: Path) -> None:
    """Report from now on. There is no way to stop."""
    own = f"{folder}{os.sep}"
    readable = tuple(f"{path}{os.sep}" for path in (folder, *library_folders()))
    reported: set[str] = set()

    def report(finding: str, frame: FrameType | None) -> None:
        while frame and not frame.f_code.co_filename.startswith(own):
            frame = frame.f_back
        if frame and finding not in reported:
            reported.add(finding)
            where = f"{frame.f_code.co_filename.removeprefix(own)}, line {frame.f_lineno}"
            os.write(2, f"\n{PREFIX}{finding} ({where})\n".encode(errors="replace"))

    def on_event(event: str, arguments: tuple[Any, ...]) -> None:
        if event in _FINDINGS:
            report(_FINDINGS[event], sys._getframe(1))
        elif event == "open" and not isinstance(arguments[0], int):
            path, caller = os.path.realpath(os.fsdecode(arguments[0])), sys._getframe(1)
            if path == os.devnull:
                return
            if arguments[2] & _WRITING:
                report(WRITES, caller)
            elif not path.startswith(readable) and "importlib" not in caller.f_code.co_filename:
                report(READS, caller)

    def watched(clock: Callable[[], float]) -> Callable[[], float]:
        def read() -> float:
            caller = sys._getframe(1)
            if caller.f_code.co_filename.startswith(own):  # libraries read it for their own ends
                report(CLOCK, caller)
            return clock()

        return read

    for name in (*_CLOCKS, *(f"{name}_ns" for name in _CLOCKS)):
        setattr(time, name, watched(getattr(time, name)))
    sys.addaudithook(on_event)
