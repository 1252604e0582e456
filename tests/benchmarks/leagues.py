"""Timing `arena run` as a user runs it, for the benchmarks."""

import contextlib
import os
import statistics
import subprocess
import time
from dataclasses import dataclass

import psutil

from tests.support import ARENA


@dataclass(frozen=True)
class Timed:
    seconds: float
    megabytes: float
    """The peak over all processes, with each shared page counted once (PSS)."""
    report: dict

    @property
    def decisions_a_second(self):
        return sum(division["decisions"] for division in self.report["divisions"]) / self.seconds


def timed_run(contest, *arguments, weigh=False, **popen):
    """The whole command: start-up, qualifiers, play, the store and the reports."""
    command = [*ARENA, "run", contest.config, "--out", contest.results, *map(str, arguments)]
    peak, began = 0, time.perf_counter()
    log = contest.folder / "output.txt"
    with (
        log.open("w") as output,
        psutil.Popen(command, stdout=output, stderr=output, **popen) as run,
    ):
        while weigh and run.poll() is None:
            peak = max(peak, _memory_of(run))
            with contextlib.suppress(psutil.TimeoutExpired, subprocess.TimeoutExpired):
                run.wait(0.1 + peak / 1e9)  # weighing many processes takes time of its own
        status = run.wait()
    seconds = time.perf_counter() - began
    if status:
        raise SystemExit(log.read_text())
    return Timed(seconds, peak / 2**20, contest.report())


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
    return f"{statistics.median(values):{form}} ({min(values):{form}} to {max(values):{form}})"
