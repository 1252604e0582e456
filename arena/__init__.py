"""Arena: bot competitions for dice games."""

from typing import TYPE_CHECKING

from arena._version import __version__
from arena.hooks import hookimpl
from arena.plugins.bot import Bot

__all__ = ["Bot", "MatchResult", "__version__", "hookimpl", "play_match", "run_league"]

if TYPE_CHECKING:
    from arena.api import MatchResult, play_match, run_league
else:  # every bot's process imports this module, and has no use for the rest of the API

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'arena' has no attribute {name!r}")
        from arena import api

        return getattr(api, name)

    def __dir__():
        return sorted({*globals(), *__all__})
