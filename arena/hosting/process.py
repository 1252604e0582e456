"""Choosing how bots' processes are started and sandboxed on this operating system."""

import contextlib
import sys
from pathlib import Path

from arena.hosting.build_job import ProcessTree
from arena.hosting.protocols import Launcher


def make_launcher() -> Launcher:
    """Return this system's launcher of bot processes: it forks on Linux, and spawns elsewhere."""
    if sys.platform == "linux":
        from arena.hosting.linux.launcher import ForkLauncher

        return ForkLauncher()
    from arena.hosting.portable import SpawnLauncher

    return SpawnLauncher()


def process_tree() -> type[ProcessTree]:
    """Return this system's way of running a build's processes. Only Linux's can confine them."""
    if sys.platform == "linux":
        from arena.hosting.linux.build import ConfinedTree

        return ConfinedTree
    from arena.hosting.portable_build import PlainTree

    return PlainTree


def allow_open_files(wanted: int) -> int:
    """Let this process open `wanted` files if the system allows it. Return how many it may."""
    if sys.platform == "linux":
        from arena.hosting.linux import launcher

        return launcher.allow_open_files(wanted)
    return min(wanted, 512)  # the most that Windows can wait on


def keep_to_one_core(number: int) -> None:
    """Run this process, and all that it starts, on one core if the system allows it.

    Consecutive numbers choose different cores.
    """
    if sys.platform == "linux":
        from arena.hosting.linux import this_process

        with contextlib.suppress(OSError):
            this_process.keep_to_one_core(number)


def why_no_sandbox() -> str | None:
    """Return the reason why bots cannot be sandboxed on this machine, or None if they can."""
    if sys.platform == "linux":
        from arena.hosting.linux.sandbox import why_unavailable

        return why_unavailable()
    return "the kernel sandbox exists only on Linux"


def readable_by_bots(path: Path) -> bool:
    """Return whether every bot could read `path`, because it lies among the libraries.

    This is always true on a system that has no sandbox.
    """
    if sys.platform == "linux":
        from arena.hosting.linux.sandbox import readable_by_all

        return any(map(path.resolve().is_relative_to, readable_by_all()))
    return True
