"""Reading a league's config.

`document` parses the YAML, `models` declares and validates the keys, and `reader` builds the
`League` that the rest of Arena uses.
"""

from pathlib import Path

from arena.config.league import League

__all__ = ["League", "read_config"]


def read_config(path: Path) -> League:
    """Read a YAML config as a League. A mistake raises UsageError, with its line and its fix."""
    from arena.config.reader import read_league  # pydantic and PyYAML are slow to import

    return read_league(path)
