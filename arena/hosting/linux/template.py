"""The process that hosts are forked from. It never sees the seed or any contestant's code.

It has Arena imported, and numpy if asked, so a host starts in milliseconds and shares that memory.
When the referee goes, however it goes, the template ends every host and removes its folder.
"""

import contextlib
import ctypes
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
from arena.hosting.linux import quota, sandbox, syscalls
from arena.hosting.linux.startup import sitecustomize

NUMBER = struct.Struct("q")
STACK_SIGNAL = signal.SIGRTMIN + 7

_PR_SET_PDEATHSIG = 1
_prctl = ctypes.CDLL(None, use_errno=True).prctl
# What reporting an error needs, before a bot's folder can shadow it with a file of that name.
_PRELOADED = ("ast", "linecache", "tokenize", "unicodedata", "encodings.idna")
_MOST_ORDER_BYTES = 1 << 16


class ForkRequest(msgspec.Struct):
    """Asks for a process, and comes with its descriptors. The reply is a pid, or minus an errno.

    The only other request is a pid, to end that process. The reply is its exit status.
    """

    program: bool
    temporary: str
    environment: dict[str, str]
    runtimes: list[str] = []


def main() -> None:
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
        for pid, held in children.items():
            _end(pid, held)
    os._exit(0)


def _serve(control: socket.socket, children: dict[int, quota.Quota]) -> None:
    """Answer the referee until it goes, and patrol the temporary folders meanwhile."""
    decode = msgspec.msgpack.Decoder(ForkRequest | int).decode
    requests = select.poll()
    requests.register(control, select.POLLIN)
    last_patrol = 0.0
    while True:
        if requests.poll(quota.PATROL_SECONDS * 1000 if children else None):
            message, files, _, _ = socket.recv_fds(control, _MOST_ORDER_BYTES, 3)
            if not message:
                return
            request = decode(message)
            if isinstance(request, int):
                reply = _end(request, children.pop(request))
            elif (reply := _start(request, files)) > 0:
                children[reply] = quota.Quota(reply, Path(request.temporary))
            control.send(NUMBER.pack(reply))
        if time.monotonic() - last_patrol >= quota.PATROL_SECONDS:
            for held in children.values():
                held.patrol()
            last_patrol = time.monotonic()


def _kill(pid: int) -> None:
    os.kill(pid, signal.SIGKILL)
    with contextlib.suppress(ProcessLookupError):
        os.killpg(pid, signal.SIGKILL)  # an unconfined bot may have children


def _end(pid: int, held: quota.Quota) -> int:
    _kill(pid)
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    temporary.remove(held.folder)
    return -signal.SIGXFSZ if held.exceeded else status


def _start(order: ForkRequest, files: list[int]) -> int:
    try:
        quota.create(Path(order.temporary))
        return _fork(order, files)
    except OSError as error:
        temporary.remove(Path(order.temporary))
        return -(error.errno or 1)
    finally:
        for file in files:
            os.close(file)


def _fork(order: ForkRequest, files: list[int]) -> int:
    template = os.getpid()
    pid = os.fork()
    if pid == 0:
        try:
            os.setsid()
            _prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
            if os.getppid() == template:
                # If the machine runs out of memory, a host goes before anything of the user's.
                with contextlib.suppress(OSError):
                    Path("/proc/self/oom_score_adj").write_bytes(b"1000")
                os.environ.update(order.environment)
                (_become_program if order.program else _become_host)(order, *files)
        finally:
            os._exit(1)
    return pid


def _keep_only(*files: int) -> None:
    """Renumber these from 0 and close the rest, the control socket above all."""
    for number, file in enumerate(files):
        os.dup2(file, number)
    os.closerange(len(files), 1024)


def _become_host(order: ForkRequest, channel: int, log: int, marker: int) -> None:
    def prepare(spec: wire.Spec) -> None:
        faulthandler.register(STACK_SIGNAL, 2, all_threads=False)
        if spec.confined:
            sitecustomize.install()
        _restrain(spec, order)

    _keep_only(0, log, log, channel, marker)
    host.serve(host.Channel(3, 3), 4, prepare)


def _become_program(order: ForkRequest, reading: int, writing: int, log: int) -> NoReturn:
    _keep_only(reading, writing, log)
    channel = host.Channel(0, 1)
    spec = wire.decode_spec(channel.receive())
    command = spec.plugin.command
    try:
        os.chdir(spec.folder)
        if spec.confined:
            os.environ["PYTHONPATH"] = str(Path(sitecustomize.__file__).parent)
        _restrain(spec, order)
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


def _restrain(spec: wire.Spec, order: ForkRequest) -> None:
    sandbox.limit_resources(spec.limits, spec.confined)
    if spec.confined:
        runtimes = [*map(Path, order.runtimes)] if order.program else None
        sandbox.confine(Path(spec.folder), Path(order.temporary), runtimes)
