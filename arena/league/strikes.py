"""Who has too many strikes, decided so that the order of play cannot matter.

The schedule is walked in its own order. The first entrant to pass the limit is out, its matches
are struck from the record, and the walk starts again. So only the deals before that point need
ever be played, and nobody keeps a strike from a match that is not rated.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from arena.store.records import Fault

Point = tuple[int, int, int]
"""A deal's place in the schedule: the pass, the line-up's position, and the deal."""


class Strike(NamedTuple):
    point: Point
    bot: str
    table: tuple[str, ...]
    fault: Fault


class Standing(NamedTuple):
    out: list[Strike]
    """The last strike of each excluded entrant, in the order of the walks."""
    counts: Counter[str]
    """Everyone else's strikes."""

    def needed_until(self, table: Sequence[str]) -> Point | None:
        """The last of a line-up's deals that could change this standing; None if it is rated."""
        for walk, last in enumerate(self.out):
            if last.bot in table:
                return max(strike.point for strike in self.out[: walk + 1])
        return None


def judge(strikes: Sequence[Strike], limit: int) -> Standing:
    strikes = sorted(strikes, key=lambda strike: strike.point)
    out: list[Strike] = []
    while True:
        counts: Counter[str] = Counter()
        for strike in strikes:
            counts[strike.bot] += 1
            if counts[strike.bot] > limit:
                out.append(strike)
                strikes = [other for other in strikes if strike.bot not in other.table]
                break
        else:
            return Standing(out, counts)
