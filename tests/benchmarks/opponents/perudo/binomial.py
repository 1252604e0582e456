"""An honest player: it takes the move that the binomial odds favour, and never bluffs.

It finds the raise most likely to be true, and challenges when the last bid is likelier to be
false than that. It opens on its best face, one below the count that it expects.
"""

from functools import cache
from math import comb

from arena import Bot, hookimpl
from arena.games.perudo import JOKER, Action, Bid, Challenge, View


@cache
def at_least(needed: int, dice: int, sides: int) -> float:
    ways = (comb(dice, k) * sides**k * (6 - sides) ** (dice - k) for k in range(dice + 1))
    return sum(list(ways)[max(needed, 0) :]) / 6**dice


class Binomial(Bot):
    game = "perudo"

    def act(self, view: View) -> Action:
        hidden = view.total_dice - len(view.dice)

        def held(face: int) -> int:
            return sum(d == face or (d == JOKER and not view.palifico) for d in view.dice)

        def chance(bid: Bid) -> float:
            sides = 1 if view.palifico or bid.face == JOKER else 2
            return at_least(bid.quantity - held(bid.face), hidden, sides)

        if view.last_bid is None:
            face = max(range(6, 1, -1), key=held)
            return Bid(max(1, held(face) + hidden // (6 if view.palifico else 3) - 1), face)
        raises = [move for move in view.legal_actions if isinstance(move, Bid)]
        best = max(raises, key=lambda bid: (chance(bid), held(bid.face)), default=None)
        if best is None or 1 - chance(view.last_bid) > chance(best):
            return Challenge()
        return best


@hookimpl
def arena_bots() -> list[type[Bot]]:
    return [Binomial]
