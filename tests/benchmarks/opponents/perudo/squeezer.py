"""A squeezer: it jumps to the highest bid that is probably true, to leave the next player no room.

Its nerve varies from move to move, so a bid does not give its cup away. It credits the last
bidder with half a die more than chance, and calls calza when that is its best bet.
"""

from functools import cache
from math import comb

from arena import Bot, hookimpl
from arena.games.perudo import JOKER, Action, Bid, Calza, Challenge, View


@cache
def reaches(short_by: int, dice: int, p: float) -> float:
    hits = range(max(short_by, 0), dice + 1)
    return round(sum(comb(dice, k) * p**k * (1 - p) ** (dice - k) for k in hits), 9)


def chance(view: View, quantity: int, face: int) -> float:
    matches = (face,) if view.palifico or face == JOKER else (face, JOKER)
    short_by = quantity - sum(map(view.dice.count, matches))
    unseen, p = view.total_dice - len(view.dice), len(matches) / 6
    plain = reaches(short_by, unseen, p)
    if view.last_bid and view.last_bid.face == face:
        return (plain + reaches(short_by - 1, unseen - 1, p)) / 2
    return plain


class Squeezer(Bot):
    game = "perudo"

    def act(self, view: View) -> Action:
        moves = view.legal_actions
        odds: dict[Action, float] = {
            m: chance(view, m.quantity, m.face) for m in moves if isinstance(m, Bid)
        }
        nerve = self.rng.uniform(0.55, 0.75)
        probable = [bid for bid in odds if odds[bid] >= nerve]
        if last := view.last_bid:
            stands = chance(view, last.quantity, last.face)
            odds[Challenge()] = 1 - stands
            if Calza() in moves and len(view.dice) < view.rules.dice:
                odds[Calza()] = 1.3 * (stands - chance(view, last.quantity + 1, last.face))
        best = max(odds, key=odds.__getitem__)
        if not isinstance(best, Bid) or not probable:
            return best
        return max(probable, key=lambda b: (b.quantity * (1 + (b.face == JOKER)), odds[b]))


@hookimpl
def arena_bots() -> list[type[Bot]]:
    return [Squeezer]
