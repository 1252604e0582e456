"""The template: the process that bots' processes (hosts) are forked from on Linux.

It has imported Arena, and numpy if asked, so a host starts in milliseconds and shares that memory.
It never sees the seed or any contestant's code. However the referee ends, the template then ends
every host and removes their temporary folders.
"""

import contextlib
import faulthandler
import gc
import importlib
import os
import select
import signal
import socket
import struct
import sys
import time
from pathlib import Path
from typing import NoReturn

import msgspec

from arena.games.registry import all_games
from arena.hosting import host, temporary, wire
from arena.hosting.linux import quota, sandbox, syscalls, this_process
from arena.hosting.linux.startup import sitecustomize

NUMBER = struct.Struct("q")
STACK_SIGNAL = signal.SIGRTMIN + 7

# Modules that error reporting needs. They are imported early, so a bot's files cannot shadow them.
_PRELOADED = ("ast", "linecache", "tokenize", "unicodedata", "encodings.idna")
_MOST_REQUEST_BYTES = 1 << 16


class ForkRequest(msgspec.Struct):
    """The referee's request that the template fork a process for a bot.

    The process's file descriptors are sent with it, and the reply is a pid or a negated errno. The
    only other request is a bare pid, to end that process. The reply to that is its exit status.
    """

    program: bool
    temporary: str
    environment: dict[str, str]
    runtimes: list[str] = []


def main() -> None:
    """Preload what bots' processes need, fork them on request, and end them with the referee."""
    control = socket.socket(fileno=int(sys.argv[1]))
    for module in (*_PRELOADED, *sys.argv[2:]):
        importlib.import_module(module)
    with contextlib.suppress(ImportError):
        importlib.import_module("_multiprocessing")  # or every host would load it
    for game in all_games():
        host.request_decoder(game)
    if not sandbox.why_kernel_cannot():
        sandbox.readable_by_all()
        syscalls.compile_ahead()
    gc.freeze()  # or the collector would touch, and so copy, every shared page in every host

    children: dict[int, quota.Quota] = {}
    try:
        with contextlib.suppress(OSError):
            _serve(control, children)
    finally:
        for pid in children:
            _kill(pid)
        for pid, folder_quota in children.items():
            _end(pid, folder_quota)
    os._exit(0)


def _serve(control: socket.socket, children: dict[int, quota.Quota]) -> None:
    """Answer the referee's requests until it disconnects, and check temporary folders meanwhile."""
    decode = msgspec.msgpack.Decoder(ForkRequest | int).decode
    requests = select.poll()
    requests.register(control, select.POLLIN)
    last_patrol = 0.0
    while True:
        if requests.poll(quota.PATROL_SECONDS * 1000 if children else None):
            message, files, _, _ = socket.recv_fds(control, _MOST_REQUEST_BYTES, 3)
            if not message:
                return
            request = decode(message)
            if isinstance(request, int):
                reply = _end(request, children.pop(request))
            elif (reply := _start(request, files)) > 0:
                children[reply] = quota.Quota(reply, Path(request.temporary))
            control.send(NUMBER.pack(reply))
        if time.monotonic() - last_patrol >= quota.PATROL_SECONDS:
            for folder_quota in children.values():
                folder_quota.patrol()
            last_patrol = time.monotonic()


def _kill(pid: int) -> None:
    os.kill(pid, signal.SIGKILL)
    with contextlib.suppress(ProcessLookupError):
        os.killpg(pid, signal.SIGKILL)  # an unconfined bot may have children


def _end(pid: int, folder_quota: quota.Quota) -> int:
    """Kill a bot's process, remove its temporary folder, and return its exit status.

    A process that overfilled its folder is reported as ended by SIGXFSZ.
    """
    _kill(pid)
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    temporary.remove(folder_quota.folder)
    return -signal.SIGXFSZ if folder_quota.exceeded else status


def _start(request: ForkRequest, files: list[int]) -> int:
    """Create a bot's temporary folder and fork its process. Return the pid, or a negated errno."""
    try:
        quota.create(Path(request.temporary))
        return _fork(request, files)
    except OSError as error:
        temporary.remove(Path(request.temporary))
        return -(error.errno or 1)
    finally:
        for file in files:
            os.close(file)


def _fork(request: ForkRequest, files: list[int]) -> int:
    template = os.getpid()
    pid = os.fork()
    if pid == 0:
        try:
            os.setsid()
            this_process.end_with_parent()
            if os.getppid() == template:
                this_process.end_first_if_memory_runs_out()
                os.environ.update(request.environment)
                (_become_program if request.program else _become_host)(request, *files)
        finally:
            os._exit(1)
    return pid


def _keep_only(*files: int) -> None:
    """Renumber these file descriptors from 0 and close all others, above all the control socket."""
    for number, file in enumerate(files):
        os.dup2(file, number)
    os.closerange(len(files), 1024)


def _become_host(request: ForkRequest, channel: int, log: int, marker: int) -> None:
    def prepare(spec: wire.Spec) -> None:
        faulthandler.register(STACK_SIGNAL, 2, all_threads=False)
        if spec.confined:
            sitecustomize.install()
        _limit_and_confine(spec, request)

    _keep_only(0, log, log, channel, marker)
    host.serve(host.Channel(3, 3), 4, prepare)


def _become_program(request: ForkRequest, reading: int, writing: int, log: int) -> NoReturn:
    _keep_only(reading, writing, log)
    channel = host.Channel(0, 1)
    spec = wire.decode_spec(channel.receive())
    command = spec.plugin.command
    try:
        os.chdir(spec.folder)
        if spec.confined:
            os.environ["PYTHONPATH"] = str(Path(sitecustomize.__file__).parent)
        _limit_and_confine(spec, request)
    except Exception as error:
        channel.send(wire.Started(f"{type(error).__name__}: {error}"))
        raise
    channel.send(wire.Started())
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    try:
        os.execv(command[0], command)
    except OSError as error:
        os.write(2, f"Cannot run {Path(command[0]).name}: {error.strerror}\n".encode())
        raise


def _limit_and_confine(spec: wire.Spec, request: ForkRequest) -> None:
    sandbox.limit_resources(spec.limits.memory_mb, temporary.MOST_BYTES if spec.confined else None)
    if spec.confined:
        runtimes = [*map(Path, request.runtimes)] if request.program else None
        sandbox.confine(Path(spec.folder), Path(request.temporary), runtimes)
