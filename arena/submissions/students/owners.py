"""Matching a league's entries to the students on the roster."""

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
    """Return the student who owns each entry, by entry name, leaving out any uncertain match.

    `sources` is `Field.sources`, and `base` is the config's folder. A student gets at most one
    entry. Of several, the imported entry wins, unless an entry added by hand has taken its name.
    """
    register = cache(read_register)
    # Group the entries by author, so that one student's two entries do not look like namesakes.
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
