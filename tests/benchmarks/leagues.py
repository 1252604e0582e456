"""Timing `arena run` as a user runs it, for the benchmarks."""

import contextlib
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
