"""The executor that runs tasks on a Dask cluster. Only the main process writes to the store.

The main process, not Dask, chooses the worker for each task. That lets it check each worker before
using it, and send each submission to a worker only once.
"""

import contextlib
import logging
import queue
import time
import uuid
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from arena._version import __version__
from arena.errors import ArenaError, UsageError
from arena.hosting.timesheet import Heartbeat, no_heartbeat
from arena.match.rows import encode
from arena.runner.batching import UnitSize
from arena.runner.qualifier import Trial
from arena.runner.units import Unit
from arena.runner.workers import ATTEMPTS, Done, Failed, Task, decode_outcome
from arena.submissions import pack

try:
    import distributed

    from arena.runner import cluster_worker
except ImportError:
    raise UsageError(
        "--cluster needs Dask. Install it with: pip install 'dice-arena[cluster]'"
    ) from None

_CONNECT_SECONDS = 5
_FIRST_WORKER_SECONDS = 15
_NEXT_WORKER_SECONDS = 60
_REFRESH_SECONDS = 1.0
_HOSTS_PER_THREAD = 256  # within the usual limit of 1,024 open files
_PARCEL_BYTES = 16 << 20
_RESUME = "Nothing is lost: run again, with or without --cluster, to go on."


@dataclass
class _Worker:
    """The main process's record of one Dask worker that has passed its checks."""

    name: str
    identity: str
    threads: int
    shipped: set[str] = field(default_factory=set)
    """The content hashes of the submissions that this worker has been sent."""
    running: dict[Any, tuple[Task, int]] = field(default_factory=dict)
    """The worker's unfinished work: for each Dask future, its task and its earlier tries."""

    @property
    def load(self) -> float:
        return len(self.running) / self.threads


class Cluster:
    """An executor that runs tasks on Dask workers, which may join and leave during a run."""

    # Large units, since Dask spends milliseconds on each task.
    unit_size = UnitSize(_HOSTS_PER_THREAD, cluster_worker.MEMORY_PER_THREAD, matches_per_host=500)

    def __init__(
        self,
        address: str,
        submissions: Path,
        say: Callable[[str], None],
        heartbeat: Heartbeat = no_heartbeat,
    ) -> None:
        self._heartbeat = heartbeat
        self._address, self._submissions, self._say = address, submissions, say
        self._run = uuid.uuid4().hex
        self._workers: dict[str, _Worker] = {}
        self._refused: set[str] = set()
        self._retries: deque[tuple[Task, int]] = deque()
        self._done: queue.SimpleQueue[tuple[str, Any]] = queue.SimpleQueue()
        self._last_refresh = 0.0
        logging.getLogger("distributed").setLevel(logging.CRITICAL)  # Arena reports the errors
        try:
            with warnings.catch_warnings(action="ignore"):
                self._client: Any = distributed.Client(  # type: ignore[no-untyped-call]
                    address, timeout=_CONNECT_SECONDS, set_as_default=False
                )
        except (ValueError, TypeError) as error:
            raise UsageError(
                f"--cluster {address} is not a scheduler's address ({error}). "
                "Give the one that `dask scheduler` prints, such as tcp://192.0.2.1:8786."
            ) from None
        except (OSError, RuntimeError):
            raise ArenaError(
                f"Cannot reach a Dask scheduler at {address}. "
                "Start one with `dask scheduler`, and give the address that it prints."
            ) from None
        try:
            self._wait_for_a_worker(_FIRST_WORKER_SECONDS)
        except BaseException:
            self.close()
            raise

    def run(self, tasks: Iterable[Task]) -> Iterator[Done]:
        fresh = ((task, 0) for task in tasks)
        while True:
            if time.monotonic() - self._last_refresh > _REFRESH_SECONDS or not self._workers:
                self._wait_for_a_worker(_NEXT_WORKER_SECONDS)
            address = min(self._workers, key=lambda address: self._workers[address].load)
            if self._workers[address].load < 2:  # per thread: one task running, one waiting
                job = self._retries.popleft() if self._retries else next(fresh, None)
                if job:
                    self._submit(address, *job)
                    continue
                if not any(worker.running for worker in self._workers.values()):
                    return
            self._heartbeat()
            with contextlib.suppress(queue.Empty):
                if result := self._collect(*self._done.get(timeout=0.2)):
                    yield result

    def close(self) -> None:
        with contextlib.suppress(Exception):
            if self._workers and self._client.status == "running":
                self._client.run(
                    cluster_worker.end, self._run, workers=list(self._workers),
                    on_error="ignore", callback_timeout=1,
                )  # fmt: skip
        with contextlib.suppress(Exception):
            self._client.close(timeout=1)

    def _wait_for_a_worker(self, seconds: float) -> None:
        """Refresh the list of workers until one is usable. Raise ArenaError after `seconds`."""
        deadline = time.monotonic() + seconds
        present = self._refresh_workers()
        while not self._workers:
            if present and self._refused.issuperset(present):
                raise ArenaError(f"Every worker of {self._address} was refused. {_RESUME}")
            if time.monotonic() > deadline:
                raise ArenaError(
                    f"The scheduler at {self._address} has no worker. "
                    f"Start some with `dask worker {self._address}`. {_RESUME}"
                )
            time.sleep(0.25)
            present = self._refresh_workers()

    def _refresh_workers(self) -> dict[str, int]:
        """Check the workers that have joined, and requeue the tasks of workers that have left.

        Return the number of threads of each worker that the scheduler has, by address.
        """
        self._last_refresh = time.monotonic()
        try:
            present: dict[str, int] = self._client.nthreads(callback_timeout=30)
        except Exception:
            raise ArenaError(f"The scheduler at {self._address} has gone. {_RESUME}") from None
        for address in self._workers.keys() - present.keys():
            self._lose(address)
        self._refused.intersection_update(present)  # a refused worker may come back fixed
        if new := sorted(present.keys() - self._workers.keys() - self._refused):
            with contextlib.suppress(OSError):
                self._vet(new, present)
        return present

    def _vet(self, addresses: list[str], threads: dict[str, int]) -> None:
        """Accept each new worker that has this version of Arena and a sandbox. Refuse the rest."""
        known = self._client.scheduler_info(n_workers=-1)["workers"]
        identities, answers = (
            self._client.run(question, workers=addresses, on_error="return")
            for question in (cluster_worker.identity, cluster_worker.describe)
        )
        for address, answer in answers.items():
            given = str(known.get(address, {}).get("name", address))
            name = address if given == address else f"{given} ({address})"
            if isinstance(answer, OSError):
                continue  # the worker is leaving
            if reason := _reason_to_refuse(answer):
                self._refused.add(address)
                self._say(f"The worker {name} is refused: {reason}.")
            else:
                identity = str(identities.get(address))
                self._workers[address] = _Worker(name, identity, max(threads[address], 1))

    def _lose(self, address: str) -> None:
        """Forget a worker that has left, and queue its unfinished tasks for other workers."""
        worker = self._workers.pop(address)
        self._say(f"The worker {worker.name} has left. Others will play its matches.")
        self._client.cancel(list(worker.running))
        for task, tries in worker.running.values():
            self._try_again(task, tries, "each worker that was given it has left")

    def _try_again(self, task: Task, tries: int, why: object) -> None:
        if tries >= 2 * ATTEMPTS:
            raise ArenaError(f"A unit of work keeps failing: {why}. {_RESUME}")
        self._retries.append((task, tries + 1))

    def _submit(self, address: str, task: Task, tries: int) -> None:
        """Send a task to one worker, after any submissions that the worker still lacks."""
        worker = self._workers[address]
        entrants = task.entrants if isinstance(task, Unit) else ()
        entrants += (task.entrant,) if isinstance(task, Trial) else ()
        needed = {entrant.plugin.content for entrant in entrants if entrant.plugin.kind != "house"}
        try:
            self._ship(needed - worker.shipped, address)
            future = self._client.submit(
                cluster_worker.work, self._run, worker.identity, encode(task),
                workers=[address], pure=False,
            )  # fmt: skip
        except Exception as error:
            self._try_again(task, tries, f"{worker.name}: {error}")
            self._refresh_workers()
            return
        worker.running[future] = task, tries
        future.add_done_callback(lambda done: self._done.put((address, done)))

    def _ship(self, contents: set[str], address: str) -> None:
        """Send a worker the submissions that have these content hashes.

        Several go in each message, since the main process waits for every message to arrive.
        """
        while contents:
            parcel: dict[str, bytes] = {}
            while contents and sum(map(len, parcel.values())) < _PARCEL_BYTES:
                content = contents.pop()
                parcel[content] = pack(self._submissions, content)
            self._client.run(cluster_worker.receive, parcel, workers=[address])
            self._workers[address].shipped.update(parcel)

    def _collect(self, address: str, future: Any) -> Done | None:
        """Return a finished future's result, or None if its task has been queued for a retry."""
        worker = self._workers.get(address)
        if worker is None or future not in worker.running:
            return None
        try:
            # Without a timeout, Dask would wait for ever for a worker that has since died.
            result = future.result(timeout=10)
        except Exception as error:
            future.cancel()
            self._try_again(*worker.running.pop(future), f"{worker.name}: {error!r}")
            self._last_refresh = 0.0
            return None
        # A new worker has taken over this address. The next refresh will check and add it.
        if result is None:
            self._lose(address)
            self._last_refresh = 0.0
            return None
        del worker.running[future]
        outcome = decode_outcome(result)
        if isinstance(outcome, Failed):
            raise ArenaError(f"On the worker {worker.name}: {outcome.message}")
        return outcome


def _reason_to_refuse(answer: object) -> str | None:
    """Return why a worker cannot be used, given its answer to `describe`, or None if it can."""
    if not isinstance(answer, tuple | list):
        return f"it cannot run Arena ({answer!r}). Install dice-arena {__version__} there"
    version, why_no_sandbox = answer
    if version != __version__:
        return f"it has Arena {version}, and this is {__version__}. Install the same on both"
    return why_no_sandbox and f"it cannot confine bots, since {why_no_sandbox}"
