"""bot.yaml, which says how to run a bot written in another language."""

import posixpath
import re
import shlex
from typing import Annotated

from pydantic import BeforeValidator, Field

from arena.config import document, scalars
from arena.config.nodes import ConfigError, ListNode, MapNode, Node, Scalar, items, line_of
from arena.config.sections import Section
from arena.errors import UsageError
from arena.games.registry import find_game
from arena.submissions.files import Files, UnusableSubmission, quoted

MANIFEST = "bot.yaml"
MOST_BYTES = 16 * 1024


def _words(node: Node) -> list[str]:
    """A list of words, or one line that is split as a shell would split it."""
    if isinstance(node, Scalar):
        try:
            return shlex.split(node.text.replace("\\", "\\\\"))
        except ValueError:
            raise ValueError("has a quote that is not closed. Close it.") from None
    if isinstance(node, ListNode) and all(isinstance(word, Scalar) for word in node.values):
        return [word.text for word in node.values if isinstance(word, Scalar)]
    raise ValueError("must be a list of words. Write 'command: [node, bot.js]'.")


class _Manifest(Section):
    example = "command: [node, bot.js]"

    games: Annotated[
        list[Annotated[str, BeforeValidator(scalars.keyword)]],
        Field(min_length=1),
        BeforeValidator(items),
    ]
    command: Annotated[list[str], Field(min_length=1, max_length=100), BeforeValidator(_words)]


def _parse(data: bytes) -> Node:
    return document.parse(document.text_of(data, MOST_BYTES))


def has_command(data: bytes) -> bool:
    """Whether a bot.yaml beside a bot.py is a manifest, and not that bot's own settings."""
    try:
        root = _parse(data)
    except ConfigError:
        return re.search(rb"(?im)^command\b", data) is not None
    return isinstance(root, MapNode) and root.get("command") is not None


def _program(word: str, files: Files, line: int) -> str:
    """The command's first word, as a bare name or as ./path."""
    word = word.replace("\\", "/")
    if re.fullmatch(r"\w[\w.+-]*", word):
        return word
    path = posixpath.normpath(word)
    if path in files and "/" in word:
        return f"./{path}"
    if word.startswith("./") and not path.startswith(".."):
        raise ConfigError(
            line, f"the folder has no file {quoted(path)}. Add it, or mend the command."
        )
    raise ConfigError(
        line,
        f"the command cannot begin with {quoted(word)}. Begin with a program's bare name or a "
        "./path in the bot's folder, and list each word apart, as in [node, bot.js].",
    )


def read_manifest(files: Files) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """A program's command, and its games by their own names."""
    try:
        root = _parse(files[MANIFEST].data)
        manifest = _Manifest.read(root)
        line = line_of(root, "command")
        if any("\0" in word for word in manifest.command):
            raise ConfigError(line, "the command holds a null character. Remove it.")
        command = (_program(manifest.command[0], files, line), *manifest.command[1:])
        try:
            return command, tuple(sorted({find_game(name).name for name in manifest.games}))
        except UsageError as error:
            raise ConfigError(line_of(root, "games"), str(error)) from None
    except ConfigError as mistake:
        raise UnusableSubmission(f"{MANIFEST}:{mistake.line}: {mistake}") from None
