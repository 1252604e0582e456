"""Both games: play by the book. A folder can hold its own modules and data beside `bot.py`."""

from book import KEEP_WORTH, SAFE_SHARE

from arena import Bot, hookimpl
from arena.games import perudo, pikopiko


class AlmanacPikoPiko(Bot):
    """Keep the dice that the book rates highest. Stop on a tile with under four dice left."""

    game = "pikopiko"

    def act(self, view: pikopiko.View) -> pikopiko.Action:
        faces = [move.face for move in view.legal_actions]
        face = max(faces, key=lambda face: KEEP_WORTH[face][view.roll.count(face) - 1])
        count = view.roll.count(face)
        total = view.total + pikopiko.points(face) * count
        has_tile = (view.has_worm or face == pikopiko.WORM) and total >= view.grill[0]
        return pikopiko.Keep(face, stop=has_tile and len(view.roll) - count < 4)


class AlmanacPerudo(Bot):
    """Count on the book's share of the hidden dice. Challenge a bid above that, or else raise."""

    game = "perudo"

    def act(self, view: perudo.View) -> perudo.Action:
        hidden = view.total_dice - len(view.dice)
        jokers = view.dice.count(perudo.JOKER)

        def spare(bid: perudo.Bid) -> float:
            own = view.dice.count(bid.face)
            if view.palifico or bid.face == perudo.JOKER:
                return own + hidden * SAFE_SHARE["plain"] - bid.quantity
            return own + jokers + hidden * SAFE_SHARE["wild"] - bid.quantity

        bids = [move for move in view.legal_actions[:8] if isinstance(move, perudo.Bid)]
        if not bids or (view.last_bid and spare(view.last_bid) < 0):
            return perudo.Challenge()
        return max(bids, key=spare)


@hookimpl
def arena_bots() -> list[type[Bot]]:
    return [AlmanacPikoPiko, AlmanacPerudo]
