"""How a division stands: from stored matches to ratings, for formats, reports and pages alike."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from arena.match.rows import DealLuck, MatchRow
from arena.store.archive import Archive
from arena.store.reader import Reader
from arena.store.records import Division, Lineup

if TYPE_CHECKING:
    from arena.rating import Ratings
    from arena.standings.tally import Tally


class Standings:
    """Nothing is read until it is asked for, so a format that needs no ratings waits for none.

    Attributes:
        names: The entrants that are rated: all but those who have struck out.
        lineups: The part of the schedule that holds only those.
    """

    def __init__(
        self,
        store: Reader,
        division: Division,
        names: Sequence[str],
        schedule: Sequence[Lineup],
        anchor: str | None = None,
    ) -> None:
        self.division, self.names = division, names
        rated = set(names)
        self.lineups = [lineup for lineup in schedule if rated.issuperset(lineup.bots)]
        self._store, self._schedule, self._anchor = store, schedule, anchor

    @classmethod
    def of(cls, archive: Archive, division: Division) -> "Standings":
        """As the archive's run left them."""
        manifest, lineups = archive.manifest, archive.lineups(division)
        return cls(archive, division, manifest.rated(division), lineups, manifest.anchor)

    @cached_property
    def deals(self) -> Counter[tuple[str, ...]]:
        """How many deals each rated line-up has in the schedule."""
        deals: Counter[tuple[str, ...]] = Counter()
        for lineup in self.lineups:
            deals[lineup.bots] += len(lineup.deals)
        return deals

    @property
    def scheduled(self) -> int:
        """Rated matches, played or not."""
        return sum(len(lineup.deals) for lineup in self.lineups) * self.division.players

    def rows(self, bots: tuple[str, ...], deal: int) -> list[MatchRow]:
        """One deal of any line-up, rated or not. Empty if it has not been played."""
        lineup = self._by_bots.get(bots)
        return self._store.rows_of_deal(lineup, deal) if lineup else []

    def luck(self, bots: tuple[str, ...], deal: int) -> DealLuck | None:
        lineup = self._by_bots[bots].with_deals(range(deal, deal + 1))
        return next(iter(self._store.luck(lineup, self.division.luck)), None)

    @cached_property
    def _by_bots(self) -> dict[tuple[str, ...], Lineup]:
        return {lineup.bots: lineup for lineup in self._schedule}

    @cached_property
    def tally(self) -> "Tally":
        from arena.standings.tally import Tally  # late, since numpy and scipy are slow to import

        return Tally(self._store, self.division, self.names, self.lineups)

    @cached_property
    def ratings(self) -> "Ratings":
        """Bots are numbered as in `names`."""
        from arena.rating import rate

        anchor = self.names.index(self._anchor) if self._anchor in self.names else None
        return rate(self.tally.results, anchor, winners_curse=self.division.design == "adaptive")
