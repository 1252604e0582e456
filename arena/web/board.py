"""Boards: snapshots of the ladder's or the final's results, written by the engine for pages.

Pages read results only through a board, so freezing the ladder just means writing no new board.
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
"""Lists of line-ups, keyed by their division's name."""


class VersionRating(msgspec.Struct):
    """The latest ladder rating of one version of a bot in one division."""

    elo: float | None = None
    low: float | None = None
    high: float | None = None
    matches: int = 0
    gain: Gap | None = None
    """The Elo gained over an earlier version of the bot, whose number is in `gain.other`."""
    gain_matches: int = 0
    """How many matches this version had played when its gain was last measured."""
    gain_is_final: bool = False
    """Whether the gain was measured after the version had played all its matches."""


History = dict[str, dict[str, dict[int, VersionRating]]]
"""The ladder ratings of past and present versions, keyed by bot, division and version number."""


class Board(msgspec.Struct):
    """A snapshot of the ladder's or the final's results, with all that the pages show of them."""

    kind: Kind
    made: float
    summary: Summary
    manifest: Manifest
    lineups: Lineups
    progress: float = 1.0
    """The fraction of the scheduled matches that have been played, from 0 to 1."""
    history: History = {}
    field: str = ""
    """For the final, a hash of the config and entries that it was played with."""


class BoardArchive(Archive):
    """A read-only view of the match database, limited to what one snapshot of results covers."""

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
    """Open the ladder's or the final's match database to read only the matches in `lineups`."""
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
    """Save a board atomically, without the seed, config and folder path, which are private."""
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
    """Return the saved snapshot of results, or None if it is missing or cannot be decoded.

    The engine then writes a new snapshot.
    """
    try:
        packed = board_path(setup, kind).read_bytes()
        return msgspec.msgpack.decode(packed, type=Board, dec_hook=_from_plain)
    except (FileNotFoundError, msgspec.DecodeError):
        return None
