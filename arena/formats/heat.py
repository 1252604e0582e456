"""Scoring one heat of a knockout: the points after each match, and who goes through."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from arena.match.rows import MatchRow, seated
from arena.store.records import Division

MOST_EXTRA_DEALS = 10
"""After this many extra deals, a heat that is still level goes to the better seed."""
PODIUM = 3
_FAR_BEHIND = 1e6


def points_for(places: Sequence[int], score: str) -> list[float]:
    """Return the points for one match's places: one for each rival behind, and half for a tie.

    With `score: wins`, a win is worth one point, and a shared win half a point.
    """
    if score == "wins":
        return [(place == 1) / min(places.count(1), 2) for place in places]
    return [sum(o > place for o in places) + (places.count(place) - 1) / 2 for place in places]


@dataclass
class Heat:
    """One table of a knockout, and how its matches have gone so far.

    Its figures are listed in the order of `bots`, and a position is an index into that list.
    """

    bots: tuple[str, ...]
    seeds: tuple[int, ...]
    """Each bot's seed, from 1."""
    places: int
    """How many of the bots go through."""
    is_final: bool = False
    deals: int = 0
    """The number of deals to schedule: the config's `deals`, and each extra one for a tie."""
    rows: list[MatchRow] = field(default_factory=list)
    """The stored matches that have been scored, in order."""
    scores: list[tuple[float, ...]] = field(default_factory=list)
    """Each bot's total points after each match."""
    struck_out: dict[int, int] = field(default_factory=dict)
    """The index of the match in which each bot struck out, by its position, earliest first."""
    order: list[int] = field(default_factory=list)
    """The positions from best to worst. Empty until the heat is over."""

    @property
    def through(self) -> list[int]:
        """The positions of the bots that go through, best first."""
        return self.order[: self.places]

    @property
    def beaten(self) -> list[int]:
        """The positions of the bots that do not go through, best first."""
        return self.order[self.places :]

    @property
    def cuts(self) -> range:
        """The places at which a tie with the next place must be broken.

        These are the podium's places in a final, and otherwise the last place that goes through.
        """
        if self.is_final:
            return range(1, min(PODIUM + 1, len(self.bots)))
        return range(self.places, self.places + 1)

    def points_after(self, matches: int) -> tuple[float, ...]:
        """Return each bot's total points after this many of the heat's matches."""
        return self.scores[matches - 1] if matches else (0.0,) * len(self.bots)

    def merits(self, matches: int) -> list[float]:
        """Return the figures by which the bots are ranked after this many matches, highest best.

        They are the points, except that bots that have struck out come last, the earliest lowest.
        """
        merits = list(self.points_after(matches))
        for number, (position, match) in enumerate(self.struck_out.items()):
            if match < matches:
                merits[position] = (number - len(self.bots)) * _FAR_BEHIND
        return merits

    @property
    def is_level(self) -> bool:
        """Whether the heat is tied so far: for going through or, in a final, for a podium place."""
        merits = sorted(self.merits(len(self.scores)), reverse=True)
        return any(merits[cut - 1] == merits[cut] for cut in self.cuts)

    def score(self, rows: Sequence[MatchRow], division: Division, strikes: Counter[str]) -> None:
        """Score the heat's stored matches, in order, and set `order` if they decide it.

        `strikes` counts each bot's strikes in the whole cup, and is updated.
        """
        seats, usual = len(self.bots), division.option("deals")
        self.deals = usual
        for first in range(0, len(rows), seats):
            if rows[first].deal != first // seats:
                break  # an interrupted run has left a gap
            for row in rows[first : first + seats]:
                self._add(row, division, strikes)
            if len(self.scores) < self.deals * seats:
                continue
            if self.is_level and self.deals < usual + MOST_EXTRA_DEALS:
                self.deals += 1
                continue
            merits = self.merits(len(self.scores))
            self.order = sorted(range(seats), key=lambda at: (-merits[at], self.seeds[at]))
            break

    def _add(self, row: MatchRow, division: Division, strikes: Counter[str]) -> None:
        for bot, fault in row.faults_of(self.bots):
            strikes[bot] += fault.is_strike
            if fault.is_strike and strikes[bot] > division.strikes:
                self.struck_out.setdefault(self.bots.index(bot), len(self.scores))
        won = points_for(row.places, division.score)
        by_bot = dict(zip(seated(self.bots, row.rotation), won, strict=True))
        before = self.points_after(len(self.scores))
        self.rows.append(row)
        self.scores.append(tuple(had + by_bot[b] for had, b in zip(before, self.bots, strict=True)))
