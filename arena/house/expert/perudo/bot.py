"""The Perudo expert: the move least likely to lose a die at once."""

from math import comb

from arena import Bot
from arena.games.perudo import JOKER, Action, Bid, Challenge, View
from arena.house.expert.advice import Advice


def _chance(view: View, bid: Bid) -> float:
    counting = {bid.face} if view.palifico else {bid.face, JOKER}
    needed = bid.quantity - sum(die in counting for die in view.dice)
    hidden, p = view.total_dice - len(view.dice), len(counting) / 6
    counts = range(max(needed, 0), hidden + 1)
    return sum(comb(hidden, k) * p**k * (1 - p) ** (hidden - k) for k in counts)


def _safety(view: View, action: Action) -> float:
    if isinstance(action, Bid):
        return _chance(view, action)
    if isinstance(action, Challenge) and view.last_bid:
        return 1 - _chance(view, view.last_bid)
    return 0.0


class Expert(Bot):
    game = "perudo"

    def act(self, view: View) -> Action:
        return max(view.legal_actions, key=lambda action: _safety(view, action))

    def review(self, view: View, played: Action) -> Advice:
        best = self.act(view)
        cost = (_safety(view, best) - _safety(view, played)) / view.total_dice
        return Advice(best, cost, False, "It is less likely to lose a die.")
