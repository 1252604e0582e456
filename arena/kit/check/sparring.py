"""Matches against the house bots, under the league's own referee."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from arena.hosting.pool import Conditions
from arena.kit.check.meter import MeteredPool
from arena.match import Fault, Match, Table
from arena.match.seeds import deal_key, dice_key, table_key
from arena.plugins.entrant import Entrant
from arena.runner.referee import Referee

_SEED = "check"
_BATCH_SECONDS = 1.0
_BUSY_MACHINE = 8
_STRIKES_IN_A_BATCH = 1  # each may take seconds


@dataclass(frozen=True, eq=False)
class SparringMatch:
    """One match. Its table and its number fix the dice, the seat and the opponents."""

    table: Table
    number: int
    seat: int
    played: Match

    @property
    def fault(self) -> Fault | None:
        return next((fault for fault in self.played.faults if fault.seat == self.seat), None)

    @property
    def struck(self) -> bool:
        return any(fault.is_strike for fault in self.played.faults)


class Sparring:
    def __init__(
        self, pool: MeteredPool, conditions: Conditions, partners: Mapping[str, Sequence[Entrant]]
    ) -> None:
        """`partners` are by game."""
        self.pool, self._conditions, self._partners = pool, conditions, partners
        self.matches: list[SparringMatch] = []
        """All that have been played, repeats included."""
        self.seconds = 0.0
        """What play has cost. It is the bot's own time, unless the clock has run far ahead of that,
        so that a busy machine plays the same matches as an idle one."""
        self.seconds_on_strikes = 0.0
        self._seconds_a_match: dict[str, float] = {}

    def batch_size(self, table: Table) -> int:
        seconds = self._seconds_a_match.get(table.name, _BATCH_SECONDS)
        return max(int(_BATCH_SECONDS / (seconds + 1e-9)), 1)

    def play(self, table: Table, numbers: Sequence[int]) -> list[SparringMatch]:
        """Side by side, as a league plays them. After two strikes the rest are left out."""
        bot, partners = self.pool.bot, self._partners[table.game]
        dice = dice_key(table_key(_SEED, table), [str(table.players)])
        referee = Referee(self.pool, *table.game_and_rules(), self._conditions)
        seated = []
        for number in numbers:
            turn, seat = divmod(number, table.players)
            # A house bot can be trusted with several seats, which saves starting a host for each.
            queues = [referee.queue(partners[turn % len(partners)], 0)] * table.players
            queues[seat] = referee.queue(bot, seat)
            seated.append((seat, referee.seat(deal_key(dice, number), queues)))

        began = time.monotonic()
        with self.pool.batch():
            played = referee.play([[match] for _, match in seated], _STRIKES_IN_A_BATCH)
        elapsed = time.monotonic() - began

        matches, used = [], 0.0
        for number, (seat, match), ended in zip(numbers, seated, played, strict=True):
            if ended:
                matches.append(SparringMatch(table, number, seat, match))
                own = match.seats[seat]
                self.pool.usage.note("match_seconds", own.seconds)
                used += own.seconds + own.asleep
        seconds = max(used, elapsed / _BUSY_MACHINE)
        self._seconds_a_match[table.name] = seconds / len(matches)
        self.seconds += seconds
        self.seconds_on_strikes += elapsed * any(match.struck for match in matches)
        self.matches += matches
        return matches
