"""Turning one student's work into the files of their entry, with ids removed from file names."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from pathlib import PurePosixPath
from typing import NamedTuple

from arena.classroom.downloads import StudentWork
from arena.classroom.items import Item
from arena.classroom.people import Key, without_ids
from arena.submissions.choosing import is_test, mentioned, possible_bots, python_in, without_rivals
from arena.submissions.download_names import DownloadName
from arena.submissions.files import (
    File,
    FileCollector,
    Files,
    UnusableSubmission,
    digest,
    encoded,
    quoted,
    some,
    suffix,
    without_numbers,
)
from arena.submissions.import_notes import ImportNotes
from arena.submissions.layout import POINTER_MARK, REASON_FILE, Shape, shape_of_files
from arena.submissions.notebooks import without_outputs
from arena.text import printable

_FOR_PEOPLE = re.compile(
    r"(?i)(^|/)(\.|readme|pyproject\.toml$)|\.(ipynb(\.\w+)?|pdf|docx?|odt|pptx?|rtf|md|html?)$"
)
_REPEATED = re.compile(r"-(?:\d{1,2}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(\.\w+)?$")
"""Matches what Canvas adds to a name that was uploaded before: a number, and later a UUID."""


class StudentEntry(NamedTuple):
    """The files to write as one student's entry, and remarks about them for the organiser."""

    files: Files
    taken: str = ""
    """The name of the file that was taken as the bot, as it was handed in."""
    remarks: Sequence[str] = ()
    reason: str = ""
    """Why a league will exclude the entry, if that is already known."""
    notes: ImportNotes | None = None


class _HandedIn(NamedTuple):
    """The files that a student handed in, with only the last upload of each."""

    files: Files
    """The files, under the names that the student gave them."""
    versions: Mapping[str, Sequence[str]]
    """For each file, the names that Canvas gave its uploads, the oldest first."""
    earlier: Sequence[str] = ()
    """The files that came from an attempt before the last."""


def _handed_in(work: StudentWork) -> _HandedIn:
    """Read a student's files, restoring the names that they had before they were uploaded.

    Of several attempts, the last counts. An earlier one adds only the files that the last uses and
    lacks, or everything if the last has no bot.
    """
    pieces = [(item, parts) for item, parts in work.pieces if not parts or parts.file is not None]

    def time(piece: tuple[Item, DownloadName | None]) -> str:
        return str(piece[1] and piece[1].time)

    attempts = (list(own) for _, own in groupby(sorted(pieces, key=time, reverse=True), time))
    files, versions, _ = last = _attempt(next(attempts, []))
    for attempt in attempts:
        with suppress(UnusableSubmission):  # a later attempt may have been made to mend this one
            earlier = _attempt(attempt).files
            has_bot = possible_bots(files) or {".ipynb", ".zip"} & set(map(suffix, files))
            wanted = mentioned(python_in(files), earlier) if has_bot else earlier
            collector = FileCollector()
            for path, file in ({path: earlier[path] for path in wanted} | dict(files)).items():
                collector.add(path, file)
            files = collector.files
    if not files and work.site:
        raise UnusableSubmission("No file was handed in. Upload the bot as a file.")
    return _HandedIn(files, versions, sorted(files.keys() - last.files.keys()))


def _attempt(pieces: Sequence[tuple[Item, DownloadName | None]]) -> _HandedIn:
    """Read the files that a student handed in at one time, under their original names."""
    collector, order = FileCollector(), {}
    for item, parts in pieces:
        for path, file in item.read().items():
            if parts and parts.file and not item.is_folder:
                path = parts.file
            if parts and parts.site == "canvas":
                path = f"{parts.order}/{path}"  # two uploads may have one name
                order[path] = parts.order
            if parts and (parts.site, path) == ("gradescope", "metadata.yml"):
                continue  # Gradescope's own, with the students' ids
            collector.add(
                path, File(without_outputs(file.data)) if suffix(path) == ".ipynb" else file
            )
    if order:
        return _latest(collector.files, sorted(order, key=order.__getitem__))
    return _HandedIn(collector.files, {})


def _latest(files: Files, in_order: Sequence[str]) -> _HandedIn:
    """Keep only the last Canvas upload of each file, under the file's original name.

    Canvas renames a second upload of helper.py to helper-1.py, which would break imports.
    """
    code = python_in(files)
    latest, versions = {}, defaultdict(list)
    for path in in_order:
        name = path.partition("/")[2]
        first = name if encoded(name) in code else _REPEATED.sub(r"\1", name)
        latest[first] = files[path]
        versions[first].append(name)
    return _HandedIn(latest, versions)


def _likeness(file: File) -> bytes:
    """Return a hash of a file's contents that ignores line endings."""
    return hashlib.sha256(file.data.replace(b"\r\n", b"\n")).digest()


def starters(works: Collection[StudentWork]) -> set[bytes]:
    """Return the hashes of the starter bots: files that most of the class handed in unchanged."""
    counts = Counter[bytes]()
    for work in works:
        with suppress(Exception):  # `make_entry` meets the same failure, and reports it
            files = _handed_in(work).files
            counts.update({_likeness(files[path]) for path in possible_bots(files)})
    return {likeness for likeness, count in counts.items() if count > max(2, len(works) / 2)}


def _own(files: Files, given: Set[bytes]) -> Files:
    """Return the files without any unchanged starter that lies unused beside the student's bot."""
    bots = [path for path in possible_bots(files) if suffix(path) == ".py"]
    unchanged = [path for path in bots if _likeness(files[path]) in given]
    rest = {path: file for path, file in files.items() if path not in unchanged}
    unused = sorted({*unchanged} - {*mentioned(python_in(rest), unchanged)})
    own = (path for path in rest if not is_test(path) and suffix(path) in (".py", ".ipynb"))
    if not unused or not any(b"def arena_bots" in rest[path].data for path in own):
        return files
    return {path: file for path, file in files.items() if path not in unused}


def _needed(shape: Shape, keys: Collection[Key]) -> Files:
    """Return the files that a bot needs, leaving out documents and other bots.

    The student's ids are removed from every file name that the code does not refer to.
    """
    if shape.others:
        main, *others = (
            replace(each, files=_needed(replace(each, others=()), keys))
            for each in (shape, *shape.others)
        )
        return replace(main, others=tuple(others)).all_files()
    if shape.kind == "file":
        return {"bot.py": shape.files[shape.target]}
    files = shape.files
    if shape.kind == "folder" and POINTER_MARK not in files["bot.py"].data:
        files = without_rivals(files, "bot.py")
    code = (
        python_in(files) if shape.kind == "folder" else b"\n".join(f.data for f in files.values())
    )
    collector, used = FileCollector(), set(mentioned(code, files))
    for path, file in sorted(files.items()):
        parts = path.split("/")
        if _FOR_PEOPLE.search(path) and path not in used:
            continue
        for position, part in enumerate(parts):
            plain = without_ids(part, keys)
            if plain != part and encoded(PurePosixPath(part).stem) not in code:
                parts[position] = plain if plain[:1].isalnum() else f"file{plain}"
        if (path := "/".join(parts)) not in collector.files:
            collector.add(path, file)
    return collector.files


def make_entry(work: StudentWork, keys: Collection[Key], given: Set[bytes]) -> StudentEntry:
    """Build a student's entry from their work.

    Unusable work becomes a file that says why. `keys` are the student's identifiers, to remove from
    file names, and `given` is the result of `starters` for the class.
    """
    try:
        files, versions, borrowed = _handed_in(work)
        own = _own(files, given)
        shape = shape_of_files(own, may_hold_zip=True)
        needed = _needed(shape, keys)
        if is_test(shape.taken) and not possible_bots(needed):
            raise UnusableSubmission(
                f"Its only code is the test {quoted(shape.taken)}. Hand in the bot too."
            )
    except Exception as unfit:  # whatever one student's files cause, the others are imported
        reason = printable(str(unfit))
        if not isinstance(unfit, UnusableSubmission):
            reason = f"Arena could not read it ({type(unfit).__name__}). Send only the bot's files."
        shown = without_numbers(reason)
        return StudentEntry(
            {REASON_FILE: File(without_ids(shown, keys).encode() + b"\n")}, reason=reason
        )
    remarks = [
        f"Took {quoted(last)}, not {some(earlier, 'or')}, since it was uploaded last."
        for *earlier, last in versions.values()
        if earlier
    ]
    if borrowed:
        remarks.append(f"Took {some(borrowed)} from an earlier attempt. Lateness goes by the last.")
    remarks += filter(None, (shape.choice, shape.remark))
    if shape.kind != "program" and b"arena_bots" not in python_in(needed):
        remarks.append(f"{quoted(shape.taken)} seems to have no arena_bots() hook.")
    if unused := sorted(files.keys() - own.keys()):
        remarks.append(f"Left out {some(unused)}, which most of the class handed in unchanged.")
    if all(_likeness(file) in given for file in needed.values()):
        remarks.append(
            f"{quoted(shape.taken)} may be the unchanged starter: most of the class handed it in."
        )
    names = [without_ids(each.taken, keys) for each in (shape, *shape.others)]
    for_student = without_ids(f"{shape.choice} {shape.remark}".strip(), keys)
    notes = ImportNotes(digest(needed), names, for_student)
    return StudentEntry(needed, versions.get(shape.taken, [shape.taken])[-1], remarks, notes=notes)


def best_copy(works: Sequence[StudentWork]) -> tuple[StudentWork, str]:
    """Choose among the copies of a team's work. Return it, and a remark if the copies differ.

    The last usable one counts. Of identical copies, the one that was least late stands for all.
    """
    if len(works) == 1:
        return works[0], ""

    def contents(work: StudentWork) -> frozenset[tuple[str, bytes]] | None:
        entry = make_entry(work, (), set())
        likenesses = ((path, _likeness(file)) for path, file in entry.files.items())
        return None if entry.reason else frozenset(likenesses)

    def moment(work: StudentWork) -> tuple[str, int]:
        return str(work.timing.arrived), max(
            parts.order if parts else 0 for _, parts in work.pieces
        )

    usable = [(work, found) for work in works if (found := contents(work))]
    if not usable:
        return works[0], ""
    _, last = max(usable, key=lambda each: moment(each[0]))
    chosen = min((work for work, found in usable if found == last), key=moment)
    if all(found == last for _, found in usable):
        return chosen, ""
    return chosen, (
        f"Its members handed in different work. Took that of {chosen.authors[0].name}. "
        "To take another's, import that member's file or folder by itself."
    )
