"""Bots that are handed in as source code: the comment that names their games, and their recipe."""

import posixpath
import re
from pathlib import PurePosixPath
from typing import NamedTuple

from arena.errors import UsageError
from arena.files.executables import compiled_for
from arena.games.registry import all_games, find_game
from arena.house import starters
from arena.plugins.languages import BY_SUFFIX, JAVA
from arena.submissions.files import File, FileCollector, Files, UnusableSubmission, quoted, suffix
from arena.text import listing

_COMMENT = re.compile(rb"//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_GAMES = re.compile(rb"(?im)^[/*!\t ]*arena[\t ]*:(?!:)([^\n*]{0,200})")
_NOT_JAVA_CODE = re.compile(r"""//[^\n]*|/\*.*?(?:\*/|\Z)|"(?:\\.|[^"\n])*"?|'\\?.'""", re.DOTALL)
_JAVA_LANDMARK = re.compile(
    r"[{}]|\bpublic\b|\bvoid\s+main\s*\(|\b(?:class|interface|enum|record)\s+(?P<name>[\w$]{1,200})"
)
_ADD_A_MANIFEST = (
    "It has no bot.yaml. Add one, with three lines such as `games: [GAME]`, `build: [{}]` and "
    "`command: [{}]`."
)
_TEXT = (*BY_SUFFIX, ".h", ".hpp", ".cc", ".cxx")
_COMPILED = (".o", ".obj", ".class")


class Program(NamedTuple):
    """A bot in another language: its files, its games, and how to build and start it."""

    files: Files
    games: tuple[str, ...]
    command: tuple[str, ...]
    build: tuple[str, ...] = ()


def names_games(path: str, data: bytes) -> bool:
    """Return whether a file is source code with a comment such as `// arena: perudo`."""
    return suffix(path) in BY_SUFFIX and bool(_game_comments(data))


def program_from(given: Files, path: str) -> Program:
    """Return the program whose main file is `path`, a file at the top that `names_games`."""
    if len(given) == 1 and starters.needs_support_files(given[path].data):
        raise UnusableSubmission(why_no_entry(given))
    language, games = BY_SUFFIX[suffix(path)], games_in(path, given[path].data)
    stem, main = PurePosixPath(path).stem, ""
    if language is JAVA:
        public, main = _java_classes(path, _as_utf8(given[path].data).decode())
        stem = public or stem  # javac insists on this name, and course sites rename files
    name = (stem if stem.isprintable() else "bot") + language.suffix
    collector = FileCollector()
    for other in given.keys() - {path, name}:
        collector.add(other, given[other])
    collector.add(name, given[path])
    build, command = language.recipe(name, main)
    return ready_to_build(Program(collector.files, games, command, build))


def ready_to_build(program: Program) -> Program:
    """Return a program with its source as plain UTF-8, and without what its author compiled.

    A compiler may refuse other encodings. And `make` would take a program that was built at home
    to be up to date, although it may be for another system or from other source.
    """
    files, made = program.files, program.command[0].removeprefix("./")
    stems = {PurePosixPath(path).stem for path in files if suffix(path) in _TEXT}

    caches = [path for path in files if posixpath.basename(path) == "CMakeCache.txt"]
    folders = [f"{posixpath.dirname(path)}/" for path in caches]
    folders += ["target/"] if "Cargo.toml" in files else []

    def is_output(path: str) -> bool:
        if path == "CMakeCache.txt" or path.startswith(tuple(folders)):
            return True
        if path in (made, f"{made}.exe"):
            return compiled_for(files[path].data) is not None
        return suffix(path) in _COMPILED and PurePosixPath(path).stem.partition("$")[0] in stems

    def tidied(path: str, file: File) -> File:
        is_text = suffix(path) in _TEXT or posixpath.basename(path).lower() == "makefile"
        return file._replace(data=_as_utf8(file.data)) if is_text else file

    kept = {path: tidied(path, file) for path, file in files.items() if not is_output(path)}
    return program._replace(files=kept)


def sources_among(files: Files) -> list[str]:
    """Return the paths of the source files in languages other than Python.

    The file that is most likely to be the program's main one comes first.
    """
    paths = (path for path in files if suffix(path) in BY_SUFFIX)
    return sorted(paths, key=lambda path: (b" main(" not in files[path].data, len(path), path))


def why_no_entry(files: Files) -> str:
    """Say what source files lack to be a bot, or return "" if there are none."""
    names = {posixpath.basename(path).lower() for path in files}
    if "bot.yaml.txt" in names:
        return "Its bot.yaml is really called bot.yaml.txt. Rename it, with file endings shown."
    if "cargo.toml" in names:
        return _ADD_A_MANIFEST.format("cargo, build, --release", "./target/release/NAME")
    if "makefile" in names:
        return _ADD_A_MANIFEST.format("make", "./bot")
    if not (sources := sources_among(files)):
        return ""
    path = sources[0]
    if starters.needs_support_files(files[path].data):
        if sum(suffix(each) in _TEXT for each in files) > 1:
            return _ADD_A_MANIFEST.format(*map(", ".join, BY_SUFFIX[suffix(path)].recipe()))
        return (
            f"{quoted(path)} is only one file of a starter bot. "
            "Hand in or check its whole folder, with the bot.yaml. To upload a folder, zip it."
        )
    lines = listing((f"`// arena: {game}`" for game in all_games()), "or")
    return (
        f"{quoted(path)} is not a plugin until a comment names its game. "
        f"Add the line {lines} at its top."
    )


def _as_utf8(data: bytes) -> bytes:
    from arena.files.decoding import decode  # slow to import

    try:
        return decode(data).text.encode(errors="replace")
    except UnicodeError:
        raise UnusableSubmission("A source file is damaged. Save it again, as UTF-8.") from None


def _game_comments(data: bytes) -> list[str]:
    """Return what follows `arena:` in each comment line that begins with it."""
    comments = _COMMENT.findall(data.replace(b"\0", b"").replace(b"\r", b"\n"))  # even in UTF-16
    found = (words for comment in comments for words in _GAMES.findall(comment))
    return [words.decode(errors="replace") for words in found]


def games_in(path: str, data: bytes) -> tuple[str, ...]:
    """Return the games of the first `arena:` comment that has only games, or else raise."""
    mistakes = []
    for words in _game_comments(data)[:20]:
        try:
            return _listed_games(words)
        except UsageError as error:
            mistakes.append(error)
    said = f"The comment `arena:` in {quoted(path)}"
    raise UnusableSubmission(f"{said} has an {mistakes[0]}", f"{said} has an unknown game.")


def _listed_games(words: str) -> tuple[str, ...]:
    """Return the names of the games in a list as people type it. Raise UsageError for others."""
    words = re.sub(r"(?i)\band\b|[&+;]", ",", words)
    games = set()
    for part in [part.strip() for part in words.split(",") if part.strip()] or [""]:
        try:
            games.add(find_game(part).name)  # a title such as Piko Piko has a space in it
        except UsageError:
            games.update(find_game(word).name for word in part.split() or [""])
    return tuple(sorted(games))


def _java_classes(path: str, source: str) -> tuple[str, str]:
    """Return a Java file's public class, or "", and the full name of the class that has `main`."""
    code = _NOT_JAVA_CODE.sub(" ", source)
    public = main = current = ""
    depth, is_public = 0, False
    for found in _JAVA_LANDMARK.finditer(code):
        if found[0] in "{}":
            depth, is_public = depth + (1 if found[0] == "{" else -1), False
        elif found[0] == "public":
            is_public = True
        elif found["name"] and not depth:
            current = found["name"]
            public = public or (current if is_public else "")
        elif not found["name"] and depth <= 1:  # Java 25 allows a `main` outside any class
            main = main or (current if depth else PurePosixPath(path).stem)
    if not main:
        raise UnusableSubmission(
            f"{quoted(path)} has no main method. Add `public static void main(String[] args)`."
        )
    package = re.search(r"\bpackage\s+([\w.]{1,500})\s*;", code)
    return public, f"{package[1]}.{main}" if package else main
