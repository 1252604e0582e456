"""The ladder of a served contest: an even schedule, played a few seconds at a time.

The matches that are rated in the end depend only on who is entered, never on who came when. But the
order of play depends on timing, so `arena verify` cannot ask this format for its steps again.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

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


@dataclass
class TimeShare:
    """Tracks each bot's playing time, so that a slow bot cannot take over a contest's live ranking.

    A bot's debt is the seconds that it has used and not yet been forgiven. Debts are kept by name,
    so a new version of a bot inherits them.
    """

    step_seconds: float
    cores: int
    seconds: dict[str, float] = field(default_factory=dict)
    """The seconds that one match takes each bot, by name."""
    debts: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))

    @property
    def turn_seconds(self) -> float:
        return self.step_seconds / _TURNS_A_STEP

    def forgive_a_turn(self) -> None:
        """Reduce the playing time held against each bot by a fixed amount, so slow bots play again.

        The amount is one turn, a fixed fraction of the time that a batch of matches takes.
        """
        for bot, debt in self.debts.items():
            self.debts[bot] = max(0.0, debt - self.turn_seconds)

    def in_debt(self, bots: Sequence[str]) -> bool:
        """Return whether any of these bots has used more than its share of playing time."""
        return any(self.debts[bot] > self.turn_seconds for bot in bots)

    def deal_seconds(self, bots: Sequence[str]) -> float:
        """Estimate the seconds that these bots take to play one set of dice from every seat."""
        return len(bots) * sum(self.seconds[bot] for bot in bots) + 1e-6

    def charge(self, bots: Sequence[str], deals: int) -> float:
        """Charge each bot the time to play `deals` sets of dice. Return the expected seconds."""
        for bot in bots:
            used = deals * len(bots) * self.seconds[bot]
            self.debts[bot] = min(self.debts[bot], self.turn_seconds) + used
        return deals * self.deal_seconds(bots) + len(bots) * _SECONDS_A_HOST


class Ladder(Format):
    """The format of a contest's live ranking, which plays `wanted` a few seconds' worth at a time.

    The bots that have played least go first, so a new version of a bot catches up quickly.
    """

    def __init__(
        self,
        division: Division,
        versions: Mapping[str, Version],
        wanted: DealCounts,
        share: TimeShare,
    ) -> None:
        super().__init__(division)
        self.wanted = wanted
        self._share = share
        self._version_ids = {
            bot: f"{bot} {version.number} {version.entrant.fingerprint}"
            for bot, version in versions.items()
        }

    def design(self, names: Sequence[str]) -> Design:
        return design_for(len(names), self.division.players, self.division.matches_per_bot)

    def dice(self, bots: tuple[str, ...]) -> Sequence[str | None]:
        """Seed the dice from the bots' versions, so that a new upload never meets old dice."""
        return [self._version_ids[bot] for bot in bots]

    def next(self, standings: Standings) -> list[LineupDeals]:
        if len(standings.names) < len(self.division.entrants):
            return []  # a bot was excluded for strikes, so the rest need a new schedule
        have, had = standings.deals, Counter[str]()
        lacking = defaultdict(list)
        for bots, deals in self.wanted.items():
            played = have.get(bots, 0)
            for bot in bots:
                had[bot] += played
                if played < deals:
                    lacking[bot].append(bots)
        return self._step([lacking[bot] for bot in sorted(lacking, key=had.__getitem__)], have)

    def _step(self, turns: list[list[tuple[str, ...]]], have: DealCounts) -> list[LineupDeals]:
        """Choose the next few seconds' worth of matches, sharing the playing time among the bots.

        `turns` lists, for each bot, the tables at which it has matches left. A slow bot sits out
        until its debt of time is forgiven, unless there is time to spare.
        """
        share, spent = self._share, 0.0
        share.forgive_a_turn()
        step: dict[tuple[str, ...], range] = {}
        for spare in (False, True):
            for tables in turns:
                turn = share.step_seconds / min(len(turns), _TURNS_A_STEP)
                each, end = turn / min(len(tables), _TABLES_A_TURN), spent + turn
                for bots in sorted(tables, key=lambda t: (have[t], share.deal_seconds(t))):
                    if bots in step or (share.in_debt(bots) and not spare):
                        continue
                    deals = max(1, int(each / share.deal_seconds(bots)))
                    step[bots] = range(have[bots], self.wanted[bots])[:deals]
                    spent += share.charge(bots, len(step[bots]))
                    if spent > end and len(step) >= share.cores:
                        break
                if spent > share.step_seconds and len(step) >= share.cores:
                    break
            if spent > share.step_seconds / 2 and len(step) >= share.cores:
                break
        return [LineupDeals(*line) for line in step.items()]
