"""The register, which says whose each entry is: for an import, a league and a site alike.

An entry's people are recorded when they are known for certain: by `arena import` in a private file
beside the entries, and by a site in its database. Any other entry is matched to the roster by its
name. An uncertain match is left unmade.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec

from arena.classroom.downloads import author, stem
from arena.classroom.people import Person, match
from arena.classroom.roster import Student, read_roster
from arena.config.league import League
from arena.errors import ArenaError, UsageError
from arena.files.writing import atomic_file
from arena.store.students import Enrolment
from arena.text import listing, shorten

FOLDER = ".arena-import"
_FILE = "students.json"


class Entry(NamedTuple):
    """What is known of who is behind one entry."""

    name: str
    people: tuple[Person, ...] | None = None
    """The people who are recorded as its authors, several for a team. None if it has no record."""
    labels: tuple[Person, ...] = ()
    """Whom its names point to, the most telling first. They count only if it has no record."""
    displaced: bool = False
    """Whether another entry has taken its name, and so has the better claim to its student."""


class Register:
    """Each student on a roster, with their entry if they have one.

    A student has at most one entry. Of several, a recorded one wins, and then the first listed.
    """

    def __init__(self, roster: Sequence[Student], entries: Sequence[Entry]) -> None:
        self.roster = roster
        # Group the entries by author, so that one student's two entries do not look like namesakes.
        by_strength = defaultdict[int, dict[Person, list[int]]](dict)
        for position, entry in enumerate(entries):
            recorded = [(0, person) for person in entry.people or ()]
            for rank, person in enumerate(entry.labels, 1) if entry.people is None else recorded:
                by_strength[rank].setdefault(person, []).append(position)
        claims = []
        for rank, mentions in by_strength.items():
            people = list(mentions)
            for which, row in match(people, roster, one_each=not rank).items():
                claims += [(entries[at].displaced, rank, at, row) for at in mentions[people[which]]]
        self.entry_of: dict[Student, str] = {}
        """The name of each student's entry. A student who has none is left out."""
        self.members: dict[str, list[Student]] = {}
        """The students of each entry that has any, by the entry's name."""
        for _, rank, at, row in sorted(claims):
            student, name = roster[row], entries[at].name
            if student not in self.entry_of and not (rank and name in self.members):
                self.entry_of[student] = name
                self.members.setdefault(name, []).append(student)
        self.strays = [entry.name for entry in entries if entry.name not in self.members]
        """The names of the entries that fit no student, or several."""

    @classmethod
    def of_files(
        cls, roster: Sequence[Student], sources: Mapping[str, str], base: Path
    ) -> "Register":
        """Return the register of a league's entries, given `Field.sources` and its base folder."""
        imported, entries = cache(read_register), []
        for name, source in sorted(sources.items()):
            if source != "house":
                path = base / source
                person = imported(path.parent).get(unicodedata.normalize("NFC", path.name))
                labels = author(name), author(path.name, stem(path.name))
                entries.append(Entry(name, (person,) if person else None, labels, "/" in name))
        return cls(roster, entries)

    def enrolments(self) -> list[Enrolment]:
        """Return a row for each student, in the roster's order, as a results folder keeps them."""
        unclaimed = {re.sub(r" \(\d+\)$", "", name) for name in self.strays}
        return [
            Enrolment(s.id, s.name, self.entry_of.get(s), s.name in unclaimed) for s in self.roster
        ]


def roster_of(league: League) -> list[Student]:
    """Return the students on a league's roster, or an empty list if its config names none."""
    if league.roster and not league.roster.path.is_file():
        raise UsageError(
            f"{league.roster.where}: there is no roster at {league.roster.path}. "
            "Give its path from the config's folder."
        )
    return read_roster(league.roster.path) if league.roster else []


def enrol(
    league: League, sources: Mapping[str, str], say: Callable[[str], None]
) -> list[Enrolment] | None:
    """Return each student on the roster with their entry, or None if the league has no roster.

    Entries that cannot be matched to exactly one student are reported through `say`.
    """
    if league.roster is None:
        return None
    register = Register.of_files(roster_of(league), sources, league.path.parent)
    examiners = {grade.beats for grade in league.grades}
    if strays := [name for name in register.strays if name not in examiners]:
        say(
            "The gradebook leaves out these entries, because each fits either no student on the "
            f"roster or several: {shorten(listing(strays), 300)}. Follow the advice that "
            "`arena import` printed, or put each entry's name in the roster's `alias` column."
        )
    return register.enrolments()


def read_register(bots: Path) -> dict[str, Person]:
    """Return the author of each imported entry in `bots`, by the name of the entry's folder."""
    path = bots / FOLDER / _FILE
    try:
        return msgspec.json.decode(path.read_bytes(), type=dict[str, Person])
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (msgspec.DecodeError, UnicodeError) as error:
        raise ArenaError(f"{path} is damaged ({error}). Delete it, and import again.") from None


def write_register(bots: Path, people: Mapping[str, Person]) -> None:
    """Save the author of each imported entry in `bots`, replacing the earlier record atomically."""
    with atomic_file(bots / FOLDER / _FILE) as file:
        file.write(msgspec.json.encode(people, order="deterministic"))
