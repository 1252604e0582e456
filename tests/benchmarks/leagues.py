"""Timing `arena run` as a user runs it, for the benchmarks."""

import contextlib
import math
import os
import resource
import statistics
import threading
import time
from dataclasses import dataclass

import psutil

from tests.support import ARENA


@dataclass(frozen=True)
class Timed:
    seconds: float
    megabytes: float
    """The peak over all processes, with each shared page counted once (PSS)."""
    referee_seconds: float
    """The CPU time of the command's own process, without its workers and hosts."""
    cpu_seconds: float
    """Of all its processes."""
    report: dict

    @property
    def decisions(self):
        return sum(division["decisions"] for division in self.report["divisions"])

    @property
    def decisions_a_second(self):
        return self.decisions / self.seconds


def timed_run(contest, *arguments, arena=ARENA, weigh=False, **popen):
    """The whole command: start-up, qualifiers, play, the store and the reports."""
    command = [*arena, "run", contest.config, "--out", contest.results, *map(str, arguments)]
    peak, began, cpu = 0, time.perf_counter(), _cpu_of_children()
    log = contest.folder / "output.txt"

    def keep_weighing():
        nonlocal peak
        while run.is_running():
            started = time.perf_counter()
            peak = max(peak, _memory_of(run))
            time.sleep(0.1 + 20 * (time.perf_counter() - started))  # leave the cores to the run

    with (
        log.open("w") as output,
        psutil.Popen(command, stdout=output, stderr=output, cwd=contest.folder, **popen) as run,
    ):
        if weigh:
            threading.Thread(target=keep_weighing, daemon=True).start()
        os.waitid(os.P_PID, run.pid, os.WEXITED | os.WNOWAIT)  # its CPU time can still be read
        seconds, own = time.perf_counter() - began, sum(run.cpu_times()[:2])
        status = run.wait()
    if status:
        raise SystemExit(log.read_text())
    return Timed(seconds, peak / 2**20, own, _cpu_of_children() - cpu, contest.report())


def in_turns(runs, *arguments):
    """Time several whole runs, each given as (contest, `arena` command), and return each `Timed`.

    The runs take turns of a tenth of a second, so a machine whose speed drifts slows them all
    alike. Only their CPU times mean anything. A run's workers, if it has any, are not held up.
    """
    waiting, timed = {}, {}
    for number, (contest, arena) in enumerate(runs):
        command = [*arena, "run", contest.config, "--out", contest.results, *map(str, arguments)]
        with (contest.folder / "output.txt").open("w") as log:
            waiting[number] = psutil.Popen(command, stdout=log, stderr=log, cwd=contest.folder)
        waiting[number].suspend()
    try:
        while waiting:
            for number, run in list(waiting.items()):
                run.resume()
                time.sleep(0.1)
                run.suspend()
                if run.status() == psutil.STATUS_ZOMBIE:
                    timed[number] = _reaped(waiting.pop(number), runs[number][0])
    finally:
        for run in waiting.values():
            run.kill()
    return [timed[number] for number in range(len(runs))]


def _reaped(run, contest):
    own, before = sum(run.cpu_times()[:2]), _cpu_of_children()
    if run.wait():
        raise SystemExit((contest.folder / "output.txt").read_text())
    return Timed(math.nan, 0, own, _cpu_of_children() - before, contest.report())


def _cpu_of_children():
    """Of those that have ended. Each of Arena's processes waits for its own, so all count."""
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def _memory_of(run):
    total = 0
    with contextlib.suppress(psutil.Error):
        for process in (run, *run.children(recursive=True)):
            with contextlib.suppress(psutil.Error):
                total += process.memory_full_info().pss
    return total


@contextlib.contextmanager
def one_core():
    """For this process and all that it starts."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def spread(values, form=".2f"):
    values = list(values)
    return f"{statistics.median(values):{form}} ({min(values):{form}} to {max(values):{form}})"
