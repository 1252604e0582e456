"""The process that hosts are forked from. It never sees the seed or any contestant's code.

It has Arena imported, and numpy if asked, so a host starts in milliseconds and shares that memory.
When the referee goes, however it goes, the template ends every host.
"""

import contextlib
import ctypes
import faulthandler
import gc
import importlib
import os
import signal
import socket
import struct
import sys
from pathlib import Path
from typing import NoReturn

from arena.games.registry import all_games
from arena.hosting import host, wire
from arena.hosting.linux import sandbox, syscalls

NUMBER = struct.Struct("q")
"""The referee sends FORK with descriptors and gets a pid, or sends a pid and gets its status."""
FORK_HOST, FORK_PROGRAM = 0, -1
STACK_SIGNAL = signal.SIGRTMIN + 7

_PR_SET_PDEATHSIG = 1
_prctl = ctypes.CDLL(None, use_errno=True).prctl
# What reporting an error needs, before a bot's folder can shadow it with a file of that name.
_PRELOADED = ("ast", "linecache", "tokenize", "unicodedata", "encodings.idna")


def main() -> None:
    control = socket.socket(fileno=int(sys.argv[1]))
    for module in (*_PRELOADED, *sys.argv[2:]):
        importlib.import_module(module)
    for game in all_games():
        host.request_decoder(game)
    if not sandbox.why_unavailable():
        sandbox.readable_by_all()
        syscalls.compile_ahead()
    gc.freeze()  # or the collector would touch, and so copy, every shared page in every host

    children: set[int] = set()
    with contextlib.suppress(OSError):
        while True:
            message, files, _, _ = socket.recv_fds(control, NUMBER.size, 3)
            if not message:
                break
            (number,) = NUMBER.unpack(message)
            if number > 0:
                children.remove(number)
                reply = _end(number)
            else:
                reply = _fork(number, files)
                children.add(reply)
            control.send(NUMBER.pack(reply))
    for pid in children:
        _kill(pid)
    for pid in children:
        os.waitpid(pid, 0)
    os._exit(0)


def _kill(pid: int) -> None:
    os.kill(pid, signal.SIGKILL)
    with contextlib.suppress(ProcessLookupError):
        os.killpg(pid, signal.SIGKILL)  # an unconfined bot may have children


def _end(pid: int) -> int:
    _kill(pid)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def _fork(role: int, files: list[int]) -> int:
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
                (_become_host if role == FORK_HOST else _become_program)(*files)
        finally:
            os._exit(1)
    for file in files:
        os.close(file)
    return pid


def _keep_only(*files: int) -> None:
    """Renumber these from 0 and close the rest, the control socket above all."""
    for number, file in enumerate(files):
        os.dup2(file, number)
    os.closerange(len(files), 1024)


def _become_host(channel: int, log: int, marker: int) -> None:
    def prepare(spec: wire.Spec) -> None:
        faulthandler.register(STACK_SIGNAL, 2, all_threads=False)
        _restrain(spec, None)

    _keep_only(0, log, log, channel, marker)
    host.serve(host.Channel(3, 3), 4, prepare)


def _become_program(reading: int, writing: int, log: int) -> NoReturn:
    _keep_only(reading, writing, log)
    channel = host.Channel(0, 1)
    spec = wire.decode_spec(channel.receive())
    command = spec.plugin.command
    try:
        os.chdir(spec.folder)
        _restrain(spec, Path(command[0]))
    except Exception as error:
        channel.send(wire.Started(f"{type(error).__name__}: {error}"))
        raise
    channel.send(wire.Started())
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    try:
        os.execve(command[0], command, os.environ | {"HOME": spec.folder})
    except OSError as error:
        os.write(2, f"Cannot run {Path(command[0]).name}: {error.strerror}\n".encode())
        raise


def _restrain(spec: wire.Spec, runtime: Path | None) -> None:
    sandbox.limit_resources(spec.limits)
    if spec.confined:
        sandbox.confine(Path(spec.folder), runtime)
