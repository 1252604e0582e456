"""The starter bots that `arena new` copies for a contestant to edit.

A game's starter in Python is the module named after the game. Other games get `any_game`. Each
other language has a folder, with its support file and a subfolder for each game. All of a game's
starters make the same moves.
"""

import re
from functools import cache
from pathlib import Path

_HERE = Path(__file__).parent
_USES_SUPPORT = re.compile(
    rb'#include "(perudo|pikopiko)\.hpp"|extends (Perudo|PikoPiko)Bot\b|\bmod arena;'
    rb'|require\("\./arena\.js"\)'
)


def source_files(language: str, game: str) -> dict[str, bytes]:
    """Return the files of a game's starter in another language, by name. There may be none."""
    if not (own := _HERE / language / game).is_dir():
        return {}
    paths = sorted([*own.iterdir(), *own.parent.iterdir()])
    return {path.name: path.read_bytes() for path in paths if path.is_file()}


def needs_support_files(source: bytes) -> bool:
    """Return whether a source file is a starter's, and so cannot be built by itself."""
    return _USES_SUPPORT.search(source) is not None


def is_unchanged(source: bytes) -> bool:
    """Return whether a file is the one to edit in a starter, just as Arena wrote it."""
    if named := re.search(rb"(?m)^class (\w+)\(Bot\):", source):  # Python's is named after the bot
        source = source.replace(named[1], b"Starter")
    return source.replace(b"\r\n", b"\n") in _files_to_edit()


@cache
def _files_to_edit() -> set[bytes]:
    paths = *_HERE.glob("[!_]*.py"), *_HERE.glob("*/*/[Bb]ot.*")
    return {path.read_bytes() for path in paths}
