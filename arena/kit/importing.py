"""Loading a bot into the caller's own process, without disturbing the caller or another bot."""

import contextlib
import functools
import os
import pkgutil
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

from arena import house
from arena.errors import UsageError
from arena.games import Game
from arena.plugins.bot import Bot
from arena.plugins.entrant import Plugin
from arena.plugins.loader import LoadError, folder_of, load_bots
from arena.plugins.tracebacks import as_handed_in
from arena.text import listing, shorten

_CALLS = ("__init__", "act", "observe", "finish")
ONE_BOT_AT_A_TIME = threading.RLock()
"""The lock to hold while a bot runs in this process.

All threads share the working directory, `sys.modules` and the global random generators, and those
are swapped for each bot.
"""


def import_bot(use: str | os.PathLike[str], game: Game) -> type[Bot]:
    """Import a bot by name or path into this process, and return its class for the game.

    The import is cached until the bot's files change.
    """
    if not isinstance(use, str | os.PathLike):
        raise UsageError(f"{shorten(repr(use), 80)} is not a bot's name or path.")
    if isinstance(use, str) and use in house.NAMES:
        bot, version = house.NAMES[use]
        name, plugin = use, Plugin("house", bot, str(version))
    else:
        from arena.submissions import resolve_bot  # late, since it is slow to import

        entrant = resolve_bot(os.fspath(use), _frozen_copies())
        name, plugin = entrant.name, entrant.plugin.for_game(game.name)
    if plugin.kind == "program":
        raise UsageError(f"{name} is a program, so it has no class. Play it with `arena compare`.")
    try:
        kinds = load_bots(plugin, Path()) if plugin.kind == "house" else _classes(plugin)
    except LoadError as error:
        if isinstance(error.__cause__, KeyboardInterrupt):
            raise error.__cause__ from None
        why = as_handed_in(str(error), plugin, folder_of(plugin, _frozen_copies()))
        raise LoadError(f"{name} does not load. {why}") from error.__cause__
    if game.name not in kinds:
        raise UsageError(f"{name} plays {listing(kinds)}, not {game.name}.")
    return kinds[game.name]


@functools.cache
def _kept_until_exit() -> tempfile.TemporaryDirectory[str]:
    """Return a temporary directory that lasts until this process exits."""
    return tempfile.TemporaryDirectory(prefix="arena-", ignore_cleanup_errors=True)


def _frozen_copies() -> Path:
    """Return the folder that holds this process's frozen copies of bots."""
    return Path(_kept_until_exit().name, "frozen")


@functools.cache
def _classes(plugin: Plugin) -> dict[str, type[Bot]]:
    """Import a plugin, and return its bot classes by game, wrapped to run in the bot's folder."""
    environment = _BotEnvironment(plugin, folder_of(plugin, _frozen_copies()))
    with environment.entered():
        kinds = load_bots(plugin, environment.folder)
        environment.note_submodules()
    return {game: environment.wrap(kind) for game, kind in kinds.items()}


class _BotEnvironment:
    """The working directory, import path and modules that a bot would have in its own process.

    They are swapped in for each call to the bot, so its modules never clash with the caller's or
    another bot's.
    """

    def __init__(self, plugin: Plugin, folder: Path) -> None:
        self.folder = folder
        self._path = [] if plugin.kind == "file" else [str(folder)]
        self._names = {"bot", "_arena_entry", *(m.name for m in pkgutil.iter_modules(self._path))}
        self._names -= {"arena", "__main__", *sys.builtin_module_names}
        self._modules: dict[str, ModuleType] = {}
        self._inside = False
        self.note_submodules()

    def note_submodules(self) -> None:
        """Note the bot's submodules, so that they are in `sys.modules` only while it runs."""
        self._names |= {name for name in list(sys.modules) if name.partition(".")[0] in self._names}

    @contextlib.contextmanager
    def entered(self) -> Iterator[None]:
        """Switch to the bot's directory, import path and modules, and switch back on exit."""
        with ONE_BOT_AT_A_TIME:
            if self._inside:  # one of the bot's methods is calling another
                yield
                return
            callers = self._swap(self._modules)
            path, no_bytecode = sys.path[:], sys.dont_write_bytecode
            sys.path[:0] = self._path
            self._inside = sys.dont_write_bytecode = True  # a frozen copy must stay as it is
            try:
                with contextlib.chdir(self.folder):
                    yield
            finally:
                self._inside, sys.path[:], sys.dont_write_bytecode = False, path, no_bytecode
                self._modules = self._swap(callers)

    def _swap(self, modules: dict[str, ModuleType]) -> dict[str, ModuleType]:
        """Replace the entries of `sys.modules` that have the bot's module names with `modules`.

        Return the entries removed, so that they can be restored.
        """
        removed = {name: sys.modules.pop(name) for name in self._names if name in sys.modules}
        sys.modules.update(modules)
        return removed

    def wrap(self, kind: type[Bot]) -> type[Bot]:
        """Return a subclass of the bot that runs with its own directory, import path and modules.

        Its constructor and the methods that Arena calls each run inside `entered()`.
        """

        def wrap_method(name: str) -> Callable[..., Any]:
            @functools.wraps(getattr(kind, name))
            def call(bot: Bot, /, *args: Any, **kwargs: Any) -> Any:
                with self.entered():
                    return getattr(super(wrapped, bot), name)(*args, **kwargs)

            return call

        own = [name for name in _CALLS if getattr(kind, name) is not getattr(Bot, name)]
        members = {name: wrap_method(name) for name in own}
        wrapped: type[Bot] = type(kind.__name__, (kind,), {"__doc__": kind.__doc__, **members})
        return wrapped
