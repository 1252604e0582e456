"""The server's own processes. Each is handed its work on a pipe, and ends when that pipe closes.

So none outlives the server, however that ends, and none holds the lock that pages wait for.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import Any

from arena.hosting.paths import python_command


def start_child(module: str, work: object) -> subprocess.Popen[bytes]:
    child = subprocess.Popen(
        python_command(module),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        start_new_session=True,  # Ctrl-C is for the server
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
    )
    assert child.stdin
    pickle.dump(work, child.stdin)
    child.stdin.flush()
    return child


def work_from_server(on_nudge: Callable[[], object] = lambda: None) -> Any:
    """For a child to call first. It must end by `os._exit`, since a thread stays on its input."""
    work = pickle.load(sys.stdin.buffer)

    def listen() -> None:
        while sys.stdin.buffer.read(1):
            on_nudge()
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    return work
