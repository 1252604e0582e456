"""The work of `arena import`: writing one entry for each student, and keeping what it replaces."""

import itertools
import os
import shutil
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

from arena.classroom import imported
from arena.classroom.arrivals import Arrival, arrivals_in
from arena.classroom.downloads import Download, read_downloads
from arena.classroom.entries import make_entry
from arena.classroom.naming import EntryPlan, Planner
from arena.classroom.people import match, with_namesakes
from arena.classroom.register import Register
from arena.classroom.roster import Student
from arena.errors import UsageError
from arena.submissions.files import Files, UnusableSubmission, digest, some
from arena.submissions.folders import read_folder, real
from arena.submissions.frozen import write_files
from arena.submissions.import_notes import FOLDER, write_notes
from arena.submissions.sources import entries_in
from arena.text import printable

REPLACED = Path(FOLDER, "replaced")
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
    members: list[str]
    """The names of a team's members. It is empty for one student."""


class Outcome(NamedTuple):
    """The result of an import: the entries that it made, and the students who are missing."""

    entries: list[Imported]
    missing: list[tuple[str, str | None]]
    """(name, earlier entry that stays or None) for each student with no work in the sources."""
    staff: list[str]
    """The names of the teachers whose work was left out."""


def import_work(
    sources: Sequence[Path],
    into: Path,
    roster: Sequence[Student] = (),
    staff: Sequence[Student] = (),
) -> Outcome:
    """Write one entry for each student in `sources` into the folder `into`, running no code.

    If two sources hold work by the same student, the later source wins. Work by `staff` is left
    out.
    """
    from filelock import FileLock  # slow to import

    for source in sources:
        if real(into).is_relative_to(real(source)):
            said = (
                f"The entries would be written inside {source}. Move the download, or use --into."
            )
            raise UsageError(printable(said))
    with ExitStack() as stack:
        known = [*roster, *(p for r in imported.read_records(into).values() for p in r.people)]
        accounts = {value for each in known for kind, value in each.keys if kind == "account"}
        downloads = list(read_downloads(sources, accounts, stack))
        classes = [_arrivals(download, roster) for download in downloads]
        by_staff = [a for arrivals in classes for a in arrivals if _is_by_staff(a, staff)]
        classes = [[a for a in arrivals if a not in by_staff] for arrivals in classes]
        if not any(classes):
            raise UsageError("No student's work was found. Give a class's download, zipped or not.")
        (into / FOLDER).mkdir(mode=0o700, parents=True, exist_ok=True)
        stack.enter_context(FileLock(into / FOLDER / "lock"))
        planner = Planner(into, roster, sources)
        earlier, people, plans = dict(planner.people), planner.people, planner.plans
        for arrivals in classes:
            planner.add(arrivals)
        if any(each.is_a_class for each in downloads) or 2 * len(plans) > len(people):
            people |= {n: replace(r, is_old=True) for n, r in people.items() if n not in plans}
        try:
            os.fsencode("".join(plans))
        except UnicodeError:
            raise UsageError(
                "This locale cannot encode every student's name. Set PYTHONUTF8=1."
            ) from None
        imported.write_records(into, earlier | people)  # first, so that no entry lacks its owner
        entries = [_write(into, name, plans[name]) for name in sorted(plans)]
        imported.write_records(into, people)
    return Outcome(
        entries, _missing(roster, into, people, plans), [a.record.name for a in by_staff]
    )


def _arrivals(download: Download, roster: Sequence[Student]) -> list[Arrival]:
    """Return whose work a download holds. Raise UsageError if it has plainly been misread."""
    arrivals = arrivals_in(download.works, roster)
    if roster and arrivals and download.is_a_guess and not any(a.fits_the_roster for a in arrivals):
        names = some([item.name for work in download.works for item, _ in work.pieces])
        raise UsageError(
            printable(
                f"{download.name}: Arena does not know this layout, and none of its names, such "
                f"as {names}, fits a student on the roster. Nothing was imported. Give the "
                "download as the course site made it, or name each file or folder after its "
                "student's name, id or `account` on the roster."
            )
        )
    return arrivals


def _is_by_staff(arrival: Arrival, staff: Sequence[Student]) -> bool:
    people = arrival.record.people
    return not arrival.fits_the_roster and len(match(people, staff)) == len(people)


def _write(into: Path, name: str, plan: EntryPlan) -> Imported:
    """Build and write one entry, and return the record of what was done."""
    record, _, work, remarks = plan.arrival
    entry = make_entry(work, record.identifiers, plan.given)
    change = _install(into, name, entry.files, plan.replaces)
    if entry.notes:
        write_notes(into / name, entry.notes)
    late, members = bool(record.timing.is_late), [each.name for each in record.members]
    remarks = [*entry.remarks, *remarks]
    return Imported(name, change, entry.taken, late, entry.reason, remarks, members)


def _install(into: Path, name: str, files: Files, replaces: Sequence[str]) -> Change:
    """Write an entry's folder, unless it is unchanged, and move what it replaces to REPLACED."""
    old = [into / each for each in sorted({name, *replaces}) if os.path.lexists(into / each)]
    with suppress(UnusableSubmission):
        if old == [into / name] and digest(read_folder(old[0], set())) == digest(files):
            return "unchanged"
    draft = into / FOLDER / "draft"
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
    people: Mapping[str, imported.Record],
    plans: Mapping[str, EntryPlan],
) -> list[tuple[str, str | None]]:
    """Return (name, earlier entry or None) for each known student with no work in this import."""
    there = [path.name for path in entries_in(into, set())]
    stay = {name: name for name in there if name not in plans}
    earlier = Register.of_files(roster, stay, into).entry_of
    arrived = {student for plan in plans.values() for student in plan.arrival.students}
    missing = [
        (f"{each.name} (line {each.line})" if shared else each.name, earlier.get(each))
        for each, shared in zip(roster, with_namesakes(roster), strict=True)
        if each not in arrived
    ]
    others = [name for name in stay if name in people and name not in earlier.values()]
    return missing + [(people[name].name, name) for name in others]
