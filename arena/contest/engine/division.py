"""One division of the live ladder: its schedule, and the measured speed of its bots."""

import dataclasses
from collections import Counter
from collections.abc import Mapping

from msgspec.structs import replace

from arena.formats.format import DealCounts, lines_beyond
from arena.formats.ladder import Ladder, TimeShare, Urgency
from arena.league.inputs import RunInputs
from arena.league.schedule import Schedule
from arena.runner.units import Pace, Played
from arena.store.records import Division, Lineup, Version
from arena.store.writer import Writer

_FASTEST_SPEED_UP = 4
"""By how many times a bot's estimate may fall at once. One quick batch does not prove it quick."""


class LadderDivision:
    """One division's schedule for one set of versions. A change of versions needs a new one."""

    def __init__(
        self,
        store: Writer,
        inputs: RunInputs,
        division: Division,
        wanted: DealCounts,
        share: TimeShare,
        paces: Mapping[str, Pace],
    ) -> None:
        self._store, self.inputs, self.division, self.share = store, inputs, division, share
        self.format = Ladder(division, inputs.versions, wanted, share)
        self.schedule = Schedule(store, inputs, self.format, paces, lines_beyond({}, wanted))
        for bot, pace in self.schedule.paces.items():
            self._set_pace(bot, pace)

    def as_played_by(self, earlier: Version, pace: Pace) -> "LadderDivision":
        """Return the schedule that takes a bot's earlier version through its present line-ups."""
        bot, share = earlier.entrant.name, self.share
        inputs = dataclasses.replace(self.inputs, versions={**self.inputs.versions, bot: earlier})
        tables = {line.bots: line.deals.stop for line in self.lineups if bot in line.bots}
        # The two versions have their own speeds, but one debt.
        share = dataclasses.replace(share, seconds={}, startups=share.startups.copy())
        paces = self.schedule.paces | {bot: pace}
        return LadderDivision(self._store, inputs, self.division, tables, share, paces)

    def has_step(self, urgency: Urgency) -> bool:
        """Choose the next step from the matches of this urgency, and return if there is one."""
        self.format.urgencies = [urgency]
        return bool(self.schedule.advance())

    def note(self, played: Played, allowance: float) -> None:
        """Charge the bots for a unit's time, and update the speeds that size later units."""
        matches = self.schedule.matches_in(played)
        for bot, seconds in played.seconds.items():
            self.share.charge_extra(bot, matches[bot], seconds)
        for bot, pace in played.paces.items():
            least = self.share.seconds[bot] / _FASTEST_SPEED_UP
            self._set_pace(bot, replace(pace, seconds=max(pace.seconds, least)))
        if bot := played.overran or "":
            self._set_pace(bot, replace(self.schedule.paces[bot], seconds=allowance))

    def _set_pace(self, bot: str, pace: Pace) -> None:
        self.schedule.paces[bot] = pace
        self.share.seconds[bot], self.share.startups[bot] = pace.seconds, pace.startup

    @property
    def lineups(self) -> list[Lineup]:
        return self.schedule.standings.lineups

    def matches_by_bot(self) -> Counter[str]:
        matches = Counter[str]()
        for line in self.lineups:
            for bot in line.bots:
                matches[bot] += len(line.deals) * len(line.bots)
        return matches

    def unsettled(self) -> set[str]:
        """Return the names of the bots that still have scheduled matches to play."""
        lacking = lines_beyond(self.schedule.standings.deals, self.format.wanted)
        return {bot for line in lacking for bot in line.bots}
