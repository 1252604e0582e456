"""Writing a file atomically, so that a reader finds the old file or the new, and never half."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from arena.errors import ArenaError


@contextmanager
def atomic_file(path: Path, *, private: bool = False, durable: bool = False) -> Iterator[IO[bytes]]:
    """Open a temporary file that replaces `path` if the `with` block ends without an error.

    Only its owner can read a `private` file. A `durable` file is flushed to the disk, so that it
    also survives a power cut.
    """
    draft = path.with_name(f".arena-{secrets.token_hex(6)}.tmp")
    draft.touch(mode=0o600 if private else 0o666, exist_ok=False)
    try:
        with draft.open("wb") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    if durable:
        sync_folder(path.parent)


@contextmanager
def output_file(path: Path, *, private: bool = False) -> Iterator[IO[bytes]]:
    """Open a file that the user asked for, to be written atomically, and create its folder.

    A failure is raised as an ArenaError that tells the user what to check.
    """
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_file(path, private=private) as file:
            yield file
    except OSError as error:
        raise ArenaError(
            f"Cannot write {path}: {error.strerror}. Check its folder's permissions and the "
            "disk's free space, and close any program that has it open."
        ) from None


def write_text(path: Path, text: str, *, private: bool = False) -> None:
    """Write `text` atomically as UTF-8, creating its folder. A failure raises ArenaError."""
    with output_file(path, private=private) as file:
        file.write(text.encode("utf-8", "backslashreplace"))


def sync_folder(folder: Path) -> None:
    """Flush a folder's list of files to the disk, so that a rename in it survives a power cut."""
    if os.name != "nt":  # Windows cannot open a folder
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def sync_tree(folder: Path) -> None:
    """Flush a folder and everything in it to the disk."""
    for inner, _, names in os.walk(folder):
        for name in names:
            with Path(inner, name).open("r+b") as file:
                os.fsync(file.fileno())
        sync_folder(Path(inner))
    sync_folder(folder.parent)
