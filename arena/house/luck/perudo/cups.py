"""Estimates how each Perudo cup, once seen, changes each seat's risk of losing the round.

A cup's value is a weighted sum of its traits (such as holding three of a face), whose means over
all cups are known exactly. A small network sets the weights from what was known before the look
(the owner's first sight of the cup), and never sees the cup itself.
"""

from functools import cache
from itertools import combinations_with_replacement
from math import factorial, prod
from pathlib import Path

import numpy as np

from arena.games.perudo import JOKER, Rules
from arena.games.perudo.bidding import FACES, MOST_DICE_EACH, MOST_PLAYERS
from arena.house.expert.pikopiko.dice import Array
from arena.house.expert.pikopiko.network import load_network
from arena.house.luck.perudo.habits import habit_features
from arena.house.luck.perudo.looks import Moments, Rounds, seats_in

WEIGHTS_FILE = Path(__file__).with_name("weights.npz")
_FACES = np.array(FACES)[:, None]
_SEATS = np.eye(MOST_PLAYERS)
_MOST_DICE = MOST_PLAYERS * MOST_DICE_EACH
_network = cache(load_network)


@cache
def _tails() -> Array:
    table = np.zeros((2, _MOST_DICE + 1, _MOST_DICE + 2))
    table[..., 0] = 1
    hit = np.array([[1 / 6], [2 / 6]])
    for dice in range(_MOST_DICE):
        table[:, dice + 1, 1:] = hit * table[:, dice, :-1] + (1 - hit) * table[:, dice, 1:]
    return table


def at_least(needed: Array, dice: Array, wild: Array) -> Array:
    """Return the binomial chance that `needed` or more of `dice` hidden dice match, elementwise.

    The expert's table of these chances is float32, which is too coarse for an exact mean.
    """
    chances: Array = _tails()[wild, dice, needed.clip(0)]
    return chances


def matching_dice(counts: Array, wild: Array | int) -> Array:
    """Return how many dice count for a bid on each face as [face, cup], from [cup, face] counts.

    Jokers count for every face where `wild` is 1.
    """
    matching: Array = counts.T + counts[:, 0] * wild * (_FACES != JOKER)
    return matching


def _cup_traits(matching: Array, named: Array | int) -> Array:
    """Return features of each Perudo cup, such as holding three of a face, for valuing the cup.

    `matching` comes from `matching_dice`, and `named` is the last bid's face, or 0 before the first
    bid. The result is [trait, face, cup].
    """
    steps = [matching >= count for count in range(1, 6)]
    longest = matching == matching.max(axis=0)
    highest = longest & (longest[::-1].cumsum(axis=0)[::-1] == 1)
    lowest = longest & (longest.cumsum(axis=0) == 1)
    above = np.maximum(named, JOKER) < _FACES
    first = [above & step & ((above & step).cumsum(axis=0) == 1) for step in steps[:3]]
    support = (matching * (named == _FACES)).sum(axis=0)
    joint = [highest & step for step in steps[1:4]] + [highest & (support >= n) for n in (1, 2, 3)]
    return np.array([matching / 2, *steps, highest, lowest, *first, *joint])


@cache
def _mean_traits(dice: int) -> Array:
    """Return the exact mean of each feature of a Perudo cup, over all rolls of `dice` dice.

    The result is [trait, face, wild, last bid's face].
    """
    cups = [list(map(cup.count, FACES)) for cup in combinations_with_replacement(FACES, dice)]
    chances = [factorial(dice) / prod(map(factorial, cup)) / 6**dice for cup in cups]
    both = [matching_dice(np.array(cups), wild) for wild in (0, 1)]
    means = [[_cup_traits(m, named) @ chances for named in (0, *FACES)] for m in both]
    return np.array(means).transpose(2, 3, 0, 1)


class Knowledge:
    """What was known at each of many moments when Perudo dice came to light.

    Its methods compute how those dice changed each seat's risk of losing the round.
    """

    def __init__(self, rounds: Rounds, moments: Moments) -> None:
        self.moments, self.wild = moments, rounds.wild[moments.round]
        self._cups = rounds.cups[moments.round].astype(np.int64)
        self._seen = seats_in(moments.seen)
        self._each = np.arange(len(moments.round))
        self.dice = self._cups.sum(axis=2)
        """[moment, seat]: the number of dice that the seat has."""
        self._unseen = (self.dice * ~self._seen).sum(axis=1)
        self._showing = matching_dice((self._cups * self._seen[..., None]).sum(axis=1), self.wild)
        self._named = moments.face == _FACES
        self._needed = moments.quantity - (self._showing * self._named).sum(axis=0)
        self._bid_wild = self.wild * (moments.face != JOKER)

    def _cup(self, seat: Array) -> Array:
        return matching_dice(self._cups[self._each, seat], self.wild)

    def _bid_holds(self, found: Array | int, unseen: Array) -> Array:
        """Return the chance that the last bid is true, given `found` matching dice beyond those
        already seen, and `unseen` dice still hidden."""
        return at_least(self._needed - found, unseen, self._bid_wild)

    def traits(self) -> Array:
        """Return how far each Perudo cup's features are from their exact means over all rolls.

        The result is [trait, face, look], where a look is a player's first sight of its cup.
        """
        cup, dice = self._cup(self.moments.seat), self.dice[self._each, self.moments.seat]
        holds = self._bid_holds((cup * self._named).sum(axis=0), self._unseen - dice)
        news = 2 * self._named * (holds - self._bid_holds(0, self._unseen))
        means = np.stack([_mean_traits(count) for count in range(dice.max() + 1)], axis=-1)
        named = self.moments.face
        return np.concatenate(
            [_cup_traits(cup, named) - means[..., self.wild, named, dice], [news]]
        )

    def features(self, rules: Rules, habits: Array) -> Array:
        """Return the network's inputs as [feature, face, look]. They hold only what was known
        before the seat looked at its cup."""
        now, each = self.moments, self._each
        dice = [self.dice[each, seat] for seat in (now.seat, now.before, now.after)]
        total, still_in = self.dice.sum(axis=1), (self.dice > 0).sum(axis=1)
        wild = self.wild * (_FACES != JOKER)
        share, bidding = (1 + wild) / 6, now.quantity > 0
        bidders = self._cup(now.before) * self._seen[each, now.before]
        raised = now.quantity + (now.face >= _FACES)
        parts = [
            *(_FACES == JOKER, _FACES == 2, _FACES == 6, _FACES / 3 - 1, self.wild, bidding),
            *(self._named, bidding * (now.face < _FACES), now.face == JOKER, now.face / 3 - 1),
            *(rules.raises == "free", rules.jokers == "high", rules.calza),
            *(still_in == 2, still_in / 3 - 1, np.log(total) - 2, 4 / total),
            *(count / 3 - 1 for count in dice),
            *(dice[0] == 1, dice[0] == 2, dice[1] == 1),
            *(self._unseen == dice[0], np.sqrt(self._unseen - dice[0]) / 3),
            *(bidders / 2, bidders == 0, (bidders - share * dice[1] * bidding) / np.sqrt(dice[1])),
            (self._showing - share * (total - self._unseen)) / np.sqrt(total),
            *(bidding * (self._needed <= 0), *(self._needed == n for n in (1, 2, 3))),
            bidding * (2 * self._bid_holds(0, self._unseen) - 1),
            bidding * (2 * at_least(now.quantity, total, self._bid_wild) - 1),
            *(2 * at_least(raised - self._showing + n, self._unseen, wild) - 1 for n in (0, 1)),
            *(2 * at_least(now.quantity - n, total - dice[0], self._bid_wild) - 1 for n in (1, 2)),
            *habit_features(habits),
            *(seats_in(now.forfeited)[each, seat] for seat in (now.seat, now.before, now.after)),
        ]
        found = np.empty((len(parts), len(FACES), len(each)))
        for row, part in zip(found, parts, strict=True):
            row[:] = part
        return found

    def transfers(self) -> Array:
        """Return three patterns by which the risk of losing a die can shift to the acting player.

        One unit of risk comes from the previous seat, from the next, or evenly from all others. The
        result is [transfer, seat, moment].
        """
        own, before, after = (_SEATS[:, seat] for seat in self.moments[1:4])
        others = (self.dice > 0).T - own
        return own - np.array([before, after, others / others.sum(axis=0)])

    def risk_of_looks(self, rules: Rules, habits: Array) -> Array:
        """Return how much each look at a cup changed each seat's chance of losing a die this round,
        as [seat, look]."""
        traits, transfers = self.traits(), self.transfers()
        outputs = _network(WEIGHTS_FILE).activations(self.features(rules, habits))[-1]
        weights = outputs.reshape(len(transfers), *traits.shape)
        risk: Array = ((weights * traits).sum(axis=(1, 2))[:, None] * transfers).sum(axis=0)
        return risk

    def risk_of_calls(self) -> Array:
        """Return how much the cups that nobody had looked at before a call changed each seat's
        chance of losing a die, as [seat, call]. This is exact, and needs no network."""
        counted = (matching_dice(self._cups.sum(axis=1), self.wild) * self._named).sum(axis=0)
        holds, exceeded = self._bid_holds(0, self._unseen), self._bid_holds(-1, self._unseen)
        from_bidder, _, from_all = self.transfers()
        challenge = ((counted >= self.moments.quantity) - holds) * from_bidder
        calza = 2 * (holds - exceeded - (counted == self.moments.quantity)) * from_all
        risk: Array = np.where(self.moments.calza, calza, challenge)
        return risk
