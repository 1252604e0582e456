"""Choosing the executor that runs tasks: this process, local worker processes or a Dask cluster."""

import contextlib
from collections.abc import Callable
from pathlib import Path

from arena.hosting.timesheet import Heartbeat, no_heartbeat
from arena.runner.workers import Executor, Inline, Processes, all_cores


def open_executor(
    submissions: Path,
    workers: int | None = None,
    cluster: str | None = None,
    say: Callable[[str], None] = print,
    heartbeat: Heartbeat = no_heartbeat,
) -> contextlib.AbstractContextManager[Executor]:
    """Start an executor for tasks, and return it in a context manager that closes it.

    It uses the Dask scheduler at the address `cluster` if one is given, and otherwise `workers`
    local workers: by default, one for each core. A single worker runs in this process. Once
    `heartbeat` has raised, the executor can only be closed.
    """
    executor: Executor
    if cluster:
        from arena.runner.cluster import Cluster  # Dask is slow to import, and may be missing

        executor = Cluster(cluster, submissions, say, heartbeat)
    elif (workers := workers or all_cores()) == 1:
        executor = Inline(submissions, heartbeat)
    else:
        executor = Processes(submissions, workers, heartbeat)
    return contextlib.closing(executor)
