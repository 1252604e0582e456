"""Finding, naming and freezing entries.

Nothing here imports or runs a contestant's code. Start at `field.gather`. It asks `sources` where
each entry is, `names` what to call it and `layout` which bot it holds, and has `frozen` store a
copy.
"""

from arena.submissions.field import Field, Rejected, available, gather, resolve_bot
from arena.submissions.frozen import intact, pack, unpack

__all__ = ["Field", "Rejected", "available", "gather", "intact", "pack", "resolve_bot", "unpack"]
