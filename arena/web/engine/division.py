"""One division of the ladder, kept in step with the field."""

from collections import Counter
from collections.abc import Mapping

from msgspec.structs import replace

from arena.formats.designs import design_for
from arena.formats.format import DealCounts
from arena.formats.ladder import Ladder, TimeShare, even_schedule
from arena.league.plan import Schedule
from arena.league.terms import RunInputs, match_terms
from arena.match.seeds import hashed, table_key
from arena.plugins.entrant import Exclusion
from arena.runner.qualifier import Qualification
from arena.runner.units import Pace
from arena.store.records import Division, Lineup, Version
from arena.store.writer import Writer
from arena.web.engine.store import plan_for


class LadderDivision:
    """Call `seat` first.

    Attributes:
        excluded: Those who failed to qualify, and the versions that have struck out.
        wanted: The even schedule of those who are seated.
    """

    plan: Schedule
    terms: RunInputs
    wanted: DealCounts

    def __init__(self, store: Writer, division: Division, share: TimeShare) -> None:
        self._store, self._share = store, share
        self.division = division
        self.excluded: list[Exclusion] = []
        self._paces: dict[str, Pace] = {}
        self._seated: dict[str, Version] | None = None

    def seat(self, terms: RunInputs, tried: Mapping[str, Qualification]) -> None:
        name, seated = self.division.name, {}
        self.terms, self.excluded = terms, []
        for bot, version in terms.versions.items():
            why = tried[bot].failure or tried[bot].failed.get(name)
            if why := why or self._store.meta(self._strike_out(version)):
                self.excluded.append(Exclusion(bot, name, why))
            elif name in tried[bot].passed:
                seated[bot] = version
                if version != (self._seated or {}).get(bot):
                    self.timed({bot: tried[bot].passed[name]})
        if seated != self._seated:
            size = self.division.players, self.division.matches_per_bot
            design = design_for(len(seated), *size)
            self.division = replace(self.division, entrants=tuple(seated), design=design)
            self._seated, self.wanted = seated, even_schedule(list(seated), *size)
            self.plan = self.plan_with(terms, self.wanted)

    def plan_with(self, terms: RunInputs, wanted: DealCounts) -> Schedule:
        ladder = Ladder(self.division, terms.versions, wanted, self._share)
        return plan_for(self._store, terms, ladder, self._paces)

    def timed(self, paces: Mapping[str, Pace]) -> None:
        self._paces.update(paces)
        self._share.seconds.update({bot: pace.seconds for bot, pace in paces.items()})

    def record_strike_outs(self) -> bool:
        """Says whether there were any. A version stays out, though its opponents change."""
        struck_out = self.plan.exclusions()
        for each in struck_out:
            self._store.set_meta(self._strike_out(self.terms.versions[each.bot]), each.reason)
        return bool(struck_out)

    def _strike_out(self, version: Version) -> str:
        conditions, bot = self.terms.conditions, version.entrant
        setting = table_key("", self.division), match_terms(self.division, conditions)
        which = bot.name, bot.fingerprint, version.number
        return f"struck out {hashed(setting, conditions.limits.strikes, which).hex()}"

    @property
    def lineups(self) -> list[Lineup]:
        return self.plan.standings.lineups

    def matches_by_bot(self) -> Counter[str]:
        matches = Counter[str]()
        for line in self.lineups:
            for bot in line.bots:
                matches[bot] += len(line.deals) * len(line.bots)
        return matches

    def unsettled(self) -> set[str]:
        """Those who have yet to have their share."""
        have = self.plan.standings.deals
        return {bot for bots, deals in self.wanted.items() if have[bots] < deals for bot in bots}
