"""Boards: snapshots of the ladder's or a final's results, written by the engine for the pages.

Pages read results only through a board, so freezing the ladder just means writing no new board. An
edition's board is kept for ever, so give a default to any new field of it, or of `Summary`.
"""

import dataclasses
from collections.abc import Set
from pathlib import Path
from typing import Any, Literal

import msgspec

from arena.files.writing import atomic_file
from arena.games import Game
from arena.games.registry import find_game
from arena.reports.model import DivisionSummary, Gap, Standing, Summary
from arena.store.records import Lineup, Manifest

FINAL_BOARD = "final.board"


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

    kind: Literal["ladder", "final"]
    made: float
    summary: Summary
    manifest: Manifest
    lineups: dict[str, list[Lineup]]
    """Each division's line-ups, by its name."""
    progress: float = 1.0
    """The fraction of the scheduled matches that have been played, from 0 to 1."""
    history: History = {}
    accounts: dict[str, int] = {}
    """The id of each contestant's account, by the name that it has here."""

    def without(self, bots: Set[str]) -> "Board":
        """Return the board without these bots. The ranks close up, and no rating changes."""
        summary, run, replace = self.summary, self.manifest, msgspec.structs.replace
        summary = dataclasses.replace(
            summary,
            divisions=tuple(_division_without(each, bots) for each in summary.divisions),
            excluded=tuple(out for out in summary.excluded if out.bot not in bots),
        )
        run = replace(
            run,
            entrants=tuple(each for each in run.entrants if each.name not in bots),
            excluded=summary.excluded,
            versions={bot: number for bot, number in run.versions.items() if bot not in bots},
        )
        lineups = {
            d: [x for x in own if bots.isdisjoint(x.bots)] for d, own in self.lineups.items()
        }
        accounts = {bot: id for bot, id in self.accounts.items() if bot not in bots}
        return replace(self, summary=summary, manifest=run, lineups=lineups, accounts=accounts)


def _division_without(division: DivisionSummary, bots: Set[str]) -> DivisionSummary:
    gone = [line for line in division.ranking if line.bot in bots]

    def closed_up(line: Standing) -> Standing:
        if not (line.rank and line.rank_low and line.rank_high):
            return line
        ranks = [each.rank for each in gone if each.rank and each.group == line.group]
        rank = line.rank - sum(each < line.rank for each in ranks)
        return dataclasses.replace(
            line,
            rank=rank,
            rank_low=min(rank, line.rank_low - sum(each < line.rank_low for each in ranks)),
            rank_high=max(rank, line.rank_high - sum(each <= line.rank_high for each in ranks)),
            meetings={bot: met for bot, met in line.meetings.items() if bot not in bots},
            lead=line.lead if line.lead and line.lead.other not in bots else None,
        )

    ranking = tuple(closed_up(line) for line in division.ranking if line.bot not in bots)
    chasers = tuple(gap for gap in division.chasers if gap.other not in bots)
    if gone and gone[0] is division.ranking[0]:  # of the new leader's gaps, only one is known
        chasers = tuple(line.lead for line in ranking[:1] if line.lead)
    cycles = tuple(cycle for cycle in division.cycles if bots.isdisjoint(cycle))
    return dataclasses.replace(division, ranking=ranking, chasers=chasers, cycles=cycles)


def _plain(value: range | Game) -> object:
    return (value.start, value.stop) if isinstance(value, range) else value.name


def _from_plain(kind: type[Any], value: Any) -> range | Game:
    return range(*value) if kind is range else find_game(value)


def write_board(path: Path, board: Board) -> None:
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
    with atomic_file(path, durable=True) as file:
        file.write(packed)


def read_board(path: Path) -> Board | None:
    """Return a saved board, or None if it is missing or cannot be decoded."""
    try:
        return msgspec.msgpack.decode(path.read_bytes(), type=Board, dec_hook=_from_plain)
    except (FileNotFoundError, msgspec.DecodeError):
        return None
