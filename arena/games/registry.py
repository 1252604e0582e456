"""Find the installed games. Built-in games and plugins both use the `arena_games` hook."""

import re
import warnings
from collections.abc import Mapping
from functools import cache

from arena.errors import UsageError
from arena.games import perudo, pikopiko
from arena.games.protocol import Game, missing_parts
from arena.hooks import hooks_of
from arena.text import did_you_mean, listing

ENTRY_POINT_GROUP = "arena.games"


def _games_of(plugin: object) -> dict[str, Game]:
    """Call a plugin's `arena_games` hook, validate its games, and return them by name."""
    games = [game for listed in hooks_of(plugin).arena_games() for game in listed]
    if not games:
        raise LookupError("it has no arena_games() function marked @hookimpl")
    for game in games:
        if not isinstance(game, Game):
            raise TypeError(f"arena_games() must list instances of Game, and {game!r} is not one")
        if missing := missing_parts(game):
            raise TypeError(f"{type(game).__name__} must set {listing(missing)}")
    return {game.name: game for game in games}


@cache
def _built_in() -> Mapping[str, Game]:
    return _games_of(pikopiko) | _games_of(perudo)


@cache
def all_games() -> Mapping[str, Game]:
    """Return every installed game by name.

    A plugin that is broken, or that repeats a game's name, is skipped with a warning.
    """
    from importlib.metadata import entry_points  # slow to import, and a host seldom needs it

    games = dict(_built_in())
    for entry in sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda entry: entry.name):
        try:
            added = _games_of(entry.load())
            if taken := sorted(added.keys() & games.keys()):
                raise LookupError(f"there is already a game called {listing(taken)}")
        except Exception as error:
            warnings.warn(f"The game plugin '{entry.name}' is left out: {error}", stacklevel=1)
        else:
            games |= added
    return games


def _normalised(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def find_game(name: str) -> Game:
    """Return the game with this name, title or alias, ignoring case, spaces and punctuation.

    Raises UsageError if there is no such game.
    """
    if name in _built_in():
        return _built_in()[name]
    games = all_games()
    if name in games:
        return games[name]
    for game in games.values():
        if _normalised(name) in map(_normalised, (game.name, game.title, *game.aliases)):
            return game
    cure = did_you_mean(name.casefold(), games) or f" The games are {listing(games)}."
    raise UsageError(f"unknown game {name!r}.{cure}")
