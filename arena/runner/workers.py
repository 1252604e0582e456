"""The executors that run tasks on this machine, and the main loop of a worker process.

A task is a unit of deals to play, an entrant to try out, or deals whose luck to measure. `Inline`
runs tasks in the calling process, and `Processes` sends them over pipes to worker processes. Every
worker, on a cluster too, runs a task by calling `perform`.
"""

import contextlib
import os
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Protocol

import msgspec

from arena.errors import ArenaError
from arena.hosting.children import read_message, start_child, work_from_parent, write_message
from arena.hosting.memory import memory_budget, memory_for_hosts
from arena.hosting.pool import HostPool
from arena.hosting.process import keep_to_one_core, make_launcher
from arena.hosting.protocols import HostingFailure
from arena.hosting.timesheet import Heartbeat, no_heartbeat
from arena.match.rows import encode
from arena.runner.batching import UnitSize
from arena.runner.luck import Measured, Measurement, measure
from arena.runner.qualifier import Qualification, Trial, try_out
from arena.runner.units import Played, Unit, play_unit

Task = Trial | Unit | Measurement
Done = Qualification | Played | Measured
ATTEMPTS = 4
"""How many times a task is tried when Arena's own machinery fails, not a bot."""


class Failed(msgspec.Struct, tag=True):
    """A worker's reply when it could not run a task, with the error message for the user."""

    message: str


Outcome = Done | Failed
decode_task = msgspec.msgpack.Decoder(Task).decode
decode_outcome = msgspec.msgpack.Decoder(Outcome).decode


class Executor(Protocol):
    """The interface for running tasks, whether in this process, on workers or on a cluster."""

    unit_size: UnitSize
    """The limits on the units that this executor's workers should be given."""

    def run(self, tasks: Iterable[Task]) -> Iterator[Done]:
        """Run the tasks, and yield each result as it arrives, in any order.

        The next task is taken from `tasks` only when there is room for it, so tasks can be made
        lazily from earlier results.
        """

    def close(self) -> None:
        """Stop all work at once, and end every process that the executor started."""


def perform(task: Task, pool: HostPool) -> Outcome:
    """Run one task in this process, and return its result, or Failed with the reason.

    A failure of Arena's own hosting is retried, and never counts as a bot's fault.
    """
    for _ in range(ATTEMPTS):
        try:
            if isinstance(task, Measurement):
                return measure(task)
            return try_out(task, pool) if isinstance(task, Trial) else play_unit(task, pool)
        except HostingFailure as error:
            failure = Failed(f"{error} Nothing is lost: run again to go on.")
        except ArenaError as error:
            return Failed(str(error))
    return failure


def succeeded(outcome: Outcome) -> Done:
    """Return a task's result, or raise ArenaError if the task failed."""
    if isinstance(outcome, Failed):
        raise ArenaError(outcome.message)
    return outcome


def all_cores() -> int:
    """Return the number of CPU cores that this process may use."""
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _unit_size(workers: int) -> UnitSize:
    hosts, memory = make_launcher().capacity(), memory_budget(workers)
    return UnitSize(hosts, memory, workers=workers, machine_memory=memory_for_hosts())


class Inline:
    """An executor that runs tasks one after another in the calling process."""

    def __init__(self, submissions: Path, heartbeat: Heartbeat = no_heartbeat) -> None:
        self.unit_size = _unit_size(1)
        self._pool = HostPool(submissions, heartbeat=heartbeat)

    def run(self, tasks: Iterable[Task]) -> Iterator[Done]:
        return (succeeded(perform(task, self._pool)) for task in tasks)

    def close(self) -> None:
        self._pool.close()


class Processes:
    """An executor that hands tasks to worker processes on this machine.

    Each worker has a thread here, which takes a task from a shared queue, sends it to the worker
    and waits for the result. Workers are started only as they are needed.

    If there is a worker for every core, each keeps to one core together with its hosts. A worker
    and its hosts take turns, so on two cores each message would have to wake an idle one.
    """

    def __init__(
        self, submissions: Path, workers: int, heartbeat: Heartbeat = no_heartbeat
    ) -> None:
        self.unit_size = _unit_size(workers)
        self._workers, self._heartbeat = workers, heartbeat
        self._work = submissions.resolve(), self.unit_size.memory
        self._tasks: queue.SimpleQueue[tuple[bytes, int] | None] = queue.SimpleQueue()
        """The waiting (encoded task, bytes of memory to reserve) pairs. None ends a thread."""
        self._results: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._hosts_are_kept = False
        """Whether workers may be keeping idle hosts, and so memory, from earlier tasks."""
        self._memory_in_use = 0
        self._memory_freed = threading.Condition()
        self._children: list[subprocess.Popen[bytes]] = []
        self._threads: list[threading.Thread] = []
        self._starting = threading.Lock()
        self._closed = False

    def run(self, tasks: Iterable[Task]) -> Iterator[Done]:
        in_flight = 0
        for task in tasks:
            memory = task.memory if isinstance(task, Unit) else 0
            if memory > self.unit_size.memory and self._hosts_are_kept:
                # This unit needs the memory that other workers' idle hosts hold. Finish the running
                # tasks and end the workers, which start again when they are needed.
                yield from (self._next_result() for _ in range(in_flight))
                in_flight, self._hosts_are_kept = 0, False
                self._end_children()
            self._hosts_are_kept |= not memory
            self._tasks.put((encode(task), memory))
            in_flight += 1
            if len(self._threads) < min(in_flight, self._workers):
                drive = partial(self._drive_worker, len(self._threads))
                self._threads.append(threading.Thread(target=drive, daemon=True))
                self._threads[-1].start()
            # Keep one task queued, so that no worker waits while the caller stores a result.
            if in_flight > self._workers:
                yield self._next_result()
                in_flight -= 1
        for _ in range(in_flight):
            yield self._next_result()

    def _next_result(self) -> Done:
        while True:
            self._heartbeat()
            # Poll, because on Windows Ctrl-C cannot interrupt a wait that has no timeout.
            with contextlib.suppress(queue.Empty):
                return succeeded(decode_outcome(self._results.get(timeout=0.2)))

    def _drive_worker(self, number: int) -> None:
        """Feed queued tasks to one worker process, and restart it if it dies. Runs in a thread."""
        child = None
        for task, memory in iter(self._tasks.get, None):
            result, why = b"", "it ended unexpectedly"
            self._reserve(memory)
            for _ in range(ATTEMPTS):
                try:
                    child = child or self._start(number)
                    assert child.stdin and child.stdout
                    write_message(child.stdin, task)
                    if result := read_message(child.stdout):
                        break
                except (OSError, ValueError) as error:
                    why = str(error)
                child = None
            failure = Failed(f"A worker keeps failing: {why}. Nothing is lost: run again to go on.")
            self._free(memory)
            self._results.put(result or encode(failure))

    def _reserve(self, memory: int) -> None:
        """Wait until `memory` bytes of the workers' pooled memory are free, and claim them.

        A unit can need more than one worker's share. A unit that runs alone never waits.
        """
        most = self.unit_size.pooled_memory
        with self._memory_freed:
            while memory and self._memory_in_use and self._memory_in_use + memory > most:
                self._memory_freed.wait()
            self._memory_in_use += memory

    def _free(self, memory: int) -> None:
        with self._memory_freed:
            self._memory_in_use -= memory
            self._memory_freed.notify_all()

    def _start(self, number: int) -> subprocess.Popen[bytes]:
        # With the process id added, two leagues that each need one worker may get different cores.
        core = os.getpid() + number if self._workers == all_cores() else None
        with self._starting:
            if self._closed:
                raise OSError("the run has ended")
            self._children.append(start_child(__name__, (*self._work, core)))
            return self._children[-1]

    def _end_children(self) -> None:
        for child in self._children:
            child.terminate()
        for child in self._children:
            try:
                child.wait(1)
            except subprocess.TimeoutExpired:
                child.kill()
                child.wait()

    def close(self) -> None:
        with self._starting:
            self._closed = True
        for _ in self._threads:
            self._tasks.put(None)
        self._end_children()
        for thread in self._threads:
            thread.join()
        for child in self._children:
            for stream in filter(None, (child.stdin, child.stdout)):
                with contextlib.suppress(OSError):
                    stream.close()


def main() -> None:
    """Run a worker process: read tasks from the parent, run them, and write back the results.

    A thread does the reading, so the worker notices that its parent has gone even in the middle of
    a task.
    """
    tasks: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that a stray print cannot corrupt the results

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    submissions, memory, core = work_from_parent(tasks.put)
    if core is not None:
        keep_to_one_core(core)
    with (
        contextlib.suppress(SystemExit, BrokenPipeError),
        HostPool(submissions, memory) as pool,
    ):
        while True:
            write_message(results, encode(perform(decode_task(tasks.get()), pool)))
    os._exit(0)
