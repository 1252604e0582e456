"""Starting and controlling bots' processes on Linux, from the referee's side.

Each process is forked from a template, an interpreter that has already imported Arena.
"""

import contextlib
import ctypes
import fcntl
import os
import re
import resource
import select
import signal
import socket
import subprocess
import tempfile
import termios
from collections.abc import Callable
from functools import cache
from pathlib import Path

from arena.hosting import temporary, wire
from arena.hosting.host import MARKER_BYTES
from arena.hosting.linux import procfs, quota
from arena.hosting.linux.template import NUMBER, STACK_SIGNAL, ForkRequest
from arena.hosting.paths import host_environment, python_command
from arena.hosting.protocols import HostingFailure, ProcessUsage
from arena.hosting.runtimes import program_environment, runtimes_of

_FILES_PER_HOST = 3
_FILES_FOR_THE_REST = 100
_MOST_FILES = 8192
_CHUNK = 1 << 16
# Some builds of Python, such as conda-forge's, lack these names and `os.memfd_create`.
_MFD_CLOEXEC, _MFD_ALLOW_SEALING = 1, 2
_F_ADD_SEALS, _F_SEAL_SHRINK, _F_SEAL_GROW = 1033, 2, 4
_libc = ctypes.CDLL(None, use_errno=True)


class _Template:
    """The referee's handle on a template: the process that bots' processes are forked from."""

    def __init__(self, *preloaded: str) -> None:
        self.folders: set[Path] = set()
        """The hosts' temporary folders, for `close` to remove if the template was killed."""
        self._control, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        with theirs:
            self._process = subprocess.Popen(
                python_command("arena.hosting.linux.template", str(theirs.fileno()), *preloaded),
                env=host_environment(),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # Ctrl-C is for the referee, which then ends the rest
            )

    def ask(self, request: ForkRequest | int, files: list[int]) -> int:
        """Ask the parent of the bots' processes to fork a new one, or to end the one with this pid.

        Return its reply: the new pid or a negated errno for a fork, and the exit status for an end.
        """
        with contextlib.suppress(OSError):
            socket.send_fds(self._control, [wire.encode(request)], files)
            if reply := self._control.recv(NUMBER.size):
                return int(NUMBER.unpack(reply)[0])
        raise HostingFailure("The process that starts the bots has ended unexpectedly.")

    def close(self) -> None:
        self._control.close()
        if self._process.wait():
            for folder in self.folders:
                temporary.remove(folder)


class ForkedProcess:
    """A bot's process on Linux, forked from a template. It implements `protocols.Process`."""

    def __init__(
        self, template: _Template, request: ForkRequest, log: Callable[[bytes], None]
    ) -> None:
        self._template, self._log = template, log
        self._folder = Path(request.temporary)
        self._marker: int | None = None
        self._logged, their_log = os.pipe()
        if not request.program:
            self._reading, channel = (end.detach() for end in socket.socketpair())
            self._writing = self._reading
            self._marker = _new_marker()
            theirs = [channel, their_log, os.dup(self._marker)]
        else:
            (their_input, self._writing), (self._reading, their_output) = os.pipe(), os.pipe()
            theirs = [their_input, their_output, their_log]
        self._poll = select.poll()
        for file in (self._reading, self._logged):
            self._poll.register(file, select.POLLIN)
        for file in (self._reading, self._writing, self._logged):
            os.set_blocking(file, False)
        self._unsent = b""
        self._paused = False
        try:
            template.folders.add(self._folder)
            self._pid = template.ask(request, theirs)
            if self._pid < 0:
                why = os.strerror(-self._pid)
                raise OSError(
                    -self._pid, f"{why} (its temporary folder is in {self._folder.parent})"
                )
        except BaseException:
            self.release()
            raise
        finally:
            for file in theirs:
                os.close(file)

    def send(self, data: bytes) -> None:
        if self._paused:
            self._paused = False
            self._signal(signal.SIGCONT)
        self._unsent += data
        self._flush()

    def _flush(self) -> None:
        try:
            self._unsent = self._unsent[os.write(self._writing, self._unsent) :]
        except BlockingIOError:
            pass
        except OSError:
            self._unsent = b""  # the process has ended, which `receive` will report

    def receive(self, seconds: float) -> bytes | None:
        if self._unsent:
            self._flush()
            seconds = 0.0002
        data = None
        for file, _ in self._poll.poll(seconds * 1000):
            if file == self._logged:
                self._drain_log()
            else:
                try:
                    data = os.read(file, _CHUNK)
                except ConnectionError:
                    data = b""
        return data

    def _drain_log(self) -> None:
        with contextlib.suppress(BlockingIOError, KeyError):
            if output := os.read(self._logged, _CHUNK):
                self._log(output)
            else:
                self._poll.unregister(self._logged)

    def marker(self) -> int:
        if self._marker is None:
            return 0
        return int(NUMBER.unpack(os.pread(self._marker, MARKER_BYTES, 0))[0])

    def cpu(self) -> float:
        return procfs.cpu_seconds(self._pid)

    def usage(self) -> ProcessUsage:
        status, writes = procfs.status(self._pid), quota.is_used(self._folder)
        written = quota.size(self._pid, self._folder) if writes else 0
        if not status:
            return ProcessUsage(0, 0, False, written)
        awake = b"RDT" if writes else b"RD"  # the template stops a host to measure its folder
        runnable = status.state in awake or (
            status.threads > 1 and any(s in awake for _, s in procfs.thread_states(self._pid))
        )
        return ProcessUsage(status.peak_memory, status.threads, runnable, written, self._has_read())

    def _has_read(self) -> bool:
        if self._marker is not None or self._unsent:
            return False
        return not any(fcntl.ioctl(self._writing, termios.FIONREAD, bytes(4)))

    def pause(self) -> None:
        if not self._paused:
            self._paused = True
            self._signal(signal.SIGSTOP)

    def dump_stack(self) -> None:
        if self._marker is not None:
            self._signal(STACK_SIGNAL)

    def _signal(self, number: int) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.kill(self._pid, number)

    def stop(self) -> int:
        try:
            status = self._template.ask(self._pid, [])
            self._template.folders.remove(self._folder)
            return status
        finally:
            self._drain_log()
            self.release()

    def release(self) -> None:
        for file in {self._reading, self._writing, self._logged, self._marker}:
            if file is not None:
                os.close(file)


def _new_marker() -> int:
    """Create the shared memory in which a host shows which match it is on. Return its descriptor.

    The memory outlives the host, and the host cannot resize it.
    """
    file = int(_libc.memfd_create(b"marker", _MFD_CLOEXEC | _MFD_ALLOW_SEALING))
    if file < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    os.write(file, NUMBER.pack(wire.BETWEEN_MOVES))
    fcntl.fcntl(file, _F_ADD_SEALS, _F_SEAL_GROW | _F_SEAL_SHRINK)
    return file


@cache
def _mentions_numpy(path: Path) -> bool:
    """Return whether a bot's source mentions numpy or scipy, so that numpy is worth preloading.

    A wrong guess costs only some time or memory.
    """
    files = path.rglob("*.py") if path.is_dir() else path.parent.glob(f"{path.name}.py")
    return any(re.search(rb"numpy|scipy", file.read_bytes()) for file in files if file.is_file())


def allow_open_files(wanted: int) -> int:
    """Raise this process's limit on open files to `wanted` if it may, and return the limit."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (files := max(soft, min(hard, wanted)), hard))
    return files


class ForkLauncher:
    """Starts bots' processes on Linux by forking a template, with or without numpy preloaded."""

    def __init__(self) -> None:
        self._templates: dict[bool, _Template] = {}
        self._files = allow_open_files(_MOST_FILES)

    def launch(self, spec: wire.Spec, log: Callable[[bytes], None]) -> ForkedProcess:
        plugin = spec.plugin
        numpy = _mentions_numpy(Path(spec.folder, plugin.target if plugin.kind == "house" else ""))
        if numpy not in self._templates:
            self._templates[numpy] = _Template(*(["numpy.random"] if numpy else []))
        folder = temporary.new_name(tempfile.gettempdir())
        request = ForkRequest(plugin.kind == "program", str(folder), temporary.environment(folder))
        if request.program:
            request.environment |= program_environment(spec, folder)
            request.runtimes = runtimes_of(spec)
        return ForkedProcess(self._templates[numpy], request, log)

    def capacity(self) -> int:
        return (min(self._files, _MOST_FILES) - _FILES_FOR_THE_REST) // _FILES_PER_HOST

    def close(self) -> None:
        while self._templates:
            self._templates.popitem()[1].close()
