"""A heavy bluffer: in half its rounds it bids as if it held two more of a face than it does.

The lie is told on a face that it is short of, and kept up all round, but never with a bid that
has under one real chance in five. It challenges on its true dice.
"""

from functools import cache

from arena import Bot, hookimpl
from arena.games.perudo import JOKER, Action, Bid, Challenge, View


@cache
def tail(needed: int, dice: int, p: float) -> float:
    if needed <= 0 or needed > dice:
        return float(needed <= 0)
    return p * tail(needed - 1, dice - 1, p) + (1 - p) * tail(needed, dice - 1, p)


def chance(view: View, bid: Bid, story: int | None = None) -> float:
    counting = {bid.face} if view.palifico else {bid.face, JOKER}
    claimed = sum(die in counting for die in view.dice) + 2 * (bid.face == story)
    needed = bid.quantity - min(claimed, len(view.dice))
    return tail(needed, view.total_dice - len(view.dice), len(counting) / 6)


class Bluffer(Bot):
    game = "perudo"
    story: int | None = None

    def act(self, view: View) -> Action:
        if all(seat != view.seat for seat, _ in view.bids):
            short = [face for face in range(2, 7) if view.dice.count(face) <= 1]
            self.story = self.rng.choice(short) if short and self.rng.random() < 0.5 else None

        bids = [m for m in view.legal_actions if isinstance(m, Bid)]
        if view.last_bid:
            safest = max((chance(view, bid) for bid in bids), default=0.0)
            if not bids or 1 - chance(view, view.last_bid) > safest:
                return Challenge()
        credible = [bid for bid in bids if chance(view, bid) >= 0.2]
        if not credible:
            return max(bids, key=lambda bid: chance(view, bid))
        return max(credible, key=lambda b: (min(chance(view, b, self.story), 0.8), b.quantity))


@hookimpl
def arena_bots() -> list[type[Bot]]:
    return [Bluffer]
