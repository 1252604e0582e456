"""Choosing the sandbox, and saying plainly what is in force."""

from collections.abc import Callable
from pathlib import Path

from arena.errors import ArenaError, UsageError
from arena.hosting.process import readable_by_bots, why_no_sandbox

_UNCONFINED = (
    "Bots run as plain processes with time and memory limits. They can read and change your "
    "files and use the network, so run only code that you trust."
)


def choose_confinement(wanted: str, say: Callable[[str], None]) -> bool:
    """`wanted` is a config's `sandbox`."""
    why_not = "the config has `sandbox: off`" if wanted == "off" else why_no_sandbox()
    if why_not and wanted == "required":
        raise ArenaError(
            f"The config has `sandbox: required`, but {why_not}. "
            "Run the league on a recent Linux, or set `sandbox: auto` for code that you trust."
        )
    if why_not:
        say(f"No sandbox: {why_not}. {_UNCONFINED}")
    return why_not is None


def check_out_of_reach(*paths: Path) -> None:
    for path in paths:
        if readable_by_bots(path):
            raise UsageError(
                f"{path} is among the installed libraries, which every bot may read. "
                "Keep a league's config, bots and results somewhere else."
            )
