"""Playing units on a Dask cluster. The referee chooses each unit's worker, and alone stores.

Choosing the worker lets it vet each one first, and ship each submission to it just once.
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
_ROLL_CALL_SECONDS = 1.0
_HOSTS_PER_THREAD = 256  # within the usual limit of 1,024 open files
_PARCEL_BYTES = 16 << 20
_RESUME = "Nothing is lost: run again, with or without --cluster, to go on."


@dataclass
class _Worker:
    name: str
    identity: str
    threads: int
    shipped: set[str] = field(default_factory=set)
    running: dict[Any, tuple[Task, int]] = field(default_factory=dict)
    """By future: its task, and how often that has been tried before."""

    @property
    def load(self) -> float:
        return len(self.running) / self.threads


class Cluster:
    # Large units, since Dask spends milliseconds on each task.
    unit_size = UnitSize(_HOSTS_PER_THREAD, cluster_worker.MEMORY_PER_THREAD, matches_per_host=500)

    def __init__(self, address: str, submissions: Path, say: Callable[[str], None]) -> None:
        self._address, self._submissions, self._say = address, submissions, say
        self._run = uuid.uuid4().hex
        self._workers: dict[str, _Worker] = {}
        self._refused: set[str] = set()
        self._again: deque[tuple[Task, int]] = deque()
        self._done: queue.SimpleQueue[tuple[str, Any]] = queue.SimpleQueue()
        self._last_roll_call = 0.0
        logging.getLogger("distributed").setLevel(logging.CRITICAL)  # we say it in our own words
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
            if time.monotonic() - self._last_roll_call > _ROLL_CALL_SECONDS or not self._workers:
                self._wait_for_a_worker(_NEXT_WORKER_SECONDS)
            address = min(self._workers, key=lambda address: self._workers[address].load)
            if self._workers[address].load < 2:  # one at work, and one ready to follow it
                job = self._again.popleft() if self._again else next(fresh, None)
                if job:
                    self._submit(address, *job)
                    continue
                if not any(worker.running for worker in self._workers.values()):
                    return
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
        deadline = time.monotonic() + seconds
        present = self._roll_call()
        while not self._workers:
            if present and self._refused.issuperset(present):
                raise ArenaError(f"Every worker of {self._address} was refused. {_RESUME}")
            if time.monotonic() > deadline:
                raise ArenaError(
                    f"The scheduler at {self._address} has no worker. "
                    f"Start some with `dask worker {self._address}`. {_RESUME}"
                )
            time.sleep(0.25)
            present = self._roll_call()

    def _roll_call(self) -> dict[str, int]:
        """Take in the workers that have joined, and take back the work of those that have left."""
        self._last_roll_call = time.monotonic()
        try:
            present: dict[str, int] = self._client.nthreads(callback_timeout=30)
        except Exception:
            raise ArenaError(f"The scheduler at {self._address} has gone. {_RESUME}") from None
        for address in self._workers.keys() - present.keys():
            self._lose(address)
        self._refused.intersection_update(present)  # one that comes back may have been mended
        if new := sorted(present.keys() - self._workers.keys() - self._refused):
            with contextlib.suppress(OSError):
                self._vet(new, present)
        return present

    def _vet(self, addresses: list[str], threads: dict[str, int]) -> None:
        known = self._client.scheduler_info(n_workers=-1)["workers"]
        identities, answers = (
            self._client.run(question, workers=addresses, on_error="return")
            for question in (cluster_worker.identity, cluster_worker.describe)
        )
        for address, answer in answers.items():
            given = str(known.get(address, {}).get("name", address))
            name = address if given == address else f"{given} ({address})"
            if isinstance(answer, OSError):
                continue  # it is leaving
            if objection := _objection(answer):
                self._refused.add(address)
                self._say(f"The worker {name} is refused: {objection}.")
            else:
                identity = str(identities.get(address))
                self._workers[address] = _Worker(name, identity, max(threads[address], 1))

    def _lose(self, address: str) -> None:
        worker = self._workers.pop(address)
        self._say(f"The worker {worker.name} has left. Others will play its matches.")
        self._client.cancel(list(worker.running))
        for task, tries in worker.running.values():
            self._try_again(task, tries, "each worker that was given it has left")

    def _try_again(self, task: Task, tries: int, why: object) -> None:
        if tries >= 2 * ATTEMPTS:
            raise ArenaError(f"A unit of work keeps failing: {why}. {_RESUME}")
        self._again.append((task, tries + 1))

    def _submit(self, address: str, task: Task, tries: int) -> None:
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
            self._roll_call()
            return
        worker.running[future] = task, tries
        future.add_done_callback(lambda done: self._done.put((address, done)))

    def _ship(self, contents: set[str], address: str) -> None:
        """Several at a time, since the referee waits for each message to arrive."""
        while contents:
            parcel: dict[str, bytes] = {}
            while contents and sum(map(len, parcel.values())) < _PARCEL_BYTES:
                content = contents.pop()
                parcel[content] = pack(self._submissions, content)
            self._client.run(cluster_worker.receive, parcel, workers=[address])
            self._workers[address].shipped.update(parcel)

    def _collect(self, address: str, future: Any) -> Done | None:
        worker = self._workers.get(address)
        if worker is None or future not in worker.running:
            return None
        try:
            # Its worker may have died since, and Dask would wait for that one to return.
            result = future.result(timeout=10)
        except Exception as error:
            future.cancel()
            self._try_again(*worker.running.pop(future), f"{worker.name}: {error!r}")
            self._last_roll_call = 0.0
            return None
        if result is None:  # another has its address, and the next roll call takes that one in
            self._lose(address)
            self._last_roll_call = 0.0
            return None
        del worker.running[future]
        outcome = decode_outcome(result)
        if isinstance(outcome, Failed):
            raise ArenaError(f"On the worker {worker.name}: {outcome.message}")
        return outcome


def _objection(answer: object) -> str | None:
    if not isinstance(answer, tuple | list):
        return f"it cannot run Arena ({answer!r}). Install dice-arena {__version__} there"
    version, why_no_sandbox = answer
    if version != __version__:
        return f"it has Arena {version}, and this is {__version__}. Install the same on both"
    return why_no_sandbox and f"it cannot confine bots, since {why_no_sandbox}"
