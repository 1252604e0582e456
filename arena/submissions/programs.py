"""Bots written in other languages: reading their bot.yaml, and making their scripts start."""

import codecs
import posixpath
import re
import shlex
from collections import defaultdict
from collections.abc import Sequence
from typing import Annotated

from pydantic import BeforeValidator, Field

from arena.config import document, scalars
from arena.config.nodes import ConfigError, ListNode, MapNode, Node, Scalar, items, line_of
from arena.config.sections import Section
from arena.errors import UsageError
from arena.files.executables import compiled_for
from arena.games.registry import find_game
from arena.plugins.languages import BY_SUFFIX, language_built_by
from arena.submissions.files import File, Files, UnusableSubmission, encoded, quoted, suffix
from arena.submissions.source_code import Program, ready_to_build, sources_among
from arena.text import shorten

MANIFEST = "bot.yaml"
MOST_BYTES = 16 * 1024
_SHELLS = ("sh", "bash", "dash", "zsh", "ksh")
_NEEDS_A_SHELL = frozenset({"&&", "||", "|", ";", ">", "<"})
_STARTED = re.compile(
    rb"""(?m)(?:^|&&|;)[ \t]*(?:exec +)?((?:source|\.|\w*sh) +)?((?:"[^"\n]*"|\S)+)"""
)
"""Matches a command in a shell script: any `sh` or `source` before it, and its first word."""


# Reading bot.yaml


def _words(node: Node) -> list[str]:
    """Return a command's words, from a YAML list or from one line split as a shell would."""
    if isinstance(node, Scalar):
        try:
            return shlex.split(node.text.replace("\\", "\\\\"))
        except ValueError:
            raise ValueError("has a quote that is not closed. Close it.") from None
    if isinstance(node, ListNode) and all(isinstance(word, Scalar) for word in node.values):
        return [word.text for word in node.values if isinstance(word, Scalar)]
    raise ValueError("must be a list of words. Write 'command: [node, bot.js]'.")


class _Manifest(Section):
    """The keys of a bot.yaml."""

    example = "command: [node, bot.js]"

    games: Annotated[
        list[Annotated[str, BeforeValidator(scalars.keyword)]],
        Field(min_length=1),
        BeforeValidator(items),
    ]
    command: Annotated[list[str], Field(min_length=1, max_length=100), BeforeValidator(_words)]
    build: Annotated[list[str], Field(max_length=1000), BeforeValidator(_words)] | None = None


def _parse(data: bytes) -> Node:
    return document.parse(document.text_of(data, MOST_BYTES))


def has_command(data: bytes) -> bool:
    """Return whether a bot.yaml has a `command` key.

    Beside a bot.py, a bot.yaml without that key is taken to be the Python bot's own settings.
    """
    try:
        root = _parse(data)
    except ConfigError:
        return re.search(rb"(?im)^command\b", data) is not None
    return isinstance(root, MapNode) and root.get("command") is not None


def games_in(data: bytes) -> list[str]:
    """Return the games that a bot.yaml names, or [] if it has a mistake."""
    try:
        return [find_game(name).name for name in _Manifest.read(_parse(data)).games]
    except (ConfigError, UsageError):
        return []


def read_manifest(files: Files) -> Program:
    """Return the program that the files' bot.yaml describes, with its scripts made startable.

    A mistake raises UnusableSubmission with its line number.
    """
    try:
        root = _parse(files[MANIFEST].data)
        manifest = _Manifest.read(root)
        line = line_of(root, "command")
        command = _command(manifest.command, files, line, may_be_made=bool(manifest.build))
        build: tuple[str, ...] = ()
        if manifest.build:
            build = _build_command(manifest.build, files, line_of(root, "build"))
            files = make_startable(files, build)
        elif _is_unbuilt_java(command, files):
            raise ConfigError(line, f"the Java source has no build step. {_add_build(files)}")
        try:
            games = tuple(sorted({find_game(name).name for name in manifest.games}))
        except UsageError as error:
            raise ConfigError(line_of(root, "games"), str(error)) from None
        program = Program(make_startable(files, command), games, command, build)
        return ready_to_build(program) if build else program
    except ConfigError as mistake:
        where = f"{MANIFEST}:{mistake.line}"
        raise UnusableSubmission(f"{where}: {mistake}", f"{where} has a mistake.") from None


def _command(words: list[str], files: Files, line: int, *, may_be_made: bool) -> tuple[str, ...]:
    """Validate a command, and return it with / for the backslashes in paths of the bot's files.

    With `may_be_made`, the program that it starts need not be among the files yet.
    """
    if any("\0" in word for word in words):
        raise ConfigError(line, "the command holds a null character. Remove it.")
    spellings = ((word, word.replace("\\", "/")) for word in words[1:])
    rest = (path if posixpath.normpath(path) in files else word for word, path in spellings)
    return _program(words[0], files, line, may_be_made=may_be_made), *rest


def _build_command(words: list[str], files: Files, line: int) -> tuple[str, ...]:
    """Validate the `build` command, and return it with patterns such as *.java expanded."""
    if sign := next((word for word in words if word in _NEEDS_A_SHELL), None):
        raise ConfigError(
            line, f'`build` is one command, so `{sign}` needs a shell. Write [sh, -c, "…"].'
        )
    first, *rest = _command(words, files, line, may_be_made=False)
    arguments = [path for word in rest for path in _expanded(word, files)]
    for word in arguments if language_built_by(first) else ():
        if suffix(word) in BY_SUFFIX and word[0] != "-" and posixpath.normpath(word) not in files:
            raise ConfigError(
                line, f"the folder has no file {quoted(word)}. Add it, or mend `build`."
            )
    return first, *arguments


def _expanded(word: str, files: Files) -> list[str]:
    """Return the files that a word with one * matches, as a shell would, or else the word."""
    start, star, end = word.removeprefix("./").partition("*")
    pattern = re.compile(f"{re.escape(start)}[^/]*{re.escape(end)}")
    found = [path for path in files if star and path.isprintable() and pattern.fullmatch(path)]
    return sorted(found) or [word]


def _is_unbuilt_java(command: Sequence[str], files: Files) -> bool:
    """Return whether a command starts a Java class, and the files hold only its source."""
    endings = set(map(suffix, files))
    names_a_file = any(posixpath.normpath(word.lstrip("@")) in files for word in command)
    is_compiled = bool(endings & {".class", ".jar", ".zip"})
    return command[0] == "java" and ".java" in endings and not (is_compiled or names_a_file)


def _add_build(files: Files) -> str:
    """Return advice to add `build`, with a command that suits the files, or "" if none does."""
    if "Cargo.toml" in files:
        words = ["cargo", "build", "--release"]
    elif "Makefile" in files:
        words = ["make"]
    elif sources := sources_among(files):
        main = sources[0]
        words = list(BY_SUFFIX[suffix(main)].recipe(shorten(main, 80))[0])
    else:
        return ""
    return f"Add `build: [{', '.join(words)}]`."


def _program(word: str, files: Files, line: int, *, may_be_made: bool) -> str:
    """Validate a command's first word, and return it as a bare program name or as ./path."""
    word = word.replace("\\", "/")
    if re.fullmatch(r"\w[\w.+-]*", word):
        return word
    path = posixpath.normpath(word)
    is_inside = "/" in word and not path.startswith(("..", "/")) and ":" not in path
    if (path in files and "/" in word) or (may_be_made and is_inside):
        return f"./{path}"
    if is_inside and ((advice := _add_build(files)) or word.startswith("./")):
        cure = advice or "Add it, or mend the command."
        raise ConfigError(line, f"the folder has no file {quoted(path)}. {cure}")
    raise ConfigError(
        line,
        f"the command cannot begin with {quoted(word)}. Begin with a program's bare name or a "
        "./path in the bot's folder, and list each word apart, as in [node, bot.js].",
    )


# Repairing a program that was packed on Windows


def make_startable(given: Files, command: Sequence[str]) -> Files:
    """Return a program's files with the damage that Windows does to scripts repaired.

    Execute bits are restored. The scripts that `command` starts, directly or through other scripts,
    get LF line endings where they need them.
    """
    files = dict(given)
    own = command[0].removeprefix("./") if "/" in command[0] else None
    own = own if own in files else None  # a build may make it
    words = map(posixpath.normpath, command[1:] if command[0] in _SHELLS else ())
    script = next((path for path in words if path in files), None)
    unreached = defaultdict(list)
    for path in files.keys() - {own, script}:
        unreached[encoded(posixpath.basename(path))].append(path)
    started = [(path, path == own) for path in (own, script) if path]
    for path, by_itself in started:
        data = files[path].data
        shell = path == script or _is_shell(path, data.removeprefix(codecs.BOM_UTF8))
        files[path] = files[path]._replace(data=_fix_script(data, shell=shell, by_itself=by_itself))
        for reader, word in _STARTED.findall(data) if shell else ():
            found = unreached.pop(word.strip(b"\"'").rpartition(b"/")[2], ())
            started += [(each, not reader) for each in found]
    return {
        path: File(data, executable or path == own or _is_executable(data))
        for path, (data, executable) in files.items()
    }


def _is_executable(data: bytes) -> bool:
    return data.startswith(b"#!") or compiled_for(data) is not None


def _is_shell(path: str, data: bytes) -> bool:
    return suffix(path) == ".sh" or re.match(rb"#![^\n]*\b(ba|da|z|k)?sh\b", data) is not None


def _fix_script(data: bytes, *, shell: bool, by_itself: bool) -> bytes:
    """Return a script with its BOM, CRLF line endings or missing #! line fixed, where needed.

    A script that can already start is left alone, so that a working bot keeps its fingerprint.
    `shell` means that it is a shell script, and `by_itself` that it is executed directly.
    """
    plain = data.removeprefix(codecs.BOM_UTF8)
    if compiled_for(data) or not (shell or plain.startswith(b"#!")):
        return data
    lines = plain.split(b"\n")
    if (by_itself and lines[0].endswith(b"\r")) or (shell and any(map(_has_harmful_cr, lines))):
        plain = plain.replace(b"\r\n", b"\n")
    return b"#!/bin/sh\n" + plain if by_itself and not plain.startswith(b"#!") else plain


def _has_harmful_cr(line: bytes) -> bool:
    """Return whether a shell script's line ends in a carriage return that would break it."""
    return line.endswith(b"\r") and not (line.startswith(b"#") or line.endswith(b'"$@"\r'))
