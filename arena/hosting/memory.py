"""How much memory hosts may take, and roughly how much each one does."""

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
    """The bytes that all hosts on this machine may take: half of what is free, unless it is set."""
    if (setting := os.environ.get(SETTING, "").strip()) == "":
        return min([psutil.virtual_memory().available, *_container_limits()]) // 2
    if not setting.isdecimal() or not int(setting):
        raise UsageError(f"{SETTING} is {setting!r}. Set it to a number of megabytes, as in 4000.")
    return int(setting) << 20


def memory_budget(workers: int) -> int:
    """The bytes that one of `workers` workers on this machine may keep in hosts."""
    share = memory_for_hosts() // workers
    return share if os.environ.get(SETTING, "").strip() else min(share, _MOST_FOR_A_WORKER)


def own_memory(resident: int) -> int:
    """Roughly what a host costs: much of a small one is shared with the others."""
    return max(resident - _MOST_SHARED, 0) + _LEAST_OWN


def _container_limits() -> list[int]:
    """In a container, the system tells of the whole machine's memory."""
    limits = []
    for path in _CONTAINER_LIMITS:
        with contextlib.suppress(OSError, ValueError):  # no such file, or "max"
            limits.append(int(Path(path).read_bytes()))
    return limits
