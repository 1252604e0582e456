"""Piko Piko: steal whenever the dice allow it.

Otherwise keep the face that scores most above two points a die, with a small bonus for worms, and
stop once there is a tile to take.
"""

from arena import Bot, hookimpl
from arena.games import pikopiko
from arena.games.pikopiko import WORM, Keep, points


class Thief(Bot):
    game = "pikopiko"

    def act(self, view: pikopiko.View) -> pikopiko.Action:
        # The total that each new face would bring us to.
        totals = {
            face: view.total + points(face) * view.roll.count(face)
            for face in view.roll
            if face not in view.kept
        }
        loot = [stack[-1] for seat, stack in enumerate(view.stacks) if stack and seat != view.seat]
        for face, total in totals.items():
            if total in loot and (view.has_worm or face == WORM):
                return Keep(face, stop=True)

        def merit(face: int) -> int:
            return (points(face) - 2) * view.roll.count(face) + (2 if face == WORM else 0)

        face = max(totals, key=merit)
        has_worm = view.has_worm or face == WORM
        return Keep(face, stop=has_worm and totals[face] >= view.grill[0])


@hookimpl
def arena_bots() -> list[type[Bot]]:
    return [Thief]
