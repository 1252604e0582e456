"""Starting Arena's own child processes, such as a worker or the site's engine, and talking to them.

A child gets its work, and any later messages, on its standard input. It ends when that pipe
closes, so no child outlives its parent, however the parent ends. These are plain subprocesses,
because `multiprocessing` would run the calling script again, or copy the secret seed by forking.
"""

import os
import pickle
import struct
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import IO, Any

from arena.hosting.paths import python_command

_LENGTH = struct.Struct("<Q")


def start_child(module: str, work: object) -> subprocess.Popen[bytes]:
    """Start a process that runs `module.main()`, which gets `work` from `work_from_parent`."""
    child = subprocess.Popen(
        python_command(module),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        start_new_session=True,  # Ctrl-C is for the parent, which then ends its children
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
    )
    assert child.stdin
    write_message(child.stdin, pickle.dumps(work))
    return child


def work_from_parent(
    on_message: Callable[[bytes], object] = lambda _: None,
    on_end: Callable[[], object] = lambda: os._exit(0),
) -> Any:
    """In a child, return the work that it was started with, and begin listening to the parent.

    A thread passes each later message to `on_message`. When the parent goes, it calls `on_end`,
    which by default ends the process. That thread keeps standard input open, so the child must
    itself end with `os._exit`.
    """

    def listen() -> None:
        while message := read_message(sys.stdin.buffer):
            on_message(message)
        on_end()

    work = pickle.loads(read_message(sys.stdin.buffer) or os._exit(0))
    threading.Thread(target=listen, daemon=True).start()
    return work


def write_message(stream: IO[bytes], data: bytes) -> None:
    """Send one message, which must not be empty, down a pipe."""
    stream.write(_LENGTH.pack(len(data)) + data)
    stream.flush()


def read_message(stream: IO[bytes]) -> bytes:
    """Wait for the next message on a pipe. The result is empty if the other process has gone."""
    header = stream.read(_LENGTH.size)
    length = _LENGTH.unpack(header)[0] if len(header) == _LENGTH.size else 0
    data = stream.read(length)
    return data if len(data) == length else b""
