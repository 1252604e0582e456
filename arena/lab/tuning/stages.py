"""Playing the search's candidates against their opponents, with the league's own scheduler."""

from collections.abc import Callable, Sequence

import msgspec

from arena.errors import ArenaError
from arena.formats import Format, LineupDeals
from arena.formats.format import lines_beyond
from arena.lab.tuning.search import Candidate
from arena.lab.tuning.setup import TuningSetup
from arena.league.inputs import RunInputs
from arena.league.loop import play
from arena.league.schedule import Schedule
from arena.runner.units import Pace
from arena.runner.workers import Executor
from arena.standings import Standings
from arena.store.records import Design, Division
from arena.store.schema import SCHEDULES
from arena.store.writer import Writer


class TuningStage(Format):
    """The tournament format for one round of a parameter search.

    Every set of params being tried plays the same opponents with the same dice.
    """

    def __init__(self, division: Division, tables: Sequence[tuple[str, ...]], deals: int) -> None:
        super().__init__(division)
        self._tables, self._deals = tables, deals

    def design(self, names: Sequence[str]) -> Design:
        return "gauntlet"

    def dice(self, bots: tuple[str, ...]) -> Sequence[str | None]:
        return None, *bots[1:]

    def next(self, standings: Standings) -> list[LineupDeals]:
        opponents = set(self.division.opponents)
        candidates = [name for name in standings.names if name not in opponents]
        wanted = {(bot, *table): self._deals for bot in candidates for table in self._tables}
        return lines_beyond(standings.deals, wanted) if opponents <= set(standings.names) else []


class StageRunner:
    """Plays the stages of a search, and scores the candidates from the stored matches.

    Matches that are already in the store are not played again, which is how a search resumes.
    """

    def __init__(
        self,
        setup: TuningSetup,
        seed: str,
        store: Writer,
        executor: Executor,
        advanced: Callable[[int], None],
    ) -> None:
        self._setup, self._seed, self._store, self._executor = setup, seed, store, executor
        self._advanced = advanced
        self._paces: dict[str, Pace] = {}

    def play(self, candidates: Sequence[Candidate], deals: int) -> None:
        """Play matches with each set of params being tried, and update its results.

        Play goes on until each has played `deals` sets of dice against every group of opponents.
        """
        if not candidates:
            return
        setup, store = self._setup, self._store
        entrants = [*setup.opponents, *(setup.bot(each.name, each.params) for each in candidates)]
        division = Division(
            *msgspec.structs.astuple(setup.matchup.table),
            entrants=tuple(entrant.name for entrant in entrants),
            format="tune",
            opponents=tuple(entrant.name for entrant in setup.opponents),
            luck=setup.luck,
            schedule=store.count(SCHEDULES),
        )
        inputs = RunInputs(self._seed, False, setup.search_conditions, store.add_versions(entrants))
        stage = TuningStage(division, setup.tables, deals)
        schedule = Schedule(store, inputs, stage, self._paces)
        counted = sum(each.matches for each in candidates)
        for *_, played in play([schedule], self._executor):
            if played:
                self._paces |= played.paces
                self._advanced(len(played.rows))
                counted += len(played.rows)
        out = {each.bot: each.reason for each in schedule.exclusions()}
        for name, label in setup.labels.items():
            if name in out:
                raise ArenaError(f"{label} cannot be used as an opponent. {out[name]}")
        for candidate in candidates:
            if candidate.name in out:  # not scored: its number of matches depends on timing
                candidate.struck_out, candidate.trouble = True, out[candidate.name]
            else:
                self._score(candidate, schedule.standings)
        self._advanced(sum(each.matches for each in candidates) - counted)

    def _score(self, candidate: Candidate, standings: Standings) -> None:
        """Recount the matches, points and faults of one set of params from the stored matches.

        The points are corrected for the luck of the dice, if that was asked for.
        """
        rivals = standings.division.players - 1
        candidate.matches = candidate.faults = 0
        candidate.points = 0.0
        for lineup in (each for each in standings.lineups if each.bots[0] == candidate.name):
            for luck in self._store.luck(lineup, self._setup.luck):
                given = sum(luck.between(0, rival, rivals + 1) for rival in range(1, rivals + 1))
                candidate.points -= given / rivals
            for row in (row for rows in self._store.rows(lineup) for row in rows):
                own = row.places[-row.rotation]
                lead = sum((own < place) - (own > place) for place in row.places)
                candidate.points += (1 + lead / rivals) / 2
                candidate.matches += 1
                for bot, fault in row.faults_of(lineup.bots):
                    if bot == candidate.name:
                        candidate.faults += 1
                        candidate.trouble = candidate.trouble or fault.detail
