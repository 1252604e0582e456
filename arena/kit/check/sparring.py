"""A check's practice matches against the house bots, run by the league's own referee."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from arena.games import Game, Rules
from arena.hosting.pool import Conditions
from arena.kit.check.meter import MeteredPool
from arena.match import Fault, Table
from arena.match.rows import MatchRow, decode_faults, decode_numbers
from arena.match.seeds import deal_key, dice_key, table_key
from arena.plugins.entrant import Entrant
from arena.runner.referee import Referee

_SEED = "check"
_BATCH_SECONDS = 1.0
_RELOADING_SECONDS, _LEAST_TO_SHARE_A_HOST = 8.0, 4
_BUSY_MACHINE = 8  # how many times slower than the bot's own time a busy machine may run
_STRIKES_IN_A_BATCH = 1  # kept low, since each strike may take seconds


class Seating(NamedTuple):
    """The dice, seat and opponent of one test match, which are enough to play it again."""

    key: bytes
    """The key to the match's dice."""
    seat: int
    """The seat of the bot being checked."""
    partner: int = 0
    """Which house bot has the other seats. The first is `random`."""


@dataclass(frozen=True, eq=False)
class SparringMatch:
    """One finished match of the bot being checked. It can be replayed as a `Transcript`."""

    table: Table
    seating: Seating
    moves: Sequence[int]
    faults: Sequence[Fault]

    @property
    def game(self) -> Game:
        return self.table.game_and_rules()[0]

    @property
    def rules(self) -> Rules:
        return self.table.game_and_rules()[1]

    @property
    def players(self) -> int:
        return self.table.players

    @property
    def key(self) -> bytes:
        return self.seating.key

    @property
    def fault(self) -> Fault | None:
        """The checked bot's fault in this match, or None."""
        return next((fault for fault in self.faults if fault.seat == self.seating.seat), None)

    @property
    def struck(self) -> bool:
        """Whether any seat had a strike: a timeout, crash or memory fault."""
        return any(fault.is_strike for fault in self.faults)


class Sparring:
    """Plays practice matches of the bot being checked against Arena's built-in bots.

    It keeps the matches and the time that they took.
    """

    def __init__(
        self, pool: MeteredPool, conditions: Conditions, partners: Mapping[str, Sequence[Entrant]]
    ) -> None:
        """`partners` maps each game's name to the house bots to play against, `random` first."""
        self.pool, self._conditions, self._partners = pool, conditions, partners
        self.matches: list[SparringMatch] = []
        """Every match played so far, including those played a second time."""
        self.seconds = 0.0
        """The time that play has cost so far.

        This is the bot's own time, so that a busy machine plays the same matches as an idle one. A
        share of the wall-clock time counts instead if that has run far ahead.
        """
        self.seconds_on_strikes = 0.0
        """The wall-clock time spent on batches in which there was a strike."""
        self.restarts = 0
        """How often the bot's process was lost in a batch in which the bot had no fault."""
        self._seconds_a_match: dict[str, float] = {}

    def batch_size(self, table: Table) -> int:
        """Return how many matches at this table fit in about a second: 1 until one is timed.

        A bot that is slow to load gets few at once, in case it must be loaded again for each.
        """
        seconds = self._seconds_a_match.get(table.name, _BATCH_SECONDS)
        most = max(
            int(_RELOADING_SECONDS / (self.pool.load_seconds + 1e-9)), _LEAST_TO_SHARE_A_HOST
        )
        return min(max(int(_BATCH_SECONDS / (seconds + 1e-9)), 1), most)

    def seatings(self, table: Table, numbers: Sequence[int]) -> list[Seating]:
        """Return a table's numbered practice matches, which go through every seat and house bot."""
        dice = dice_key(table_key(_SEED, table), [str(table.players)])
        partners, seats = len(self._partners[table.game]), table.players
        return [Seating(deal_key(dice, n), n % seats, n // seats % partners) for n in numbers]

    def add_qualifying(self, table: Table, key: bytes, row: MatchRow) -> SparringMatch:
        """Record a match of the league's qualifier, and return it."""
        seat, numbers = -row.rotation % table.players, decode_numbers(row.tally)
        seconds = numbers[seat * len(numbers) // table.players + 1] / 1e6
        self.pool.usage.note("match_seconds", seconds)
        self.seconds += seconds
        faults = decode_faults(row.faults) if row.faults else ()
        match = SparringMatch(table, Seating(key, seat), decode_numbers(row.moves), faults)
        self.matches.append(match)
        return match

    def play(self, table: Table, seatings: Sequence[Seating]) -> list[SparringMatch]:
        """Play these matches side by side, as a league does, and return them.

        After two timeouts, crashes or memory faults, the rest are skipped and are not returned.
        """
        bot, partners = self.pool.bot, self._partners[table.game]
        referee = Referee(self.pool, *table.game_and_rules(), self._conditions)
        seated = []
        for key, seat, partner in seatings:
            # A house bot can be trusted with several seats, which saves starting a host for each.
            queues = [referee.queue(partners[partner], 0)] * table.players
            queues[seat] = referee.queue(bot, seat)
            seated.append((seat, referee.seat(key, queues)))

        reloading = self.pool.timesheet.reloading
        began, before = time.monotonic(), reloading[bot.name]
        sharing = self.pool.sharing(bot, table.game)
        failed_batches = sharing.failed_batches
        try:
            with self.pool.batch():
                played = referee.play([[match] for _, match in seated], _STRIKES_IN_A_BATCH)
        finally:  # the restarts may be the very reason why the check's time ran out
            if faultless := not any(match.faults for _, match in seated):
                self.restarts += sum(q.losses for q in {m.seats[s].queue for s, m in seated})
                self.restarts -= sharing.failed_batches - failed_batches  # no bot must take batches
        elapsed = time.monotonic() - began

        matches, used = [], 0.0
        for seating, (seat, match), ended in zip(seatings, seated, played, strict=True):
            if ended:
                matches.append(SparringMatch(table, seating, match.moves, match.faults))
                own = match.seats[seat]
                self.pool.usage.note("match_seconds", own.seconds)
                used += own.seconds + own.asleep
        used += (reloading[bot.name] - before) * faultless
        seconds = max(used, elapsed / _BUSY_MACHINE)
        self._seconds_a_match[table.name] = seconds / len(matches)
        self.seconds += seconds
        self.seconds_on_strikes += elapsed * any(match.struck for match in matches)
        self.matches += matches
        return matches
