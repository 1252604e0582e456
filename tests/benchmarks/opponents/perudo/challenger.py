"""An eager challenger: it calls any bid that is less likely than not, whatever it could raise.

Otherwise it makes its safest raise, or challenges after all if that raise is the worse risk.
"""

from functools import cache
from math import comb

from arena import Bot, hookimpl
from arena.games.perudo import JOKER, Action, Bid, Challenge, View


@cache
def fewer_than(count: int, dice: int, p: float) -> float:
    if count > dice:
        return 1.0
    return sum(comb(dice, k) * p**k * (1 - p) ** (dice - k) for k in range(count))


def risk(view: View, bid: Bid) -> float:
    wild = bid.face != JOKER and not view.palifico
    mine = view.dice.count(bid.face) + wild * view.dice.count(JOKER)
    return fewer_than(bid.quantity - mine, view.total_dice - len(view.dice), (1 + wild) / 6)


class Challenger(Bot):
    game = "perudo"

    def act(self, view: View) -> Action:
        doubt = risk(view, view.last_bid) if view.last_bid else 0.0
        risks = {move: risk(view, move) for move in view.legal_actions if isinstance(move, Bid)}
        if doubt > 0.5 or not risks:
            return Challenge()
        least = min(risks.values())
        if least > 1 - doubt:
            return Challenge()
        safest = [bid for bid in risks if risks[bid] == least]
        return self.rng.choice([bid for bid in safest if bid.quantity == safest[-1].quantity])


@hookimpl
def arena_bots() -> list[type[Bot]]:
    return [Challenger]
