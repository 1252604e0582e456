"""The format in which two bots play until a sequential test can tell which is stronger."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import blake2s

from arena.formats.format import Format, LineupDeals
from arena.match import Fault, Strikes
from arena.match.rows import MatchRow, seated
from arena.match.seeds import dice_key, table_key
from arena.rating import Estimate, SequentialTest, Verdict
from arena.standings import Standings
from arena.store.records import Design, Division

NEW, OLD = "new", "old"
_LEAST_STEP = 64


def roles(count: int) -> list[str]:
    """Return what the bots of a comparison are, in order: "new", "old", "field 0" and so on."""
    return [NEW, OLD, *(f"field {number}" for number in range(count - 2))]


@dataclass(frozen=True)
class Comparison:
    """The result so far of comparing a new bot with an old one."""

    verdict: Verdict = "undecided"
    estimate: Estimate = field(default_factory=lambda: Estimate(0.0, None, None))
    deals: int = 0
    scores: Mapping[float, int] = field(default_factory=dict)
    """The number of matches by the new bot's score: 1 ahead of the old bot, 0 behind, 0.5 level."""
    faults: Mapping[tuple[str, str], int] = field(default_factory=dict)
    """The number of faults, keyed by (bot name, kind of fault)."""
    first_faults: Mapping[str, Fault] = field(default_factory=dict)
    struck_out: str | None = None
    """The name of a bot that ended the comparison by having too many strikes, if any."""
    repeats: int = 0
    """How many matches repeat another move for move, with no dice, and so are no evidence."""

    @property
    def matches(self) -> int:
        return sum(self.scores.values())


class Compare(Format):
    """A format that plays a new bot against an old one until a sequential test decides.

    The division's entrants must be the new bot, the old bot, and then the bots that fill the other
    seats, in that order.

    Deals are scored in order of their numbers, and none after the deciding one counts. So play may
    stop as soon as `done` is true, and the result is the same however the work was shared out.
    """

    name = "compare"

    def __init__(self, division: Division, seed: str, test: SequentialTest, strikes: int) -> None:
        super().__init__(division)
        self._new, self._old, *self._field = division.entrants
        self._draws = dice_key(table_key(seed, division), self.dice(()))
        self._roles = dict(zip(division.entrants, roles(len(division.entrants)), strict=True))
        self._test, self.strikes = test, Strikes(strikes)
        self._in_deal: list[float] = []
        self._luck = 0.0
        self._scores: Counter[float] = Counter()
        self._faults: Counter[tuple[str, str]] = Counter()
        self._first_faults: dict[str, Fault] = {}
        self._has_varied = False
        """Whether a die was rolled, or one seating has led to two different matches."""
        self._moves: dict[tuple[tuple[str, ...], int], bytes] = {}
        self._distinct: dict[frozenset[tuple[str, ...]], float] = {}
        """Until play has varied, the new bot's score in each different set of line-ups."""

    def design(self, names: Sequence[str]) -> Design:
        return "gauntlet"

    def dice(self, bots: tuple[str, ...]) -> Sequence[str | None]:
        """Choose the dice without bot names, so that a seed gives any two bots the same dice."""
        return None, str(self.division.players)

    @property
    def done(self) -> bool:
        return self._test.done or bool(self.strikes.out)

    def next(self, standings: Standings) -> list[LineupDeals]:
        if self.has_seen_enough(standings):
            return []
        first = self._test.deals
        deals = range(first, min(first + max(first // 2, _LEAST_STEP), self._test.max_deals))
        if self.division.players == 2:
            return [LineupDeals((self._new, self._old), deals)]
        return [
            LineupDeals(bots, range(deal, deal + 1))
            for deal in deals
            for bots in self.lineups(deal)
        ]

    def lineups(self, deal: int) -> list[tuple[str, ...]]:
        """Return the seatings for one set of dice: a random one, and that with new and old swapped.

        Rotating the seats never changes who sits after whom, which would favour one of the two
        compared bots. At two seats one seating is enough. The draw goes by roles, and so
        does not depend on the bots' names.
        """
        new, old = self._new, self._old
        if self.division.players == 2:
            return [(new, old)]

        def shuffled(bots: list[str], purpose: bytes) -> list[str]:
            key = b"%b %d %b " % (self._draws, deal, purpose)
            return sorted(bots, key=lambda bot: blake2s(key + self._roles[bot].encode()).digest())

        others = shuffled(self._field, b"field")[: self.division.players - 2]
        order = (new, *shuffled([old, *others], b"order"))
        return [order, tuple({new: old, old: new}.get(bot, bot) for bot in order)]

    def has_seen_enough(self, standings: Standings) -> bool:
        """Feed new results to the test of which bot is stronger, and return whether play can stop.

        Results are taken in schedule order, up to the first that is not yet played.
        """
        while not self.done:
            deal, players = self._test.deals, self.division.players
            lineups = self.lineups(deal)
            bots = lineups[len(self._in_deal) // players]
            if not (rows := standings.rows(bots, deal)):
                break
            if self.division.luck:
                if (luck := standings.luck(bots, deal)) is None:
                    break
                self._luck += luck.between(bots.index(self._new), bots.index(self._old), players)
            for row in rows:
                if not self.strikes.out:
                    self._in_deal.append(self._score(bots, row))
                    self._has_varied = self._has_varied or self._varies(standings, bots, row)
            if len(self._in_deal) == len(lineups) * players:
                matches = len(self._in_deal)
                self._test.add(sum(self._in_deal) / matches, self._luck / matches)
                if not self._has_varied:
                    self._distinct[frozenset(lineups)] = sum(self._in_deal) / matches
                self._in_deal, self._luck = [], 0.0
        return self.done

    def _varies(self, standings: Standings, bots: tuple[str, ...], row: MatchRow) -> bool:
        """Return whether a match rolled dice, or differs from the first with the same seating."""
        if (seating := (bots, row.rotation)) in self._moves:
            return row.moves != self._moves[seating]
        self._moves[seating] = row.moves
        return standings.match(bots, row).rolls_dice()

    def _score(self, bots: tuple[str, ...], row: MatchRow) -> float:
        """Count one match's score and faults, and return the new bot's score against the old."""
        places = dict(zip(seated(bots, row.rotation), row.places, strict=True))
        new, old = places[self._new], places[self._old]
        score = (new < old) + (new == old) / 2
        self._scores[score] += 1
        faults = row.faults_of(bots)
        self.strikes.add(faults)
        for bot, fault in faults:
            self._faults[bot, fault.kind] += 1
            self._first_faults.setdefault(bot, fault)
        return score

    def so_far(self) -> Comparison:
        """Return the comparison's verdict, estimate and counts from the deals scored so far."""
        test = self._test
        if not self._has_varied:  # count each game once
            test = SequentialTest(test.margin, test.max_deals)
            for score in self._distinct.values():
                test.add(score)
        verdict, estimate = test.verdict, test.estimate()
        each_deal = len(self.lineups(0)) * self.division.players
        if self.done and verdict == "undecided":
            # The interval is valid whenever play stops, and shows a wide gap before the test does.
            if estimate.low is not None and estimate.low > 0:
                verdict = "better"
            elif estimate.high is not None and estimate.high < 0:
                verdict = "worse"
        return Comparison(
            verdict,
            estimate,
            self._test.deals,
            dict(self._scores),
            dict(self._faults),
            dict(self._first_faults),
            next(iter(self.strikes.out), None),
            (self._test.deals - test.deals) * each_deal,
        )
