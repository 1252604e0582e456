"""The limits on a bot's time and memory, and the fault messages for exceeding them."""

from typing import Literal

import msgspec

Sandbox = Literal["confined", "process"]


class Limits(msgspec.Struct, frozen=True):
    """The time and memory that a bot may use, and the number of strikes that it is allowed.

    Seconds are the bot's own CPU time, and memory is resident memory.
    """

    move_seconds: float = 1.0
    match_seconds: float = 10.0
    startup_seconds: float = 10.0
    memory_mb: int = 1024
    strikes: int = 25
    build_seconds: float = 120.0


def out_of_time(limits: Limits, in_one_move: bool) -> str:
    """Return the fault message for exceeding the time limit of one move, or of the whole match."""
    if in_one_move:
        return f"It used more than {limits.move_seconds:g} s of CPU time on one move."
    return (
        f"It used more than {limits.match_seconds:g} s of CPU time in one match. "
        "`seconds_left` says how much remains."
    )


def out_of_memory(limits: Limits) -> str:
    """Return the fault message for exceeding the memory limit."""
    return f"It used more than {limits.memory_mb:,} MB of memory."
