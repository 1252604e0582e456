"""The adaptive format, which gives matches to the bots whose prize is still in doubt."""

from collections import Counter
from collections.abc import Sequence

from arena.formats.format import Format, LineupDeals, Option, lines_beyond
from arena.standings import Standings
from arena.store.records import Design


class Adaptive(Format):
    """A format that gives more matches to the bots whose prize is in doubt, until all are settled.

    Each deal is played for the first bot of its line-up, against rivals drawn from all entrants.

    The format inherits no schedule from earlier runs, since a newcomer would be missing from the
    earlier draws. If it draws a deal that is already stored, that deal is not played again.
    """

    name, summary = "adaptive", "play until the prizes are settled"
    options = (
        Option("prizes", 1, "How many top places an adaptive division must settle.", 1, 10_000),
        Option(
            "margin",
            20.0,
            "A gap in Elo that an adaptive division need not settle.",
            0.1,
            1000,
            "elo",
        ),
    )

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
            prizes=division.option("prizes"),
            margin=division.option("margin"),
        )
        self.settled = step.stop == "settled"
        drawn = Counter(tuple(names[bot] for bot in table) for table in step.tables.tolist())
        have = standings.deals
        return lines_beyond(have, {bots: have[bots] + more for bots, more in drawn.items()})
