"""Finding the submissions that a glob or a folder stands for."""

import fnmatch
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence, Set
from pathlib import Path

from arena.submissions import junk
from arena.submissions.files import MOST_DEPTH, UnusableSubmission
from arena.submissions.folders import is_folder, is_tool_folder, read_file, real
from arena.submissions.shapes import MAIN_FILES

_LONGEST_SCRIPT = 1024 * 1024


def is_glob(text: str) -> bool:
    return re.search(r"[*?]|\[.+\]", text) is not None


def is_link(path: Path) -> bool:
    return real(path) != real(path.parent) / path.name


def _children(folder: Path) -> list[Path]:
    try:
        return sorted(path for path in folder.iterdir() if not junk.is_junk(path.name))
    except OSError:
        return []


def is_plugin_folder(path: Path) -> bool:
    return any(child.name.lower() in MAIN_FILES for child in _children(path))


def _is_clearly_a_plugin(path: Path) -> bool:
    if path.suffix.lower() != ".py":
        return path.suffix.lower() == ".zip" or is_plugin_folder(path)
    try:
        return b"def arena_bots" in read_file(path, path.name, _LONGEST_SCRIPT).data
    except UnusableSubmission:
        return False


def holds_several_plugins(folder: Path) -> bool:
    """Not counting a bot.py, nor a zip beside one, which may well be its data."""
    others = [path for path in _children(folder) if path.name.lower() not in MAIN_FILES]
    if is_plugin_folder(folder):
        others = [path for path in others if path.suffix.lower() != ".zip"]
    return sum(map(_is_clearly_a_plugin, others)) > 1


def _may_be_entered(path: Path, private: Set[Path]) -> bool:
    place = real(path.parent) / path.name
    if place in private or path.name.startswith("."):
        return False
    if not is_folder(path):
        return not junk.is_paperwork(path.name)
    if is_plugin_folder(path):
        return True
    ours = any(place in each.parents for each in private)
    return not (ours or is_tool_folder(path) or path.name == "node_modules")


def entries_in(folder: Path, private: Set[Path]) -> list[Path]:
    return [path for path in _children(folder) if _may_be_entered(path, private)]


def _fits(name: str, pattern: str) -> bool:
    name, pattern = (unicodedata.normalize("NFC", text).lower() for text in (name, pattern))
    return name == pattern or fnmatch.fnmatchcase(name, pattern)


def _matches(folder: Path, parts: Sequence[str], depth: int = 0) -> Iterator[Path]:
    """Unlike `glob`, this follows no link, and `**` does not look inside a plugin."""
    part, *rest = parts
    if part == "**":
        yield from _matches(folder, rest or ["*"], depth)
    for child in _children(folder):
        if part != "**" and not _fits(child.name, part):
            continue
        if part != "**" and not rest:
            yield child
        elif depth < MOST_DEPTH and _may_be_searched(child):
            if part != "**":
                yield from _matches(child, rest, depth + 1)
            elif not is_plugin_folder(child):
                yield from _matches(child, parts, depth + 1)
            elif rest and any(_fits(name, rest[-1]) for name in MAIN_FILES):
                yield child


def _may_be_searched(path: Path) -> bool:
    hidden = path.name.startswith(".")
    return is_folder(path) and not (hidden or is_link(path) or is_tool_folder(path))


def glob_entries(
    base: Path, pattern: str, private: Set[Path], split: Callable[[Path], None]
) -> list[Path]:
    """`split` is told of each matched folder that stands for the several plugins in it."""
    parts = Path(pattern).parts
    fixed = 0
    while fixed < len(parts) - 1 and (
        not is_glob(parts[fixed]) or is_folder(base.joinpath(*parts[: fixed + 1]))
    ):
        fixed += 1
    root = base.joinpath(*parts[:fixed])
    found: list[Path] = []
    for path in _matches(root, parts[fixed:]):
        if path.name.lower() in MAIN_FILES and path.parent != root:
            path = path.parent  # as in */bot.py
        if not _may_be_entered(path, private):
            continue
        if not (is_link(path) or is_plugin_folder(path)) and holds_several_plugins(path):
            split(path)
            found += entries_in(path, private)
        else:
            found.append(path)
    matched = set(found)
    return sorted(path for path in matched if matched.isdisjoint(path.parents))
