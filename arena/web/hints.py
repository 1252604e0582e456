"""Hints of copying between the active versions. The organiser's page asks, and the engine looks."""

from collections.abc import Mapping

import msgspec

from arena.copying import Hint
from arena.files.writing import atomic_file
from arena.match.seeds import hashed
from arena.web.records.uploads import Upload, active_among
from arena.web.setup import SiteSetup

ASKED_SETTING = "hints asked for"
_NAME = "hints.json"


class Hints(msgspec.Struct):
    answers: str = ""
    """The `field_of` that they were asked for."""
    found: list[Hint] = []


def field_of(setup: SiteSetup, uploads: Mapping[str, list[Upload]]) -> str:
    """A hash of the config and of which versions are active."""
    active = filter(None, map(active_among, uploads.values()))
    return hashed(setup.league.text, sorted(upload.key for upload in active)).hex()


def read_hints(setup: SiteSetup) -> Hints:
    try:
        return msgspec.json.decode((setup.site / _NAME).read_bytes(), type=Hints)
    except (FileNotFoundError, msgspec.DecodeError):
        return Hints()


def write_hints(setup: SiteSetup, hints: Hints) -> None:
    with atomic_file(setup.site / _NAME, durable=True) as file:
        file.write(msgspec.json.encode(hints))
