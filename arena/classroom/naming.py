"""Planning an import: what each student's entry will be called, and which entries it replaces."""

import itertools
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence, Set
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from arena import house
from arena.classroom import register
from arena.classroom.downloads import StudentWork, stem
from arena.classroom.entries import starters
from arena.classroom.people import Person, match, spellings, with_namesakes, without_ids
from arena.classroom.roster import Student
from arena.files.names import cut_to_bytes, is_reserved_on_windows
from arena.submissions import junk
from arena.submissions.folders import real
from arena.submissions.layout import MAIN_FILES
from arena.submissions.sources import entries_in
from arena.text import printable

_RESERVED = {*house.VERSIONS, *MAIN_FILES, *junk.FOLDER_MARKERS, "node_modules"}


class EntryPlan(NamedTuple):
    """What is needed to write one student's entry: their work, and their roster row if known."""

    work: StudentWork
    student: Student | None
    given: Set[bytes]
    """The hashes of the starter files in the download that the work came in."""
    replaces: list[str]
    """The names of the existing files and folders that the new entry replaces."""


class Planner:
    """Plans the entries for one download after another, without writing anything.

    `plans` holds the entries to write, and `people` the updated register, both by entry name.
    """

    def __init__(self, into: Path, roster: Sequence[Student], sources: Sequence[Path]) -> None:
        self.roster = roster
        self.people = register.read_register(into)
        self.plans: dict[str, EntryPlan] = {}
        there = [path.name for path in entries_in(into, set(map(real, sources)))]
        by_hand = [name for name in there if unicodedata.normalize("NFC", name) not in self.people]
        self._by_hand = {name: stem(name) for name in by_hand}
        self._theirs = register.Register.of_files(roster, {n: n for n in by_hand}, into).entry_of
        self._taken = Counter(map(_claim, {*self.people, *(path.name for path in into.iterdir())}))

    def add(self, works: Sequence[StudentWork]) -> None:
        """Plan an entry for each student in one download, replacing any earlier entry of theirs."""
        arrivals = _arrivals(works, self.roster)
        names = list(self.people)
        before = match([person for person, _ in arrivals], list(self.people.values()))
        given = starters(works)
        for position, (person, student) in enumerate(arrivals):
            old = names[before[position]] if position in before else None
            if old and not student:  # what an earlier roster said still holds
                known = self.people[old]
                keys, shared = known.keys | person.keys, known.has_namesake or person.has_namesake
                person = Person(known.name, keys, shared)
            # An entry imported while its author was still ambiguous is dropped in favour of the
            # entry that is known to be this student's.
            stray = None
            if student and (own := self._entry_of(student)) not in (None, old):
                stray, old = old, own
            name, replaces = self._name(person, student, old)
            if stray:
                del self.people[stray]
                replaces += self.plans.pop(stray).replaces if stray in self.plans else [stray]
            self.people[name] = person
            self.plans[name] = EntryPlan(works[position], student, given, replaces)

    def _entry_of(self, student: Student) -> str | None:
        """Return the entry that an earlier import made for this student's name and id, or None."""
        ids = {key for key in student.keys if key[0] == "id"}
        alike = (n for n, p in self.people.items() if p.name == student.name and p.keys & ids)
        return next(alike, None) if ids else None

    def _name(
        self, person: Person, student: Student | None, old: str | None
    ) -> tuple[str, list[str]]:
        """Reserve a name for a person's entry, and return it with the entries that it replaces.

        `old` is the name of the entry that was imported for this person before, if any.
        """
        alias = student.alias if student else ""
        wanted = _entry_name(alias or person.name, person)
        numbered = person.has_namesake and not alias
        theirs = self._theirs.get(student) if student else None
        replaces = [
            name
            for name, label in self._by_hand.items()
            if name == theirs or (label == wanted and not numbered)
        ]
        for name in replaces:
            del self._by_hand[name]
        self._taken.subtract(map(_claim, replaces))
        if old:
            del self.people[old]
            replaces += self.plans.pop(old).replaces if old in self.plans else [old]
            if not student or re.fullmatch(rf"{re.escape(wanted)}( \(\d+\))?", old):
                return old, replaces
        own = {_claim(old)} if old else set()
        numbers = (f"{wanted} ({number})" for number in itertools.count(1 if numbered else 2))
        options = itertools.chain([] if numbered else [wanted], numbers)
        name = next(each for each in options if self._taken[_claim(each)] == (_claim(each) in own))
        self._taken[_claim(name)] += 1
        return name, replaces


def _claim(name: str) -> str:
    """Return a key that is equal for two files or folders that would get the same entrant name."""
    return stem(unicodedata.normalize("NFC", name)).casefold()


def _arrivals(
    works: Sequence[StudentWork], roster: Sequence[Student]
) -> list[tuple[Person, Student | None]]:
    """Match the author of each piece of handed-in work to the class roster.

    Return each author, with details added from the roster, and their roster row or None.
    """
    authors = [work.person for work in works]
    rows = match(authors, roster)
    listed = {form for student in roster for form in spellings(student.name)}
    twice_listed = with_namesakes(roster)
    arrivals: list[tuple[Person, Student | None]] = []
    for position, twice in enumerate(with_namesakes(authors)):
        author = authors[position]
        if (row := rows.get(position)) is None:
            unclear = twice or not listed.isdisjoint(spellings(author.name))
            arrivals.append((Person(author.name, author.keys, unclear), None))
        else:
            person = roster[row].lasting(has_namesake=twice_listed[row])
            arrivals.append((replace(person, keys=person.keys | author.keys), roster[row]))
    return arrivals


def _entry_name(name: str, person: Person) -> str:
    """Turn a student's name into a folder name that is valid on any system and shows no id."""
    name = without_ids(unicodedata.normalize("NFC", printable(name)), person.keys)
    name = re.sub(r'(?:\b[a-zA-Z])?\d{5,}|[\\/:*?"<>|\s]+', " ", name)
    name = " ".join(name.split())[:60].strip(" ._-") or "Student"
    name = cut_to_bytes(name, 200)
    odd = junk.is_junk(name) or name.lower() in _RESERVED or is_reserved_on_windows(name)
    return f"{name.replace('.', ' ')} (student)" if odd else name
