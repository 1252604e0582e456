"""A board: all that the pages show of the ladder or the final, prepared ahead by the engine.

The pages read no result but through a board, so a board that stands still is a freeze.
"""

import contextlib
import dataclasses
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

import msgspec

from arena.files.writing import atomic_file
from arena.games import Game
from arena.games.registry import find_game
from arena.reports.model import Gap, Summary
from arena.store.archive import Archive
from arena.store.database import STORE_NAME, connect_to_read
from arena.store.records import Division, Lineup, Manifest
from arena.web.setup import SiteSetup

Kind = Literal["ladder", "final"]
Lineups = dict[str, list[Lineup]]
"""By division."""


class VersionRating(msgspec.Struct):
    """How one version last stood in one division."""

    elo: float | None = None
    low: float | None = None
    high: float | None = None
    matches: int = 0
    gain: Gap | None = None
    """Over the version that `gain.other` numbers."""
    gain_matches: int = 0
    gain_is_final: bool = False


History = dict[str, dict[str, dict[int, VersionRating]]]
"""By bot, division and version."""


class Board(msgspec.Struct):
    kind: Kind
    made: float
    summary: Summary
    manifest: Manifest
    lineups: Lineups
    progress: float = 1.0
    """The share of its matches that have been played."""
    history: History = {}
    field: str = ""
    """For the final, a hash of its config and entries."""


class BoardArchive(Archive):
    """A store as one board has it: that run, and only those deals."""

    def __init__(
        self, folder: Path, connection: sqlite3.Connection, manifest: Manifest, lineups: Lineups
    ) -> None:
        self._manifest, self._lineups = manifest, lineups
        super().__init__(folder, connection, None)

    def run(self, number: int | None = None) -> Manifest:
        return self._manifest

    def steps(self, division: Division) -> Iterator[list[Lineup]]:
        yield self._lineups[division.name]


@contextlib.contextmanager
def open_board(
    setup: SiteSetup, kind: Kind, manifest: Manifest, lineups: Lineups
) -> Iterator[Archive]:
    folder = setup.folder if kind == "final" else setup.ladder
    with contextlib.closing(connect_to_read(folder / STORE_NAME)) as connection:
        yield BoardArchive(folder, connection, manifest, lineups)


def board_path(setup: SiteSetup, kind: Kind) -> Path:
    return setup.site / f"{kind}.board"


def _plain(value: range | Game) -> object:
    return (value.start, value.stop) if isinstance(value, range) else value.name


def _from_plain(kind: type[Any], value: Any) -> range | Game:
    return range(*value) if kind is range else find_game(value)


def write_board(setup: SiteSetup, board: Board) -> None:
    """Less the seed, the config and the folder's path, which no page may show."""
    replace, summary, origin = dataclasses.replace, board.summary, board.summary.origin
    summary = replace(
        summary,
        divisions=tuple(replace(division, featured=()) for division in summary.divisions),
        origin=origin and replace(origin, seed=None, config_text="", folder=summary.name),
    )
    manifest = msgspec.structs.replace(board.manifest, seed="", config_text="", secret=True)
    board = msgspec.structs.replace(board, summary=summary, manifest=manifest)
    packed = msgspec.msgpack.encode(board, enc_hook=_plain)
    with atomic_file(board_path(setup, board.kind), durable=True) as file:
        file.write(packed)


def read_board(setup: SiteSetup, kind: Kind) -> Board | None:
    """None if there is none, or only one that this Arena cannot read. The engine makes another."""
    try:
        packed = board_path(setup, kind).read_bytes()
        return msgspec.msgpack.decode(packed, type=Board, dec_hook=_from_plain)
    except (FileNotFoundError, msgspec.DecodeError):
        return None
