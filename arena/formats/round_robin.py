"""The round-robin format, in which everyone meets everyone, equally often in every seat."""

from collections import Counter
from collections.abc import Sequence

from arena.formats.designs import design_for, from_lowest, round_robin
from arena.formats.format import DealCounts, Format, LineupDeals, lines_beyond
from arena.formats.growth import grown
from arena.standings import Standings
from arena.store.records import Design


class RoundRobin(Format):
    """A format that plays every possible line-up, or a balanced sample if there are too many."""

    name, summary = "round-robin", "all play all"

    def design(self, names: Sequence[str]) -> Design:
        return design_for(len(names), self.division.players, self.division.matches_per_bot)

    def next(self, standings: Standings) -> list[LineupDeals]:
        names, have = standings.names, standings.deals
        if self.shortage(names):
            return []
        if have and self.design(names) == "sampled":
            return lines_beyond(have, grown(have, names, self._deals_each))
        return lines_beyond(have, _rotated_like(have, self._fresh_schedule(names)))

    def inherit(self, played: DealCounts, outdated: DealCounts) -> list[LineupDeals]:
        names = self.division.entrants
        if not played:
            return []
        usual = self._fresh_schedule(names)
        if self.design(names) == "complete":
            rotated = _rotated_like(played, usual)
            return [] if rotated == usual else lines_beyond({}, rotated)
        if not lines_beyond(usual, played):
            return []
        # A bot's new version takes over its old version's line-ups. They are already balanced and,
        # unless the seed is secret, have the same dice.
        kept, deals_of = dict(played), Counter[str]()
        for bots, deals in played.items():
            deals_of.update(dict.fromkeys(bots, deals))
        for bots, deals in outdated.items():
            if bots not in kept and any(deals_of[bot] < self._deals_each for bot in bots):
                kept[bots] = deals
                deals_of.update(dict.fromkeys(bots, deals))
        return lines_beyond({}, kept)

    @property
    def _deals_each(self) -> int:
        return -(-self.division.matches_per_bot // self.division.players)

    def _fresh_schedule(self, names: Sequence[str]) -> DealCounts:
        return dict(round_robin(names, self.division.players, self.division.matches_per_bot))


def _rotated_like(have: DealCounts, wanted: DealCounts) -> DealCounts:
    """Return the schedule `wanted`, with each seating rotated to match one already played, if any.

    A rotated seating gets other dice, so this lets the stored matches in `have` be reused.
    """
    rotated = {from_lowest(bots): bots for bots in sorted(have, key=have.__getitem__)}
    return {rotated.get(from_lowest(bots), bots): deals for bots, deals in wanted.items()}
