"""Hints of copying between the active versions. The organiser's page asks, and the engine looks."""

import io
from collections.abc import Mapping

import msgspec

from arena.copying import Hint
from arena.match.seeds import hashed
from arena.web.disk import write_durably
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
    write_durably(io.BytesIO(msgspec.json.encode(hints)), setup.site / _NAME)
