"""Who has too many strikes, decided so that the order of play cannot matter.

The schedule is walked in its own order. The first entrant to pass the limit is out, its matches
are struck from the record, and the walk starts again. So only the deals before that point need
ever be played, and nobody keeps a strike from a match that is not rated.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from arena.match import Fault, Strikes
from arena.store.reader import Reader
from arena.store.records import Lineup

PASSES = (0, 1)
"""A short first pass over a whole step makes an interrupted league worth ranking."""
_MOST_IN_FIRST_PASS = 20

Point = tuple[int, int, int, int]
"""A deal's place in the schedule: the step, the pass, the line's position, and the deal."""


class Strike(NamedTuple):
    point: Point
    bot: str
    table: tuple[str, ...]
    fault: Fault


class StrikeOuts(NamedTuple):
    out: list[Strike]
    """The last strike of each excluded entrant, in schedule order."""
    others: Strikes
    """Everyone else's strikes."""

    def needed_until(self, table: Sequence[str]) -> Point | None:
        """The last of a line-up's deals that could change who is out; None if it is rated."""
        return next((last.point for last in self.out if last.bot in table), None)

    def remaining(self, names: Iterable[str]) -> list[str]:
        out = {last.bot for last in self.out}
        return [name for name in names if name not in out]


def deals_in(pass_: int, line: Lineup) -> range:
    first = min(max(len(line.deals) // 20, 1), _MOST_IN_FIRST_PASS)
    return line.deals[first:] if pass_ else line.deals[:first]


def strikes_in(store: Reader, number: int, step: Sequence[Lineup]) -> Iterator[Strike]:
    """The stored strikes of a schedule's step of that number."""
    for position, line in enumerate(step):
        for row in store.faulted_rows(line):
            point = number, int(row.deal in deals_in(1, line)), position, row.deal
            for bot, fault in row.faults_of(line.bots):
                if fault.is_strike:
                    yield Strike(point, bot, line.bots, fault)


def judge(strikes: Iterable[Strike], limit: int) -> StrikeOuts:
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
