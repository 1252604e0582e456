"""What a division's schedule still lacks in the store, cut into units of work."""

from collections.abc import Callable, Iterator, Mapping

from arena.hosting.limits import STRIKE_KINDS
from arena.hosting.pool import Conditions
from arena.league import schedule
from arena.league.batching import Batcher, UnitSize
from arena.league.strikes import Standing, Strike, judge
from arena.league.units import Pace, Played, Unit
from arena.plugins.entrant import Entrant, Exclusion
from arena.store.keys import DivisionKeys
from arena.store.match import seated
from arena.store.records import Division, Lineup
from arena.store.writer import Writer
from arena.text import counted

PASSES = (0, 1)
"""A short first pass over the whole schedule makes an interrupted league worth ranking."""
_MOST_IN_FIRST_PASS = 20
_DEALS_AT_ONCE = 5000


def _deals_in(pass_: int, lineup: Lineup) -> range:
    first = min(max(lineup.deals // 20, 1), _MOST_IN_FIRST_PASS)
    return range(first, lineup.deals) if pass_ else range(first)


class Plan:
    def __init__(
        self,
        store: Writer,
        seed: str,
        division: Division,
        entrants: Mapping[str, Entrant],
        conditions: Conditions,
        paces: Mapping[str, Pace],
    ) -> None:
        self.division = division
        self._store, self._entrants, self._conditions = store, entrants, conditions
        self._keys = DivisionKeys(seed, division)
        self._batcher = Batcher(division, self._keys, entrants, conditions, dict(paces))
        lines = schedule.lines_of(division)
        self.lineups = store.lineups((self._key(bots), bots, deals) for bots, deals in lines)
        self._stored_before = self._stored = [store.stored_deals(each) for each in self.lineups]
        self._standing = self._judged()

    def _key(self, bots: tuple[str, ...]) -> bytes:
        fingerprints = [self._entrants[name].fingerprint for name in bots]
        conditions = self._conditions
        return self._keys.stored(bots, fingerprints, conditions.limits, conditions.sandbox)

    def _judged(self) -> Standing:
        strikes = []
        for position, lineup in enumerate(self.lineups):
            for deal, rotation, fault in self._store.faults(lineup):
                if fault.kind in STRIKE_KINDS:
                    point = int(deal not in _deals_in(0, lineup)), position, deal
                    bot = seated(lineup.bots, rotation)[fault.seat]
                    strikes.append(Strike(point, bot, lineup.bots, fault))
        return judge(strikes, self._conditions.limits.strikes)

    def refresh(self) -> None:
        """Look at the store again. No unit may be in flight."""
        self._stored = [self._store.stored_deals(lineup) for lineup in self.lineups]
        self._standing = self._judged()

    def note(self, played: Played) -> None:
        self._batcher.paces.update(played.paces)
        self._standing.counts.update(played.strikes)

    def reused(self) -> int:
        return self.division.players * sum(
            deals
            for lineup, deals in zip(self.lineups, self._stored_before, strict=True)
            if self._standing.needed_until(lineup.bots) is None
        )

    def exclusions(self) -> list[Exclusion]:
        limit = counted(self._conditions.limits.strikes, "strike")
        return [
            Exclusion(
                last.bot,
                self.division.name,
                f"It had more than {limit} (timeouts, memory faults and crashes). "
                f"The last: {last.fault.detail}",
            )
            for last in self._standing.out
        ]

    def missing_matches(self) -> int:
        deals = sum(len(deals) for pass_ in PASSES for _, deals in self._missing(pass_))
        return deals * self.division.players

    def _missing(self, pass_: int) -> Iterator[tuple[Lineup, list[int]]]:
        for position, (lineup, stored) in enumerate(zip(self.lineups, self._stored, strict=True)):
            deals, until = _deals_in(pass_, lineup), self._standing.needed_until(lineup.bots)
            if stored == lineup.deals or (until and (pass_, position) > until[:2]):
                continue
            if until and (pass_, position) == until[:2]:
                deals = range(deals.start, until[2] + 1)
            for first in range(0, len(deals), _DEALS_AT_ONCE):
                some = deals[first : first + _DEALS_AT_ONCE]
                yield lineup, self._store.missing_deals(lineup, some) if stored else list(some)

    def units(self, pass_: int, size: UnitSize, skipped: Callable[[int], object]) -> Iterator[Unit]:
        def struck_out(lineup: Lineup, deals: list[int]) -> bool:
            limit = self._conditions.limits.strikes
            if out := any(self._standing.counts[bot] > limit for bot in lineup.bots):
                skipped(len(deals) * len(lineup.bots))
            return out

        return self._batcher.units(self._missing(pass_), size, struck_out)
