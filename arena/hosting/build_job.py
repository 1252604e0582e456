"""A description of one build: what to run, its limits, and how it ended."""

import subprocess
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol

from arena.match import Limits

Limit = Literal["time", "memory", "processes", "disk", "output"]


class BuildLimits(NamedTuple):
    """The most that all the processes of one build may use together."""

    seconds: float
    memory_mb: int
    processes: int
    """The most processes at one time. Each further thread counts as a process."""
    disk_mb: int
    files: int
    output_mb: int


_LEAST_MEMORY_MB = 1024  # a compiler needs far more than the bot that it builds
_MOST_PROCESSES, _MOST_DISK_MB, _MOST_FILES, _MOST_OUTPUT_MB = 256, 256, 10_000, 1


def limits_for(league: Limits) -> BuildLimits:
    """Return the limits on a build in a league that has these limits on its bots."""
    memory = max(league.memory_mb, _LEAST_MEMORY_MB)
    fixed = _MOST_PROCESSES, _MOST_DISK_MB, _MOST_FILES, _MOST_OUTPUT_MB
    return BuildLimits(league.build_seconds, memory, *fixed)


class Job(NamedTuple):
    """One build of an entry: a command to run in a copy of the folder `source`, with limits."""

    source: Path
    command: tuple[str, ...]
    tools: tuple[str, ...]
    """The paths of the installed programs that it may run, besides the system's."""
    limits: BuildLimits
    confined: bool
    scratch: Path
    """The only folder that the build may write in. It holds `folder` and `temporary`."""

    @property
    def folder(self) -> Path:
        return self.scratch / "entry"

    @property
    def temporary(self) -> Path:
        return self.scratch / "tmp"

    def start(
        self, environment: dict[str, str], output: int, **options: Any
    ) -> subprocess.Popen[bytes]:
        """Start the command in `folder`, printing to the descriptor `output`.

        `options` are further arguments for Popen.
        """
        return subprocess.Popen(
            self.command,
            cwd=self.folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            **options,
        )


class Outcome(NamedTuple):
    """How a build ended, and what it printed."""

    status: int | None
    """The command's exit status, or None if it was stopped."""
    exceeded: Limit | None
    output: str
    seconds: float = 0.0

    @property
    def succeeded(self) -> bool:
        return self.status == 0 and not self.exceeded


class Usage(NamedTuple):
    """What all the processes of a build are using at one moment."""

    seconds: float
    memory: int
    processes: int
    disk: int
    largest_process: int = 0
    """The most memory that any one process has used so far, where the system records that."""


class ProcessTree(Protocol):
    """One operating system's way of running a build's command, and all that it starts."""

    def __init__(self, job: Job, environment: dict[str, str], output: int) -> None:
        """Start the command, with everything that it prints going to the descriptor `output`.

        Raise HostingFailure if the sandbox cannot be set up, and OSError if the command cannot run.
        """

    def wait(self, seconds: float) -> int | None:
        """Wait up to `seconds` for the command to end, and return its exit status or None."""

    def usage(self) -> Usage: ...

    def end(self) -> None:
        """End every process of the build."""
