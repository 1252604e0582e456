"""Matches against the house bots, under the league's own referee."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from arena.hosting.limits import STRIKE_KINDS
from arena.hosting.pool import Conditions
from arena.kit.check.meter import MeteredPool
from arena.league.live import LiveMatch
from arena.league.referee import Referee
from arena.plugins.entrant import Entrant
from arena.store import keys
from arena.store.match import game_of
from arena.store.records import Division, Fault

_SEED = "check"
_BATCH_SECONDS = 1.0
_BUSY_MACHINE = 8
_STRIKES_IN_A_BATCH = 1  # each may take seconds


@dataclass(frozen=True, eq=False)
class Bout:
    """One match. Its table and its number fix the dice, the seat and the opponents."""

    table: Division
    number: int
    seat: int
    key: bytes
    moves: list[int]
    faults: list[Fault]
    """Every seat's."""

    @property
    def fault(self) -> Fault | None:
        return next((fault for fault in self.faults if fault.seat == self.seat), None)

    @property
    def struck(self) -> bool:
        return any(fault.kind in STRIKE_KINDS for fault in self.faults)


class Sparring:
    def __init__(
        self, pool: MeteredPool, conditions: Conditions, partners: Mapping[str, Sequence[Entrant]]
    ) -> None:
        """`partners` are by game."""
        self.pool, self._conditions, self._partners = pool, conditions, partners
        self.bouts: list[Bout] = []
        """All that have been played, repeats included."""
        self.seconds = 0.0
        """What play has cost. It is the bot's own time, unless the clock has run far ahead of that,
        so that a busy machine plays the same matches as an idle one."""
        self.seconds_on_strikes = 0.0
        self._seconds_a_match: dict[str, float] = {}

    def batch_size(self, table: Division) -> int:
        seconds = self._seconds_a_match.get(table.name, _BATCH_SECONDS)
        return max(int(_BATCH_SECONDS / (seconds + 1e-9)), 1)

    def play(self, table: Division, numbers: Sequence[int]) -> list[Bout]:
        """Side by side, as a league plays them. After two strikes the rest are left out."""
        game, rules = game_of(table)
        bot, partners = self.pool.bot, self._partners[table.game]
        dice = keys.DivisionKeys(_SEED, table).dice([str(table.players)])
        referee = Referee(self.pool, game, rules, self._conditions)
        matches = []
        for number in numbers:
            turn, seat = divmod(number, table.players)
            # A house bot can be trusted with several seats, which saves starting a host for each.
            lanes = [referee.lane(partners[turn % len(partners)], 0)] * table.players
            lanes[seat] = referee.lane(bot, seat)
            matches.append((seat, LiveMatch(game, rules, keys.deal_key(dice, number), lanes)))

        began = time.monotonic()
        with self.pool.batch():
            played = referee.play([[match] for _, match in matches], _STRIKES_IN_A_BATCH)
        elapsed = time.monotonic() - began

        bouts, used = [], 0.0
        for number, (seat, match), ended in zip(numbers, matches, played, strict=True):
            if ended:
                bouts.append(Bout(table, number, seat, match.key, match.moves, match.all_faults()))
                own = match.seats[seat]
                self.pool.usage.note("match_seconds", own.seconds)
                used += own.seconds + own.asleep
        seconds = max(used, elapsed / _BUSY_MACHINE)
        self._seconds_a_match[table.name] = seconds / len(bouts)
        self.seconds += seconds
        self.seconds_on_strikes += elapsed * any(bout.struck for bout in bouts)
        self.bouts += bouts
        return bouts
