"""Play any legal move.

Ideas: score each of the legal moves; or search, with view.sample(self.rng).
"""

from typing import Any

from arena import Bot, hookimpl


class Starter(Bot):
    game = "*"

    def act(self, view: Any) -> Any:
        # Each match gets a new instance. For chance, use self.rng, a seeded random.Random.
        # The view holds:
        return self.rng.choice(view.legal_actions)


@hookimpl
def arena_bots() -> list[type[Bot]]:
    return [Starter]
