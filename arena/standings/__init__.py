"""Turn a division's stored matches into ratings, for formats, reports and web pages."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from arena.match.rows import DealLuck, MatchRow
from arena.store.archive import Archive
from arena.store.database import DamagedStore
from arena.store.match import StoredMatch
from arena.store.reader import Reader
from arena.store.records import Division, Lineup

if TYPE_CHECKING:
    from arena.rating import Ratings
    from arena.standings.tally import Tally


class Standings:
    """The results and ratings of one division, computed from its stored matches.

    Nothing is read until it is asked for, so a format that needs no ratings does not wait for them.

    Attributes:
        names: The entrants that are rated: all but those excluded for too many strikes.
        lineups: The scheduled line-ups that hold only rated entrants.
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
        """Return a division's standings as of the run that the archive records."""
        manifest, lineups = archive.manifest, archive.lineups(division)
        return cls(archive, division, manifest.rated(division), lineups, manifest.anchor)

    @cached_property
    def deals(self) -> Counter[tuple[str, ...]]:
        """How many deals (sets of matches on the same dice) each group of rated bots is to play."""
        deals: Counter[tuple[str, ...]] = Counter()
        for lineup in self.lineups:
            deals[lineup.bots] += len(lineup.deals)
        return deals

    @property
    def scheduled(self) -> int:
        """The number of matches scheduled between rated entrants, whether played yet or not."""
        return sum(len(lineup.deals) for lineup in self.lineups) * self.division.players

    def rows(self, bots: tuple[str, ...], deal: int) -> list[MatchRow]:
        """Return the stored matches of these bots on one set of dice, or [] if not yet played.

        `deal` is the number of that set of dice. The bots need not be rated ones.
        """
        lineup = self._by_bots.get(bots)
        return self._store.rows_of_deal(lineup, deal) if lineup else []

    def all_rows(self, bots: tuple[str, ...]) -> list[MatchRow]:
        """Return the stored matches of all the deals that these bots are scheduled to play."""
        if not (lineup := self._by_bots.get(bots)):
            return []
        batches = self._store.rows(lineup.with_deals(range(self.deals[bots])))
        rows = [row for batch in batches for row in batch]
        if any(len(row.places) != len(bots) for row in rows):
            raise DamagedStore(self._store.path, "a match has the wrong seats")
        return rows

    def match(self, bots: tuple[str, ...], row: MatchRow) -> StoredMatch:
        """Decode one of these bots' stored matches."""
        return self._store.match(self.division, self._by_bots[bots], row)

    def luck(self, bots: tuple[str, ...], deal: int) -> DealLuck | None:
        """Read how much one set of dice helped each of these bots, or None if not yet measured."""
        lineup = self._by_bots[bots].with_deals(range(deal, deal + 1))
        return next(iter(self._store.luck(lineup, self.division.luck)), None)

    @cached_property
    def _by_bots(self) -> dict[tuple[str, ...], Lineup]:
        return {lineup.bots: lineup for lineup in self._schedule}

    @cached_property
    def tally(self) -> "Tally":
        """The places, totals and faults of all the rated matches, read on first use."""
        from arena.standings.tally import Tally  # late, since numpy and scipy are slow to import

        return Tally(self._store, self.division, self.names, self.lineups)

    @cached_property
    def ratings(self) -> "Ratings":
        """The division's ratings, fitted on first use. Bots are numbered as in `names`."""
        from arena.rating import rate

        anchor = self.names.index(self._anchor) if self._anchor in self.names else None
        return rate(self.tally.evidence, anchor, winners_curse=self.division.design == "adaptive")
