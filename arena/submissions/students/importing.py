"""`arena import`: one entry for each student, with whatever it replaces kept."""

import itertools
import os
import re
import shutil
import unicodedata
from collections.abc import Mapping, Sequence, Set
from contextlib import ExitStack, suppress
from pathlib import Path, PureWindowsPath
from typing import Literal, NamedTuple

from arena import house
from arena.errors import UsageError
from arena.submissions import junk, search
from arena.submissions.files import Files, Unfit, digest
from arena.submissions.folders import read_folder, real
from arena.submissions.frozen import write_files
from arena.submissions.shapes import MAIN_FILES
from arena.submissions.students import register
from arena.submissions.students.downloads import Work, read_downloads, stem
from arena.submissions.students.entries import make_entry, starters
from arena.submissions.students.owners import owners
from arena.submissions.students.people import Person, match, spellings, with_namesakes, without_ids
from arena.submissions.students.roster import Student
from arena.text import printable

REPLACED = Path(register.FOLDER, "replaced")
_RESERVED = {*house.VERSIONS, *MAIN_FILES, *junk.FOLDER_MARKERS, "node_modules"}
Change = Literal["new", "replaced", "unchanged"]


class Imported(NamedTuple):
    name: str
    change: Change
    taken: str
    late: bool
    reason: str
    """Why a league will exclude it, if that shows without running it."""
    remarks: list[str]


class Outcome(NamedTuple):
    entries: list[Imported]
    missing: list[tuple[str, str | None]]
    """Each student with no work in these sources, and the earlier entry that stays, if any."""


class _Plan(NamedTuple):
    work: Work
    student: Student | None
    given: Set[bytes]
    replaces: list[str]


def import_work(sources: Sequence[Path], into: Path, roster: Sequence[Student] = ()) -> Outcome:
    """Of two sources with one student's work, the later counts. No student's code is run."""
    from filelock import FileLock  # slow to import

    for source in sources:
        if real(into).is_relative_to(real(source)):
            said = (
                f"The entries would be written inside {source}. Move the download, or use --into."
            )
            raise UsageError(printable(said))
    with ExitStack() as stack:
        known = [*roster, *register.read_register(into).values()]
        accounts = {value for each in known for kind, value in each.keys if kind == "account"}
        classes = list(read_downloads(sources, accounts, stack))
        if not any(classes):
            raise UsageError("Nobody's work is there. Give a class's download, zipped or not.")
        (into / register.FOLDER).mkdir(mode=0o700, parents=True, exist_ok=True)
        stack.enter_context(FileLock(into / register.FOLDER / "lock"))
        earlier = register.read_register(into)
        people, plans = dict(earlier), dict[str, _Plan]()
        by_hand = _by_hand(into, earlier, sources)
        for works in classes:
            _plan(works, roster, into, people, by_hand, plans)
        register.write_register(into, earlier | people)  # first, so that no entry lacks its owner
        entries = [_write(into, name, people[name], plans[name], roster) for name in sorted(plans)]
        register.write_register(into, people)
    return Outcome(entries, _missing(roster, into, people, plans))


def _by_hand(into: Path, imported: Mapping[str, Person], sources: Sequence[Path]) -> set[str]:
    paths = search.entries_in(into, {real(source) for source in sources})
    return {path.name for path in paths if unicodedata.normalize("NFC", path.name) not in imported}


def _plan(
    works: Sequence[Work],
    roster: Sequence[Student],
    into: Path,
    people: dict[str, Person],
    by_hand: set[str],
    plans: dict[str, _Plan],
) -> None:
    """Name each student's entry, and say what it replaces."""
    rows = match([work.person for work in works], roster)
    unclear = with_namesakes([work.person for work in works])
    shared = with_namesakes(roster)
    arrivals = [
        Person(roster[row].name, work.person.keys | roster[row].keys, shared[row])
        if (row := rows.get(position)) is not None
        else Person(work.person.name, work.person.keys, unclear[position] or _on(roster, work))
        for position, work in enumerate(works)
    ]
    names = list(people)
    before = {new: names[old] for new, old in match(arrivals, list(people.values())).items()}
    theirs = {s: name for name, s in owners(roster, {n: n for n in by_hand}, into).items()}
    there = {path.name for path in into.iterdir()}
    given = starters(works)
    for position, (work, person) in enumerate(zip(works, arrivals, strict=True)):
        student = roster[rows[position]] if position in rows else None
        wanted = _entry_name(student.alias or student.name if student else person.name, person)
        numbered = person.has_namesake and not (student and student.alias)
        own = {theirs[student]} if student in theirs else set()
        own |= {each for each in by_hand if stem(each) == wanted and not numbered}
        replaces = sorted(own & by_hand)
        by_hand -= own
        if name := before.get(position):
            old = people.pop(name)
            if not student:  # what an earlier roster said still holds
                person = Person(old.name, old.keys | person.keys, old.has_namesake or numbered)
            replaces += plans.pop(name).replaces if name in plans else [name]
        if not name or (student and not re.fullmatch(rf"{re.escape(wanted)}( \(\d+\))?", name)):
            taken = {stem(each).casefold() for each in {*there, *people} - {*replaces}}
            options = (f"{wanted} ({number})" for number in itertools.count(1 if numbered else 2))
            options_left = itertools.chain([] if numbered else [wanted], options)
            name = next(each for each in options_left if stem(each).casefold() not in taken)
        people[name] = person
        plans[name] = _Plan(work, student, given, replaces)


def _on(roster: Sequence[Student], work: Work) -> bool:
    """Whether the name is on the roster, though the student could not be told."""
    forms = spellings(work.person.name)
    return any(not forms.isdisjoint(spellings(student.name)) for student in roster)


def _entry_name(name: str, person: Person) -> str:
    """Fit for a folder on any system, and for a report that all will see."""
    name = without_ids(unicodedata.normalize("NFC", printable(name)), person.keys)
    name = re.sub(r'(?:\b[a-zA-Z])?\d{5,}|[\\/:*?"<>|\s]+', " ", name)
    name = " ".join(name.split())[:60].strip(" ._-") or "Student"
    name = name.encode()[:200].decode(errors="ignore")
    odd = junk.is_junk(name) or name.lower() in _RESERVED or PureWindowsPath(name).is_reserved()
    return f"{name.replace('.', ' ')} (student)" if odd else name


def _write(
    into: Path, name: str, person: Person, plan: _Plan, roster: Sequence[Student]
) -> Imported:
    work, student = plan.work, plan.student
    entry = make_entry(work, person.keys, plan.given)
    remarks = list(entry.remarks)
    if roster and not student:
        marks = sorted({value for _, value in work.person.keys})
        remarks.append(
            f"{'Not told apart from a namesake' if person.has_namesake else 'Not'} on the roster. "
            f"Put {' or '.join(marks) or work.person.name} in the student's `account` column."
        )
    late = work.late or bool(student and student.late and student.keys & work.person.keys)
    change = _install(into, name, entry.files, plan.replaces)
    return Imported(name, change, entry.taken, late, entry.reason, remarks)


def _install(into: Path, name: str, files: Files, replaces: Sequence[str]) -> Change:
    old = [into / each for each in sorted({name, *replaces}) if os.path.lexists(into / each)]
    with suppress(Unfit):
        if old == [into / name] and digest(read_folder(old[0], set())) == digest(files):
            return "unchanged"
    draft = into / register.FOLDER / "draft"
    shutil.rmtree(draft, ignore_errors=True)
    write_files(files, draft)
    for path in old:
        places = (into / REPLACED / name / str(number) for number in itertools.count(1))
        place = next(each for each in places if not each.exists())
        place.mkdir(parents=True)
        path.rename(place / path.name)
    draft.rename(into / name)
    return "replaced" if old else "new"


def _missing(
    roster: Sequence[Student], into: Path, people: Mapping[str, Person], plans: Mapping[str, _Plan]
) -> list[tuple[str, str | None]]:
    there = [path.name for path in search.entries_in(into, set())]
    stay = {name: name for name in there if name not in plans}
    earlier = {student: name for name, student in owners(roster, stay, into).items()}
    arrived = {plan.student for plan in plans.values()}
    missing = [
        (f"{each.name} (line {each.line})" if shared else each.name, earlier.get(each))
        for each, shared in zip(roster, with_namesakes(roster), strict=True)
        if each not in arrived
    ]
    others = [name for name in stay if name in people and name not in earlier.values()]
    return missing + [(people[name].name, name) for name in others]
