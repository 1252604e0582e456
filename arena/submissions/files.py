"""A submission's files in memory, and the limits on them."""

import hashlib
import os
import re
import unicodedata
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath, PureWindowsPath
from typing import NamedTuple

from arena.plugins.entrant import Reason
from arena.text import listing, printable, shorten

MOST_BYTES = 100 * 1024 * 1024
MOST_FILES = 5000
MOST_ENTRIES = 50_000
"""The most files and folders, junk included, that are looked at in one submission."""
MOST_DEPTH = 30
LONGEST_PATH = 500
_LONGEST_NAME = 255
_QUOTED = re.compile(r"""(?<!\w)(['"])(.*?)\1(?!\w)""")
_MISNAMED_NOTEBOOK = re.compile(r"(?i)(?<=\.ipynb)\.(json|txt)$")
"""Matches the second ending that a browser adds when it saves a notebook."""
_COMMON_NAMES = frozenset({"bot", "main", "node", "java", "ruby", "python", "python3"})


class UnusableSubmission(Exception):
    """A submission cannot be entered. The message says why, and how to fix it.

    The message may name files, through `quoted`. If it holds any other text from the submission,
    `public` must say the same without that text.
    """

    def __init__(self, message: str, public: str = "") -> None:
        super().__init__(message)
        self.public = public or message

    def reason(self, bot: str) -> Reason:
        """Return why the entry called `bot` is excluded."""
        public = without_file_names(self.public, bot)
        return Reason("files", printable(public), printable(str(self)))


class File(NamedTuple):
    """One file's contents, and whether it is executable."""

    data: bytes
    executable: bool = False


Files = Mapping[str, File]
"""A submission's files by relative path, with / between folders."""


def encoded(path: str) -> bytes:
    """Return a path as UTF-8, restoring any bytes that could not be decoded."""
    return path.encode("utf-8", "surrogateescape")


def quoted(path: str) -> str:
    """Return a path in single quotes for a message, shortened to 80 characters."""
    return f"'{shorten(path, 80)}'"


def some(paths: Sequence[str], word: str = "and") -> str:
    """List the first three paths for a message, quoted, ending in "more" if there are others."""
    names = [quoted(path) for path in paths[:3]]
    return listing(names if len(paths) <= 3 else [*names, "more"], word)


def without_numbers(message: str) -> str:
    """Make a message fit to publish, by hiding ids and email addresses in its quoted file names.

    Any run of four or more digits counts as an id.
    """
    personal = re.compile(r"[\w.+-]{1,64}@[\w.-]+|\d{4,}")
    return re.sub(r"'[^']*'", lambda name: personal.sub("…", name[0]), message)


def without_file_names(message: str, bot: str) -> str:
    """Make a message about a bot fit to publish, by cutting its quoted file names to their suffix.

    A file name may hold an id. It stays only if it is a common one, or the bot's name shows it.
    """

    def cut(found: re.Match[str]) -> str:
        ending = PurePosixPath(found[2]).suffix
        ending = ending if re.fullmatch(r"\.[a-z]{1,5}", ending) else ""
        name = found[2].removesuffix(ending)
        return f"'{name if name in bot or name in _COMMON_NAMES else '…'}{ending}'"

    return _QUOTED.sub(cut, message)


def suffix(path: str) -> str:
    """Return a path's extension in lower case, with its dot."""
    return PurePosixPath(_MISNAMED_NOTEBOOK.sub("", path)).suffix.lower()


def stem(path: str) -> str:
    """Return a file's name without its `suffix`."""
    return PurePosixPath(_MISNAMED_NOTEBOOK.sub("", path)).stem


def inside(files: Files, folder: str) -> dict[str, File]:
    """Return the files under `folder`, with their paths made relative to it."""
    prefix = f"{folder}/" if folder else ""
    return {path.removeprefix(prefix): f for path, f in files.items() if path.startswith(prefix)}


def digest(files: Files) -> str:
    """Return a hash of the files' paths and contents, as 32 hex digits.

    Execute bits are left out, since Windows has none.
    """
    whole = hashlib.sha256()
    for path in sorted(files, key=encoded):
        whole.update(encoded(path) + b"\0" + hashlib.sha256(files[path].data).digest())
    return whole.hexdigest()[:32]


def check_path(path: str) -> None:
    """Raise UnusableSubmission if a relative path leaves its folder or could not be written."""
    parts = path.split("/")
    as_windows = PureWindowsPath(path)
    if {"", ".", ".."} & {*parts, *as_windows.parts} or as_windows.anchor or "\0" in path:
        raise UnusableSubmission(
            f"The path {quoted(path)} leads out of the submission. "
            "Put every file in one folder, and zip that."
        )
    if (
        len(parts) > MOST_DEPTH
        or len(encoded(path)) > LONGEST_PATH
        or any(len(encoded(part)) > _LONGEST_NAME for part in parts)
    ):
        raise UnusableSubmission(f"The path {quoted(path)} is too long or too deep. Shorten it.")
    if os.name == "nt" and any(
        set(part) & set('<>:"|?*') or part[-1] in ". " or PureWindowsPath(part).is_reserved()
        for part in parts
    ):
        raise UnusableSubmission(f"Windows cannot have a file called {quoted(path)}. Rename it.")


def check_entries(count: int) -> None:
    """Raise UnusableSubmission if `count` files and folders are too many for one submission."""
    if count > MOST_ENTRIES:
        raise UnusableSubmission(
            f"It has more than {MOST_ENTRIES:,} files and folders. Send only what the bot needs."
        )


def check_room(size: int, room: int = MOST_BYTES) -> None:
    """Raise UnusableSubmission if `size` bytes exceed the `room` left in a submission."""
    if size > room:
        raise UnusableSubmission(
            f"It is larger than {MOST_BYTES >> 20} MB. Send only what the bot needs."
        )


class FileCollector:
    """Collects a submission's files, refusing any that exceeds a limit or clashes with another.

    Two paths clash if they differ only in case or in Unicode form.
    """

    def __init__(self) -> None:
        self.files: dict[str, File] = {}
        self.room = MOST_BYTES
        self._taken: dict[str, str] = {}

    def add(self, path: str, file: File) -> None:
        path = unicodedata.normalize("NFC", path)  # macOS writes an accent as two characters
        check_path(path)
        check_room(len(file.data), self.room)
        if len(self.files) == MOST_FILES:
            raise UnusableSubmission(
                f"It has more than {MOST_FILES:,} files. Send only what the bot needs."
            )
        folders = [f"{folder}/" for folder in PurePosixPath(path).parents[:-1]]
        for name in (*folders, path):
            first = self._taken.setdefault(name.rstrip("/").casefold(), name)
            if first != name or name in self.files:
                raise UnusableSubmission(
                    f"It has both {quoted(first)} and {quoted(name)}, which are one name on "
                    "some systems. Rename one."
                )
        self.room -= len(file.data)
        self.files[path] = file
