"""Runs the Perudo network on one position, and translates its outputs into the game's moves."""

from typing import NamedTuple

import numpy as np

from arena.games.perudo import JOKER, Action, Bid, Calza, Challenge, View
from arena.house.expert.perudo import network
from arena.house.expert.perudo.endgames import Mix
from arena.house.expert.perudo.features import CALZA, CHALLENGE, WINDOW, features
from arena.house.expert.perudo.habits import Habits, matching
from arena.house.expert.perudo.odds import chance

RAREST = 0.1
"""The least chance of a move that the expert plays, as a share of its likeliest move's chance.
Rarer moves are left over from exploration in training."""
CREDIBLE = 0.2
"""The least chance of being true, judged by a rival's own cup, at which that rival lets a bid pass.
The coach assumes that any less likely bid is challenged."""


class Price(NamedTuple):
    """The network's estimates for one move: how likely it is to be right, and what it is worth."""

    belief: float
    """The chance that the move's claim is true."""
    value: float
    """The move's expected worth: calza aside, the chance of not losing a die this round."""


class Appraisal:
    """The network's evaluation of one Perudo position: which moves to play, and their worth."""

    def __init__(self, view: View, habits: Habits, weights: network.Weights | None = None) -> None:
        """Run the network on `view`. `weights` defaults to those of `expert@1`."""
        weights = weights or network.shipped_weights()
        own_habits = np.array(habits.of(view.seat))[:, None]
        self._view = view
        self._seen = network.inputs(weights, features(view, habits), own_habits)
        self._outputs = network.run(weights, self._seen).outputs
        self._judged = network.judge(self._outputs, self._seen)

    def mix(self) -> Mix:
        """Return the network's mixed strategy, without its rarest moves, as {move: chance}."""
        policy = self._judged.policy.ravel()
        kept = (policy >= RAREST * policy.max()).nonzero()[0].tolist()
        total = sum(map(policy.item, kept))
        return {self._move(index): policy.item(index) / total for index in kept}

    def price(self, move: Action) -> Price:
        """Estimate the chance that a Perudo move's claim is true, and the move's expected value.

        Calza aside, the value is the chance of not losing a die this round.
        """
        view, judged = self._view, self._judged
        if not isinstance(move, Bid):
            at = (CALZA if isinstance(move, Calza) else CHALLENGE, view.bids[-1][1].face - 1, 0)
            return Price(judged.belief.item(at), judged.value.item(at))
        # The network rates only a window of quantities. A bid outside the window borrows the
        # outputs of the nearest bid inside, but keeps its own binomial odds.
        step = move.quantity - int(self._seen.quantities.item(0, move.face - 1, 0))
        at = (min(max(step, 0), WINDOW - 1), move.face - 1, 0)
        needed = move.quantity - matching(view.dice, move.face, view.palifico)
        wild = move.face != JOKER and not view.palifico
        odds = chance(needed, view.total_dice - len(view.dice), wild)
        belief = float(network.revise(odds, self._outputs[network.BELIEF].item(at)))
        # Training never meets absurd bids, so the network can overrate them. Cap the worth of a
        # false bid by the chance that a rival finds it credible, bounded by Markov's inequality.
        passes = chance(move.quantity, view.total_dice, wild) / CREDIBLE
        if_wrong = min(judged.if_wrong.item(at), passes)
        return Price(belief, belief * judged.if_right.item(at) + (1 - belief) * if_wrong)

    def safest(self) -> Action:
        """Return the legal move likeliest to be right, which is best when any bid is sure to be
        challenged."""
        least: dict[object, Action] = {}
        for move in self._view.legal_actions:
            least.setdefault(move.face if isinstance(move, Bid) else move, move)
        return max(least.values(), key=lambda move: round(self.price(move).belief, 6))

    def _move(self, index: int) -> Action:
        """Return the move at `index` in the network's flattened [slot, face] outputs."""
        slot, face = divmod(index, 6)
        if slot < WINDOW:
            return Bid(int(self._seen.quantities.item(index)), face + 1)
        return Challenge() if slot == CHALLENGE else Calza()
