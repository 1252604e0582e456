"""Dividing what was downloaded into each student's work."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from arena.errors import UsageError
from arena.submissions import junk
from arena.submissions.download_names import are_uploads, assignment_prefix, read_upload
from arena.submissions.files import UnusableSubmission, suffix
from arena.submissions.folders import real
from arena.submissions.layout import ARCHIVES, MAIN_FILES, defines_hook
from arena.submissions.students.items import InZip, Item, OnDisk
from arena.submissions.students.people import Person, keys_of, labelled
from arena.submissions.students.roster import MOST_STUDENTS
from arena.submissions.zips import damage_explained, members_of
from arena.text import printable

MOST_ZIPPED = 500_000
_PROJECT = {*MAIN_FILES, "pyproject.toml", "src", "tests", "configs", ".github"}
_DOCUMENTS = (".pdf", ".doc", ".docx", ".odt", ".xls", ".xlsx", ".ods", ".png", ".jpg")


@dataclass(frozen=True)
class StudentWork:
    """All that one student handed in."""

    person: Person
    items: list[Item]
    uploaded: bool
    """Whether Moodle or Canvas named the items."""

    @property
    def late(self) -> bool:
        return any(each and each.late for each in (read_upload(item.name) for item in self.items))


def stem(name: str) -> str:
    return re.sub(r"(?i)(?<=.)\.(py|py\.txt|ipynb|zip|rar|7z|tar\.gz|pdf|docx?)$", "", name)


def author(name: str, label: str | None = None) -> Person:
    """Whoever an item is named after, by Moodle, by Canvas or by hand."""
    if upload := read_upload(name):
        return Person(printable(upload.name), keys_of([upload.site], upload.number))
    return labelled(printable(label or name))


def read_downloads(
    sources: Sequence[Path], accounts: Collection[str], stack: ExitStack
) -> Iterator[list[StudentWork]]:
    """Each class's work, and last that of the sources that are one student's each."""
    singles: list[Item] = []
    for source in sources:
        if not source.exists():
            raise UsageError(printable(f"There is no file or folder {source}. Mend the path."))
        item = OnDisk(real(source))
        with ExitStack() as opened:
            try:
                found = _class_in(item, opened)
            except UnusableSubmission:  # among several, it is likelier one student's mistake
                if len(sources) == 1:
                    said = f"{source} is not a readable zip. Download it again, or unpack it."
                    raise UsageError(printable(said)) from None
                found = None
            if found:
                stack.push(opened.pop_all())
        if found:
            yield _divide(*found, accounts)
        else:
            singles.append(item)
    if singles:
        yield _divide(real(sources[-1]).parent.name, singles, accounts)


def _opened(source: OnDisk, stack: ExitStack) -> Item:
    if not source.path.is_file() or suffix(source.name) not in (".zip", *ARCHIVES):
        return source
    with damage_explained():
        archive = stack.enter_context(zipfile.ZipFile(source.path))
    if len(archive.infolist()) > MOST_ZIPPED:
        said = f"{source.path} has over {MOST_ZIPPED:,} files. Unzip it, and import the folder."
        raise UsageError(printable(said))
    return InZip(stem(source.name), True, archive, members_of(archive))


def _class_in(source: OnDisk, stack: ExitStack) -> tuple[str, list[Item]] | None:
    """The name and items of the folder, however wrapped, that holds the students' work."""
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
    """Whether it is laid out as one student's work, and is no class with a stray file."""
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
        return suffix(item.name) == ".py" and any(
            defines_hook(f.data) for f in item.read().values()
        )
    return False


def _divide(folder: str, items: Sequence[Item], accounts: Collection[str]) -> list[StudentWork]:
    uploaded = are_uploads([item.name for item in items])
    uploads = [item for item in items if uploaded and read_upload(item.name)]
    named = {item.name for item in uploads}
    others = [item for item in items if item.name not in named and not _is_paperwork(item)]
    labels = _labels(folder, others, accounts)
    groups: dict[tuple[Person, bool], list[Item]] = defaultdict(list)
    for item in uploads:
        groups[author(item.name), True].append(item)
    for item in others:
        groups[labelled(printable(labels[item.name])), False].append(item)
    if len(groups) > MOST_STUDENTS:
        raise UsageError(f"There are more than {MOST_STUDENTS:,} students. Split the class.")
    return [StudentWork(person, own, by_site) for (person, by_site), own in groups.items()]


def _labels(folder: str, items: Sequence[Item], accounts: Collection[str]) -> dict[str, str]:
    """Each item's name, less its ending and what Classroom put round the account."""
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
