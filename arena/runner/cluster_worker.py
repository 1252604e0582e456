"""The functions that `Cluster` calls inside a Dask worker.

Submissions arrive as data, and their code runs only in sandboxed hosts (bot processes).
"""

import threading
import time
from pathlib import Path

from distributed import Worker, get_worker

from arena._version import __version__
from arena.hosting.pool import HostPool
from arena.hosting.process import readable_by_bots, why_no_sandbox
from arena.match.rows import encode
from arena.runner.luck import Measurement
from arena.runner.workers import Failed, decode_task, perform
from arena.submissions import unpack

MEMORY_PER_THREAD = 1 << 30
_IDLE_SECONDS = 60

_lock = threading.Lock()
_idle: dict[str, list[tuple[HostPool, float]]] = {}
"""The host pools that no task is using, each with the time of its last use, by run id.

Pools are kept apart by run, because hosts that have seen one run's dice must never serve another.
"""


def _submissions(local_directory: str) -> Path:
    return Path(local_directory, "arena-submissions")  # Dask removes it when the worker ends


def describe(dask_worker: Worker) -> tuple[str, str | None]:
    """Return this worker's Arena version, and why it cannot sandbox bots (None if it can)."""
    why_not = why_no_sandbox()
    if not why_not and readable_by_bots(Path(dask_worker.local_directory)):
        why_not = "its --local-directory is among the libraries that every bot may read"
    return __version__, why_not


def identity(dask_worker: Worker) -> str:
    """Return an id that distinguishes this worker from any earlier worker at the same address."""
    return str(dask_worker.id)


def receive(parcel: dict[str, bytes], dask_worker: Worker) -> None:
    """Unpack submissions, given by content hash, into this worker's local directory."""
    for content, data in parcel.items():
        unpack(data, _submissions(dask_worker.local_directory), content)


def work(run: str, meant_for: str, encoded: bytes) -> bytes | None:
    """Run one encoded task on this Dask worker, and return its encoded outcome.

    Return None if this worker's identity is not `meant_for`. It has then replaced the worker that
    was checked and sent the task's submissions.
    """
    if identity(get_worker()) != meant_for:
        return None
    task = decode_task(encoded)
    if not isinstance(task, Measurement) and not task.conditions.confined:
        return encode(Failed("A cluster runs bots only in the sandbox."))
    with _lock:
        pools = _idle.setdefault(run, [])
        pool = pools.pop()[0] if pools else None
    if pool is None:
        pool = HostPool(_submissions(get_worker().local_directory), MEMORY_PER_THREAD)
        threading.Thread(target=_close_when_idle, args=[run, pool], daemon=True).start()
    try:
        return encode(perform(task, pool))
    finally:
        with _lock:
            if run in _idle:
                _idle[run].append((pool, time.monotonic()))
            else:
                pool.close()


def end(run: str) -> None:
    """End a run's idle hosts on this worker. Hosts still in use end when their task does."""
    with _lock:
        for pool, _ in _idle.pop(run, []):
            pool.close()


def _close_when_idle(run: str, pool: HostPool) -> None:
    """Close a pool of hosts once it has been idle for a minute. Runs in a thread.

    This cleans up after a main process that was killed and so never called `end`.
    """
    while run in _idle:
        time.sleep(_IDLE_SECONDS / 4)
        with _lock:
            for entry in _idle.get(run, []):
                if entry[0] is pool and time.monotonic() - entry[1] > _IDLE_SECONDS:
                    _idle[run].remove(entry)
                    pool.close()
                    return
