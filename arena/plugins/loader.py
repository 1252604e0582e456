"""Import a plugin and ask it for its bot classes.

This runs contestants' code, so the referee must never call it.
"""

import importlib
import importlib.util
import inspect
import os
import pkgutil
import sys
import traceback
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import arena.house
from arena.errors import ArenaError, UsageError
from arena.games.registry import all_games, find_game
from arena.hooks import hooks_of
from arena.plugins.bot import Bot
from arena.plugins.entrant import REST_WITHHELD, WITHHELD, Plugin
from arena.plugins.tracebacks import explain, public_summary
from arena.text import did_you_mean, listing, shorten

_HOOK = "`@hookimpl` and `def arena_bots(): return [YourBot]`"
_EVERY_GAME = "*"
_FOLDERS: set[str] = set()
"""The folders of the bots that this process has loaded."""


class LoadError(ArenaError):
    """Raised when a plugin cannot be loaded or used. The message says why, and how to fix it.

    `public` says the same without quoting the plugin's code.
    """

    def __init__(self, message: str, public: str = WITHHELD) -> None:
        super().__init__(message)
        self.public = public

    @classmethod
    def quoting(cls, template: str, *quotations: str) -> "LoadError":
        """Return the error whose message has text from the plugin at each {} of `template`."""
        return cls(template.format(*quotations), template.format(*"…" * len(quotations)))


def folder_of(plugin: Plugin, submissions: Path) -> Path:
    """Return the folder that holds a plugin's code, given the folder of frozen submissions."""
    if plugin.kind == "house":
        return Path(arena.house.__file__).parent
    return submissions.resolve() / plugin.content


def load_bots(plugin: Plugin, folder: Path) -> dict[str, type[Bot]]:
    """Import a plugin from `folder`, and return its bot class for each game, or raise LoadError."""
    try:
        return _by_game(_listed_by(_import(plugin, folder)))
    except (LoadError, MemoryError):
        raise
    except BaseException as error:
        summary, _ = explain(error, folder)
        raise LoadError(summary, public_summary(summary)) from error


def check_params(kind: type[Bot], params: Mapping[str, Any]) -> None:
    """Raise LoadError unless the bot class's `__init__` accepts these parameters."""
    signature = inspect.signature(kind.__init__)
    try:
        signature.bind(None, **params)
    except TypeError as error:
        taken = list(signature.parameters)[1:]
        guess = "".join(did_you_mean(name, taken) for name in params if name not in taken)
        cure = guess or f" It takes {listing(taken) or 'no parameters'}: correct `params`."
        raise LoadError(
            f"Wrong parameters for {kind.__name__}: {error}.{cure}",
            f"It does not take the `params` that it was given. {REST_WITHHELD}",
        ) from None


def _import(plugin: Plugin, folder: Path) -> object:
    if plugin.kind == "house":
        return importlib.import_module(arena.house.module_of(plugin.target, plugin.content))
    _stand_in_for_main(folder)
    if plugin.kind == "file":
        # Under a private name, a file called random.py can still import the real one.
        return _run_file("_arena_entry", folder / plugin.target, None)
    _put_first_on_path(folder)
    if plugin.kind == "package":
        return pkgutil.resolve_name(plugin.target)
    return _run_file("bot", folder / "bot.py", [str(folder)])


def _stand_in_for_main(folder: Path) -> None:
    """Make `__main__` forward unknown names to the bot's modules, so that its pickles load.

    A pickle written by `python bot.py` refers to the bot's classes as members of `__main__`.
    """
    _FOLDERS.add(f"{folder}{os.sep}")
    vars(sys.modules["__main__"]).setdefault("__getattr__", _global_of_the_caller)


def _global_of_the_caller(name: str) -> object:
    """Look up a global in the bot modules on the call stack, starting with the innermost."""
    for frame, _ in traceback.walk_stack(sys._getframe()):
        is_a_bots = frame.f_code.co_filename.startswith(tuple(_FOLDERS))
        if is_a_bots and name in frame.f_globals and not name.startswith("__"):
            return frame.f_globals[name]
    raise AttributeError(f"module '__main__' has no attribute {name!r}")


def _put_first_on_path(folder: Path) -> None:
    """Put `folder` first on `sys.path`, and unload modules that would hide the folder's own."""
    own = {found.name for found in pkgutil.iter_modules([str(folder)])}
    own -= {"arena", "__main__", *sys.builtin_module_names}
    for name in [name for name in sys.modules if name.partition(".")[0] in own]:
        del sys.modules[name]
    sys.path.insert(0, str(folder))


def _run_file(name: str, path: Path, package_path: list[str] | None) -> object:
    loader = importlib.machinery.SourceFileLoader(name, str(path))
    spec = importlib.util.spec_from_file_location(
        name, path, loader=loader, submodule_search_locations=package_path
    )
    assert spec is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    loader.exec_module(module)
    return module


def _listed_by(module: object) -> list[object]:
    """Call the module's `arena_bots` hook, and return the items that it lists."""
    hook = hooks_of(module).arena_bots
    if not hook.get_hookimpls():
        raise _no_hook(module)
    listed = hook()
    if not listed or not isinstance(listed[0], list | tuple) or not listed[0]:
        got = shorten(repr(listed[0] if listed else None), 60)
        raise LoadError.quoting(
            "arena_bots() returned {}. Return a list of classes: [YourBot].", got
        )
    return [kind for kinds in listed for kind in kinds]


def _no_hook(module: object) -> LoadError:
    """Return the error for a module that has no `arena_bots` hook, naming the likely mistake."""
    functions = {
        name: value for name in dir(module) if inspect.isfunction(value := getattr(module, name))
    }

    def where(name: str) -> str:
        code = functions[name].__code__
        return f"{name}() in {Path(code.co_filename).name}, line {code.co_firstlineno}"

    if "arena_bots" in functions:
        unmarked = "{} is not marked. Put `@hookimpl` on the line above it."
        return LoadError.quoting(unmarked, where("arena_bots"))
    for name, function in functions.items():
        if hasattr(function, "arena_impl") or did_you_mean(name, ["arena_bots"]):
            misnamed = "{} is not a hook that Arena knows. Call it arena_bots()."
            return LoadError.quoting(misnamed, where(name))
    return LoadError.quoting(f"It has no arena_bots() hook. At the end of the file, add {_HOOK}.")


def _by_game(listed: list[object]) -> dict[str, type[Bot]]:
    """Validate the listed bot classes, and return them by the name of their game."""
    bots: dict[str, type[Bot]] = {}
    for kind in listed:
        if not isinstance(kind, type):
            raise LoadError.quoting(
                "arena_bots() lists a {} object. "
                "List classes that extend arena.Bot, with no () after.",
                type(kind).__name__,
            )
        name = kind.__name__
        if not issubclass(kind, Bot):
            raise LoadError.quoting("{0} does not extend arena.Bot. Write `class {0}(Bot):`.", name)
        if kind.act is Bot.act:
            raise LoadError.quoting("{} cannot move. Give it an act(self, view) method.", name)
        for game in _games_of(kind):
            if bots.setdefault(game, kind) is not kind:
                raise LoadError.quoting(
                    f"{{}} and {{}} both play {game}. "
                    "List one class for each game, and give the other a file of its own.",
                    bots[game].__name__,
                    name,
                )
    return bots


def _games_of(kind: type[Bot]) -> list[str]:
    name = getattr(kind, "game", None)
    for maker in (kind.__init__, kind):  # a class of fields may keep their defaults only there
        with suppress(KeyError, ValueError):
            if not isinstance(name, str):
                name = inspect.signature(maker).parameters["game"].default
    if not isinstance(name, str):
        choices = listing((f'game = "{game}"' for game in all_games()), "or")
        raise LoadError.quoting(f"{{}} names no game. In the class, add {choices}.", kind.__name__)
    try:
        return list(all_games()) if name == _EVERY_GAME else [find_game(name).name]
    except UsageError as error:
        raise LoadError(f"{kind.__name__} plays an {error}", "It plays an unknown game.") from None
