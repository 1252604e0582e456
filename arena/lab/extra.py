"""The libraries that only the lab needs."""

from importlib.util import find_spec

from arena.errors import UsageError


class MissingExtra(UsageError, ImportError):
    """A library of the extra `lab` is not installed."""


def require(module: str, need: str) -> None:
    if find_spec(module) is None:
        raise MissingExtra(f"{need}. Install it with: pip install 'dice-arena[lab]'")
