"""Reading the ladder's stored matches by which bots played, and not in their scheduled order."""

from collections.abc import Iterator, Mapping

from arena.formats import LineupDeals
from arena.formats.ladder import Ladder
from arena.league.plan import Schedule
from arena.league.terms import LineupKeys, RunInputs
from arena.runner.units import Pace
from arena.store.records import Division, Lineup
from arena.store.writer import Writer

_PLAYED = """
    SELECT id, label, (SELECT max(deal) + 1 FROM matches WHERE lineup = lineups.id)
    FROM lineups WHERE key = ?
"""


class LadderStore(Writer):
    """A view of the ladder's match database with only the matches that a schedule wants now.

    The matches of replaced bot versions therefore cost no time or memory.
    """

    def __init__(self, store: Writer, terms: RunInputs, ladder: Ladder) -> None:
        super().__init__(store.path, store._connection)
        self._keys, self._wanted = LineupKeys(terms, ladder), ladder.wanted

    def steps(self, division: Division) -> Iterator[list[Lineup]]:
        """Yield one list of the wanted line-ups (bots at one table) that have stored matches.

        Each line-up lists its sets of dice up to the last set stored.
        """
        step = []
        for bots, deals in self._wanted.items():
            new = self._keys.keyed(LineupDeals(bots, range(deals)))
            for id, label, played in self._connection.execute(_PLAYED, (new.key,)):
                if played:
                    step.append(Lineup(id, bots, new.versions, new.dice, label, new.deals[:played]))
        yield step


def plan_for(
    store: Writer, terms: RunInputs, ladder: Ladder, paces: Mapping[str, Pace]
) -> Schedule:
    """Return a schedule for a ladder division that reuses the matches already stored."""
    return Schedule(LadderStore(store, terms, ladder), terms, ladder, paces)
