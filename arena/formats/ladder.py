"""The ladder of a served contest: an even schedule, played a few seconds at a time.

The matches that are rated in the end depend only on who is entered, never on who came when. But the
order of play depends on timing, so `arena verify` cannot ask this format for its steps again.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import partial

from arena.formats.designs import design_for, from_lowest, round_robin
from arena.formats.format import DealCounts, Format, LineupDeals
from arena.match.seeds import hashed
from arena.standings import Standings
from arena.store.records import Design, Division, Version

_MOST_RINGS = 60
_TURNS_A_STEP = 4
_TABLES_A_TURN = 8
_SECONDS_A_HOST = 0.01


def even_schedule(names: Sequence[str], players: int, matches_per_bot: int) -> DealCounts:
    """Return a schedule with equal deals for all, which changes little when a bot joins or leaves.

    If not every line-up can be played, the entrants are placed in several rings, each in a
    different order, and every run of neighbours is a line-up. A newcomer then disturbs only its
    neighbours.
    """
    if design_for(len(names), players, matches_per_bot) == "complete":
        return dict(round_robin(names, players, matches_per_bot))
    rounds = math.ceil(matches_per_bot / players**2)
    deals = math.ceil(rounds / _MOST_RINGS)
    wanted: Counter[tuple[str, ...]] = Counter()
    for number in range(math.ceil(rounds / deals)):
        lots = {name: hashed(number, name) for name in names}
        ring = sorted(names, key=lots.__getitem__) * 2
        for first in range(len(names)):
            table = ring[first : first + players]
            table.sort(key=lambda bot: lots[bot][::-1])  # seat order independent of ring order
            wanted[from_lowest(table)] += deals
    return wanted


class Urgency(IntEnum):
    """Which of a ladder's matches may be played now. A level is used if those before have none."""

    NEWCOMERS = 0
    """Only tables that are quick to load and to play, while one of them has an unrated bot."""
    FAIR = 1
    """The matches of bots that have not used up their share of the time."""
    SPARE = 2
    """Any match, however slow."""


@dataclass
class TimeShare:
    """Tracks each bot's time, so that a slow bot cannot take over a contest's live ranking.

    A bot's debt is the seconds that it has used and not yet been forgiven. Debts are kept by name,
    so a new version of a bot inherits them.
    """

    step_seconds: float = 1.0
    cores: int = 1
    seconds: dict[str, float] = field(default_factory=dict)
    """The seconds that one match takes each bot, by name."""
    startups: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    """The seconds that each bot takes to load."""
    debts: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))

    @property
    def turn_seconds(self) -> float:
        return self.step_seconds / _TURNS_A_STEP

    def forgive_a_turn(self) -> None:
        """Reduce every bot's debt by a fixed fraction of a step, so that slow bots play again."""
        for bot, debt in self.debts.items():
            self.debts[bot] = max(0.0, debt - self.turn_seconds)

    def in_debt(self, bots: Sequence[str]) -> bool:
        """Return whether any of these bots has used more than its share of the time."""
        return any(self.debts[bot] > self.turn_seconds for bot in bots)

    def deal_seconds(self, bots: Sequence[str]) -> float:
        """Estimate the seconds that these bots take to play one set of dice from every seat."""
        return len(bots) * sum(self.seconds[bot] for bot in bots) + 1e-6

    def is_quick(self, bots: Sequence[str]) -> bool:
        """Return whether these bots can be loaded, and play one deal, within about a step."""
        loading = len(bots) * sum(self.startups[bot] for bot in bots)
        return loading + self.deal_seconds(bots) <= self.step_seconds / self.cores

    def charge(self, bots: Sequence[str], deals: int) -> float:
        """Charge each bot the time to play `deals` sets of dice. Return the expected seconds."""
        for bot in bots:
            used = deals * len(bots) * self.seconds[bot]
            self.debts[bot] = min(self.debts[bot], self.turn_seconds) + used
        return deals * self.deal_seconds(bots) + len(bots) * _SECONDS_A_HOST

    def charge_extra(self, bot: str, matches: int, seconds: float) -> None:
        """Charge a bot for what `matches` really took beyond the estimate, such as its loading."""
        self.debts[bot] += max(0.0, seconds - matches * self.seconds[bot])


class Ladder(Format):
    """The format of a contest's live ranking, which plays `wanted` a few seconds' worth at a time.

    The bots that have played least go first, so a new version of a bot catches up quickly.
    """

    name = "ladder"

    def __init__(
        self,
        division: Division,
        versions: Mapping[str, Version] | None = None,
        wanted: DealCounts | None = None,
        share: TimeShare | None = None,
    ) -> None:
        super().__init__(division)
        self.wanted, self._share = wanted or {}, share or TimeShare()
        self.urgencies: Sequence[Urgency] = tuple(Urgency)
        """The levels from which the next step may be taken.

        Divisions that play side by side must keep to one level, or a slow deal in one division
        would hold up a newcomer in another.
        """
        self._version_ids = {
            bot: f"{bot} {version.number} {version.entrant.fingerprint}"
            for bot, version in (versions or {}).items()
        }

    def design(self, names: Sequence[str]) -> Design:
        return design_for(len(names), self.division.players, self.division.matches_per_bot)

    def shortage(self, names: Sequence[str]) -> None:
        """A ladder is never too small. It lists its entrants while they wait for more."""

    def dice(self, bots: tuple[str, ...]) -> Sequence[str | None]:
        """Seed the dice from the bots' versions, so that a new upload never meets old dice."""
        return [self._version_ids[bot] for bot in bots]

    def next(self, standings: Standings) -> list[LineupDeals]:
        if len(standings.names) < len(self.division.entrants):
            return []  # a bot was excluded for strikes, so the rest need a new schedule
        have, had, share = standings.deals, Counter[str](), self._share
        lacking = defaultdict(list)
        for bots, deals in self.wanted.items():
            played = have.get(bots, 0)
            for bot in bots:
                had[bot] += played
                if played < deals:
                    lacking[bot].append(bots)
        neediest = sorted(lacking, key=had.__getitem__)
        new = {bot for bot in lacking if not had[bot] and not share.in_debt([bot])}

        def may_play(bots: tuple[str, ...], urgency: Urgency) -> bool:
            if urgency == Urgency.NEWCOMERS:
                is_due = not share.in_debt(bots) or not new.isdisjoint(bots)
                return is_due and share.is_quick(bots)
            return urgency == Urgency.SPARE or not share.in_debt(bots)

        for urgency in self.urgencies:
            if urgency > Urgency.NEWCOMERS or any(
                share.is_quick(bots) for bot in new for bots in lacking[bot]
            ):
                turns = [lacking[bot] for bot in neediest]
                if step := self._step(turns, have, partial(may_play, urgency=urgency)):
                    return step
        return []

    def _step(
        self,
        turns: list[list[tuple[str, ...]]],
        have: DealCounts,
        may_play: Callable[[tuple[str, ...]], bool],
    ) -> list[LineupDeals]:
        """Choose the next few seconds' worth of matches, sharing the playing time among the bots.

        `turns` lists, for each bot, the tables at which it has matches left.
        """
        share, spent = self._share, 0.0
        step: dict[tuple[str, ...], range] = {}
        for tables in turns:
            turn = share.step_seconds / min(len(turns), _TURNS_A_STEP)
            each, end = turn / min(len(tables), _TABLES_A_TURN), spent + turn
            for bots in sorted(tables, key=lambda t: (have[t], share.deal_seconds(t))):
                if bots in step or not may_play(bots):
                    continue
                deals = max(1, int(each / share.deal_seconds(bots)))
                step[bots] = range(have[bots], self.wanted[bots])[:deals]
                spent += share.charge(bots, len(step[bots]))
                if spent > end and len(step) >= share.cores:
                    break
            if spent > share.step_seconds and len(step) >= share.cores:
                break
        return [LineupDeals(*line) for line in step.items()]
