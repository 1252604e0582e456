"""Packing each student's feedback in a zip, under the names by which their course site takes it."""

import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from arena.classroom.people import values_of
from arena.classroom.roster import Student
from arena.files.names import folder_name
from arena.files.writing import output_file
from arena.reports.feedback import page_names, page_title, render_feedback, render_plain_feedback
from arena.reports.marks import Mark
from arena.reports.model import Summary
from arena.store.archive import Archive
from arena.store.students import Enrolment
from arena.submissions.download_names import read_upload

Marked = Sequence[tuple[Student | None, Enrolment]]
"""Each student's row of the roster, if there is a roster, with their row of the run."""


class FeedbackFile(NamedTuple):
    """One file of the zip, with the students whom the site will show it to."""

    name: str
    readers: list[Enrolment]
    is_for_the_entry: bool = False
    """Whether it goes to all who share the entry, and so must hold nothing about one of them."""


def for_moodle(marked: Marked, *, by_group: bool) -> Iterator[FeedbackFile]:
    """Yield a page for each participant or, for group work, for each folder that Moodle gave.

    A group's number may also be some participant's, so the two kinds are never mixed.
    """

    def named(name: str, number: str) -> str:
        return f"{folder_name(name.replace('_', ' '))}_{number}_assignsubmission_file/feedback.html"

    if by_group:
        for upload, readers in _by_upload(marked):
            if (parts := read_upload(upload)) and parts.site == "moodle" and parts.number:
                yield FeedbackFile(named(parts.name, parts.number), readers, True)
        return
    for student, row in marked:
        for number in values_of(student, "moodle") if student else ():
            yield FeedbackFile(named(row.name, number), [row])


def for_canvas(marked: Marked) -> Iterator[FeedbackFile]:
    """Yield a text for each submission. Canvas shows it under the name of the student's upload."""
    for upload, readers in _by_upload(marked):
        if (parts := read_upload(upload)) and parts.site == "canvas":
            # Canvas takes the first two numbers in the name, so the student's name must not be one.
            name = "".join(filter(str.isalpha, parts.name)) or "student"
            yield FeedbackFile(f"{name}_{parts.number}_{parts.order}_feedback.txt", readers, True)


def as_pages(marked: Marked) -> Iterator[FeedbackFile]:
    """Yield a page for each student, for the organiser to hand out. Namesakes' have their ids."""
    counts = Counter(row.name for _, row in marked)
    labels = [row.name + f" ({row.id})" * (counts[row.name] > 1) for _, row in marked]
    names = page_names(labels)
    for label, (_, row) in zip(labels, marked, strict=True):
        yield FeedbackFile(names[label], [row])


def _by_upload(marked: Marked) -> Iterator[tuple[str, list[Enrolment]]]:
    readers = defaultdict(list)
    for _, row in marked:
        for upload in row.uploads:
            readers[upload].append(row)
    yield from readers.items()


def write_zip(
    path: Path, files: Sequence[FeedbackFile], archive: Archive, summary: Summary
) -> None:
    """Render the feedback files, and write them as one private zip."""
    run = archive.manifest
    with (
        output_file(path, private=True) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as packed,
    ):
        for name, readers, is_for_the_entry in files:
            mark = Mark.shared_by(run, readers) if is_for_the_entry else Mark(run, readers[0])
            render = render_plain_feedback if name.endswith(".txt") else render_feedback
            text = render(archive, summary, page_title(archive, readers[0]), mark)
            packed.writestr(name, text.encode("utf-8", "backslashreplace"))
