"""The format that measures the share of matches that one bot wins against a fixed opponent."""

from collections.abc import Sequence

from arena.formats.format import Format, LineupDeals
from arena.match import Strikes
from arena.match.rows import seated
from arena.standings import Standings
from arena.store.records import Design, Division

PRECISION = 0.02
"""How close the measured share is to the true one, at least 95% of the time."""
DEALS = 2401
"""The deals that this precision needs: (1.96 × 0.5 / 0.02)².

A deal's share lies between 0 and 1, so its standard deviation is at most 0.5, however alike the
matches that share its dice are.
"""


class Share(Format):
    """A format that plays a fixed number of deals, and counts the first entrant's wins.

    The number is fixed, since stopping when a result looks clear would flatter lucky bots. Only a
    strike-out ends play sooner. Deals are counted in order, however the work was shared out.
    """

    def __init__(self, division: Division, strikes: int) -> None:
        super().__init__(division)
        self.strikes = Strikes(strikes)
        self.deals = 0
        """How many deals have been counted."""
        self.wins = 0.0
        """The first entrant's wins in those deals. A shared first place is split."""

    def design(self, names: Sequence[str]) -> Design:
        return "gauntlet"

    def dice(self, bots: tuple[str, ...]) -> Sequence[str | None]:
        """Choose the dice without bot names, so that a seed gives every student the same dice."""
        return None, f"share of {self.division.players}"

    def next(self, standings: Standings) -> list[LineupDeals]:
        if self.has_seen_enough(standings):
            return []
        return [LineupDeals(self.division.entrants, range(self.deals, DEALS))]

    def has_seen_enough(self, standings: Standings) -> bool:
        """Count the new results, up to the first deal that is not yet played."""
        bots = self.division.entrants
        while self.deals < DEALS and not self.strikes.out:
            if not (rows := standings.rows(bots, self.deals)):
                return False
            for row in rows:
                if row.places[seated(bots, row.rotation).index(bots[0])] == 1:
                    self.wins += 1 / row.places.count(1)
                self.strikes.add(row.faults_of(bots))
            self.deals += 1
        return True
