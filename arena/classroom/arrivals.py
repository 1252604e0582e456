"""Deciding whose work a download holds: matching its authors to the roster, and forming teams."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from arena.classroom.downloads import StudentWork
from arena.classroom.entries import best_copy
from arena.classroom.imported import Record
from arena.classroom.lateness import UNKNOWN, Timing
from arena.classroom.people import (
    Person,
    is_named_otherwise,
    match,
    spellings,
    values_of,
    with_namesakes,
)
from arena.classroom.roster import Student
from arena.classroom.teams import Teams
from arena.submissions.files import suffix
from arena.text import listing


class Arrival(NamedTuple):
    """One student's or team's work in a download, which becomes one entry."""

    record: Record
    students: list[Student]
    """Those of its people who are on the roster."""
    work: StudentWork
    remarks: list[str]

    @property
    def fits_the_roster(self) -> bool:
        """Whether any of its people is on the roster, even as one of two namesakes."""
        return bool(self.students) or any(each.has_namesake for each in self.record.people)


class _Author(NamedTuple):
    """One author of some work in a download, with their row of the roster if one fits."""

    named: Person
    """The author as the download gives them."""
    person: Person
    """The author as they will be recorded, with the roster's name and identifiers for them."""
    student: Student | None


def arrivals_in(works: Sequence[StudentWork], roster: Sequence[Student]) -> list[Arrival]:
    """Return an arrival for each student, and one for all the work of each team."""
    teams = Teams(roster)
    # Work that bears a team's name is the team's, whoever else has the number in that name.
    named = [
        teams.named(work.team, *(f"{work.team} {each.name}".strip() for each in work.authors[:1]))
        for work in works
    ]
    people = [a for work, team in zip(works, named, strict=True) if not team for a in work.authors]
    identified = iter(_identify(people, roster))
    groups: dict[str | int, list[tuple[StudentWork, list[_Author]]]] = defaultdict(list)
    for position, (work, team) in enumerate(zip(works, named, strict=True)):
        authors = [] if team else [next(identified) for _ in work.authors]
        groups[team or _team_of(work, authors) or position].append((work, authors))

    arrivals = []
    for key, copies in groups.items():
        work, remark = best_copy([work for work, _ in copies])
        authors = [author for _, own in copies for author in own]
        record, students = _record(key if isinstance(key, str) else "", authors, teams, roster)
        uploads = tuple(filter(None, (_upload_to_answer(work) for work, _ in copies)))
        record = replace(record, timing=_timing(work, students), uploads=uploads)
        remarks = [_advice(each, work, roster) for each in authors if roster and not each.student]
        if record.lacks_members:
            remarks.append(
                "This is a group's work, but the download does not say who is in the group. So far "
                f"only {listing(each.name for each in record.members)} gets its grades. Add a "
                "`team` column to the roster, with each student's team, and import again."
            )
        if remark:
            remarks.append(remark)
        arrivals.append(Arrival(record, students, work, remarks))
    return arrivals


def _identify(authors: Sequence[Person], roster: Sequence[Student]) -> list[_Author]:
    rows = match(authors, roster)
    listed = {form for student in roster for form in spellings(student.name)}
    twice_listed = with_namesakes(roster)
    found = []
    for position, twice in enumerate(with_namesakes(authors)):
        author = authors[position]
        if (row := rows.get(position)) is None:
            unclear = twice or not listed.isdisjoint(spellings(author.name))
            found.append(_Author(author, Person(author.name, author.keys, unclear), None))
        else:
            person = roster[row].lasting(has_namesake=twice_listed[row])
            person = replace(person, keys=person.keys | author.keys)
            found.append(_Author(author, person, roster[row]))
    return found


def _team_of(work: StudentWork, authors: Sequence[_Author]) -> str:
    """Return the roster's team that all the authors are in, or else the download's, or ""."""
    teams = {each.student.team if each.student else "" for each in authors}
    if len(teams) == 1 and (team := teams.pop()):
        return team
    named, _, student = authors[0]
    if work.site == "canvas" and student and is_named_otherwise(named, student):
        return named.name
    return work.team


def _record(
    team: str, authors: Sequence[_Author], teams: Teams, roster: Sequence[Student]
) -> tuple[Record, list[Student]]:
    """Return the record of who is behind some work, and those of them who are on the roster."""
    if members := teams.members.get(team):
        names = [each.name for each in roster]
        people = tuple(each.lasting(has_namesake=names.count(each.name) > 1) for each in members)
        return Record(team, members=people), members
    people, students = tuple(a.person for a in authors), [a.student for a in authors if a.student]
    if team:
        return Record(team, members=people, lacks_members=True), students
    if len(people) > 1:
        shown = ((each.student and each.student.alias) or each.person.name for each in authors)
        return Record(listing(sorted(shown)), members=people), students
    return Record(people[0].name, people[0].keys, people[0].has_namesake), students


def _timing(work: StudentWork, students: Sequence[Student]) -> Timing:
    """Return when some work arrived. Moodle tells that only in the same assignment's worksheet."""
    if work.site != "moodle":
        return work.timing
    numbers = values_of(work.authors[0], "moodle")
    own = [each for each in students if each.team or numbers & values_of(each, "moodle")]
    timings = (each.timing for each in own)
    return min(timings, key=lambda t: (bool(t.is_late), t.seconds_late or 0), default=UNKNOWN)


def _upload_to_answer(work: StudentWork) -> str:
    """Return the name of the upload under which the course site will take the feedback, or "".

    Canvas shows the feedback as that file, so one that it reads as text is preferred.
    """
    names = [
        item.name
        for item, parts in work.pieces
        if parts and (parts.site == "moodle" or (parts.site == "canvas" and parts.file))
    ]
    return max(names, key=lambda name: suffix(name) in (".py", ".txt"), default="")


def _advice(author: _Author, work: StudentWork, roster: Sequence[Student]) -> str:
    """Say how to match an author who fits no row of the roster."""
    named = author.named
    who = f"{named.name} is not" if len(work.authors) > 1 or work.team else "Not"
    problem = (
        "Another student has the same name, so Arena cannot tell which row is theirs. To fix it"
        if author.person.has_namesake
        else f"{who} on the roster. Add a row for them. If the roster spells the name differently"
    )
    keys = " or ".join(sorted({value for _, value in named.keys})) or named.name
    said = f"{problem}, put {keys} in the student's `account` column, which you may need to add."
    if work.site == "moodle" and not any(values_of(each, "moodle") for each in roster):
        said += " You can also give the assignment's grading worksheet as the roster."
    if work.site and len(work.authors) == 1 and not author.person.has_namesake:
        said += " If this is a group, put its name in a `team` column beside each of its members."
    return said
