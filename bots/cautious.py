"""Both games: never risk more than it must. One plugin holds a class for each game."""

from arena import Bot, hookimpl
from arena.games import perudo, pikopiko


class CautiousPikoPiko(Bot):
    """Keep the highest face, and stop as soon as there is a tile to take."""

    game = "pikopiko"

    def act(self, view: pikopiko.View) -> pikopiko.Action:
        face = view.legal_actions[-1].face
        total = view.total + pikopiko.points(face) * view.roll.count(face)
        has_worm = view.has_worm or face == pikopiko.WORM
        return pikopiko.Keep(face, stop=has_worm and total >= view.grill[0])


class CautiousPerudo(Bot):
    """Make the lowest bid that needs no more than a third of the hidden dice, or challenge."""

    game = "perudo"

    def act(self, view: perudo.View) -> perudo.Action:
        hoped_for = (view.total_dice - len(view.dice)) / 3
        jokers = 0 if view.palifico else view.dice.count(perudo.JOKER)
        for bid in view.legal_actions:
            if not isinstance(bid, perudo.Bid) or bid.quantity > len(view.dice) + hoped_for:
                break  # bids come first, by quantity, so no later one will do
            own = view.dice.count(bid.face)
            if bid.quantity <= (own if bid.face == perudo.JOKER else own + jokers + hoped_for):
                return bid
        return perudo.Challenge() if view.last_bid else view.legal_actions[0]


@hookimpl
def arena_bots() -> list[type[Bot]]:
    return [CautiousPikoPiko, CautiousPerudo]
