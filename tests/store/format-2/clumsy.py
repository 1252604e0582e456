import random

from arena import Bot, hookimpl


class Clumsy(Bot):
    game = "perudo"

    def act(self, view):
        if view.dice[:2] == (1, 1) and view.total_dice < 8:
            raise ValueError("two jokers")
        return (self.rng if view.bids else random).choice(view.legal_actions[-6:])


@hookimpl
def arena_bots():
    return [Clumsy]
