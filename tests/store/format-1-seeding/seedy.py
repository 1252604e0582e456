import numpy as np

from arena import Bot, hookimpl


class Seedy(Bot):
    game = "perudo"

    def act(self, view):
        np.random.seed(len(view.bids))
        return view.legal_actions[np.random.randint(len(view.legal_actions))]


@hookimpl
def arena_bots():
    return [Seedy]
