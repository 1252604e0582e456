"""Both games: trust to luck. Try other `params` for it in a config."""

from arena import Bot, hookimpl
from arena.games import perudo, pikopiko


class GamblerPikoPiko(Bot):
    """Keep the face worth most points, and roll on until the chance of a bust passes `nerve`."""

    game = "pikopiko"

    def __init__(self, nerve: float = 0.3) -> None:
        self.nerve = nerve

    def act(self, view: pikopiko.View) -> pikopiko.Action:
        gains = {
            face: pikopiko.points(face) * view.roll.count(face)
            for face in reversed(view.roll)  # so that worms win a tie with fives
            if face not in view.kept
        }
        face = max(gains, key=lambda face: gains[face])
        faces_aside = {*view.kept, face}
        dice_left = len(view.roll) - view.roll.count(face)
        bust = (len(faces_aside) / 6) ** dice_left
        has_tile = pikopiko.WORM in faces_aside and view.total + gains[face] >= view.grill[0]
        return pikopiko.Keep(face, stop=has_tile and bust > self.nerve)


class GamblerPerudo(Bot):
    """Bluff: make one of the lowest raises without a look at the cup.

    Challenge a bid that needs more than a third of the hidden dice, plus `nerve`.
    """

    game = "perudo"

    def __init__(self, nerve: float = 0.3) -> None:
        self.nerve = nerve

    def act(self, view: perudo.View) -> perudo.Action:
        if bid := view.last_bid:
            own = sum(face in (bid.face, perudo.JOKER) for face in view.dice)
            hidden = view.total_dice - len(view.dice)
            if bid.quantity - own > hidden / 3 + self.nerve:
                return perudo.Challenge()
        return self.rng.choice(view.legal_actions[:4])


@hookimpl
def arena_bots() -> list[type[Bot]]:
    return [GamblerPikoPiko, GamblerPerudo]
