"""Reading a league's config."""

from pathlib import Path

from arena.config.league import League

__all__ = ["League", "read_config"]


def read_config(path: Path) -> League:
    """The league in a YAML file. A mistake is a UsageError that names its line and its cure."""
    from arena.config.reader import read_league  # pydantic and PyYAML are slow to import

    return read_league(path)
