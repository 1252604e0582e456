"""Read a division's stored matches into arrays in one pass, keeping only a few bytes of each."""

import hashlib
import math
import re
from array import array
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import cycle

import numpy as np
from numpy.typing import NDArray

from arena.match import Fault
from arena.match.rows import MatchRow, decode_numbers
from arena.rating import Results, field_weights
from arena.store.database import DamagedStore
from arena.store.match import StoredMatch
from arena.store.reader import Reader
from arena.store.records import Division, Lineup

_NUMBERS_AT_ONCE = 1 << 16
_GROUPS_PER_KIND = 3
_PARTICULARS = re.compile(r"0x[0-9a-f]+|\d+")


@dataclass
class FaultCount:
    """The number of times a bot made similar faults, with the first such fault and its match."""

    example: Fault
    match: StoredMatch
    count: int = 0


class Tally:
    """The places, totals and faults of a division's matches, read from the store into arrays.

    Bots are numbered as in `names`. Arrays of deals are in schedule order.

    Attributes:
        deals: Each deal's number within its line-up.
        tables: The bots in each deal's line-up, of shape (deals, seats).
        by_seat: Places, of shape (deals, rotations, seats).
        sound: Whether each match was free of faults, of shape (deals, rotations).
        totals: For each bot: decisions, CPU microseconds, and then the game's counters.
        faults: Each bot's fault counts, by kind and then by message. Once a kind has a few distinct
            messages, the rest are counted together under None.
        results: Every deal's places, as `arena.rating` takes them.
        counted: The indices of the deals that are evidence. If a line-up rolled no dice and made
            the same moves in every deal, only its first deal is.
        evidence: The `results` of those deals, to which the ratings are fitted.
        digest: A hash of every move and place, for comparing two runs.
    """

    def __init__(
        self, store: Reader, division: Division, names: Sequence[str], lineups: Sequence[Lineup]
    ) -> None:
        self._store, self._division, self._lineups = store, division, lineups
        self.game = division.game_and_rules()[0]
        self.names = names
        self.totals = np.zeros((len(self.names), 2 + len(self.game.counters)), dtype=np.int64)
        self.faults: list[dict[str, dict[str | None, FaultCount]]] = [{} for _ in self.names]
        self._number = {name: number for number, name in enumerate(self.names)}
        self._digest = hashlib.sha256()
        self._lines, self._deals, self._tables = array("i"), array("i"), array("i")
        self._places = bytearray()
        self._faulted = array("q")
        self._luck = bytearray()
        self._pending = array("q")
        self._summed_deals = 0

        repeats = array("q")
        for line, lineup in enumerate(lineups):
            first, is_alike, opening = len(self._deals), True, list[MatchRow]()
            for rows in store.rows(lineup):
                self._add(line, lineup, rows)
                opening = opening or rows[: division.players]
                is_alike = is_alike and all(
                    a.moves == b.moves for a, b in zip(rows, cycle(opening))
                )
            later = range(first + 1, len(self._deals))
            played = (store.match(division, lineup, row) for row in opening)
            if later and is_alike and not any(match.rolls_dice() for match in played):
                repeats.extend(later)
        self._sum_pending()

        seats = division.players
        self.digest = self._digest.hexdigest()[:32]
        self.deals = np.asarray(self._deals, dtype=np.int32)
        self.tables = np.asarray(self._tables, dtype=np.int32).reshape(-1, seats)
        self.by_seat = np.frombuffer(self._places, dtype=np.int8).reshape(-1, seats, seats)
        self.sound = np.ones(self.by_seat.shape[:2], dtype=np.bool_)
        self.sound.ravel()[np.asarray(self._faulted, dtype=np.int64)] = False
        self.results = Results(
            len(self.names),
            self.tables,
            self._by_bot(),
            self._clusters(),
            division.score,
            self._luck_by_deal(),
            field_weights(self.tables) if division.design == "adaptive" else None,
        )
        self.counted = np.delete(np.arange(len(self.deals)), np.asarray(repeats, dtype=np.int64))
        self.evidence = self.results.of_deals(self.counted) if repeats else self.results
        if repeats and division.design == "adaptive":
            self.evidence = replace(self.evidence, weights=field_weights(self.evidence.tables))

    def match(self, deal: int, rotation: int) -> StoredMatch:
        """Read one full match from the database, given its (deal, rotation) index in the arrays."""
        lineup = self._lineups[self._lines[deal]]
        row = self._store.rows_of_deal(lineup, self._deals[deal])[rotation]
        return self._store.match(self._division, lineup, row)

    def _add(self, line: int, lineup: Lineup, rows: list[MatchRow]) -> None:
        seats = self._division.players
        deals = len(rows) // seats
        for number, row in enumerate(rows, len(self._deals) * seats):
            self._pending.extend(decode_numbers(row.tally))
            self._places += row.places
            if row.faults:
                self._faulted.append(number)
                self._count_faults(lineup, row)
        self._digest.update(b"".join([row.moves + row.places for row in rows]))
        self._deals.extend([row.deal for row in rows[::seats]])
        self._lines.extend([line] * deals)
        self._tables.extend([self._number[name] for name in lineup.bots] * deals)
        if self._division.luck:
            self._add_luck(lineup, [row.deal for row in rows[::seats]])
        if len(self._pending) > _NUMBERS_AT_ONCE:
            self._sum_pending()

    def _add_luck(self, lineup: Lineup, deals: list[int]) -> None:
        """Read from the database how much the dice helped these bots in `deals`, for the ratings.

        Matches that an interrupted run did not measure get zero luck, which biases no rating.
        """
        seats = self._division.players
        none = bytes(4 * (math.comb(seats, 2) + seats))
        asked = lineup.with_deals(range(deals[0], deals[-1] + 1))
        measured = {each.deal: each.packed for each in self._store.luck(asked, self._division.luck)}
        if any(len(packed) != len(none) for packed in measured.values()):
            raise DamagedStore(self._store.path, "a deal has the wrong luck")
        self._luck += b"".join([measured.get(deal, none) for deal in deals])

    def _luck_by_deal(self) -> NDArray[np.float32] | None:
        if not self._division.luck:
            return None
        pairs = math.comb(self._division.players, 2)
        luck = np.frombuffer(self._luck, dtype="<f4").reshape(-1, pairs + self._division.players)
        wanted = luck[:, pairs:] if self._division.score == "wins" else luck[:, :pairs]
        return np.asarray(np.nan_to_num(wanted), dtype=np.float32)

    def _sum_pending(self) -> None:
        """Add the buffered per-seat numbers to each bot's `totals`, and empty the buffer."""
        seats, width = self._division.players, self.totals.shape[1]
        tables = np.array(self._tables[self._summed_deals * seats :], dtype=np.int32)
        if (
            len(self._pending) != len(tables) * seats * width
            or len(self._places) != len(self._tables) * seats
        ):
            raise DamagedStore(self._store.path, "a match has the wrong seats")
        numbers = np.array(self._pending, dtype=np.int64).reshape(-1, seats, seats, width)
        by_bot = sum(np.roll(numbers[:, turn], turn, axis=1) for turn in range(seats))
        np.add.at(self.totals, tables.reshape(-1, seats), by_bot)
        self._pending = array("q")
        self._summed_deals = len(self._deals)

    def _count_faults(self, lineup: Lineup, row: MatchRow) -> None:
        for name, fault in row.faults_of(lineup.bots):
            alike = self.faults[self._number[name]].setdefault(fault.kind, {})
            wording: str | None = _PARTICULARS.sub("0", fault.detail[:200])
            if wording not in alike and len(alike) >= _GROUPS_PER_KIND:
                wording = None
            if wording not in alike:
                alike[wording] = FaultCount(fault, self._store.match(self._division, lineup, row))
            alike[wording].count += 1

    def _by_bot(self) -> NDArray[np.int8]:
        """Return every match's finishing places, with a column for each bot, not each seat."""
        turns = range(self._division.players)
        return np.stack([np.roll(self.by_seat[:, turn], turn, axis=1) for turn in turns], axis=1)

    def _clusters(self) -> NDArray[np.int32]:
        """Label the deals (sets of matches on the same dice) so that dependent ones share a number.

        The ratings' intervals need this. Deals may depend on each other if they share dice, or
        share a randomly sampled group of bots.
        """
        number_of: dict[bytes, int] = {}
        dice = [number_of.setdefault(lineup.dice, len(number_of)) for lineup in self._lineups]
        alike = np.array(dice, dtype=np.int64)[np.asarray(self._lines, dtype=np.int32)]
        if self._division.design != "sampled":
            alike = alike << 32 | self.deals
        return np.unique(alike, return_inverse=True)[1].astype(np.int32)
