"""The house bot `random`, which plays any game by picking a legal move uniformly at random."""

from typing import Any

from arena import Bot, hookimpl


class Random(Bot):
    """A bot for any game that picks a legal move uniformly at random."""

    game = "*"

    def act(self, view: Any) -> Any:
        return self.rng.choice(view.legal_actions)


@hookimpl
def arena_bots() -> list[type[Bot]]:
    return [Random]
