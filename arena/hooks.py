"""The pluggy hooks through which plugins add bots and games.

A plugin is a module that defines one of these functions and marks it `@hookimpl`.
"""

import sys
from typing import Any

import pluggy

hookimpl = pluggy.HookimplMarker("arena")
_hookspec = pluggy.HookspecMarker("arena")


@_hookspec
def arena_bots() -> list[Any]:
    """Return an entry's bots: classes that extend `arena.Bot`, at most one for each game.

    The hook is called once in each of the bot's processes, inside the sandbox and never in the
    referee.
    """
    raise NotImplementedError


@_hookspec
def arena_games() -> list[Any]:
    """Return the games that a package adds, as instances of `arena.games.Game`.

    The package names the hook's module under the entry point group `arena.games`. The hook is
    called unconfined, in the referee and in every host, so a game is trusted as much as Arena.
    """
    raise NotImplementedError


def hooks_of(plugin: object) -> pluggy.HookRelay:
    """Return an object that calls the hooks of this one plugin.

    Each plugin gets its own plugin manager, so that no plugin can see another.
    """
    manager = pluggy.PluginManager("arena")
    manager.add_hookspecs(sys.modules[__name__])
    manager.register(plugin, "plugin")
    return manager.hook
