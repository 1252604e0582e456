"""Running one build under a supervisor: a process that holds it to its limits, and cleans up.

The supervisor ends the build and removes its folder when its parent goes, however the parent ends.
"""

import contextlib
import os
import pickle
import shutil
import stat
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from arena.hosting import temporary
from arena.hosting.build_job import Job, Limit, Outcome, ProcessTree
from arena.hosting.children import read_message, start_child, work_from_parent, write_message
from arena.hosting.paths import host_environment
from arena.hosting.process import process_tree
from arena.hosting.protocols import HostingFailure
from arena.hosting.runtimes import JAVAS_ECHO, heap_environment, search_path
from arena.hosting.timesheet import Heartbeat

_TICK = 0.05
_LONGEST_PATH = 700
"""The longest path that a build may leave, in bytes. A deeper tree could not be copied."""
_CANNOT_RUN = 127  # the status that a shell gives
LONGEST_BY_THE_CLOCK = 10
"""How many times its limit a build may take by the clock, however busy the machine is."""


@contextlib.contextmanager
def supervised(job: Job, heartbeat: Heartbeat) -> Iterator[Outcome]:
    """Run a build, and yield how it ended. What it made is in `job.folder` until the block ends.

    `heartbeat` is called several times a second, and may raise to abandon the build.
    """
    try:
        with ThreadPoolExecutor(1) as reader, start_child(__name__, (job, process_tree())) as child:
            assert child.stdin and child.stdout
            reply = reader.submit(read_message, child.stdout)
            with child.stdin:  # closing it tells the supervisor to clean up and end
                while wait([reply], _TICK).not_done:
                    heartbeat()
                outcome = pickle.loads(reply.result()) if reply.result() else "it was ended"
                if not isinstance(outcome, Outcome):
                    raise HostingFailure(f"A bot's build could not be run: {outcome}.")
                yield outcome
    finally:
        temporary.remove(job.scratch)


def main() -> None:
    """Run the build that the parent sent, and reply with its Outcome or with Arena's failure."""
    parent_gone = threading.Event()
    job, tree = work_from_parent(on_end=parent_gone.set)
    reply: Outcome | str
    try:
        reply = _run(job, tree, parent_gone)
    except Exception as error:
        reply = str(error)
    with contextlib.suppress(OSError):
        write_message(sys.stdout.buffer, pickle.dumps(reply))
    parent_gone.wait()
    temporary.remove(job.scratch)
    os._exit(0)


def _run(job: Job, start: type[ProcessTree], abandoned: threading.Event) -> Outcome:
    """Copy the source, run the command in the copy, and watch it until it ends or must be ended."""
    job.scratch.mkdir(0o700)
    job.temporary.mkdir()
    shutil.copytree(job.source, job.folder, ignore=_links)
    _reset_permissions(job.folder)
    reading, writing = os.pipe()
    try:
        tree = start(job, _environment(job), writing)
    except OSError as error:
        said = f"Cannot run {Path(job.command[0]).name}: {error.strerror}"
        return Outcome(_CANNOT_RUN, None, said)
    finally:
        os.close(writing)
    output = _Output(reading, job.limits.output_mb << 20)
    try:
        status, exceeded, seconds = _watch(job, tree, lambda: output.is_full or abandoned.is_set())
    finally:
        tree.end()
    text = output.text()
    if output.is_full:
        exceeded = "output"
    elif not exceeded and _is_too_large(job):
        exceeded = "disk"
    if not exceeded:
        _reset_permissions(job.folder)
    for folder in (job.folder, job.scratch):
        text = text.replace(f"{folder}{os.sep}", "").replace(str(folder), ".")
    return Outcome(status, exceeded, text, seconds)


def _links(folder: str, names: list[str]) -> list[str]:
    """Return which of a folder's `names` are symbolic links, so that a copy can leave them out.

    The source may come from a stranger's results folder, where a link could lead to any file.
    """
    return [name for name in names if Path(folder, name).is_symlink()]


def _environment(job: Job) -> dict[str, str]:
    """Return a build's environment variables. Only an unconfined build also gets the user's."""
    inherited = host_environment() if job.confined else host_environment() | dict(os.environ)
    return (
        inherited
        | temporary.environment(job.temporary)
        | heap_environment(job.limits.memory_mb, job.temporary)
        | {
            "PATH": search_path(job.tools, inherited["PATH"]),
            "HOME": str(job.temporary),
            "CARGO_HOME": str(job.temporary),
            "CARGO_NET_OFFLINE": "true",
            "CCACHE_DISABLE": "1",
        }
    )


def _watch(
    job: Job, tree: ProcessTree, must_stop: Callable[[], bool]
) -> tuple[int | None, Limit | None, float]:
    """Wait for a build to end or to exceed a limit. Return its status, that limit and its time."""
    limits = job.limits
    deadline = time.monotonic() + LONGEST_BY_THE_CLOCK * limits.seconds
    earlier_memory = 0
    while not must_stop():
        status, usage = tree.wait(_TICK), tree.usage()
        # Two looks must agree on the total, since a process that has just forked counts twice.
        memory = max(min(usage.memory, earlier_memory), usage.largest_process)
        used: dict[Limit, bool] = {
            "processes": usage.processes > limits.processes,
            "memory": memory > limits.memory_mb << 20,
            "disk": usage.disk > limits.disk_mb << 20,
            "time": usage.seconds > limits.seconds or time.monotonic() > deadline,
        }
        exceeded = next((limit for limit, is_over in used.items() if is_over), None)
        if exceeded or status is not None:
            return status, exceeded, usage.seconds
        earlier_memory = usage.memory
    return None, None, 0.0


def _is_too_large(job: Job) -> bool:
    """Return whether a build that has ended left too much, or left paths that are too long."""
    if temporary.size(job.scratch, job.limits.files) > job.limits.disk_mb << 20:
        return True
    longest = len(os.fsencode(job.folder)) + 1 + _LONGEST_PATH
    return any(len(os.fsencode(path)) > longest for path, _ in temporary.contents(job.folder))


def _reset_permissions(folder: Path) -> None:
    """Let only the owner use the files under `folder`, and let the owner run every one."""
    with contextlib.suppress(FileNotFoundError):  # a build can delete its folder
        folder.chmod(stat.S_IRWXU)
    for path, found in temporary.contents(folder):
        if not stat.S_ISLNK(found.st_mode):
            Path(path).chmod(stat.S_IRWXU)


class _Output:
    """What a build prints, which a thread reads until there is more than `most` bytes of it."""

    def __init__(self, pipe: int, most: int) -> None:
        self._data, self._most = bytearray(), most
        self._reader = threading.Thread(target=self._read, args=[pipe], daemon=True)
        self._reader.start()

    def _read(self, pipe: int) -> None:
        while not self.is_full and (data := os.read(pipe, 1 << 16)):
            self._data += data

    @property
    def is_full(self) -> bool:
        return len(self._data) > self._most

    def text(self) -> str:
        """Return the output, once the build has ended."""
        self._reader.join(5)  # without the sandbox, an escaped process may hold the pipe open
        return JAVAS_ECHO.sub(b"", self._data).decode(errors="replace").replace("\r\n", "\n")
