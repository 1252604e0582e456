"""Perudo: challenge a bid on more than `limit` of all the dice. Otherwise play at random."""

from arena import Bot, hookimpl
from arena.games import perudo


class Doubter(Bot):
    game = "perudo"

    def __init__(self, limit: float = 0.4) -> None:
        self.limit = limit

    def act(self, view: perudo.View) -> perudo.Action:
        bid = view.last_bid
        if bid and bid.quantity > self.limit * view.total_dice:
            return perudo.Challenge()
        return self.rng.choice(view.legal_actions)


@hookimpl
def arena_bots() -> list[type[Bot]]:
    return [Doubter]
