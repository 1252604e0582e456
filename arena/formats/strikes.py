"""Deciding which entrants are out for too many strikes, whatever order matches finished in.

A strike is a timeout, a memory fault or a crash. Strikes are counted in schedule order. The first
entrant to pass the limit is out, its matches are discarded, and the count starts again. So that
entrant's deals need playing only up to that point, and nobody keeps a strike from a match that is
not rated.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from arena.match import Fault, Strikes
from arena.store.reader import Reader
from arena.store.records import Lineup

PASSES = (0, 1)
"""The two passes in which a step is played: a few deals of every line-up, and then the rest.

The short first pass gives an interrupted league enough results to rank everyone.
"""
_MOST_IN_FIRST_PASS = 20

Point = tuple[int, int, int, int]
"""A deal's place in schedule order: (step, pass, the line-up's position in the step, deal)."""


class Strike(NamedTuple):
    """One timeout, memory fault or crash, with its bot, line-up and place in the schedule."""

    point: Point
    bot: str
    table: tuple[str, ...]
    fault: Fault


class StrikeOuts(NamedTuple):
    """The entrants that are out of a division for too many strikes, and the others' counts."""

    out: list[Strike]
    """The strike that put each excluded entrant out, in schedule order."""
    others: Strikes
    """The strike counts of the entrants that are still in."""

    def needed_until(self, table: Sequence[str]) -> Point | None:
        """Return where in the schedule one of these bots was excluded for its faults, or None.

        Their later matches together need not be played, since those could not change who is out.
        """
        return next((last.point for last in self.out if last.bot in table), None)

    def remaining(self, names: Iterable[str]) -> list[str]:
        out = {last.bot for last in self.out}
        return [name for name in names if name not in out]


def deals_in(pass_: int, line: Lineup) -> range:
    """Return the part of one table's deals (sets of dice) that is played in the given pass.

    Each batch of a schedule is played in two passes, so that an interrupted league can rank
    everyone. Pass 0 has the first twentieth of the deals (at least 1 and at most 20), and pass 1
    has the rest.
    """
    first = min(max(len(line.deals) // 20, 1), _MOST_IN_FIRST_PASS)
    return line.deals[first:] if pass_ else line.deals[:first]


def strikes_in(store: Reader, number: int, step: Sequence[Lineup]) -> Iterator[Strike]:
    """Yield the timeouts, memory faults and crashes in the stored matches of one scheduled batch.

    `number` is the batch's position in the schedule.
    """
    for position, line in enumerate(step):
        for row in store.faulted_rows(line):
            point = number, int(row.deal in deals_in(1, line)), position, row.deal
            for bot, fault in row.faults_of(line.bots):
                if fault.is_strike:
                    yield Strike(point, bot, line.bots, fault)


def judge(strikes: Iterable[Strike], limit: int) -> StrikeOuts:
    """Work out which bots are excluded for more than `limit` timeouts, memory faults and crashes.

    These strikes are counted in schedule order. Once a bot is out, every strike from its matches is
    discarded, its opponents' too.
    """
    walk = sorted(strikes, key=lambda strike: strike.point)
    out: list[Strike] = []
    while True:
        count = Strikes(limit)
        for strike in walk:
            count.add([(strike.bot, strike.fault)])
            if count.out:
                out.append(strike)
                walk = [other for other in walk if strike.bot not in other.table]
                break
        else:
            return StrikeOuts(out, count)
