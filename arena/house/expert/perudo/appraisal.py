"""What the network makes of one position, in the game's own moves."""

from typing import NamedTuple

import numpy as np

from arena.games.perudo import JOKER, Action, Bid, Calza, Challenge, View
from arena.house.expert.perudo import network
from arena.house.expert.perudo.endgames import Mix
from arena.house.expert.perudo.features import CALZA, CHALLENGE, WINDOW, features
from arena.house.expert.perudo.habits import Habits, matching
from arena.house.expert.perudo.odds import chance

RAREST = 0.1
"""Moves rarer than this share of the favourite are left-overs of exploring, and are dropped."""
CREDIBLE = 0.2
"""The coach takes it that a rival challenges any bid whose odds, by their own cup, are lower."""


class Price(NamedTuple):
    belief: float
    """The chance that the move's claim is true."""
    value: float
    """Calza aside, the chance of keeping one's dice this round."""


class Appraisal:
    def __init__(self, view: View, habits: Habits, weights: network.Weights | None = None) -> None:
        """`weights` are those of `expert@1` unless given."""
        weights = weights or network.shipped_weights()
        own_habits = np.array(habits.of(view.seat))[:, None]
        self._view = view
        self._seen = network.inputs(weights, features(view, habits), own_habits)
        self._outputs = network.run(weights, self._seen).outputs
        self._judged = network.judge(self._outputs, self._seen)

    def mix(self) -> Mix:
        policy = self._judged.policy.ravel()
        kept = (policy >= RAREST * policy.max()).nonzero()[0].tolist()
        total = sum(map(policy.item, kept))
        return {self._move(index): policy.item(index) / total for index in kept}

    def price(self, move: Action) -> Price:
        view, judged = self._view, self._judged
        if not isinstance(move, Bid):
            at = (CALZA if isinstance(move, Calza) else CHALLENGE, view.bids[-1][1].face - 1, 0)
            return Price(judged.belief.item(at), judged.value.item(at))
        # A bid outside the window is priced like the nearest inside it, but at its own odds.
        step = move.quantity - int(self._seen.quantities.item(0, move.face - 1, 0))
        at = (min(max(step, 0), WINDOW - 1), move.face - 1, 0)
        needed = move.quantity - matching(view.dice, move.face, view.palifico)
        wild = move.face != JOKER and not view.palifico
        odds = chance(needed, view.total_dice - len(view.dice), wild)
        belief = float(network.revise(odds, self._outputs[network.BELIEF].item(at)))
        # Training never meets absurd bids. By Markov's inequality, few cups make one credible.
        passes = chance(move.quantity, view.total_dice, wild) / CREDIBLE
        if_wrong = min(judged.if_wrong.item(at), passes)
        return Price(belief, belief * judged.if_right.item(at) + (1 - belief) * if_wrong)

    def safest(self) -> Action:
        """The move likeliest to be right, which is the best if it is sure to be challenged."""
        least: dict[object, Action] = {}
        for move in self._view.legal_actions:
            least.setdefault(move.face if isinstance(move, Bid) else move, move)
        return max(least.values(), key=lambda move: round(self.price(move).belief, 6))

    def _move(self, index: int) -> Action:
        slot, face = divmod(index, 6)
        if slot < WINDOW:
            return Bid(int(self._seen.quantities.item(index)), face + 1)
        return Challenge() if slot == CHALLENGE else Calza()
