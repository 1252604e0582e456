"""Piko Piko: keep the face that adds most points, and stop as soon as there is a tile to take.

Ideas: count the dice that a face uses up; roll on when a bust is unlikely; steal a top tile.
"""

from arena import Bot, hookimpl
from arena.games import pikopiko
from arena.games.pikopiko import WORM, Keep, points


class Starter(Bot):
    game = "pikopiko"

    def __init__(self, worm_bonus: float = 2.0) -> None:
        # Each match gets a new instance. For chance, use self.rng, a seeded random.Random.
        self.worm_bonus = worm_bonus

    def act(self, view: pikopiko.View) -> pikopiko.Action:
        # view.roll           (1, 3, 3, 5, 6, 6)  just rolled; 6 is the WORM, worth 5 points
        # view.kept           (4, 4)              set aside this turn; each face only once
        # view.total          8                   their points
        # view.has_worm       False               a turn that ends with no worm is a bust
        # view.grill          (21, 22, 24, ...)   the tiles left to take
        # view.stacks         ((23,), (30, 25))   each seat's tiles, top last
        # view.seat           0                   your seat
        # view.turn           6                   turns played so far
        # view.rules                              the options, such as view.rules.need_worm
        # view.legal_actions  (Keep(1, stop=False), Keep(1, stop=True), ...)
        def gain(face: int) -> int:
            return points(face) * view.roll.count(face)

        faces = [action.face for action in view.legal_actions]
        face = max(faces, key=lambda face: gain(face) + (self.worm_bonus if face == WORM else 0))
        has_worm = view.has_worm or face == WORM or not view.rules.need_worm
        return Keep(face, stop=has_worm and view.total + gain(face) >= view.grill[0])


@hookimpl
def arena_bots() -> list[type[Bot]]:
    return [Starter]
