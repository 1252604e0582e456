"""The entry point of a bot's process when it is started as a plain subprocess.

It talks to the referee through its standard input and output.
"""

import os
import subprocess
import sys
import threading

import psutil

from arena.hosting import host, wire


def main() -> None:
    """Serve a Python bot or run a bot's program, as the command line says, and then exit."""
    marker, referee, role = sys.argv[1:]
    threading.Thread(target=_end_with, args=[psutil.Process(int(referee))], daemon=True).start()
    if role == "program":
        os._exit(_run_program(host.Channel(0, 1)))
    channel = host.Channel(os.dup(0), os.dup(1))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    host.serve(channel, os.open(marker, os.O_RDWR), lambda spec: None)
    os._exit(0)


def _run_program(channel: host.Channel) -> int:
    spec = wire.decode_spec(channel.receive())
    channel.send(wire.Started())
    return subprocess.call(spec.plugin.command, cwd=spec.folder)


def _end_with(referee: psutil.Process) -> None:
    """Wait for the referee to end, and then end this process and its children."""
    referee.wait()
    for child in psutil.Process().children(recursive=True):
        child.kill()
    os._exit(1)
