"""Running bots as plain subprocesses, on systems that cannot fork or confine them."""

import contextlib
import io
import os
import queue
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import cast

import psutil

from arena.hosting import temporary, wire
from arena.hosting.host import MARKER_BYTES
from arena.hosting.paths import host_environment, python_command
from arena.hosting.protocols import ProcessUsage
from arena.hosting.runtimes import program_environment

_CHUNK = 1 << 16
_NEW_GROUP = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)
_CAPACITY = 56  # macOS gives a process 256 open files
# Windows and macOS report every process as running, so there only CPU use shows that one is awake.
_STATUS_IS_TELLING = sys.platform not in ("win32", "darwin")
_IDLE_SHARE = 0.02  # the share of a core that a sleeping host may use to check on its referee


class SpawnedProcess:
    """A bot's process started with `subprocess` on any system, without a sandbox.

    It implements `protocols.Process`. Threads serve its pipes, so that the referee never blocks.
    """

    def __init__(self, spec: wire.Spec, log: Callable[[bytes], None], parent: Path) -> None:
        self._folder = temporary.new_name(parent)
        self._folder.mkdir()
        self._marker = self._folder.with_suffix(".marker")
        self._marker.write_bytes(bytes(MARKER_BYTES))
        program = spec.plugin.kind == "program"
        environment = host_environment() | temporary.environment(self._folder)
        environment |= dict.fromkeys(("USERPROFILE", "APPDATA"), spec.folder)
        if program:
            environment |= program_environment(spec, self._folder)
        arguments = str(self._marker), str(os.getpid()), "program" if program else "python"
        module = "arena.hosting.portable_host"
        self._child = subprocess.Popen(
            python_command(module, *arguments),
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,
            creationflags=_NEW_GROUP,
        )
        self._root = psutil.Process(self._child.pid)
        self._family = [self._root]
        self._exchanges = 0
        self._cpu_seen, self._seen_at = 0.0, time.monotonic()
        self._incoming: queue.Queue[bytes] = queue.Queue(maxsize=64)
        self._outgoing: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._stopped = False
        self._logger = _in_background(lambda: _pump(self._child.stderr, log))
        _in_background(lambda: _pump(self._child.stdout, self._arrived))
        _in_background(self._write)

    def _arrived(self, data: bytes) -> None:
        while not self._stopped:
            with contextlib.suppress(queue.Full):
                return self._incoming.put(data, timeout=0.1)
        return None

    def _write(self) -> None:
        with contextlib.suppress(OSError), cast(io.FileIO, self._child.stdin) as stream:
            while data := self._outgoing.get():
                while data:
                    data = data[stream.write(data) :]

    def send(self, data: bytes) -> None:
        self._outgoing.put(data)

    def receive(self, seconds: float) -> bytes | None:
        try:
            data = self._incoming.get(timeout=seconds)
        except queue.Empty:
            data = None
        self._exchanges += data is not None
        if self._exchanges <= 2:  # a program, or the real Python on Windows, runs as a grandchild
            self._find_family()
        return data

    def _find_family(self) -> None:
        with contextlib.suppress(psutil.Error):
            self._family = [self._root, *self._root.children(recursive=True)]

    def marker(self) -> int:
        return int.from_bytes(self._marker.read_bytes()[:MARKER_BYTES], sys.byteorder, signed=True)

    def cpu(self) -> float:
        try:
            return sum(sum(member.cpu_times()[:2]) for member in self._family)
        except psutil.Error:
            return 0

    def usage(self) -> ProcessUsage:
        before, self._cpu_seen = self._cpu_seen, self.cpu()
        then, self._seen_at = self._seen_at, time.monotonic()
        progressed = self._cpu_seen - before > _IDLE_SHARE * (self._seen_at - then)
        try:
            running = any(member.status() == psutil.STATUS_RUNNING for member in self._family)
            return ProcessUsage(
                max(member.memory_info().rss for member in self._family),
                max(member.num_threads() for member in self._family),
                progressed or (_STATUS_IS_TELLING and running),
                temporary.size(self._folder),
            )
        except psutil.Error:
            return ProcessUsage(0, 0, False)

    def pause(self) -> None:
        """Leave the bot's process running: if paused, it would not notice the referee's death."""

    def dump_stack(self) -> None:
        """Do nothing, because no portable signal can ask a process for its stack."""

    def stop(self) -> int:
        self._find_family()
        for member in self._family:
            with contextlib.suppress(psutil.Error):
                member.kill()
        status = self._child.wait()
        self._logger.join(1)
        self.release()
        return status

    def release(self) -> None:
        self._stopped = True
        self._outgoing.put(b"")
        with contextlib.suppress(OSError):
            self._marker.unlink()
        temporary.remove(self._folder)


def _in_background(work: Callable[[], None]) -> threading.Thread:
    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    return thread


def _pump(stream: object, deliver: Callable[[bytes], None]) -> None:
    """Pass all that is read from `stream` to `deliver`, and then empty bytes to mark the end."""
    with contextlib.suppress(OSError), cast(io.FileIO, stream) as opened:
        while data := opened.read(_CHUNK):
            deliver(data)
    deliver(b"")


class _TemporaryRoot:
    """The parent folder of the bots' temporary folders.

    A helper process removes it at the end, even if this process is killed.
    """

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="arena-hosts-"))
        self._remover = subprocess.Popen(
            python_command(temporary.__name__, str(self.path)),
            env=host_environment(),
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=_NEW_GROUP,
        )

    def close(self) -> None:
        self._remover.communicate()


class SpawnLauncher:
    """Starts each bot's process as a new interpreter, on any system and without a sandbox."""

    def __init__(self) -> None:
        self._folders: _TemporaryRoot | None = None
        self._launched: list[SpawnedProcess] = []

    def launch(self, spec: wire.Spec, log: Callable[[bytes], None]) -> SpawnedProcess:
        self._launched = [process for process in self._launched if not process._stopped]
        self._folders = self._folders or _TemporaryRoot()
        self._launched.append(SpawnedProcess(spec, log, self._folders.path))
        return self._launched[-1]

    def capacity(self) -> int:
        return _CAPACITY

    def close(self) -> None:
        while self._launched:
            process = self._launched.pop()
            if process._child.returncode is None:
                process.stop()
        if self._folders:
            self._folders.close()
            self._folders = None
