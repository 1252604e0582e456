"""Which of a submission's files could be a bot, which games each plays, and which to choose.

Everything is judged from names and text: no code is run.
"""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any

from arena.errors import UsageError
from arena.games.registry import find_game
from arena.house import starters
from arena.plugins.languages import BY_SUFFIX
from arena.submissions import source_code
from arena.submissions.files import Files, UnusableSubmission, encoded, inside, quoted, some, suffix
from arena.text import listing

_MANIFESTS = ("bot.yaml", "bot.yml")
_MOST_SEARCHED = 2 * 1024 * 1024
"""How many bytes of code are searched for the files that the code imports or opens."""

_DEFINES_HOOK = re.compile(
    rb"(?m)^(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?[ \t]*(?:def[ \t]+arena_bots\b|arena_bots[ \t]*=)"
    rb"|specname[ \t]*=[ \t]*.arena_bots"
)
_IMPORT = re.compile(rb"(?m)^[ \t]*(?:from|import)\b(?:[^#\n(]*\([\w\s,]*\)|[^#\n]*)")
_PART_OF_A_PATH = re.compile(rb"""(?<=["'/\\])[^"'/\\\n]{1,255}(?=["'/\\])""")
_TEST = re.compile(r"(?i)(^|/)(tests?/|test_[^/]*$|conftest\.py$)|_test\.py$")
_STARTER_OR_OLD_WORDS = {
    *("starter", "example", "examples", "template", "sample", "skeleton", "baseline"),
    *("opponent", "opponents", "old", "backup", "build"),
}
_NOT_THE_AUTHORS_WORDS = _STARTER_OR_OLD_WORDS - {"starter"}  # an edited starter keeps its name
_GAME_OF_A_CLASS = re.compile(
    rb"""(?m)(?:^[ \t]|:)[ \t]*game[ \t]*(?::[^=\n]{1,40})?=[ \t]*(["'])(.{1,40}?)\1"""
)


def possible_bots(files: Files) -> list[str]:
    """Return the paths of the files that could each make a submission a bot.

    These define the hook, or name their games in a comment, or are a bot.yaml with a command. A
    notebook is recognised only after it has been converted to Python.
    """
    return [
        path
        for path, file in sorted(files.items())
        if (suffix(path) in (".py", ".ipynb") and _defines_hook(file.data))
        or (_is_manifest(path) and re.search(rb"(?im)^command\b", file.data))
        or source_code.names_games(path, file.data)
    ]


def choose(paths: list[str], files: Files) -> tuple[str, str]:
    """Return the path most likely to be the bot, and a sentence that says why if it had rivals."""
    left, why = paths, ""
    for merit, reason in _criteria(paths, files):
        if len(left) > 1:
            merits: dict[str, Any] = {path: merit(path) for path in left}
            best = max(merits.values())
            left, why = [path for path in left if merits[path] == best], reason
    rivals = [path for path in paths if path != left[0]]
    edited = [path for path in rivals if not is_unchanged_starter(path, files)]
    return left[0], explain_choice(left[0], edited or rivals, why)


def _criteria(paths: list[str], files: Files) -> list[tuple[Callable[[str], object], str]]:
    """Return the criteria for choosing among possible bots, the most important first.

    Each is a function that scores a path (highest wins), and the reason to give if it decides.
    """
    imported = {
        path for other in paths for path in mentioned(files[other].data, paths) if path != other
    }
    return [
        (lambda path: not is_test(path), "it is not a test"),
        (lambda path: not is_unchanged_starter(path, files), "it is not an unchanged starter"),
        (
            lambda path: -sum(word in _STARTER_OR_OLD_WORDS for word in _words(path)),
            "its name is not that of a starter, an example or an old copy",
        ),
        (lambda path: suffix(path) not in BY_SUFFIX, "it is in Python, or is a bot.yaml"),
        (lambda path: PurePosixPath(path).stem.lower() == "bot", "it is called bot"),
        (lambda path: path not in imported, "no other possible bot imports it"),
        (lambda path: suffix(path) != ".ipynb", "it is not a notebook"),
        (lambda path: "final" in _words(path), "it is called final"),
        (lambda path: [*map(int, re.findall(r"\d{1,9}", path))], "it has the highest number"),
        (lambda path: -path.count("/"), "it is in the fewest subfolders"),
        (lambda path: len(files[path].data), "it is the longest"),
        (lambda path: path, "it is the last by name"),
    ]


def is_unchanged_starter(path: str, files: Files) -> bool:
    """Return whether a possible bot is one of Arena's starters, as the starter kit has it."""
    if not _is_manifest(path):
        return starters.is_unchanged(files[path].data)
    own = inside(files, posixpath.dirname(path))
    return any(starters.is_unchanged(own[each].data) for each in source_code.sources_among(own))


def _words(path: str) -> list[str]:
    """Split a path into lower-case words, at punctuation, digits and camelCase."""
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", path)]


def explain_choice(taken: str, rivals: list[str], why: str) -> str:
    """Return a sentence that says why `taken` was chosen over `rivals`, or "" if there are none."""
    return f"Took {quoted(taken)}, not {some(rivals, 'or')}, since {why}." if rivals else ""


def who_plays(taken: str, paths: list[str], files: Files) -> str:
    """Say which games one of an entry's several bots plays, and why it was taken among `paths`.

    Unchanged starters are no rivals worth naming, since the starter kit has many.
    """
    rivals = [path for path in paths if path != taken and not is_unchanged_starter(path, files)]
    best, choice = choose(sorted([taken, *rivals]), files)
    if best != taken:
        choice = explain_choice(taken, rivals, "it is the main file")
    name = posixpath.dirname(taken) if _is_manifest(taken) and "/" in taken else taken
    return f"{quoted(name)} plays {listing(sorted(games_of(files, taken)))}. {choice}".strip()


def without_rivals(files: Files, taken: str) -> Files:
    """Return a submission's files without any other bots than the chosen file, `taken`.

    Another bot's file stays if the remaining code uses it.
    """
    rivals = {path for path in possible_bots(files) if path != taken and not is_a_program(path)}
    rivals -= {path for path in rivals if path.endswith("__init__.py")}
    modules = {path for path in rivals if suffix(path) == ".py"}
    return _with_imports({p: file for p, file in files.items() if p not in rivals}, modules, files)


def used_by(files: Files, path: str) -> Files:
    """Return a Python file together with the modules that it imports, directly or not."""
    modules = {each for each in files if suffix(each) == ".py"}
    return _with_imports({path: files[path]}, modules, files)


def _with_imports(code: Files, modules: set[str], files: Files) -> Files:
    """Return `code` and the `modules` that it imports, directly or not, taken from `files`."""
    used = added = dict(code)
    while added := {p: files[p] for p in mentioned(python_in(added), modules - used.keys())}:
        used = used | added
    return used


def games_of(files: Files, path: str) -> frozenset[str]:
    """Return the games that one of the `possible_bots` plays, or none if its text does not say."""
    with suppress(UsageError, UnusableSubmission):
        if _is_manifest(path):
            from arena.submissions import programs  # pydantic and PyYAML are slow to import

            return frozenset(programs.games_in(files[path].data))
        if suffix(path) in BY_SUFFIX:
            return frozenset(source_code.games_in(path, files[path].data))
        folder = posixpath.dirname(path)
        code = python_in(used_by(inside(files, folder), posixpath.basename(path)))
        names = (
            name
            for _, name in _GAME_OF_A_CLASS.findall(code[:_MOST_SEARCHED].replace(b"\r", b"\n"))
        )
        return frozenset(find_game(name.decode(errors="replace")).name for name in names)
    return frozenset()


def for_other_games(files: Files, main: str) -> Iterator[list[str]]:
    """Yield groups of possible bots, each for games that `main` and the other groups do not play.

    Tests, examples, old copies and the modules that `main` imports are in no group.
    """
    played, used = set(games_of(files, main)), used_by(files, main)
    games = {
        path: games_of(files, path)
        for path in (possible_bots(files) if played else ())
        if path not in used and not is_test(path)
        if _NOT_THE_AUTHORS_WORDS.isdisjoint(set(_words(path)) - set(_words(main)))
    }
    while free := [path for path, own in games.items() if own and played.isdisjoint(own)]:
        best = games[choose(free, files)[0]]
        yield [path for path in free if games[path] & best]
        played |= best


# What a file's name and text show, without running it


def _defines_hook(code: bytes) -> bool:
    """Return whether Python source appears to define the `arena_bots` hook."""
    # Dropping nulls finds a hook in UTF-16 too, so that the loader can explain the encoding.
    return _DEFINES_HOOK.search(code.replace(b"\0", b"").replace(b"\r", b"\n")) is not None


def _is_manifest(path: str) -> bool:
    return PurePosixPath(path).name.lower() in _MANIFESTS


def is_a_program(path: str) -> bool:
    """Return whether a bot's file is a bot.yaml, or source in another language than Python."""
    return _is_manifest(path) or suffix(path) in BY_SUFFIX


def is_test(path: str) -> bool:
    """Return whether a path looks like a test file, or lies in a folder of tests."""
    return _TEST.search(path) is not None


def python_in(files: Files) -> bytes:
    """Return the contents of all the .py files and notebooks, joined together for searching."""
    return b"\n".join(f.data for path, f in files.items() if suffix(path) in (".py", ".ipynb"))


def mentioned(code: bytes, paths: Iterable[str]) -> list[str]:
    """Return the files and folders among `paths` that `code` appears to import or open."""
    code = code[:_MOST_SEARCHED]
    names = set(re.findall(rb"[\w\x80-\xff]+", b" ".join(_IMPORT.findall(code))))
    names.update(_PART_OF_A_PATH.findall(code))
    return [
        path
        for path in paths
        if (name := encoded(path.rpartition("/")[2])) in names
        or re.sub(rb"\.(py|ipynb)$", b"", name) in names
    ]
