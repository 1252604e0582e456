"""Turning one student's work into the files of their entry, with ids removed from file names."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from contextlib import suppress
from pathlib import PurePosixPath
from typing import NamedTuple

from arena.classroom.downloads import StudentWork
from arena.classroom.people import Key, without_ids
from arena.submissions.download_names import read_upload
from arena.submissions.files import (
    File,
    FileCollector,
    Files,
    UnusableSubmission,
    encoded,
    quoted,
    some,
    suffix,
    without_numbers,
)
from arena.submissions.layout import (
    POINTER_MARK,
    REASON_FILE,
    Shape,
    is_test,
    mentioned,
    possible_bots,
    python_in,
    shape_of_files,
    without_rivals,
)
from arena.text import printable

_FOR_PEOPLE = re.compile(
    r"(?i)(^|/)(\.|readme|pyproject\.toml$)|\.(ipynb|pdf|docx?|odt|pptx?|rtf|md|html?)$"
)


class StudentEntry(NamedTuple):
    """The files to write as one student's entry, and remarks about them for the organiser."""

    files: Files
    taken: str = ""
    """The name of the file that was taken as the bot, as it was handed in."""
    remarks: Sequence[str] = ()
    reason: str = ""
    """Why a league will exclude the entry, if that is already known."""


class _HandedIn(NamedTuple):
    """The files that a student handed in, with only the last upload of each."""

    files: Files
    """The files, under the names that the student gave them."""
    versions: Mapping[str, Sequence[str]]
    """For each file, the names that Canvas gave its uploads, the oldest first."""


def _handed_in(work: StudentWork) -> _HandedIn:
    """Read a student's files, restoring the names that they had before they were uploaded."""
    collector, order = FileCollector(), {}
    for item in work.items:
        upload = read_upload(item.name) if work.uploaded else None
        if upload and upload.file is None:
            continue
        for path, file in item.read().items():
            if upload and upload.file and not item.is_folder:
                path = upload.file
            if upload and upload.site == "canvas":
                path = f"{upload.order}/{path}"  # two uploads may have one name
                order[path] = upload.order
            collector.add(path, file)
    if not collector.files and work.uploaded:
        raise UnusableSubmission("No file was handed in. Upload the bot as a file.")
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
        first = name if encoded(name) in code else re.sub(r"-\d{1,2}(\.\w+)?$", r"\1", name)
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
        with suppress(UnusableSubmission):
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


def _needed(shape: Shape, keys: Iterable[Key]) -> Files:
    """Return the files that a bot needs, leaving out documents and other bots.

    The student's ids are removed from every file name that the code does not refer to.
    """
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
        files, versions = _handed_in(work)
        own = _own(files, given)
        shape = shape_of_files(own, may_hold_zip=True)
        needed = _needed(shape, keys)
        if is_test(shape.taken) and not possible_bots(needed):
            raise UnusableSubmission(
                f"Its only code is the test {quoted(shape.taken)}. Hand in the bot too."
            )
    except UnusableSubmission as unfit:
        reason = printable(str(unfit))
        shown = without_numbers(reason)
        return StudentEntry(
            {REASON_FILE: File(without_ids(shown, keys).encode() + b"\n")}, reason=reason
        )
    remarks = [
        f"Took {quoted(last)}, not {some(earlier, 'or')}, since it was uploaded last."
        for *earlier, last in versions.values()
        if earlier
    ]
    remarks += [shape.choice] if shape.choice else []
    if shape.kind != "program" and b"arena_bots" not in python_in(needed):
        remarks.append(f"{quoted(shape.taken)} seems to have no arena_bots() hook.")
    if unused := sorted(files.keys() - own.keys()):
        remarks.append(f"Left out {some(unused)}, which most of the class handed in unchanged.")
    if all(_likeness(file) in given for file in needed.values()):
        remarks.append(
            f"{quoted(shape.taken)} may be the unchanged starter: most of the class handed it in."
        )
    return StudentEntry(needed, versions.get(shape.taken, [shape.taken])[-1], remarks)
