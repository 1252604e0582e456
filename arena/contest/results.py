"""Reading a contest's results: the ladder as it last stood, and any edition of any round."""

import json
import threading
from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from arena.contest.board import FINAL_BOARD, Board, read_board
from arena.contest.records import Records
from arena.contest.records.accounts import Account
from arena.contest.records.editions import Edition
from arena.contest.records.rounds import Round
from arena.contest.setup import SiteSetup
from arena.reports import summarise
from arena.reports.model import Standing
from arena.store import records as stored
from arena.store.archive import Archive, Extent, open_archive

_EDITIONS_IN_MEMORY = 4


@dataclass(eq=False)
class Results:
    """The ladder's or one edition's results in memory, with the indexes that pages need."""

    board: Board
    folder: Path
    cache: dict[object, str] = field(default_factory=dict)
    """Room for whatever is rendered from these results, which is dropped along with them."""

    def archive(self) -> AbstractContextManager[Archive]:
        """Open the stored matches that these results are based on."""
        return open_archive(self.folder, extent=Extent(self.board.manifest, self.board.lineups))

    def name_of(self, account: Account) -> str | None:
        """Return the name that an account has in these results, if it has one."""
        return next((name for name, id in self.board.accounts.items() if id == account.id), None)

    @cached_property
    def lines(self) -> list[dict[str, Standing]]:
        """Each division's ranking, as a dict from a bot's name to its standing."""
        return [{line.bot: line for line in d.ranking} for d in self.board.summary.divisions]

    @cached_property
    def tables(self) -> list[dict[str, list[stored.Lineup]]]:
        """For each division, a dict from a bot's name to the line-ups that it plays in."""
        found: list[dict[str, list[stored.Lineup]]] = []
        for division in self.board.summary.divisions:
            found.append({})
            for line in self.board.lineups[division.name]:
                for bot in line.bots:
                    found[-1].setdefault(bot, []).append(line)
        return found


def board_of(folder: Path, made: float, accounts: Mapping[str, int]) -> Board:
    """Rate a final's stored matches, and return its board."""
    with open_archive(folder) as archive:
        run = archive.manifest
        lineups = {d.name: archive.lineups(d, unrated_too=True) for d in run.divisions}
        return Board("final", made, summarise(archive), run, lineups, accounts=dict(accounts))


class ResultsReader:
    """Reads a contest's results from their files, and keeps the most used in memory."""

    def __init__(self, setup: SiteSetup, records: Records) -> None:
        self._setup, self._records = setup, records
        self._loading = threading.Lock()
        self._ladder = lru_cache(1)(self._read_ladder)
        self._edition = lru_cache(_EDITIONS_IN_MEMORY)(self._read_edition)

    def ladder(self) -> Results | None:
        """Return the ladder, if it has any results, without the entries that have since left."""
        try:
            status = self._setup.ladder_board.stat()
        except FileNotFoundError:
            return None
        absent = self._records.accounts.absent()
        with self._loading:
            return self._ladder((status.st_ino, status.st_mtime_ns), absent)

    def _read_ladder(self, stamp: object, absent: frozenset[int]) -> Results | None:
        if not (board := read_board(self._setup.ladder_board)):
            return None  # the engine writes a new one
        gone = {bot for bot in board.manifest.contestants() if board.accounts.get(bot) in absent}
        return Results(board.without(gone) if gone else board, self._setup.ladder)

    def edition(self, edition: Edition) -> Results:
        folder = self._setup.edition(edition.round, edition.number)
        accounts = tuple((name, id) for id, (name, _) in edition.entries.items())
        with self._loading:
            return self._edition(folder, edition.made, accounts)

    def _read_edition(
        self, folder: Path, made: float, accounts: tuple[tuple[str, int], ...]
    ) -> Results:
        board = read_board(folder / FINAL_BOARD) or board_of(folder, made, dict(accounts))
        return Results(board, folder)

    def rankings(self, rounds: list[Round], names: Mapping[int, str]) -> list[stored.Round]:
        """Return the latest rankings of those rounds that are published, to be put on one scale.

        Each account goes by its name in `names`, so that its progress survives a change of name.
        """
        found = []
        for round in rounds:
            if round.edition and (edition := self._records.editions.latest(round)):
                path = self._setup.edition(round.position, edition.number) / "report.json"
                renamed = {old: names.get(id, old) for id, (old, _) in edition.entries.items()}
                divisions = [_renamed(each, renamed) for each in _divisions_in(path, edition.made)]
                found.append(stored.Round(round.name, 0, divisions))
        return found


@lru_cache(100)
def _divisions_in(report: Path, made: float) -> list[dict[str, Any]]:
    return list(json.loads(report.read_bytes())["divisions"])


def _renamed(division: dict[str, Any], names: Mapping[str, str]) -> dict[str, Any]:
    ranking = [line | {"bot": names.get(line["bot"], line["bot"])} for line in division["ranking"]]
    return division | {"ranking": ranking}
