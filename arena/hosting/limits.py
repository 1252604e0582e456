"""What a bot may use, and what it is called when a bot forfeits."""

from typing import Literal

import msgspec

FaultKind = Literal["error", "illegal", "timeout", "memory", "crash"]
STRIKE_KINDS = frozenset({"timeout", "memory", "crash"})
"""The faults that cost the league a process, and so count towards `Limits.strikes`."""

Sandbox = Literal["confined", "process"]


class Limits(msgspec.Struct, frozen=True):
    """Seconds are the bot's own CPU time, and memory is resident memory."""

    move_seconds: float = 1.0
    match_seconds: float = 10.0
    startup_seconds: float = 10.0
    memory_mb: int = 1024
    strikes: int = 25
