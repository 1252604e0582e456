"""One division of the live ladder, whose schedule is rebuilt whenever its entrants change."""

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
    """One division of the live ladder: its entrants, schedule and exclusions. Call `seat` first."""

    plan: Schedule
    terms: RunInputs
    wanted: DealCounts
    """How many deals each line-up should play, for all present entrants to play equally."""

    def __init__(self, store: Writer, division: Division, share: TimeShare) -> None:
        self._store, self._share = store, share
        self.division = division
        self.excluded: list[Exclusion] = []
        """The bots whose active version failed its qualifier or had too many strikes here."""
        self._paces: dict[str, Pace] = {}
        self._seated: dict[str, Version] | None = None

    def seat(self, terms: RunInputs, tried: Mapping[str, Qualification]) -> None:
        """Enter the bot versions that qualified for this division, and reschedule if they changed.

        The versions come from `terms`, and their results in the qualifying matches from `tried`.
        """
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
        """Return a schedule of the `wanted` matches, played by the bot versions in `terms`."""
        ladder = Ladder(self.division, terms.versions, wanted, self._share)
        return plan_for(self._store, terms, ladder, self._paces)

    def timed(self, paces: Mapping[str, Pace]) -> None:
        """Record the bots' latest speeds, used to size batches of matches and share out time."""
        self._paces.update(paces)
        self._share.seconds.update({bot: pace.seconds for bot, pace in paces.items()})

    def record_strike_outs(self) -> bool:
        """Save which bot versions are excluded for too many serious faults. Return whether any are.

        Once saved, a version stays excluded even when its opponents change.
        """
        struck_out = self.plan.exclusions()
        for each in struck_out:
            self._store.set_meta(self._strike_out(self.terms.versions[each.bot]), each.reason)
        return bool(struck_out)

    def _strike_out(self, version: Version) -> str:
        """Return the database key that records a bot version's exclusion from this division.

        It is set when the version has too many serious faults: timeouts, crashes or memory faults.
        """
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
        """Return the names of the bots that still have scheduled matches to play."""
        have = self.plan.standings.deals
        return {bot for bots, deals in self.wanted.items() if have[bots] < deals for bot in bots}
