"""Reading a store's tables: its runs, rounds, versions, schedules and matches."""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

import msgspec

from arena.games import Game, Rules
from arena.match import seeds
from arena.match.rows import DealLuck, MatchRow, decode_faults, decode_numbers, seated
from arena.plugins.entrant import Entrant
from arena.store.match import StoredMatch
from arena.store.records import (
    Division,
    Grade,
    Lineup,
    Manifest,
    Round,
    Version,
    bot_in,
    decode_names,
)

_DEALS_AT_ONCE = 2000
_COLUMNS = ", ".join(MatchRow._fields)
_OF_DEALS = "lineup = ? AND deal >= ? AND deal < ?"
_decode_versions = msgspec.json.Decoder(tuple[int, ...]).decode


class Reader:
    """Queries on an open store, for its runs, rounds, versions, schedules and matches."""

    def __init__(self, path: Path, connection: sqlite3.Connection) -> None:
        self.path = path
        self._connection = connection
        self._games: dict[int, tuple[Game, Rules]] = {}

    def _first(self, query: str, *values: object) -> Any:
        """Run a query and return the first column of its first row, or None if it has no rows."""
        row = self._connection.execute(query, values).fetchone()
        return row[0] if row else None

    def meta(self, name: str) -> str | None:
        """Return the value stored under `name` in the store's key-value table, or None."""
        value: str | None = self._first("SELECT value FROM meta WHERE name = ?", name)
        return value

    def is_revealed(self, seed: str) -> bool:
        """Return whether the organiser has made this secret seed public."""
        return self.meta("revealed") == seed

    def run(self, number: int | None = None) -> Manifest | None:
        """Return the manifest of run `number`, by default the latest, or None if there is none."""
        stored = self._first(
            "SELECT manifest FROM runs WHERE id = coalesce(?, id) ORDER BY id DESC", number
        )
        return None if stored is None else msgspec.json.decode(stored, type=Manifest)

    def latest_run(self) -> int | None:
        number: int | None = self._first("SELECT max(id) FROM runs")
        return number

    def runs(self) -> Iterator[Manifest]:
        """Yield the manifest of every run, the latest first."""
        for (stored,) in self._connection.execute("SELECT manifest FROM runs ORDER BY id DESC"):
            yield msgspec.json.decode(stored, type=Manifest)

    def schedules(self) -> Iterator[tuple[Manifest, Division]]:
        """Yield, for each stored schedule, the last run that played it and that run's division.

        The latest runs come first.
        """
        seen = set()
        for manifest in self.runs():
            for division in manifest.divisions:
                if division.schedule not in seen:
                    seen.add(division.schedule)
                    yield manifest, division

    def rounds(self) -> list[Round]:
        """Return the runs that were saved as named rounds, oldest first."""
        stored = self._connection.execute("SELECT name, run, rankings FROM rounds ORDER BY id")
        return [Round(name, run, msgspec.json.decode(text)) for name, run, text in stored]

    def version(self, bot: str, number: int) -> Version:
        entrant, arrival, replaces = self._connection.execute(
            "SELECT entrant, arrival, rowid > (SELECT min(rowid) FROM versions WHERE bot = :bot) "
            "FROM versions WHERE bot = :bot AND number = :number",
            {"bot": bot, "number": number},
        ).fetchone()
        return Version(msgspec.json.decode(entrant, type=Entrant), number, arrival, bool(replaces))

    def steps(self, division: Division) -> Iterator[list[Lineup]]:
        """Yield a division's stored schedule, as a list of seatings for each planned batch."""
        stored = self._connection.execute(
            "SELECT step, id, bots, versions, dice, label, first, deals "
            "FROM schedule JOIN lineups ON id = lineup WHERE schedule = ? ORDER BY position",
            (division.schedule,),
        )
        for _, lines in groupby(stored, key=lambda line: line[0]):
            yield [
                Lineup(id, decode_names(bots), _decode_versions(versions), dice, label, range(a, b))
                for _, id, bots, versions, dice, label, a, b in lines
            ]

    def lineups_behind(self, grade: Grade) -> list[Lineup]:
        """Return the line-ups that a grade was played in, each with all the deals that count.

        At a table of three or more, a line-up may have played only some of those deals.
        """
        steps = self.steps(grade.played) if grade.played else ()
        distinct = {line.id: line for step in steps for line in step}
        return [line.with_deals(range(grade.deals)) for line in distinct.values()]

    def rows(self, lineup: Lineup, *, broken_deals_too: bool = False) -> Iterator[list[MatchRow]]:
        """Yield the stored matches of the bots at one table, in batches and in schedule order.

        The matches that share a set of dice (a deal) stay together. A deal that lacks some of them
        is left out, unless `broken_deals_too` is set.
        """
        players = len(lineup.bots)
        query = f"SELECT {_COLUMNS} FROM matches WHERE {_OF_DEALS} ORDER BY deal, rotation"
        for first in lineup.deals[::_DEALS_AT_ONCE]:
            end = min(first + _DEALS_AT_ONCE, lineup.deals.stop)
            rows = list(
                map(MatchRow._make, self._connection.execute(query, (lineup.id, first, end)))
            )
            if len(rows) != (end - first) * players and not broken_deals_too:
                stored = Counter(row.deal for row in rows)
                rows = [row for row in rows if stored[row.deal] == players]
            if rows:
                yield rows

    def rows_of_deal(self, lineup: Lineup, deal: int) -> list[MatchRow]:
        """Return the matches that these bots played with one set of dice, by seat rotation.

        Return an empty list unless all of them are stored.
        """
        return next(self.rows(lineup.with_deals(range(deal, deal + 1))), [])

    def faulted_rows(self, lineup: Lineup) -> Iterator[MatchRow]:
        """Yield the line-up's stored matches in which a bot had a fault, by deal and rotation."""
        query = f"""
            SELECT {_COLUMNS} FROM matches INDEXED BY faulted
            WHERE {_OF_DEALS} AND faults IS NOT NULL ORDER BY deal, rotation
        """
        asked = lineup.id, lineup.deals.start, lineup.deals.stop
        return map(MatchRow._make, self._connection.execute(query, asked))

    def stored_deals(self, lineup: Lineup) -> Iterator[int]:
        """Yield, in order, the numbers of the sets of dice that these bots have fully played."""
        query = f"SELECT deal FROM matches WHERE {_OF_DEALS} GROUP BY deal HAVING count(*) = ?"
        asked = lineup.id, lineup.deals.start, lineup.deals.stop, len(lineup.bots)
        return (deal for (deal,) in self._connection.execute(query, asked))

    def played_without_a_gap(self, lineup: Lineup) -> Lineup:
        """Return the line-up with its deals cut off at the first one that is not stored."""
        pairs = zip(lineup.deals, self.stored_deals(lineup), strict=False)
        return lineup.with_deals(lineup.deals[: sum(due == stored for due, stored in pairs)])

    def luck(self, lineup: Lineup, version: int) -> list[DealLuck]:
        """Return the stored figures for how much each set of dice helped the bots at one table.

        They come in schedule order, and include only those measured with this `version` of the
        game's measure of luck.
        """
        query = (
            f"SELECT lineup, deal, packed FROM luck WHERE {_OF_DEALS} AND version = ? ORDER BY 2"
        )
        asked = lineup.id, lineup.deals.start, lineup.deals.stop, version
        return list(map(DealLuck._make, self._connection.execute(query, asked)))

    def match(self, division: Division, lineup: Lineup, row: MatchRow) -> StoredMatch:
        """Decode a row of the store into a StoredMatch, with its id, seats and rules."""
        if division.schedule not in self._games:
            self._games[division.schedule] = division.game_and_rules()
        key = seeds.deal_key(lineup.dice, row.deal)
        deal, turn = seeds.deal_id(key, lineup.label), row.rotation
        return StoredMatch(
            seeds.match_id(deal, turn),
            deal,
            division,
            *self._games[division.schedule],
            tuple(map(bot_in, seated(lineup.bots, turn))),
            lineup.versions[turn:] + lineup.versions[:turn],
            tuple(row.places),
            decode_numbers(row.moves),
            decode_faults(row.faults) if row.faults else (),
            key,
        )


def joined(steps: Iterable[Iterable[Lineup]]) -> list[Lineup]:
    """Flatten a schedule's batches into one list, merging entries that continue one table's play.

    Two entries merge if they have the same bots and consecutive ranges of deals (sets of dice).
    """
    lines: list[Lineup] = []
    latest: dict[int, int] = {}
    for step in steps:
        for line in step:
            at = latest.get(line.id)
            if at is not None and lines[at].deals.stop == line.deals.start:
                lines[at] = line.with_deals(range(lines[at].deals.start, line.deals.stop))
            else:
                latest[line.id] = len(lines)
                lines.append(line)
    return lines
