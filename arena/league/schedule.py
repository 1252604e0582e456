"""Tracking one division's schedule: which of its matches are played, and which are due.

A schedule is a list of steps, each being the deals that the tournament format asked for at once.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain, groupby

from msgspec.structs import replace

from arena.formats import Format, LineupDeals
from arena.formats.strikes import PASSES, Strike, deals_in, strikes_in
from arena.league.inputs import LineupKeys, RunInputs
from arena.plugins.entrant import Exclusion, Reason
from arena.runner.batching import Batcher, UnitSize
from arena.runner.luck import Measured, Measurement, PlayedDeal, measurements
from arena.runner.units import Deals, Pace, Played, Unit
from arena.standings import Standings
from arena.store.reader import Reader, joined
from arena.store.records import Division, Lineup
from arena.store.writer import Writer
from arena.text import counted

_DEALS_AT_ONCE = 5000
_UNTIMED = Pace(1.0, 0)  # so that a first unit is one deal, however slow the bot is


def deals_of(format: Format, line: Lineup, numbers: list[int]) -> Deals:
    """Describe some matches of the bots at one table, in the form that workers need to play them.

    If the format gives every challenger the same dice, each challenger's matches get a separate
    group of bot processes, so that no opponent's process meets those dice twice.
    """
    shared = format.dice(line.bots)[0] is None
    hosts = f"{format.division.name}\n{line.bots[0]}" if shared else None
    return Deals(line.id, line.bots, line.dice, numbers, hosts)


def measurements_of(
    store: Reader, division: Division, lines: Iterable[Lineup], *, again: bool
) -> Iterator[Measurement]:
    """Return worker tasks that measure how much the dice helped each bot in these stored matches.

    They cover the deals not yet measured or, with `again`, only the deals already measured.
    """

    def deals() -> Iterator[PlayedDeal]:
        for line in lines:
            measured = {each.deal for each in store.luck(line, division.luck)}
            for rows in store.rows(line):
                for deal, own in groupby(rows, key=lambda row: row.deal):
                    if (deal in measured) == again:
                        yield PlayedDeal(line.dice, list(own))

    return measurements(division.table(), deals())


class Schedule:
    """Tracks one division's matches: which are played, which are due, and which bots are excluded.

    It first goes through the batches of matches (steps) that are already in the store, and then
    asks the tournament format for more. With `resumed`, it begins instead with as much of those
    line-ups' deals as the store has, whichever schedule they were played in.
    """

    def __init__(
        self,
        store: Writer,
        inputs: RunInputs,
        format: Format,
        paces: Mapping[str, Pace] | None = None,
        resumed: Iterable[LineupDeals] | None = None,
    ) -> None:
        self.format = format
        self._store, self._division = store, format.division
        self._keys = LineupKeys(inputs, format)
        self._limit = inputs.conditions.limits.strikes
        known = paces or {}
        self.paces = {bot: known.get(bot, _UNTIMED) for bot in self._division.entrants}
        """Each entrant's latest measured time and memory, by which its units are sized."""
        self._batcher = Batcher(
            self._division.table(), inputs.entrants, inputs.conditions, self.paces
        )
        if resumed is None:
            self._recorded = list(store.steps(self._division))
        else:
            self._recorded = [list(store.already_played(map(self._keys.keyed, resumed)))]
        self._steps: list[list[Lineup]] = []
        self._step: list[Lineup] = []
        self._stored: list[int] = []
        """The number of deals already in the store, for each line-up of the current step."""
        self._bots: dict[int, tuple[str, ...]] = {}
        self._reused: Counter[tuple[str, ...]] = Counter()
        self._earlier_strikes: list[Strike] = []
        self._strikes: list[Strike] = []
        self._unmeasured: list[tuple[Lineup, int]] = []
        self._enough = False
        self._judge()

    def advance(self) -> int:
        """Move to the first unfinished batch of matches, and return how many it has left, or 0.

        Matches whose luck is still to be measured count too. Do not call this while a worker is
        playing any of the division's matches.
        """
        if self._enough:
            return 0
        self._read_step()
        while not (deals := self._deals_due()):
            if self._recorded:
                self._begin(self._recorded.pop(0))
            elif lines := self.format.next(self.standings):
                keyed = map(self._keys.keyed, lines)
                self._begin(self._store.add_step(self._division.schedule, keyed))
            else:
                break
        return deals * self._division.players

    def cut_step_short(self) -> None:
        """Give up the unplayed deals of the current step, so that the format chooses anew.

        The stored schedule still lists them, so this is only for a schedule that is `resumed`.
        """
        played = map(self._store.played_without_a_gap, self._steps.pop())
        self._strikes = self._earlier_strikes
        self._begin([line for line in played if line.deals])

    def _deals_due(self) -> int:
        """Count the deals (sets of dice) that the current batch of the schedule has yet to play.

        If all are played, count those whose luck has yet to be measured.
        """
        to_play = sum(len(deals.numbers) for pass_ in PASSES for deals in self._missing(pass_))
        self._unmeasured = []
        if not to_play and (version := self._division.luck):
            for line, stored in zip(self._step, self._stored, strict=True):
                if (lacking := stored - len(self._store.luck(line, version))) > 0:
                    self._unmeasured.append((line, lacking))
        return to_play + sum(lacking for _, lacking in self._unmeasured)

    def _begin(self, step: list[Lineup]) -> None:
        self._earlier_strikes = self._strikes
        self._steps.append(step)
        self._step, self._bots = step, {line.id: line.bots for line in step}
        self._stored = [0] * len(step)
        self._read_step()
        for line, stored in zip(step, self._stored, strict=True):
            self._reused[line.bots] += stored

    def _read_step(self) -> None:
        """Reload from the store how much of the current batch is played, and its serious faults."""
        store = self._store
        self._stored = [
            known if known == len(line.deals) else sum(1 for _ in store.stored_deals(line))
            for line, known in zip(self._step, self._stored, strict=True)
        ]
        self._strikes = [*self._earlier_strikes, *strikes_in(store, len(self._steps), self._step)]
        self._judge()

    def _judge(self) -> None:
        """Find the bots with too many serious faults, and rebuild `standings` without them."""
        self._strike_outs = self.format.strike_outs(self._strikes, self._limit)
        names = self._strike_outs.remaining(self._division.entrants)
        division = replace(self._division, design=self.format.design(names))
        self.standings = Standings(self._store, division, names, joined(self._steps))

    def _missing(self, pass_: int) -> Iterator[Deals]:
        """Yield the deals (sets of dice) still to be played in one pass over the current batch.

        A bot that is excluded for serious faults needs to play only as far as the fault that put it
        out.
        """
        for position, (line, stored) in enumerate(zip(self._step, self._stored, strict=True)):
            here = len(self._steps), pass_, position
            until = self._strike_outs.needed_until(line.bots)
            if stored == len(line.deals) or (until and here > until[:3]):
                continue
            deals = deals_in(pass_, line)
            if until and here == until[:3]:
                deals = range(deals.start, until[3] + 1)
            for first in range(0, len(deals), _DEALS_AT_ONCE):
                some = deals[first : first + _DEALS_AT_ONCE]
                have = set(self._store.stored_deals(line.with_deals(some))) if stored else ()
                yield deals_of(self.format, line, [deal for deal in some if deal not in have])

    def passes(self, size: UnitSize, skipped: Callable[[int], object]) -> list[Iterator[Unit]]:
        """Split the current batch's unplayed matches into worker tasks, with an iterator per pass.

        The iterators are lazy. `skipped` is called with the number of matches whenever some turn
        out not to be needed.
        """

        def needless(deals: Deals) -> bool:
            if out := self._enough or self._strike_outs.others.any_out(deals.bots):
                skipped(len(deals.numbers) * len(deals.bots))
            return out

        work = [self._missing(pass_) for pass_ in PASSES]
        deals = sum(len(line.deals) for line in self._step) - sum(self._stored)
        if self._batcher.is_best_taken_whole(deals * self._division.players, size):
            work = [chain(*work)]
        return [self._batcher.units(some, size, needless) for some in work]

    def measurements(self) -> Iterator[Measurement]:
        """Return worker tasks that measure dice luck in the current batch's unmeasured matches."""
        lines = (line for line, _ in self._unmeasured if not self._enough)
        return measurements_of(self._store, self._division, lines, again=False)

    def add(self, done: Played | Measured) -> None:
        """Store a worker's result, and update each bot's measured speed and serious faults."""
        if isinstance(done, Measured):
            self._store.add_luck(self._division.luck, done.luck)
        else:
            self._store.add(done.rows)
            self.paces.update(done.paces)
            for row in done.rows:
                if row.faults:
                    self._strike_outs.others.add(row.faults_of(self._bots[row.lineup]))
        self._enough = self.format.has_seen_enough(self.standings)

    def matches_in(self, played: Played) -> Counter[str]:
        """Count each bot's matches in a unit of the current step."""
        return Counter(bot for row in played.rows for bot in self._bots[row.lineup])

    def division(self) -> Division:
        """Return the division's record, updated with how its schedule has turned out so far."""
        redealt = any(self._keys.redeal(line.bots) for line in self.standings.lineups)
        return replace(self.standings.division, redealt=redealt, settled=self.format.settled)

    def reused(self) -> int:
        """Return how many rated matches were already in the store, and so were not played again."""
        return self._division.players * sum(self._reused[bots] for bots in self.standings.deals)

    def exclusions(self) -> list[Exclusion]:
        """Return a record of each bot excluded from the division for too many serious faults."""
        said = (
            f"It had more than {counted(self._limit, 'strike')} (timeouts, memory faults and "
            "crashes). The last:"
        )
        return [
            Reason(
                "strikes", f"{said} {fault.in_public().detail}", f"{said} {fault.detail}"
            ).excluding(bot, self._division.name)
            for _, bot, _, fault in self._strike_outs.out
        ]
