"""The house bot `random`: any legal move, each as likely as the next, in any game."""

from typing import Any

from arena import Bot, hookimpl


class Random(Bot):
    game = "*"

    def act(self, view: Any) -> Any:
        return self.rng.choice(view.legal_actions)


@hookimpl
def arena_bots() -> list[type[Bot]]:
    return [Random]
