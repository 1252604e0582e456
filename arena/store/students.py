"""The file that says which student owns each entry, and what else their mark depends on.

Student ids are kept out of the store, so that the store can be published after a contest.
"""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from arena.errors import ArenaError
from arena.files.writing import write_text
from arena.store.records import to_json

STUDENTS_NAME = ".students.json"


class Enrolment(msgspec.Struct, frozen=True):
    """A student's id and name, with the name of their bot, or None if they have no entry."""

    id: str
    name: str
    bot: str | None
    unclear: bool = False
    """Whether the student may have an entry that the run does not show, and so has no grades yet.

    Unless `absence` says otherwise, an entry has their name but could not be assigned for certain.
    """
    absence: str = ""
    """Why the student's bot is not in the run, if they handed one in, as after disqualification."""
    team: str = ""
    late_days: int | None = None
    """How many days late their work was, before any are excused. None if that is not known."""
    remark: str = ""
    """A sentence on how the work was handed in, for the gradebook and the student's feedback."""
    doubt: str = ""
    """The reason to leave their mark blank, with the cure, or "". Only the organiser sees it."""
    uploads: tuple[str, ...] = ()
    """Names that the course site gave the entry's uploads, by which it takes feedback back."""
    # The rest come from the adjustments file.
    excused_days: int = 0
    points: float | None = None
    reason: str = ""
    is_personal: bool = False
    """Whether an adjustment names this student alone, so that their team must not see it."""

    @classmethod
    def of_entry(cls, bot: str) -> "Enrolment":
        """Return a row for an entry whose student is not known, under the entry's own name."""
        return cls("", bot, bot)


def read_students(folder: Path) -> list[Enrolment] | None:
    """Return the students saved in a folder, in roster order, or None if it has none."""
    path = folder / STUDENTS_NAME
    try:
        return msgspec.json.decode(path.read_bytes(), type=list[Enrolment])
    except FileNotFoundError:
        return None
    except msgspec.DecodeError as error:
        raise ArenaError(f"{path} is damaged ({error}). Run the league again.") from None


def write_students(folder: Path, students: Sequence[Enrolment] | None) -> None:
    """Save a results folder's students, or with None record that it has no roster."""
    if students is None:
        (folder / STUDENTS_NAME).unlink(missing_ok=True)
    else:
        write_text(folder / STUDENTS_NAME, to_json(students), private=True)
