"""Making each student's row for a run from the register: their entry, team and lateness.

A row also says if there is any doubt that its grades give the student's mark.
"""

import re
from collections.abc import Callable, Collection, Mapping, Sequence

from msgspec.structs import replace

from arena.classroom.imported import Record
from arena.classroom.lateness import UNKNOWN, expects_work
from arena.classroom.people import share_a_word, values_of
from arena.classroom.register import Entry, Register, records_of
from arena.classroom.roster import Roster, Student
from arena.config.league import LateChoice, League
from arena.store.students import Enrolment
from arena.submissions.download_names import read_upload
from arena.text import listing, shorten

NOTHING_NEW = "Nothing was handed in this time, so an earlier entry played."
_IF_NOTHING_NEW = (
    "If they did hand in, import all the downloads in one command. Otherwise set their mark in the "
    "adjustments file, or remove the entry for a mark of 0."
)
_OTHER_ASSIGNMENT = (
    "The roster is the worksheet of another assignment than the imported work. Download the "
    "worksheet and the work of one assignment, and import again."
)
_EXPECTED = (
    "The worksheet shows work or an extension, but no work was imported. Download the work and the "
    "worksheet again, and import them."
)


def enrol(
    league: League, roster: Roster | None, sources: Mapping[str, str], say: Callable[[str], None]
) -> list[Enrolment] | None:
    """Return each student on the roster with their entry, and `say` what is amiss.

    With no roster, each entry stands for a student. Return None if nothing then needs that.
    """
    base, late = league.path.parent, league.late
    if roster is None:
        if not (late.per_day or league.adjustments):
            return None
        records = records_of(sources, base)
        names = sorted(name for name, source in sources.items() if source != "house")
        return [_as_handed_in(Enrolment.of_entry(n), records.get(n), late) for n in names]

    def some(names: Sequence[str]) -> str:
        return shorten(listing(names), 300)

    register = Register.of_files(roster, sources, base)
    rows = enrolments(register, late, league.reference_bots)
    examiners = {grade.beats for grade in league.grades}
    if roster.warning:
        say(roster.warning)
    if strays := [name for name in register.strays if name not in examiners]:
        say(
            "The gradebook leaves out these entries, because each fits either no student on the "
            f"roster or several: {some(strays)}. Follow any advice that `arena import` printed, "
            "put each entry's name in the roster's `alias` column, or remove the entries."
        )
    if split := register.split_teams():
        say(
            f"The members of {some(split)} have different entries, and each is graded on their "
            "own. To give a team one entry, import its work with --roster."
        )
    if any(row.doubt == _OTHER_ASSIGNMENT for row in rows):
        say(_OTHER_ASSIGNMENT)
    unknown = [row.name for row in rows if row.bot and row.late_days is None and not row.doubt]
    if late.per_day and unknown:
        say(f"Nothing says whether these were late, so they count as on time: {some(unknown)}.")
    return rows


def enrolments(register: Register, late: LateChoice, nobodys: Collection[str]) -> list[Enrolment]:
    """Return a row for each student, in the roster's order, as a results folder keeps them.

    `nobodys` names entries that are known not to be any student's work.
    """
    entries = register.entries
    unclaimed = {re.sub(r" \(\d+\)$", "", name) for name in register.strays}
    loose = [e for e in entries.values() if e.name not in nobodys and _is_loose(register, e)]
    misfits = {
        student
        for student, name in register.entry_of.items()
        if _is_another_assignments(student, entries[name].record)
    }
    rows = []
    for student in register.roster:
        name = register.entry_of.get(student)
        row = Enrolment(
            student.id, student.name, name, student.name in unclaimed, team=student.team
        )
        if name is None:
            doubt = _OTHER_ASSIGNMENT if misfits else _why_work_may_exist(register, student, loose)
            rows.append(replace(row, doubt=doubt))
            continue
        record = entries[name].record
        row = replace(row, team=_team_of(register, student, entries[name]))
        if student in misfits:
            rows.append(replace(_as_handed_in(row, record, late), doubt=_OTHER_ASSIGNMENT))
        else:
            rows.append(_as_handed_in(row, record, late, student))
    return rows


def _team_of(register: Register, student: Student, entry: Entry) -> str:
    """Return the name of the team that a student shares an entry with, or ""."""
    record = entry.record
    if record and record.members and not (record.lacks_members and student.team):
        return register.team_named_by(entry) or record.name
    return student.team or (entry.name if len(register.members[entry.name]) > 1 else "")


def _is_loose(register: Register, entry: Entry) -> bool:
    """Return whether an entry may be the work of a student whom it has not been given to."""
    record, members = entry.record, register.members.get(entry.name, ())
    if record is None or register.team_named_by(entry):
        return not members
    lacks_members = record.lacks_members and not any(each.team for each in members)
    return not record.is_old and (lacks_members or len(members) < len(record.people))


def _is_another_assignments(student: Student, record: Record | None) -> bool:
    """Return whether the roster is the worksheet of another Moodle assignment than the work.

    The sign is that the student's number differs, since Moodle gives a new one for each assignment.
    A group's folder has the group's number, so its members' are those of the import's roster.
    """
    if record is None or record.is_old or not (now := values_of(student, "moodle")):
        return False
    if record.members:
        then = {number for member in record.members for number in values_of(member, "moodle")}
        return (
            bool(then) and then.isdisjoint(now) and student.name in {m.name for m in record.members}
        )
    uploads = (parts for parts in map(read_upload, record.uploads) if parts)
    then = {parts.number for parts in uploads if parts.site == "moodle"}
    return bool(then) and then.isdisjoint(now) and not student.team


def _why_work_may_exist(register: Register, student: Student, loose: Sequence[Entry]) -> str:
    """Say why a student who has no entry may have handed in work all the same, or return ""."""
    mates = register.teams.members.get(student.team, ())
    names = [register.entry_of[mate] for mate in mates if mate in register.entry_of]
    # In an imported class, any other entry is the organiser's own, unless its name fits.
    is_imported = any(entry.record for entry in register.entries.values())
    names += (
        entry.name
        for entry in loose
        if entry.record or not is_imported or share_a_word(student, entry.labels[0])
    )
    if not names:
        return _EXPECTED if expects_work(student.status) else ""
    cure = (
        "tie the account to them on the organiser's page"
        if register.entries[names[0]].is_an_account
        else "say that in the roster's `account`, `alias` or `team` column, and import again. If "
        "it is no student's, remove it"
    )
    which = shorten(listing(dict.fromkeys(names), "or"), 200)
    return f"They have no entry, but {which} may be their work. If so, {cure}."


def _as_handed_in(
    row: Enrolment, record: Record | None, late: LateChoice, student: Student | None = None
) -> Enrolment:
    """Return a student's row with what is known of how and when their entry was handed in."""
    if record and record.is_old:
        return replace(row, remark=NOTHING_NEW, doubt=_IF_NOTHING_NEW)
    timing = record.timing if record else UNKNOWN
    if student and student.status:  # this worksheet may be newer than the import's
        timing = student.timing
    lacks_due = late.per_day and timing.arrived and not late.due
    return replace(
        row,
        late_days=timing.days_late(late),
        remark=timing.remark,
        doubt="The download gives times, so add `due` under `late`." if lacks_due else "",
        uploads=record.uploads if record else (),
    )
