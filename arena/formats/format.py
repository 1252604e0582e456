"""What a league asks of a format."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from arena.standings import Standings
from arena.store.records import Design, Division

DealCounts = Mapping[tuple[str, ...], int]
"""How many deals each line-up has."""


class LineupDeals(NamedTuple):
    """Some deals of a line-up. Each is played once in every rotation."""

    bots: tuple[str, ...]
    deals: range


class TooFewEntrants(NamedTuple):
    need: str
    """To follow the division's name, as in 'needs 4 entrants'."""
    cure: str = "Add more bots"


class Format(ABC):
    """A format decides between whole steps and from results alone, never from timing.

    `arena verify` asks it again for every step of a stored schedule, so keep what it answers.
    """

    def __init__(self, division: Division) -> None:
        self.division = division
        self.settled = False
        """It has ended early, because it has its answer."""

    @abstractmethod
    def next(self, standings: Standings) -> list[LineupDeals]:
        """The next step, now that all earlier ones are played. An empty one ends the division."""

    @abstractmethod
    def design(self, names: Sequence[str]) -> Design:
        """How its line-ups are chosen, when these entrants are rated."""

    def inherit(self, played: DealCounts, outdated: DealCounts) -> list[LineupDeals]:
        """A first step that builds on earlier runs, or none if `next` alone would lose nothing.

        `played` holds the present versions' stored deals, and `outdated` those that the same
        entrants played before one of them changed.
        """
        return []

    def has_seen_enough(self, standings: Standings) -> bool:
        """Asked as results come in. The rest of a step is not played once this is true."""
        return False

    def dice(self, bots: tuple[str, ...]) -> Sequence[str | None]:
        """The names that choose a line-up's dice. None first lets all in that seat share them."""
        return bots

    def shortage(self, names: Sequence[str]) -> TooFewEntrants | None:
        """Why these entrants are too few, if they are."""
        players, game = self.division.players, self.division.game
        if len(names) < players:
            return TooFewEntrants(
                f"needs {players} entrants that play {game}, and has {len(names)}"
            )
        return None


def lines_beyond(have: DealCounts, wanted: DealCounts) -> list[LineupDeals]:
    """The step that takes a schedule from what it has to what is wanted."""
    lines = (LineupDeals(bots, range(have.get(bots, 0), deals)) for bots, deals in wanted.items())
    return [line for line in lines if line.deals]
