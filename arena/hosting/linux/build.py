"""Running a build's processes on Linux: confining them, measuring them and ending them all.

This runs in the build's supervisor, which has no other children. It needs neither root nor cgroups.
"""

import contextlib
import fcntl
import os
import resource
import select
import signal
import socket
import stat
import subprocess
import time
from pathlib import Path

import psutil
from seccompy.notify import Listener

from arena.hosting import temporary
from arena.hosting.build_job import Job, Usage
from arena.hosting.linux import procfs, quota, sandbox, syscalls, this_process
from arena.hosting.protocols import HostingFailure

_LONGEST_MESSAGE = 4096


class ConfinedTree:
    """A build's processes on Linux, which form one process group. It implements `ProcessTree`.

    Its time is CPU time plus the time in which all its processes slept, so waiting for a free core
    does not count.
    """

    def __init__(self, job: Job, environment: dict[str, str], output: int) -> None:
        self._job = job
        self._status: int | None = None
        self._asleep, self._last_look = 0.0, time.monotonic()
        this_process.adopt_orphans()
        ours, theirs = self._lifeline = socket.socketpair()
        try:
            self._root = job.start(
                environment,
                output,
                start_new_session=True,
                preexec_fn=lambda: _prepare(job, theirs),
            )
        except subprocess.SubprocessError:
            said = ours.recv(_LONGEST_MESSAGE).decode(errors="replace")
            raise HostingFailure(said.lstrip("\0")) from None
        listeners = socket.recv_fds(ours, 1, 1)[1] if job.confined else []
        self._listener = Listener(listeners[0]) if listeners else None
        self._requests = select.poll()
        if self._listener:
            self._requests.register(self._listener, select.POLLIN)
        for end in self._lifeline:
            _kill_when_closed(end, group=self._root.pid)

    def wait(self, seconds: float) -> int | None:
        deadline = time.monotonic() + seconds
        while self._reap() is None and (left := deadline - time.monotonic()) > 0:
            events = self._requests.poll(min(left, 0.01) * 1000)
            if self._listener and any(event & select.POLLIN for _, event in events):
                self._answer_chmod(self._listener)
        return self._status

    def _answer_chmod(self, listener: Listener) -> None:
        """Answer a process's call of chmod, by making every file of the build executable.

        The call's path is ignored, and a build cannot make links, so no other file can change.
        """
        with contextlib.suppress(OSError):  # the process may have been interrupted
            request = listener.recv()
            for path, found in temporary.contents(self._job.scratch):
                if not found.st_mode & stat.S_IXUSR:
                    with contextlib.suppress(OSError):
                        Path(path).chmod(stat.S_IRWXU)
            listener.respond(request.id)

    def _reap(self) -> int | None:
        """Collect the processes that have ended, and return the command's exit status or None."""
        with contextlib.suppress(ChildProcessError):
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == self._root.pid:
                    self._status = self._root.returncode = os.waitstatus_to_exitcode(ended[1])
        return self._status

    def usage(self) -> Usage:
        states = (state for pid in _descendants() for _, state in procfs.thread_states(pid))
        before, self._last_look = self._last_look, time.monotonic()
        if not any(state in b"RD" for state in states):
            self._asleep += self._last_look - before
        self._signal(signal.SIGSTOP)  # so that nothing moves while it is counted
        try:
            return self._measure()
        finally:
            self._signal(signal.SIGCONT)

    def _measure(self) -> Usage:
        ended, scratch = resource.getrusage(resource.RUSAGE_CHILDREN), self._job.scratch
        seconds = self._asleep + ended.ru_utime + ended.ru_stime
        peaks, threads = [], 0
        hidden: dict[int, int] = {}
        for pid in _descendants():
            status = procfs.status(pid)
            peaks.append(status.peak_memory if status else 0)
            threads += status.threads if status else 1
            with contextlib.suppress(psutil.Error):
                seconds += sum(psutil.Process(pid).cpu_times()[:4])  # with its ended children's
            try:
                hidden |= quota.hidden_files(pid, scratch)
            except PermissionError:  # it runs a file that cannot be read, which hides its own files
                hidden[-pid] = temporary.TOO_MUCH if status and self._job.confined else 0
        disk = temporary.size(scratch, self._job.limits.files) + sum(hidden.values())
        return Usage(seconds, sum(peaks), threads, disk, max([ended.ru_maxrss << 10, *peaks]))

    def end(self) -> None:
        self._signal(signal.SIGKILL)
        while left := _descendants():  # without the sandbox, a process can leave the group
            for pid in left:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            self._reap()

    def _signal(self, number: int) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._root.pid, number)


def _descendants() -> list[int]:
    return [each.pid for each in psutil.Process().children(recursive=True)]


def _prepare(job: Job, supervisor: socket.socket) -> None:
    """Limit and confine the new process, just before it executes the build's command.

    The supervisor is sent the listener for chmod, and then the reason for any failure.
    """
    try:
        # One core makes a build alike on every machine, and slows a runaway between two checks.
        this_process.keep_to_one_core(os.getppid())
        this_process.end_first_if_memory_runs_out()
        sandbox.limit_resources(job.limits.memory_mb, (job.limits.disk_mb << 20) + 1)
        if job.confined:
            listener = syscalls.intercept_chmod()
            socket.send_fds(supervisor, [b"\0"], [listener.fileno()] if listener else [])
            sandbox.confine_build(job.scratch, [*map(Path, job.tools)])
    except Exception as error:
        os.write(supervisor.fileno(), f"{type(error).__name__}: {error}".encode(errors="replace"))
        raise


def _kill_when_closed(end: socket.socket, group: int) -> None:
    """Have the kernel kill a process group as soon as the other end of a socket pair is closed.

    The supervisor holds both ends, so the build ends with it, even if it is killed outright.
    """
    fcntl.fcntl(end, fcntl.F_SETOWN, -group)
    fcntl.fcntl(end, fcntl.F_SETSIG, signal.SIGKILL)
    fcntl.fcntl(end, fcntl.F_SETFL, os.O_ASYNC)
