"""Which of a league's entries is which student's."""

import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from arena.submissions.students.downloads import author, stem
from arena.submissions.students.people import Person, match
from arena.submissions.students.register import read_register
from arena.submissions.students.roster import Student


def owners(roster: Sequence[Student], sources: Mapping[str, str], base: Path) -> dict[str, Student]:
    """The student of each entry that is certainly one student's, by the entry's name.

    `sources` is `Field.sources`, and `base` the config's folder. A student has one entry at most:
    of several, the imported one, unless one that was added by hand has taken its name.
    """
    register = cache(read_register)
    # Entries with one mention are one student's, and must not pass for namesakes.
    imported, by_name, by_path = (defaultdict[Person, list[str]](list) for _ in range(3))
    for name, source in sorted(sources.items()):
        path = base / source
        if source == "house":
            continue
        if person := register(path.parent).get(unicodedata.normalize("NFC", path.name)):
            imported[person].append(name)
        else:
            by_name[author(name)].append(name)
            by_path[author(path.name, stem(path.name))].append(name)
    claims = []
    for rank, mentions in enumerate((imported, by_name, by_path)):
        people = list(mentions)
        for position, row in match(people, roster, one_each=mentions is imported).items():
            claims += [("/" in name, rank, name, row) for name in mentions[people[position]]]
    rows: dict[str, int] = {}
    taken = set()
    for *_, name, row in sorted(claims):
        if name not in rows and row not in taken:
            rows[name] = row
            taken.add(row)
    return {name: roster[row] for name, row in sorted(rows.items())}
