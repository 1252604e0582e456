"""What `arena import` knew about an entry, which the files that it wrote no longer show.

The notes lie outside the entry, so that they are no part of its version.
"""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import msgspec

from arena.files.writing import atomic_file
from arena.submissions.files import digest
from arena.submissions.layout import Shape

FOLDER = ".arena-import"
"""The private folder that an import keeps beside the entries."""


class ImportNotes(msgspec.Struct):
    """The file names and the remark that `arena import` saves for one student's entry."""

    content: str
    """The digest of the entry that the notes are about. They lapse if it is edited."""
    taken: list[str]
    """The student's own names for the main file of the bot, and then of each of its `others`."""
    remark: str
    """A note for the student, such as on the code that was left out of a notebook."""


def _file_for(entry: Path) -> Path:
    return entry.parent / FOLDER / "notes" / entry.name


def write_notes(entry: Path, notes: ImportNotes) -> None:
    _file_for(entry).parent.mkdir(exist_ok=True)
    with atomic_file(_file_for(entry)) as file:
        file.write(msgspec.json.encode(notes))


def as_imported(shape: Shape, entry: Path) -> Shape:
    """Return the shape of the entry at this path, with any names and remarks from its import."""
    with suppress(OSError, ValueError):
        notes = msgspec.json.decode(_file_for(entry).read_bytes(), type=ImportNotes)
        if notes.content == digest(shape.all_files()):
            parts = zip((shape, *shape.others), notes.taken, strict=True)
            main, *others = (replace(part, taken=name) for part, name in parts)
            return replace(main, others=tuple(others), choice="", remark=notes.remark)
    return shape
