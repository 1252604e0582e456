"""Matches go to the bots whose prize is still open, until the prizes are settled."""

from collections import Counter
from collections.abc import Sequence

from arena.formats.format import Format, LineupDeals, lines_beyond
from arena.standings import Standings
from arena.store.records import Design


class Adaptive(Format):
    """Each deal is played for its line-up's first bot, against rivals drawn from the whole field.

    It inherits no schedule, since a newcomer would be missing from the earlier draws. Stored
    deals that it draws again are not played again.
    """

    def design(self, names: Sequence[str]) -> Design:
        return "adaptive"

    def next(self, standings: Standings) -> list[LineupDeals]:
        from arena.rating import next_step  # late, since numpy and scipy are slow to import

        division, names = self.division, standings.names
        if self.shortage(names):
            return []
        step = next_step(
            standings.tally.results,
            matches_per_bot=division.matches_per_bot,
            prizes=division.prizes,
            margin=division.margin,
        )
        self.settled = step.stop == "settled"
        drawn = Counter(tuple(names[bot] for bot in table) for table in step.tables.tolist())
        have = standings.deals
        return lines_beyond(have, {bots: have[bots] + more for bots, more in drawn.items()})
