"""The memory budget for the processes that run bots, and an estimate of what each one takes."""

import contextlib
import os
from pathlib import Path

import psutil

from arena.errors import UsageError

SETTING = "ARENA_MEMORY_MB"
_MOST_FOR_A_WORKER = 1700 << 20
_MOST_SHARED, _LEAST_OWN = 30 << 20, 5 << 20
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def memory_for_hosts() -> int:
    """Return the bytes that all bots' processes on this machine may take together.

    This is half of the free memory, unless ARENA_MEMORY_MB sets it.
    """
    if (setting := os.environ.get(SETTING, "").strip()) == "":
        return min([psutil.virtual_memory().available, *_container_limits()]) // 2
    if not setting.isdecimal() or not int(setting):
        raise UsageError(f"{SETTING} is {setting!r}. Set it to a number of megabytes, as in 4000.")
    return int(setting) << 20


def memory_budget(workers: int) -> int:
    """Return the bytes that one of this machine's `workers` workers may use for bots' processes."""
    share = memory_for_hosts() // workers
    return share if os.environ.get(SETTING, "").strip() else min(share, _MOST_FOR_A_WORKER)


def own_memory(resident: int) -> int:
    """Estimate a bot process's private bytes from its resident size, part of which is shared."""
    return max(resident - _MOST_SHARED, 0) + _LEAST_OWN


def _container_limits() -> list[int]:
    """Return any cgroup memory limits. In a container, psutil reports the whole machine."""
    limits = []
    for path in _CONTAINER_LIMITS:
        with contextlib.suppress(OSError, ValueError):  # no such file, or "max"
            limits.append(int(Path(path).read_bytes()))
    return limits
