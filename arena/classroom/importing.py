"""The work of `arena import`: writing one entry for each student, and keeping what it replaces."""

import itertools
import os
import shutil
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Literal, NamedTuple

from arena.classroom import register
from arena.classroom.downloads import read_downloads
from arena.classroom.entries import make_entry
from arena.classroom.naming import EntryPlan, Planner
from arena.classroom.people import Person, with_namesakes
from arena.classroom.roster import Student
from arena.errors import UsageError
from arena.submissions.files import Files, UnusableSubmission, digest
from arena.submissions.folders import read_folder, real
from arena.submissions.frozen import write_files
from arena.submissions.sources import entries_in
from arena.text import printable

REPLACED = Path(register.FOLDER, "replaced")
"""Where replaced entries are kept, relative to the folder of entries."""
Change = Literal["new", "replaced", "unchanged"]


class Imported(NamedTuple):
    """What an import did with one student's work."""

    name: str
    change: Change
    taken: str
    """The name of the file that was taken as the bot, or "" if none was found."""
    late: bool
    reason: str
    """Why a league will exclude the entry, if that can be seen without running it."""
    remarks: list[str]


class Outcome(NamedTuple):
    """The result of an import: the entries that it made, and the students who are missing."""

    entries: list[Imported]
    missing: list[tuple[str, str | None]]
    """(name, earlier entry that stays or None) for each student with no work in the sources."""


def import_work(sources: Sequence[Path], into: Path, roster: Sequence[Student] = ()) -> Outcome:
    """Write one entry for each student in `sources` into the folder `into`, running no code.

    If two sources hold work by the same student, the later source wins.
    """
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
            raise UsageError("No student's work was found. Give a class's download, zipped or not.")
        (into / register.FOLDER).mkdir(mode=0o700, parents=True, exist_ok=True)
        stack.enter_context(FileLock(into / register.FOLDER / "lock"))
        planner = Planner(into, roster, sources)
        earlier, people, plans = dict(planner.people), planner.people, planner.plans
        for works in classes:
            planner.add(works)
        try:
            os.fsencode("".join(plans))
        except UnicodeError:
            raise UsageError(
                "This locale cannot encode every student's name. Set PYTHONUTF8=1."
            ) from None
        register.write_register(into, earlier | people)  # first, so that no entry lacks its owner
        entries = [_write(into, name, people[name], plans[name], roster) for name in sorted(plans)]
        register.write_register(into, people)
    return Outcome(entries, _missing(roster, into, people, plans))


def _write(
    into: Path, name: str, person: Person, plan: EntryPlan, roster: Sequence[Student]
) -> Imported:
    """Build and write one student's entry, and return the record of what was done."""
    work, student = plan.work, plan.student
    entry = make_entry(work, person.keys, plan.given)
    remarks = list(entry.remarks)
    if roster and not student:
        marks = sorted({value for _, value in work.person.keys})
        problem = (
            "Another student has the same name, so Arena cannot tell which row is theirs. To fix it"
            if person.has_namesake
            else "Not on the roster. Add a row for them. If the roster spells the name differently"
        )
        remarks.append(
            f"{problem}, put {' or '.join(marks) or work.person.name} in the student's `account` "
            "column, which you may need to add."
            + " You can also give the assignment's grading worksheet as the roster."
            * any(kind == "moodle" for kind, _ in work.person.keys)
        )
    late = work.late or bool(student and student.late and student.keys & work.person.keys)
    change = _install(into, name, entry.files, plan.replaces)
    return Imported(name, change, entry.taken, late, entry.reason, remarks)


def _install(into: Path, name: str, files: Files, replaces: Sequence[str]) -> Change:
    """Write an entry's folder, unless it is unchanged, and move what it replaces to REPLACED."""
    old = [into / each for each in sorted({name, *replaces}) if os.path.lexists(into / each)]
    with suppress(UnusableSubmission):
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
    roster: Sequence[Student],
    into: Path,
    people: Mapping[str, Person],
    plans: Mapping[str, EntryPlan],
) -> list[tuple[str, str | None]]:
    """Return (name, earlier entry or None) for each known student with no work in this import."""
    there = [path.name for path in entries_in(into, set())]
    stay = {name: name for name in there if name not in plans}
    earlier = register.Register.of_files(roster, stay, into).entry_of
    arrived = {plan.student for plan in plans.values()}
    missing = [
        (f"{each.name} (line {each.line})" if shared else each.name, earlier.get(each))
        for each, shared in zip(roster, with_namesakes(roster), strict=True)
        if each not in arrived
    ]
    others = [name for name in stay if name in people and name not in earlier.values()]
    return missing + [(people[name].name, name) for name in others]
