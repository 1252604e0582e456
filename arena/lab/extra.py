"""Checking for the optional libraries that the `lab` extra installs."""

from importlib.util import find_spec

from arena.errors import UsageError


class MissingExtra(UsageError, ImportError):
    """Raised when a library from the `lab` extra is needed but is not installed."""


def require(module: str, need: str) -> None:
    """Raise MissingExtra if `module` is not installed. The error's message starts with `need`."""
    if find_spec(module) is None:
        raise MissingExtra(f"{need}. Install it with: pip install 'dice-arena[lab]'")
