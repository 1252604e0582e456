"""Running a build as plain subprocesses, on systems that cannot confine it."""

import contextlib
import subprocess
import time

import psutil

from arena.hosting import temporary
from arena.hosting.build_job import Job, Usage


class PlainTree:
    """A build's processes on any system, without a sandbox. It implements `ProcessTree`.

    Its time is the time on the clock. A process escapes if its parent ends before it is seen.
    """

    def __init__(self, job: Job, environment: dict[str, str], output: int) -> None:
        self._job, self._began = job, time.monotonic()
        self._root = job.start(environment, output)
        self._seen: set[psutil.Process] = set()

    def wait(self, seconds: float) -> int | None:
        try:
            return self._root.wait(seconds)
        except subprocess.TimeoutExpired:
            return None

    def usage(self) -> Usage:
        memory = threads = 0
        for member in self._members():
            with contextlib.suppress(psutil.Error):
                memory += member.memory_info().rss
                threads += member.num_threads()
        disk = temporary.size(self._job.scratch, self._job.limits.files)
        return Usage(time.monotonic() - self._began, memory, threads, disk)

    def end(self) -> None:
        for member in self._members():
            with contextlib.suppress(psutil.Error):
                member.kill()

    def _members(self) -> set[psutil.Process]:
        self._seen = {each for each in self._seen if each.is_running()}
        self._seen.update(psutil.Process().children(recursive=True))
        return self._seen
