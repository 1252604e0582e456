"""The seam between the referee and the operating system: which launcher, and which sandbox."""

import sys
from pathlib import Path

from arena.hosting.protocols import Launcher


def make_launcher() -> Launcher:
    if sys.platform == "linux":
        from arena.hosting.linux.launcher import ForkLauncher

        return ForkLauncher()
    from arena.hosting.portable import SpawnLauncher

    return SpawnLauncher()


def why_no_sandbox() -> str | None:
    """None if bots can be confined here."""
    if sys.platform == "linux":
        from arena.hosting.linux.sandbox import why_unavailable

        return why_unavailable()
    return "the kernel sandbox exists only on Linux"


def readable_by_bots(path: Path) -> bool:
    """Whether the sandbox would let every bot read this, as part of a library."""
    if sys.platform == "linux":
        from arena.hosting.linux.sandbox import readable_by_all

        return any(map(path.resolve().is_relative_to, readable_by_all()))
    return True
