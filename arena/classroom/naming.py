"""Planning an import: what each student's entry will be called, and which entries it replaces."""

import itertools
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence, Set
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from arena import house
from arena.classroom.arrivals import Arrival
from arena.classroom.downloads import stem
from arena.classroom.entries import starters
from arena.classroom.imported import Record, read_records
from arena.classroom.people import Key, match, team_key, without_ids
from arena.classroom.register import Register
from arena.classroom.roster import Student
from arena.files.names import cut_to_bytes, is_reserved_on_windows
from arena.submissions import junk
from arena.submissions.folders import real
from arena.submissions.layout import MAIN_FILES
from arena.submissions.sources import entries_in
from arena.text import printable

_RESERVED = {*house.VERSIONS, *MAIN_FILES, *junk.FOLDER_MARKERS, "node_modules"}


class EntryPlan(NamedTuple):
    """What is needed to write one student's or team's entry."""

    arrival: Arrival
    given: Set[bytes]
    """The hashes of the starter files in the download that the work came in."""
    replaces: list[str]
    """The names of the existing files and folders that the new entry replaces."""


class Planner:
    """Plans the entries for one download after another, without writing anything.

    `plans` holds the entries to write, and `people` the updated records, both by entry name.
    """

    def __init__(self, into: Path, roster: Sequence[Student], sources: Sequence[Path]) -> None:
        self.people = read_records(into)
        self.plans: dict[str, EntryPlan] = {}
        there = [path.name for path in entries_in(into, set(map(real, sources)))]
        by_hand = [name for name in there if unicodedata.normalize("NFC", name) not in self.people]
        self._by_hand = {name: stem(name) for name in by_hand}
        self._theirs = Register.of_files(roster, {n: n for n in by_hand}, into).entry_of
        self._taken = Counter(map(_claim, {*self.people, *(path.name for path in into.iterdir())}))

    def add(self, arrivals: Sequence[Arrival]) -> None:
        """Plan an entry for each arrival in one download, replacing any earlier entry of theirs."""
        before, given, added = self._before(arrivals), starters([a.work for a in arrivals]), []
        for position, arrival in enumerate(arrivals):
            record, students, old = arrival.record, arrival.students, before.get(position)
            if old and not students:  # what an earlier roster said still holds
                record = _with_earlier(record, self.people[old])
            if old and not arrival.work.site and not self.people[old].is_old:
                # A file that was sent by other means: its feedback still goes back to the site.
                record = replace(record, uploads=self.people[old].uploads)
            # An entry imported while its author was still ambiguous is dropped in favour of the
            # entry that is known to be this student's.
            stray = None
            if students and not record.members and (own := self._entry_of(students[0])):
                stray, old = (old if old != own else None), own
            name, replaces = self._name(record, students, old)
            if stray:
                replaces += self._drop(stray)
            self.people[name] = record
            self.plans[name] = EntryPlan(arrival._replace(record=record), given, replaces)
            added.append(name)
        self._follow_moves(added)

    def _before(self, arrivals: Sequence[Arrival]) -> dict[int, str]:
        """Return the name of the earlier entry of each arrival that has one, by its position."""
        alone = [at for at, each in enumerate(arrivals) if not each.record.members]
        names = [name for name, record in self.people.items() if not record.members]
        pairs = match([arrivals[at].record for at in alone], [self.people[name] for name in names])
        found = {alone[new]: names[old] for new, old in pairs.items()}
        # A team goes by its name. An import with no roster may have taken it for a student.
        taken = set(found.values())
        free = {team_key(r.name): n for n, r in self.people.items() if n not in taken}
        for at, (record, *_) in enumerate(arrivals):
            old = free.get(key := team_key(record.name))
            if old and at not in found and (record.members or self.people[old].members):
                found[at] = free.pop(key)
        return found

    def _follow_moves(self, added: Sequence[str]) -> None:
        """Take people who have joined or left a team out of their earlier entries.

        An entry that nobody is left in is replaced.
        """
        now = [(person, name) for name in added for person in self.people[name].people]
        then = [(p, name) for name, r in self.people.items() if name not in added for p in r.people]
        for was, went in match([p for p, _ in then], [p for p, _ in now], one_each=False).items():
            (person, old), new = then[was], now[went][1]
            if old in self.people and (self.people[old].members or self.people[new].members):
                if rest := tuple(each for each in self.people[old].members if each != person):
                    self.people[old] = replace(self.people[old], members=rest)
                else:
                    self.plans[new].replaces.extend(self._drop(old))

    def _drop(self, name: str) -> list[str]:
        """Forget an entry, and return the files and folders that must make way for that."""
        del self.people[name]
        return self.plans.pop(name).replaces if name in self.plans else [name]

    def _entry_of(self, student: Student) -> str | None:
        """Return the entry that an earlier import made for this student's name and id, or None."""
        ids = {key for key in student.keys if key[0] == "id"}
        alike = (n for n, p in self.people.items() if p.name == student.name and p.keys & ids)
        return next(alike, None) if ids else None

    def _name(
        self, record: Record, students: Sequence[Student], old: str | None
    ) -> tuple[str, list[str]]:
        """Reserve a name for an entry, and return it with the entries that it replaces.

        `old` is the name of the entry that was imported for this student or team before, if any.
        """
        alias = students[0].alias if students and not record.members else ""
        wanted = _entry_name(alias or record.name, record.identifiers)
        numbered = record.has_namesake and not alias
        theirs = set(map(self._theirs.get, students))
        replaces = [
            name
            for name, label in self._by_hand.items()
            if name in theirs or (label == wanted and not numbered)
        ]
        for name in replaces:
            del self._by_hand[name]
        self._taken.subtract(map(_claim, replaces))
        if old:
            replaces += self._drop(old)
            if not students or re.fullmatch(rf"{re.escape(wanted)}( \(\d+\))?", old):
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


def _with_earlier(record: Record, known: Record) -> Record:
    """Return a record with what was known of the same student or team before."""
    if known.members:
        return replace(record, name=known.name, members=record.members or known.members)
    keys, shared = known.keys | record.keys, known.has_namesake or record.has_namesake
    return replace(record, name=known.name, keys=keys, has_namesake=shared)


def _entry_name(name: str, keys: Iterable[Key]) -> str:
    """Turn a student's or team's name into a folder name that is valid anywhere and shows no id."""
    name = without_ids(unicodedata.normalize("NFC", printable(name)), keys)
    name = re.sub(r'(?:\b[a-zA-Z])?\d{5,}|[\\/:*?"<>|\s]+', " ", name)
    name = " ".join(name.split())[:60].strip(" ._-") or "Student"
    name = cut_to_bytes(name, 200)
    odd = junk.is_junk(name) or name.lower() in _RESERVED or is_reserved_on_windows(name)
    return f"{name.replace('.', ' ')} (student)" if odd else name
