"""The file that lists bots suspected of copying, which the engine writes for the organiser.

The organiser's page requests the list.
"""

from collections.abc import Mapping

import msgspec

from arena.classroom.hints import Hint
from arena.contest.records.uploads import Upload
from arena.contest.setup import SiteSetup
from arena.files.writing import atomic_file
from arena.match.seeds import hashed

ASKED_SETTING = "hints asked for"
_NAME = "hints.json"


class Hints(msgspec.Struct):
    """The signs of copying that were found among the contestants' active bots at one time."""

    answers: str = ""
    """The `field_of` hash of the config and active versions that the hints were requested for."""
    found: list[Hint] = []


def field_of(setup: SiteSetup, active: Mapping[str, Upload]) -> str:
    """Return a hash of the config and the active versions, which changes when either does."""
    return hashed(setup.league.text, sorted((name, u.key) for name, u in active.items())).hex()


def read_hints(setup: SiteSetup) -> Hints:
    """Return the saved hints of copying, or empty hints if none can be read."""
    try:
        return msgspec.json.decode((setup.site / _NAME).read_bytes(), type=Hints)
    except (FileNotFoundError, msgspec.DecodeError):
        return Hints()


def write_hints(setup: SiteSetup, hints: Hints) -> None:
    with atomic_file(setup.site / _NAME, durable=True) as file:
        file.write(msgspec.json.encode(hints))
