"""Splitting a class's download into each student's work."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from arena.classroom.items import InZip, Item, OnDisk
from arena.classroom.lateness import Timing
from arena.classroom.people import Person, labelled
from arena.classroom.sheets import MOST_ROWS
from arena.classroom.uploads import Upload, person_in, uploads_among
from arena.errors import UsageError
from arena.plugins.languages import BY_SUFFIX
from arena.submissions import junk
from arena.submissions.choosing import possible_bots
from arena.submissions.download_names import (
    DownloadName,
    are_uploads,
    assignment_prefix,
    read_upload,
)
from arena.submissions.files import UnusableSubmission, suffix
from arena.submissions.folders import real
from arena.submissions.layout import ARCHIVES, MAIN_FILES
from arena.submissions.zips import damage_explained, members_of
from arena.text import printable

MOST_ZIPPED = 500_000
_PROJECT = {*MAIN_FILES, "pyproject.toml", "src", "tests", "configs", ".github"}
_DOCUMENTS = (".pdf", ".doc", ".docx", ".odt", ".xls", ".xlsx", ".ods", ".png", ".jpg")


@dataclass(frozen=True)
class StudentWork:
    """All the files and folders that one student or group handed in."""

    authors: tuple[Person, ...]
    pieces: Sequence[tuple[Item, DownloadName | None]]
    """Each file or folder, with the parts of its name if a course site gave it that name."""
    team: str = ""
    """The group's name, if the site gives it beside its authors'."""

    @property
    def site(self) -> str:
        """The course site that the work came from, or ""."""
        return next((parts.site for _, parts in self.pieces if parts), "")

    @property
    def timing(self) -> Timing:
        """What the download says about when the last of the files arrived."""
        named = [parts for _, parts in self.pieces if parts]
        if self.site == "canvas":
            return Timing(is_late=any(parts.late for parts in named))
        times = (parts.time for parts in named if parts.time and parts.file is not None)
        return Timing(arrived=max(times, default=None))


class Download(NamedTuple):
    """The work in one source, or in several sources that hold one student's work each."""

    name: str
    works: list[StudentWork]
    is_a_class: bool
    is_a_guess: bool
    """Whether it is in no layout that Arena knows, so that its names may not be students'."""


def stem(name: str) -> str:
    """Return a file name without its extension, if that is one that students usually hand in."""
    return re.sub(
        r"(?i)(?<=.)\.(py|py\.txt|ipynb(\.json|\.txt)?|zip|rar|7z|tar\.gz|pdf|docx?)$", "", name
    )


def author(name: str, label: str | None = None) -> Person:
    """Return the person whom a file or folder is named after.

    A name from a course site is parsed. Otherwise `label`, or else the whole name, identifies
    the person.
    """
    if upload := read_upload(name):
        return person_in(upload)
    return labelled(printable(label or name))


def read_downloads(
    sources: Sequence[Path], accounts: Collection[str], stack: ExitStack
) -> Iterator[Download]:
    """Yield the students' work in each source that is a whole class's download.

    Sources that hold one student's work each are yielded together, last. `accounts` are the
    students' known account names. Zips stay open until `stack` closes.
    """
    singles: list[Item] = []
    for source in sources:
        if not source.exists():
            raise UsageError(printable(f"There is no file or folder {source}. Fix the path."))
        item = OnDisk(real(source))
        with ExitStack() as opened:
            try:
                found = _class_in(item, opened)
            except UnusableSubmission:  # among several sources, it is likely one student's bad zip
                if len(sources) == 1:
                    said = f"{source} is not a readable zip. Download it again, or unpack it."
                    raise UsageError(printable(said)) from None
                found = None
            if found:
                stack.push(opened.pop_all())
        if found:
            works = _divide(*found, accounts)
            is_known = found[0].endswith("-submissions") or any(each.site for each in works)
            yield Download(str(source), works, is_a_class=True, is_a_guess=not is_known)
        else:
            singles.append(item)
    if singles:
        works = _divide(real(sources[-1]).parent.name, singles, accounts)
        is_known = any(each.site for each in works) or all(
            suffix(each.name) in (".py", ".ipynb", *BY_SUFFIX) for each in singles
        )
        yield Download(singles[0].name, works, is_a_class=False, is_a_guess=not is_known)


def _opened(source: OnDisk, stack: ExitStack) -> Item:
    """Open a zip of students' work to be read like a folder. Return anything else unchanged."""
    if not source.path.is_file() or suffix(source.name) not in (".zip", *ARCHIVES):
        return source
    with damage_explained():
        archive = stack.enter_context(zipfile.ZipFile(source.path))
    if len(archive.infolist()) > MOST_ZIPPED:
        said = f"{source.path} has over {MOST_ZIPPED:,} files. Unzip it, and import the folder."
        raise UsageError(printable(said))
    return InZip(stem(source.name), True, archive, members_of(archive))


def _class_in(source: OnDisk, stack: ExitStack) -> tuple[str, list[Item]] | None:
    """Find the folder of students' work in a source, and return its name and its items.

    Wrapping folders and a zip are looked through. Return None if the source is one student's work.
    """
    if read_upload(source.name):
        return None
    item = _opened(source, stack)
    for _ in range(10):
        children = list(item.children()) if item.is_folder else []
        if are_uploads([child.name for child in children]):
            return item.name, children
        work = [child for child in children if not _is_paperwork(child)]
        if _is_a_project(item, children):
            return None
        if len(work) == 1 and work[0].is_folder and not item.name.endswith("-submissions"):
            item = work[0]
        elif "submissions" in item.name.lower() or sum(map(_may_be_a_bot, work)) > 1:
            return item.name, children
        else:
            return None
    return None


def _is_a_project(folder: Item, children: Sequence[Item]) -> bool:
    """Return whether a folder is one student's project, and not a class with a stray file."""
    if assignment_prefix([child.name for child in children if child.is_folder]):
        return False
    if isinstance(folder, OnDisk) and (folder.path / ".git").exists():
        return True
    others = [child for child in children if child.name.lower() not in _PROJECT]
    return len(others) < len(children) and sum(map(_may_be_a_bot, others)) < 5


def _is_paperwork(item: Item) -> bool:
    if item.is_folder or item.name.startswith("."):
        return item.name.startswith(".") or not item.name
    return junk.is_paperwork(item.name) or suffix(item.name) in _DOCUMENTS


def _may_be_a_bot(item: Item) -> bool:
    if item.is_folder or suffix(item.name) in (".zip", ".ipynb"):
        return True
    with suppress(UnusableSubmission):
        return suffix(item.name) in (".py", *BY_SUFFIX) and bool(possible_bots(item.read()))
    return False


def _divide(folder: str, items: Sequence[Item], accounts: Collection[str]) -> list[StudentWork]:
    """Group the items of a class's folder by student, leaving out paperwork."""
    uploads = uploads_among(items, accounts) if are_uploads([item.name for item in items]) else []
    by_owner: dict[str, list[Upload]] = defaultdict(list)
    for upload in uploads:
        by_owner[upload.owner].append(upload)
    works = []
    for own in by_owner.values():
        authors = tuple(dict.fromkeys(author for each in own for author in each.authors))
        works.append(StudentWork(authors, [each[:2] for each in own], own[0].team))
    named = {upload.item.name for upload in uploads}
    others = [item for item in items if item.name not in named and not _is_paperwork(item)]
    labels, by_label = _labels(folder, others, accounts), defaultdict(list)
    for item in others:
        by_label[printable(labels[item.name])].append((item, None))
    works += [StudentWork((labelled(label),), own) for label, own in by_label.items()]
    if len(works) > MOST_ROWS:
        raise UsageError(f"There are more than {MOST_ROWS:,} students. Split the class.")
    return works


def _labels(folder: str, items: Sequence[Item], accounts: Collection[str]) -> dict[str, str]:
    """Return, by item name, the part of that name which identifies the student.

    The extension is removed, as is the text that GitHub Classroom puts around an account name.
    """
    labels = {item.name: item.name if item.is_folder else stem(item.name) for item in items}
    repositories = [item.name for item in items if item.is_folder or suffix(item.name) == ".zip"]
    prefix = folder.removesuffix("submissions")  # as `gh classroom clone` names the folder
    if not (prefix.endswith("-") and any(name.startswith(prefix) for name in repositories)):
        prefix = assignment_prefix(repositories)
    for name in repositories:
        label = labels[name]
        if suffix(name) == ".zip":
            label = re.sub("-(main|master)$", "", label)  # as GitHub names a branch's zip
        endings = [label, *(label[dash.end() :] for dash in re.finditer("-", label))]
        if prefix and label.startswith(prefix):
            endings = [each for each in endings if len(each) + len(prefix) >= len(label)]
        known = (ending for ending in endings if ending.casefold() in accounts)
        labels[name] = next(known, label.removeprefix(prefix))
    return labels
