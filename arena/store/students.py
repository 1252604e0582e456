"""Whose each entry is. Ids stay out of the store, so that it can be published after a contest."""

from pathlib import Path

import msgspec

from arena.errors import ArenaError

STUDENTS_NAME = ".students.json"


class Enrolment(msgspec.Struct, frozen=True):
    id: str
    name: str
    bot: str | None
    unclear: bool = False
    """An entry of this name is nobody's for certain."""


def read_students(folder: Path) -> list[Enrolment] | None:
    """In the roster's order. None if the latest run had no roster."""
    path = folder / STUDENTS_NAME
    try:
        return msgspec.json.decode(path.read_bytes(), type=list[Enrolment])
    except FileNotFoundError:
        return None
    except msgspec.DecodeError as error:
        raise ArenaError(f"{path} is damaged ({error}). Run the league again.") from None
