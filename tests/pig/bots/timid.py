"""Pig: roll once, and bank whatever it gave."""

from arena_pig import Hold, Roll, View

from arena import Bot, hookimpl


class Timid(Bot):
    game = "pig"

    def act(self, view: View) -> Roll | Hold:
        return Hold() if view.pot else Roll()


@hookimpl
def arena_bots() -> list[type[Bot]]:
    return [Timid]
