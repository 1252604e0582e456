"""The register, which says whose each entry is: for an import, a league and a site alike.

An entry's people are recorded when they are known for certain: by `arena import` in a private file
beside the entries, and by a site in its database. Any other entry is matched to the roster by its
name. An uncertain match is left unmade.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from arena.classroom.downloads import author, stem
from arena.classroom.imported import Record, read_records
from arena.classroom.people import Person, match
from arena.classroom.roster import Roster, Student, read_roster
from arena.classroom.teams import Teams
from arena.config.league import League
from arena.errors import UsageError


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
    is_an_account: bool = False
    """Whether it is an account on a served contest, and not a file or folder of a league."""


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
        self.entries = {entry.name: entry for entry in entries}
        self.entry_of: dict[Student, str] = {}
        """The name of each student's entry. A student who has none is left out."""
        self.members: dict[str, list[Student]] = {}
        """The students of each entry that has any, by the entry's name."""
        for claim in sorted(self._claims(entries), key=lambda c: (*c[:-1], c.student.line)):
            name = entries[claim.entry].name
            if claim.by_team or not (claim.rank and name in self.members):
                self._give(name, claim.student)
        for student, name in list(self.entry_of.items()):
            entry = self.entries[name]
            record = entry.record
            if entry.people is None or (record and (record.lacks_members or not record.members)):
                for mate in self.teams.members.get(student.team, ()):
                    self._give(name, mate)
        self.strays = [entry.name for entry in entries if entry.name not in self.members]
        """The names of the entries that fit no student, or several."""

    def _claims(self, entries: Sequence[Entry]) -> list[_Claim]:
        """Return every reason to give one of these entries to a student on the roster."""

        def claim(rank: int, at: int, student: Student, *, by_team: bool = False) -> _Claim:
            record = entries[at].record
            is_old = bool(record and record.is_old)
            return _Claim(entries[at].displaced, rank, is_old, by_team, at, student)

        # Group the entries by author, so that one student's two entries do not look like namesakes.
        by_strength = defaultdict[int, dict[Person, list[int]]](dict)
        claims = []
        for at, entry in enumerate(entries):
            if team := self.team_named_by(entry):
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

    def team_named_by(self, entry: Entry) -> str:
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


def records_of(sources: Mapping[str, str], base: Path) -> dict[str, Record]:
    """Return the records of those of a league's entries that were imported, by entry name."""
    read, paths = cache(read_records), {name: base / source for name, source in sources.items()}
    return {
        name: record
        for name, path in paths.items()
        if (record := read(path.parent).get(unicodedata.normalize("NFC", path.name)))
    }


def roster_of(league: League) -> Roster | None:
    """Return a league's roster, or None if its config names none."""
    if league.roster and not league.roster.path.is_file():
        raise UsageError(
            f"{league.roster.where}: there is no roster at {league.roster.path}. "
            "Give its path from the config's folder."
        )
    return read_roster(league.roster.path) if league.roster else None
