"""The files that `arena init` and `arena new` write. No file is ever overwritten."""

import keyword
import os
import re
import unicodedata
from collections.abc import Mapping
from importlib import resources
from pathlib import Path
from string import Template

from arena import house
from arena.errors import UsageError
from arena.files.names import is_reserved_on_windows
from arena.games import Game
from arena.games.registry import all_games
from arena.house import starters
from arena.plugins.languages import LANGUAGES, Language
from arena.submissions import junk
from arena.submissions.layout import ENTRY_SUFFIXES
from arena.text import listing, shorten

CONFIG = Path("configs", "league.yaml")
BOTS = Path("bots")
_LONGEST_NAME = 40
_STARTER_CLASS = "Starter"
_VIEW_HEADING = "        # The view holds:\n"


def start_league(folder: Path) -> list[Path]:
    """Write a new league's config, and an example bot if bots/ is empty. Return the new files."""
    games = [game for game in all_games().values() if _has_starter(game)]
    divisions = "\n".join(f"  - game: {game.name}\n    matches_per_bot: 200" for game in games)
    files = {folder / CONFIG: _template("league.yaml", divisions=divisions)}
    if not any((folder / BOTS).glob("[!.]*")):  # the config's bots/* must match something
        files[folder / BOTS / "example.py"] = starter(games[0], "example")
    return _write_new(files, "Choose another folder, or use the league that is there.")


def start_bot(name: str, game: Game, language: Language | None = None) -> list[Path]:
    """Write a starter bot, and return its files, with the one to edit first.

    It is bots/NAME.py, or in another `language` the folder bots/NAME.
    """
    for path in BOTS.glob("*"):
        if path.name.casefold() in (f"{name}{end}".casefold() for end in ENTRY_SUFFIXES):
            raise UsageError(f"{path} already exists. Choose another name.")
    if language is None:
        files = {f"{name}.py": starter(game, name)}
    elif own := starter_folder(game, language):
        files = {f"{name}/{file}": text for file, text in own.items()}
    else:
        raise UsageError(
            f"There is no {language.title} starter for {game.name}. Leave out --language, or "
            "write a program that reads Arena's requests itself, as docs/languages.md describes."
        )
    return _write_new({BOTS / path: text for path, text in files.items()}, "Choose another name.")


def start_package(name: str, game: Game) -> list[Path]:
    """Write a starter bot as an installable package with a test, and return the new files."""
    if not name.isascii():
        raise UsageError(f"pip cannot install a package called {name!r}. Leave out the accents.")
    folder = Path(name)
    # The prefix stops a bot called json or numpy from shadowing that library.
    module = "arena_bot_" + re.sub(r"[-_]+", "_", name.lower()).strip("_")
    words = {
        "name": name,
        "module": module,
        "distribution": module.replace("_", "-"),
        "bot": _class_name(game, name),
        "game": game.name,
        "title": game.title.replace('"', "'"),
        "sizes": f"{game.players[0]}, {game.players[-1] + 1}",
    }
    files = {
        folder / "pyproject.toml": _template("pyproject.toml", **words),
        folder / module / "__init__.py": starter(game, name),
        folder / "tests" / f"test_{module}.py": _template("test_bot.py", **words),
    }
    return _write_new(files, "Choose another name.")


def bot_name(typed: str) -> str:
    """Return the new bot's name from what the user typed, or raise UsageError if it is unusable.

    People also type the path that they expect, so bots/mine.py means mine.
    """
    name = re.sub(r"^(\./)?bots[/\\]|\.py$", "", unicodedata.normalize("NFC", typed.strip()))
    if not re.fullmatch(r"[^\W_][\w-]*", name) or len(name) > _LONGEST_NAME:
        raise UsageError(
            f"A bot cannot be called {shorten(typed, 60)!r}. Use up to {_LONGEST_NAME} letters, "
            "digits, - and _, beginning with a letter or a digit."
        )
    if name.lower() in house.VERSIONS:
        raise UsageError(f"{name!r} is a house bot's name. Choose another, such as my-{name}.")
    if name.lower() == "bot" or junk.is_paperwork(f"{name}.py") or is_reserved_on_windows(name):
        raise UsageError(f"{name}.py is a reserved file name. Choose another, such as my-{name}.")
    return name


def starter(game: Game, name: str) -> str:
    """Return the source code of a starter bot for the game, with its class named after `name`."""
    return _starter_source(game).replace(_STARTER_CLASS, _class_name(game, name))


def starter_folder(game: Game, language: Language) -> dict[str, str]:
    """Return a starter in another language as texts by file name, the one to edit first.

    The result is empty if the game has no starter in that language.
    """
    sources = starters.source_files(language.name, game.name)
    if not sources:
        return {}
    build, command = (", ".join(words) for words in language.recipe())
    names = sorted(sources, key=lambda name: name != language.main_file)
    manifest = f"games: [{game.name}]\nbuild: [{build}]\ncommand: [{command}]\n"
    return {name: sources[name].decode() for name in names} | {"bot.yaml": manifest}


def find_language(typed: str) -> Language | None:
    """Return the language that a name, title or file ending means, or None for Python.

    Raise UsageError if it has no starters.
    """
    word = typed.strip().lower().lstrip(".")
    if word in ("python", "py"):
        return None
    games = all_games().values()
    known = [each for each in LANGUAGES if any(starter_folder(game, each) for game in games)]
    for language in known:
        if word in (language.name, language.title.lower(), language.suffix[1:]):
            return language
    choices = listing(["python", *(language.name for language in known)], "or")
    raise UsageError(
        f"There is no starter in {shorten(typed, 30)!r}. Choose {choices}. A bot can be in any "
        "language, as docs/languages.md describes."
    )


def first_rival(game: Game) -> str:
    """Return the name of the house bot that a beginner should first try to beat at this game."""
    return "steady" if _has_starter(game) else "random"


def _has_starter(game: Game) -> bool:
    return (resources.files(starters) / f"{game.name}.py").is_file()


def _starter_source(game: Game) -> str:
    """Return the game's starter, or else the generic starter filled in for this game."""
    module = game.name if _has_starter(game) else "any_game"
    source = (resources.files(starters) / f"{module}.py").read_text(encoding="utf-8")
    kind = game.view_type
    derived = [k for k in dir(kind) if k[0] != "_" and isinstance(getattr(kind, k), property)]
    fields = "".join(f"        #   view.{field}\n" for field in (*kind.__struct_fields__, *derived))
    return source.replace('"*"', f'"{game.name}"').replace(_VIEW_HEADING, _VIEW_HEADING + fields)


def _class_name(game: Game, name: str) -> str:
    """Return the bot's name in CamelCase, or MyBot if that is not a safe name for its class."""
    words = re.split("[-_]", unicodedata.normalize("NFKC", name))
    camel = "".join(word[:1].upper() + word[1:] for word in words)
    taken = keyword.iskeyword(camel) or camel in re.findall(r"\w+", _starter_source(game))
    # pytest would collect a class whose name begins with Test.
    return camel if camel.isidentifier() and not (taken or camel.startswith("Test")) else "MyBot"


def _template(file: str, **words: str) -> str:
    text = (resources.files(__package__) / "templates" / f"{file}.txt").read_text(encoding="utf-8")
    return Template(text).substitute(words)


def _write_new(files: Mapping[Path, str], cure: str) -> list[Path]:
    """Create the files and return their paths.

    If anything is in the way, write nothing and raise UsageError. `cure` is the advice to give when
    a file already exists.
    """
    if there := [str(path) for path in files if os.path.lexists(path)]:
        raise UsageError(f"{listing(there)} already exist{'s' * (len(there) == 1)}. {cure}")
    for folder in {parent for path in files for parent in path.parents}:
        if os.path.lexists(folder) and not folder.is_dir():
            raise UsageError(f"{folder} is a file, where a folder is needed. Move it away.")
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    return list(files)
