"""The register, which says whose each entry is: for an import, a league and a site alike.

An entry's people are recorded when they are known for certain: by `arena import` in a private file
beside the entries, and by a site in its database. Any other entry is matched to the roster by its
name. An uncertain match is left unmade.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from arena.classroom.downloads import author, stem
from arena.classroom.imported import Record, read_records
from arena.classroom.lateness import UNKNOWN
from arena.classroom.people import Person, match, share_a_word, values_of
from arena.classroom.roster import Roster, Student, read_roster
from arena.classroom.teams import Teams
from arena.config.league import LateChoice, League
from arena.errors import UsageError
from arena.store.students import Enrolment
from arena.text import listing, shorten

NOTHING_NEW = "Nothing was handed in this time, so an earlier entry played."


class Entry(NamedTuple):
    """What is known of who is behind one entry."""

    name: str
    people: tuple[Person, ...] | None = None
    """The people who are recorded as its authors, several for a team. None if it has no record."""
    labels: tuple[Person, ...] = ()
    """Whom its names point to, the most telling first. They count only if it has no record."""
    displaced: bool = False
    """Whether another entry has taken its name, and so has the better claim to its student."""
    record: Record | None = None
    """What `arena import` recorded, if the entry was imported."""


class _Claim(NamedTuple):
    """A reason to give an entry to a student. The one that sorts first wins."""

    displaced: bool
    rank: int
    is_old: bool
    by_team: bool
    entry: int
    student: Student


class Register:
    """Each student on a roster, with their entry if they have one.

    A student has at most one entry. Of several, a recorded one wins, and then the first listed. An
    entry is a whole team's if it has the team's name, or is the entry of one of its members. Only a
    site's record of an account's people is taken exactly as it stands.
    """

    def __init__(self, roster: Sequence[Student], entries: Sequence[Entry]) -> None:
        self.roster, self.teams = roster, Teams(roster)
        self._entries = {entry.name: entry for entry in entries}
        self.entry_of: dict[Student, str] = {}
        """The name of each student's entry. A student who has none is left out."""
        self.members: dict[str, list[Student]] = {}
        """The students of each entry that has any, by the entry's name."""
        for claim in sorted(self._claims(entries), key=lambda c: (*c[:-1], c.student.line)):
            name = entries[claim.entry].name
            if claim.by_team or not (claim.rank and name in self.members):
                self._give(name, claim.student)
        for student, name in list(self.entry_of.items()):
            entry = self._entries[name]
            if entry.people is None or (entry.record and not entry.record.members):
                for mate in self.teams.members.get(student.team, ()):
                    self._give(name, mate)
        self.strays = [entry.name for entry in entries if entry.name not in self.members]
        """The names of the entries that fit no student, or several."""

    def _claims(self, entries: Sequence[Entry]) -> list[_Claim]:
        def claim(rank: int, at: int, student: Student, *, by_team: bool = False) -> _Claim:
            record = entries[at].record
            is_old = bool(record and record.is_old)
            return _Claim(entries[at].displaced, rank, is_old, by_team, at, student)

        # Group the entries by author, so that one student's two entries do not look like namesakes.
        by_strength = defaultdict[int, dict[Person, list[int]]](dict)
        claims = []
        for at, entry in enumerate(entries):
            if team := self._team_named_by(entry):
                rank = int(entry.people is None)
                claims += [claim(rank, at, each, by_team=True) for each in self.teams.members[team]]
                continue
            recorded = [(0, person) for person in entry.people or ()]
            for rank, person in enumerate(entry.labels, 1) if entry.people is None else recorded:
                by_strength[rank].setdefault(person, []).append(at)
        for rank, mentions in by_strength.items():
            people = list(mentions)
            for which, row in match(people, self.roster, one_each=not rank).items():
                claims += [claim(rank, at, self.roster[row]) for at in mentions[people[which]]]
        return claims

    def _team_named_by(self, entry: Entry) -> str:
        """Return the roster's team whose name an entry has, or ""."""
        labels = (entry.record,) if entry.record else entry.labels if entry.people is None else ()
        return self.teams.named(*(label.name for label in labels))

    def _give(self, name: str, student: Student) -> None:
        if student not in self.entry_of:
            self.entry_of[student] = name
            self.members.setdefault(name, []).append(student)

    @classmethod
    def of_files(
        cls, roster: Sequence[Student], sources: Mapping[str, str], base: Path
    ) -> "Register":
        """Return the register of a league's entries, given `Field.sources` and its base folder."""
        records, entries = records_of(sources, base), []
        for name, source in sorted(sources.items()):
            if source != "house":
                record, file = records.get(name), Path(source).name
                labels = author(name), author(file, stem(file))
                entries.append(
                    Entry(name, record.people if record else None, labels, "/" in name, record)
                )
        return cls(roster, entries)

    def split_teams(self) -> list[str]:
        """Return the roster's teams whose members have different entries."""
        entries = {
            team: set(map(self.entry_of.get, own)) for team, own in self.teams.members.items()
        }
        return [team for team, names in entries.items() if len(names - {None}) > 1]

    def enrolments(self, late: LateChoice, nobodys: Collection[str] = ()) -> list[Enrolment]:
        """Return a row for each student, in the roster's order, as a results folder keeps them.

        `nobodys` names entries that are known not to be any student's work.
        """
        unclaimed = {re.sub(r" \(\d+\)$", "", name) for name in self.strays}
        loose = [e for e in self._entries.values() if e.name not in nobodys and self._is_loose(e)]
        rows = []
        for student in self.roster:
            name = self.entry_of.get(student)
            row = Enrolment(student.id, student.name, name, student.name in unclaimed)
            if name is None:
                rows.append(replace(row, team=student.team, doubt=self._doubt(student, loose)))
            else:
                entry = self._entries[name]
                row = replace(row, team=self._team_shown(student, entry))
                rows.append(as_handed_in(row, entry.record, late, student))
        return rows

    def _team_shown(self, student: Student, entry: Entry) -> str:
        if entry.record and entry.record.members:
            return self._team_named_by(entry) or entry.record.name
        return student.team or (entry.name if len(self.members[entry.name]) > 1 else "")

    def _is_loose(self, entry: Entry) -> bool:
        """Return whether an entry may be the work of a student whom it has not been given to."""
        record, members = entry.record, self.members.get(entry.name, ())
        if record is None or self._team_named_by(entry):
            return not members
        return not record.is_old and (record.lacks_members or len(members) < len(record.people))

    def _doubt(self, student: Student, loose: Sequence[Entry]) -> str:
        """Say why a student who has no entry may have handed in work all the same, or return ""."""
        mates = self.teams.members.get(student.team, ())
        names = [self.entry_of[mate] for mate in mates if mate in self.entry_of][:1]
        # In an imported class, any other entry is the organiser's own, unless its name fits.
        is_imported = any(entry.record for entry in self._entries.values())
        names += (
            entry.name
            for entry in loose
            if entry.record or not is_imported or share_a_word(student, entry.labels[0])
        )
        if not names:
            return ""
        return (
            f"They have no entry, but {shorten(listing(names, 'or'), 200)} may be their work. If "
            "so, say that in the roster's `account`, `alias` or `team` column, or tie the account "
            "to them on the site."
        )


def records_of(sources: Mapping[str, str], base: Path) -> dict[str, Record]:
    """Return the records of those of a league's entries that were imported, by entry name."""
    read, paths = cache(read_records), {name: base / source for name, source in sources.items()}
    return {
        name: record
        for name, path in paths.items()
        if (record := read(path.parent).get(unicodedata.normalize("NFC", path.name)))
    }


def as_handed_in(
    row: Enrolment, record: Record | None, late: LateChoice, student: Student | None = None
) -> Enrolment:
    """Return a student's row with what is known of how and when their entry was handed in."""
    if record and record.is_old:
        doubt = (
            "If they did hand in, import all the downloads in one command. Otherwise set their "
            "mark in the adjustments file, or remove the entry for a mark of 0."
        )
        return replace(row, remark=NOTHING_NEW, doubt=doubt)
    timing = record.timing if record else UNKNOWN
    if student and student.timing.is_late is not None:
        # The roster is a worksheet. It may be newer than the import's, or another assignment's.
        numbers = {("moodle", number) for number in values_of(student, "moodle")}
        if timing == UNKNOWN or (record and numbers & record.identifiers):
            timing = student.timing
    lacks_due = late.per_day and timing.arrived and not late.due
    return replace(
        row,
        late_days=timing.days_late(late),
        remark=timing.remark,
        doubt="The download gives times, so add `due` under `late`." if lacks_due else "",
        uploads=record.uploads if record else (),
    )


def roster_of(league: League) -> Roster | None:
    """Return a league's roster, or None if its config names none."""
    if league.roster and not league.roster.path.is_file():
        raise UsageError(
            f"{league.roster.where}: there is no roster at {league.roster.path}. "
            "Give its path from the config's folder."
        )
    return read_roster(league.roster.path) if league.roster else None


def enrol(
    league: League, sources: Mapping[str, str], say: Callable[[str], None]
) -> list[Enrolment] | None:
    """Return each student on the roster with their entry, and `say` what is amiss.

    With no roster, each entry stands for a student. Return None if nothing then needs that.
    """
    base, late = league.path.parent, league.late
    if (roster := roster_of(league)) is None:
        if not (late.per_day or league.adjustments):
            return None
        records = records_of(sources, base)
        names = sorted(name for name, source in sources.items() if source != "house")
        return [as_handed_in(Enrolment("", n, n), records.get(n), late) for n in names]
    register = Register.of_files(roster, sources, base)
    examiners = {grade.beats for grade in league.grades}
    if roster.warning:
        say(roster.warning)
    if strays := [name for name in register.strays if name not in examiners]:
        say(
            "The gradebook leaves out these entries, because each fits either no student on the "
            f"roster or several: {shorten(listing(strays), 300)}. Follow the advice that "
            "`arena import` printed, or put each entry's name in the roster's `alias` column."
        )
    if split := register.split_teams():
        say(
            f"The members of {shorten(listing(split), 300)} have different entries, and each is "
            "graded on their own. To give a team one entry, import its work with --roster."
        )
    rows = register.enrolments(late, league.reference_bots)
    unknown = [row.name for row in rows if row.bot and row.late_days is None and not row.doubt]
    if late.per_day and unknown:
        say(
            f"Nothing says whether these were late, so they count as on time: "
            f"{shorten(listing(unknown), 300)}. Moodle says it only in the grading worksheet."
        )
    return rows
