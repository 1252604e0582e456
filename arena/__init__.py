"""Arena: bot competitions for dice games.

To write a bot, extend `Bot` and list it in an `arena_bots` function marked `@hookimpl`. Each game's
views and moves are in `arena.games.perudo` and `arena.games.pikopiko`. `play_match` and
`run_league` play bots from Python, and `encode` and `decode` connect a game to a learned model.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from arena._version import __version__
from arena.hooks import hookimpl
from arena.plugins.bot import Bot

__all__ = [
    "Bot",
    "MatchResult",
    "__version__",
    "action_mask",
    "decode",
    "encode",
    "hookimpl",
    "index_of",
    "load_bot",
    "play_match",
    "run_league",
]

if TYPE_CHECKING:
    from arena.api import MatchResult, load_bot, play_match, run_league
    from arena.games.encoding import action_mask, decode, encode, index_of
else:  # import the rest lazily: every bot's process imports this module, and few need more

    def __getattr__(name):
        if name == "lab":
            return import_module("arena.lab")
        if name not in __all__:
            raise AttributeError(f"module 'arena' has no attribute {name!r}")
        home = (
            "games.encoding" if name in ("action_mask", "decode", "encode", "index_of") else "api"
        )
        found = globals()[name] = getattr(import_module(f"arena.{home}"), name)
        return found

    def __dir__():
        return sorted({*globals(), *__all__})
