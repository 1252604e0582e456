"""Choosing where the work is done."""

import contextlib
from collections.abc import Callable
from pathlib import Path

from arena.runner.workers import Executor, Inline, Processes, all_cores


def open_executor(
    submissions: Path,
    workers: int | None = None,
    cluster: str | None = None,
    say: Callable[[str], None] = print,
) -> contextlib.AbstractContextManager[Executor]:
    """On the cluster at that address, or else on that many cores, or else on all."""
    executor: Executor
    if cluster:
        from arena.runner.cluster import Cluster  # Dask is slow to import, and may be missing

        executor = Cluster(cluster, submissions, say)
    elif (workers := workers or all_cores()) == 1:
        executor = Inline(submissions)
    else:
        executor = Processes(submissions, workers)
    return contextlib.closing(executor)
