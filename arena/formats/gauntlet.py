"""The gauntlet format, in which every challenger meets the same fixed opponents."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from arena.formats.designs import gauntlet_tables
from arena.formats.format import (
    DealCounts,
    Format,
    LineupDeals,
    Option,
    TooFewEntrants,
    lines_beyond,
)
from arena.standings import Standings
from arena.store.records import Design
from arena.text import counted


class Gauntlet(Format):
    """A format in which each challenger plays only the listed opponents, all with the same dice."""

    name, summary = "gauntlet", "each entrant plays only the opponents"
    options = (Option("opponents", (), "A gauntlet's opponents, by their names as entrants."),)

    @classmethod
    def mistake_in(cls, options: Mapping[str, Any]) -> tuple[str, str] | None:
        if not (opponents := options["opponents"]):
            cure = "Name some entrants, as in 'opponents: [steady]'."
            return "format", f"a gauntlet needs opponents. {cure}"
        if len(set(opponents)) < len(opponents):
            return "opponents", "an opponent is listed twice. List each once."
        return None

    def design(self, names: Sequence[str]) -> Design:
        return "gauntlet"

    def dice(self, bots: tuple[str, ...]) -> Sequence[str | None]:
        return None, *bots[1:]

    def shortage(self, names: Sequence[str]) -> TooFewEntrants | None:
        needed, opponents = self.division.players - 1, len(self._opponents(names))
        if opponents < needed:
            need = f"needs {counted(needed, 'opponent')} and has {opponents}"
            return TooFewEntrants(need, "List more `opponents`")
        if len(names) == opponents:
            return TooFewEntrants("needs an entrant besides its opponents")
        return None

    def next(self, standings: Standings) -> list[LineupDeals]:
        if self.shortage(standings.names):
            return []
        return lines_beyond(standings.deals, self._wanted(standings.names, standings.deals))

    def inherit(self, played: DealCounts, outdated: DealCounts) -> list[LineupDeals]:
        names = self.division.entrants
        wanted = self._wanted(names, {**outdated, **played} if played else {})
        return [] if wanted == self._wanted(names, {}) else lines_beyond({}, wanted)

    def _opponents(self, names: Sequence[str]) -> list[str]:
        return [name for name in names if name in self.division.opponents]

    def _wanted(self, names: Sequence[str], have: DealCounts) -> DealCounts:
        """Return how many sets of dice each bot should play against each group of fixed opponents.

        If the groups of opponents are only a sample, the groups already played in `have` are kept,
        and topped up from the usual sample.
        """
        players, matches = self.division.players, self.division.matches_per_bot
        opponents = self._opponents(names)
        tables = usual = gauntlet_tables(opponents, players, matches)
        kept: dict[tuple[str, ...], int] = {}
        for bots, deals in have.items():
            if bots[0] not in opponents and set(bots[1:]) <= set(opponents):
                kept[bots[1:]] = max(deals, kept.get(bots[1:], 0))
        sampled = len(usual) < math.perm(len(opponents), players - 1)
        if sampled and lines_beyond(usual, kept):
            tables, lacking = kept, matches - players * sum(kept.values())
            for table, more in lines_beyond(kept, usual):
                if lacking > 0:
                    tables[table] = more.stop
                    lacking -= players * len(more)
        challengers = (name for name in names if name not in opponents)
        return {(bot, *table): deals for bot in challengers for table, deals in tables.items()}
