"""The private file beside imported entries, which records whose each is and how it arrived."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import msgspec

from arena.classroom.lateness import UNKNOWN, Timing
from arena.classroom.people import Key, Person
from arena.errors import ArenaError
from arena.files.writing import atomic_file
from arena.submissions.import_notes import FOLDER

_FILE = "students.json"


@dataclass(frozen=True)
class Record(Person):
    """What an import saves about one entry: the student or team behind it, and how it arrived.

    A new field needs a default, so that the files of earlier releases still open.
    """

    members: tuple[Person, ...] = ()
    """A team's members. For one student it is empty, and the record itself describes them."""
    lacks_members: bool = False
    """Whether the download showed that this is a group's work, but not who else is in the group."""
    timing: Timing = UNKNOWN
    uploads: tuple[str, ...] = ()
    """The name of one upload by each author, by which Moodle and Canvas take feedback back."""
    is_old: bool = False
    """Whether a later download of the class had nothing from these people."""

    @property
    def people(self) -> tuple[Person, ...]:
        return self.members or (Person(self.name, self.keys, self.has_namesake),)

    @property
    def identifiers(self) -> frozenset[Key]:
        """All the identifiers of its people."""
        return self.keys.union(*(each.keys for each in self.members))


def read_records(bots: Path) -> dict[str, Record]:
    """Read what `arena import` saved about the entries in the folder `bots`, by entry name."""
    path = bots / FOLDER / _FILE
    try:
        return msgspec.json.decode(path.read_bytes(), type=dict[str, Record])
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (msgspec.DecodeError, UnicodeError) as error:
        raise ArenaError(f"{path} is damaged ({error}). Delete it, and import again.") from None


def write_records(bots: Path, records: Mapping[str, Record]) -> None:
    """Save the records of the entries in the folder `bots`, replacing the old file atomically."""
    with atomic_file(bots / FOLDER / _FILE) as file:
        file.write(msgspec.json.encode(records, order="deterministic"))
