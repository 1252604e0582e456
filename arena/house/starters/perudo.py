"""Perudo: make the bid with most dice to spare, and challenge one that needs more than we expect.

Ideas: work out the exact chance that a bid is true; read others' bids; bluff now and then.
"""

from arena import Bot, hookimpl
from arena.games import perudo
from arena.games.perudo import JOKER, Bid, Challenge


class Starter(Bot):
    game = "perudo"

    def __init__(self, slack: float = 0.0) -> None:
        # Each match gets a new instance. For chance, use self.rng, a seeded random.Random.
        self.slack = slack

    def act(self, view: perudo.View) -> perudo.Action:
        # view.dice           (1, 3, 3, 5, 6)    your cup; 1 is the JOKER, which counts as any face
        # view.seat           0                  your seat
        # view.dice_counts    (5, 4)             each seat's number of dice
        # view.total_dice     9
        # view.bids           ((1, Bid(2, 3)),)  this round's (seat, bid) pairs
        # view.last_bid       Bid(2, 3)          its .quantity and .face; None when you open
        # view.palifico       False              in a palifico round, jokers are not wild
        # view.rules                             the options, such as view.rules.calza
        # view.legal_actions  (Bid(1, 1), Bid(2, 1), Bid(2, 4), ..., Challenge())
        bids = [action for action in view.legal_actions if isinstance(action, Bid)]
        if not bids or (view.last_bid and spare(view, view.last_bid) < -self.slack):
            return Challenge()
        return max(bids, key=lambda bid: spare(view, bid))


def spare(view: perudo.View, bid: Bid) -> float:
    """How many more matching dice we expect than the bid needs."""
    wild = bid.face != JOKER and not view.palifico
    own = view.dice.count(bid.face) + (view.dice.count(JOKER) if wild else 0)
    hidden = view.total_dice - len(view.dice)
    return own + hidden / (3 if wild else 6) - bid.quantity


@hookimpl
def arena_bots() -> list[type[Bot]]:
    return [Starter]
