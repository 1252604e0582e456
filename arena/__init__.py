"""Arena: bot competitions for dice games."""

from arena._version import __version__
from arena.hooks import hookimpl
from arena.plugins.bot import Bot

__all__ = ["Bot", "__version__", "hookimpl"]
