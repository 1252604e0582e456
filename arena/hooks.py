"""Arena's pluggy hooks. A plugin is a module with one of these functions, marked `@hookimpl`."""

import sys
from typing import Any

import pluggy

hookimpl = pluggy.HookimplMarker("arena")
_hookspec = pluggy.HookspecMarker("arena")


@_hookspec
def arena_bots() -> list[Any]:
    """An entry's bots: classes that extend `arena.Bot`, at most one for each game.

    It is called once in each of the bot's processes, inside the sandbox and never in the referee.
    """
    raise NotImplementedError


@_hookspec
def arena_games() -> list[Any]:
    """The games that a package adds: instances of `arena.games.Game`.

    The package names this module under the entry point group `arena.games`. It is called in the
    referee and in every host, unconfined, so a game is trusted as Arena itself is.
    """
    raise NotImplementedError


def hooks_of(plugin: object) -> pluggy.HookRelay:
    """The hooks of one plugin alone. There is no global manager, so no plugin can see another."""
    manager = pluggy.PluginManager("arena")
    manager.add_hookspecs(sys.modules[__name__])
    manager.register(plugin, "plugin")
    return manager.hook
