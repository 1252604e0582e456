"""The register: a private file beside the entries that records whose each imported entry is."""

from collections.abc import Mapping
from pathlib import Path

import msgspec

from arena.errors import ArenaError
from arena.files.writing import atomic_file
from arena.submissions.students.people import Person

FOLDER = ".arena-import"
_FILE = "students.json"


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
