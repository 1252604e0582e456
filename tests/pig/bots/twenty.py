"""Pig: hold at twenty, or as soon as the pot wins the game."""

from arena_pig import Hold, Roll, View

from arena import Bot, hookimpl


class Twenty(Bot):
    game = "pig"

    def act(self, view: View) -> Roll | Hold:
        needed = view.rules.goal - view.scores[view.seat]
        return Hold() if view.pot >= min(20, needed) else Roll()


@hookimpl
def arena_bots() -> list[type[Bot]]:
    return [Twenty]
