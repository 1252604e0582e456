"""Finding, naming and freezing entrants. Nothing here imports or runs a contestant's code."""

from arena.submissions.field import Field, Rejected, available, gather, resolve_bot
from arena.submissions.frozen import intact, pack, unpack

__all__ = ["Field", "Rejected", "available", "gather", "intact", "pack", "resolve_bot", "unpack"]
