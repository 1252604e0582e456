"""Which of a submission's files is the bot, judged from their names and text alone."""

import re
from collections.abc import Callable, Iterable
from pathlib import PurePosixPath
from typing import Any

from arena.submissions.files import Files, encoded, quoted, some, suffix

_MOST_SEARCHED = 2 * 1024 * 1024
"""Bytes of code, in the search for what it imports and opens."""
_HOOK = re.compile(
    rb"(?m)^(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?[ \t]*(?:def[ \t]+arena_bots\b|arena_bots[ \t]*=)"
    rb"|specname[ \t]*=[ \t]*.arena_bots"
)
_IMPORT = re.compile(rb"(?m)^[ \t]*(?:from|import)\b(?:[^#\n(]*\([\w\s,]*\)|[^#\n]*)")
_PART_OF_A_PATH = re.compile(rb"""(?<=["'/\\])[^"'/\\\n]{1,255}(?=["'/\\])""")
_TEST = re.compile(r"(?i)(^|/)(tests?/|test_[^/]*$|conftest\.py$)|_test\.py$")
_GIVEN_OR_OLD = {
    *("starter", "example", "examples", "template", "sample", "skeleton", "baseline"),
    *("opponent", "opponents", "old", "backup", "build"),
}
_MANIFESTS = ("bot.yaml", "bot.yml")


def defines_hook(code: bytes) -> bool:
    return _HOOK.search(code.replace(b"\0", b"")) is not None  # UTF-16 is the loader's to explain


def mentioned(code: bytes, paths: Iterable[str]) -> list[str]:
    """Those of these files and folders that the code seems to import or open."""
    code = code[:_MOST_SEARCHED]
    names = set(re.findall(rb"[\w\x80-\xff]+", b" ".join(_IMPORT.findall(code))))
    names.update(_PART_OF_A_PATH.findall(code))
    return [
        path
        for path in paths
        if (name := encoded(path.rpartition("/")[2])) in names
        or re.sub(rb"\.(py|ipynb)$", b"", name) in names
    ]


def is_test(path: str) -> bool:
    return _TEST.search(path) is not None


def is_manifest(path: str) -> bool:
    return PurePosixPath(path).name.lower() in _MANIFESTS


def possible_bots(files: Files) -> list[str]:
    """Files that define the hook or give a command. A notebook must be Python by now."""
    return [
        path
        for path, file in sorted(files.items())
        if (suffix(path) in (".py", ".ipynb") and defines_hook(file.data))
        or (is_manifest(path) and re.search(rb"(?im)^command\b", file.data))
    ]


def _words(path: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", path)]


def _tests(paths: list[str], files: Files) -> list[tuple[Callable[[str], object], str]]:
    """In order of weight: what speaks for a file, and how to say so."""
    imported = {
        path for other in paths for path in mentioned(files[other].data, paths) if path != other
    }
    return [
        (lambda path: not is_test(path), "it is not a test"),
        (
            lambda path: _GIVEN_OR_OLD.isdisjoint(_words(path)),
            "its name is not that of a starter, an example or an old copy",
        ),
        (lambda path: PurePosixPath(path).stem.lower() == "bot", "it is called bot"),
        (lambda path: path not in imported, "no other imports it"),
        (lambda path: suffix(path) != ".ipynb", "it is not a notebook"),
        (lambda path: "final" in _words(path), "it is called final"),
        (lambda path: [*map(int, re.findall(r"\d{1,9}", path))], "it has the highest number"),
        (lambda path: -path.count("/"), "it lies nearest the top"),
        (lambda path: len(files[path].data), "it is the longest"),
        (lambda path: path, "it is the last by name"),
    ]


def choose(paths: list[str], files: Files) -> tuple[str, str]:
    """The likeliest bot, and if it has rivals a sentence that says why."""
    left, why = paths, ""
    for merit, reason in _tests(paths, files):
        if len(left) > 1:
            merits: dict[str, Any] = {path: merit(path) for path in left}
            best = max(merits.values())
            left, why = [path for path in left if merits[path] == best], reason
    return left[0], explain(left[0], [path for path in paths if path != left[0]], why)


def explain(taken: str, rivals: list[str], why: str) -> str:
    return f"Took {quoted(taken)}, not {some(rivals, 'or')}, since {why}." if rivals else ""
