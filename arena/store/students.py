"""The file that says which student owns each entry.

Student ids are kept out of the store, so that the store can be published after a contest.
"""

from pathlib import Path

import msgspec

from arena.errors import ArenaError

STUDENTS_NAME = ".students.json"


class Enrolment(msgspec.Struct, frozen=True):
    """A student's id and name, with the name of their bot, or None if they have no entry."""

    id: str
    name: str
    bot: str | None
    unclear: bool = False
    """Whether an entry has this student's name, but could not be assigned to anyone for certain."""


def read_students(folder: Path) -> list[Enrolment] | None:
    """Return a results folder's students in roster order, or None if its last run had no roster."""
    path = folder / STUDENTS_NAME
    try:
        return msgspec.json.decode(path.read_bytes(), type=list[Enrolment])
    except FileNotFoundError:
        return None
    except msgspec.DecodeError as error:
        raise ArenaError(f"{path} is damaged ({error}). Run the league again.") from None
