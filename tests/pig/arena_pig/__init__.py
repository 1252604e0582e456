"""Pig, as a game for Arena. The entry point names this module, so the hook is here."""

from arena import games, hookimpl

from .game import Pig
from .rules import Hold, Roll, Rules, View

__all__ = ["Hold", "Pig", "Roll", "Rules", "View"]


@hookimpl
def arena_games() -> list[games.Game]:
    return [Pig()]
