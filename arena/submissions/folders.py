"""Reading a submission's files from the disk."""

import os
import stat
from collections.abc import Iterator, Set
from pathlib import Path

from arena.submissions import junk
from arena.submissions.files import (
    MOST_BYTES,
    File,
    FileCollector,
    Files,
    UnusableSubmission,
    check_entries,
    check_path,
    check_room,
    quoted,
)


def real(path: Path) -> Path:
    """Return the absolute path with all links resolved.

    `Path.resolve` is avoided because before Python 3.13 it raises on a loop of links.
    """
    return Path(os.path.realpath(path))


def is_folder(path: Path) -> bool:
    """Return whether `path` is a folder. Unlike `Path.is_dir`, never raise a permission error."""
    return os.path.isdir(path)  # noqa: PTH112


def is_link(path: Path) -> bool:
    """Return whether the last part of `path` is a link to somewhere else."""
    return real(path) != real(path.parent) / path.name


def is_tool_folder(path: Path) -> bool:
    """Return whether a folder is a virtual environment or a results folder, by what it holds."""
    return any(os.path.lexists(path / marker) for marker in junk.FOLDER_MARKERS)


def unreadable(name: str, error: OSError) -> UnusableSubmission:
    """Return the error for a file or folder that the system could not read."""
    return UnusableSubmission(
        f"{quoted(name)} cannot be read ({error.strerror}). Send a readable copy."
    )


def read_file(path: Path, name: str, room: int = MOST_BYTES) -> File:
    """Read a regular file of at most `room` bytes, or raise UnusableSubmission.

    `name` is what an error message calls the file.
    """
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise UnusableSubmission(
                f"{quoted(name)} is a pipe, socket or device, not a file. Remove it."
            )
        check_room(status.st_size, room)
        with path.open("rb") as file:
            return File(file.read(status.st_size), bool(status.st_mode & stat.S_IXUSR))
    except OSError as error:
        raise unreadable(name, error) from None


def _walk(root: Path, private: Set[Path]) -> Iterator[tuple[str, Path]]:
    """Yield each file's relative path in the submission, and its real path on the disk."""
    entries = 0
    pending: list[tuple[str, tuple[Path, ...]]] = [("", (root,))]
    while pending:
        prefix, trail = pending.pop()
        try:
            children = sorted(trail[-1].iterdir())
        except OSError as error:
            raise unreadable(prefix or root.name, error) from None
        entries += len(children)
        check_entries(entries)
        for child in children:
            name = prefix + child.name
            if junk.is_junk(child.name) or child in private or is_tool_folder(child):
                continue
            check_path(name)
            target = real(child)
            if target != child:
                _check_link(name, target, trail, private)
            if is_folder(target):
                pending.append((f"{name}/", (*trail, target)))
            else:
                yield name, target


def _check_link(name: str, target: Path, trail: tuple[Path, ...], private: Set[Path]) -> None:
    """Refuse a link that forms a loop, leaves the submission or enters a folder that is left out.

    `trail` lists the folders from the submission's root down to the link.
    """
    root = trail[0]
    way = [step for step in (target, *target.parents) if root in step.parents]
    if target in trail:
        raise UnusableSubmission(
            f"The link {quoted(name)} leads to a folder that holds it. Remove it."
        )
    if not way or any(step in private or is_tool_folder(step) for step in way):
        raise link_out(name)


def link_out(name: str) -> UnusableSubmission:
    """Return the error for a link that leads out of its submission."""
    return UnusableSubmission(
        f"The link {quoted(name)} leads out of the submission. Send the file itself."
    )


def read_folder(root: Path, private: Set[Path]) -> Files:
    """Read all the files under `root`, except junk, tools' folders and paths in `private`.

    A link to somewhere inside the folder becomes a copy. Any other link raises UnusableSubmission.
    """
    collector = FileCollector()
    for name, path in _walk(real(root), private):
        collector.add(name, read_file(path, name, collector.room))
    return collector.files
