from arena import Bot, hookimpl


class Clumsy(Bot):
    game = "perudo"

    def act(self, view):
        if 1 in view.dice and view.bids:
            raise ValueError("a one")
        return view.legal_actions[-1]


@hookimpl
def arena_bots():
    return [Clumsy]


# an earlier version
