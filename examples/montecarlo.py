"""Piko Piko: try each move in many imagined turns, and play the one that wins most worms.

`view.sample(rng)` gives a match that agrees with the view, played by the referee's own rules.
Every move is tried with the same seeds, so that less is left to luck.
The search is sized by a count and not by the clock, so the same seed gives the same match.
"""

from random import Random

from arena import Bot, hookimpl
from arena.games import pikopiko
from arena.games.pikopiko import WORM, Keep, points, worms


class MonteCarlo(Bot):
    """A Piko Piko bot that picks each move by Monte Carlo playouts of the rest of its turn."""

    game = "pikopiko"

    def __init__(self, playouts: int = 40) -> None:
        self.playouts = playouts

    def act(self, view: pikopiko.View) -> pikopiko.Action:
        if len(view.legal_actions) == 1 or self.seconds_left < 1:
            return rule_of_thumb(view)
        start, leads = view.sample(self.rng), dict.fromkeys(view.legal_actions, 0.0)
        for _ in range(self.playouts):
            seed = self.rng.getrandbits(64)
            for move in leads:
                leads[move] += self.play_out(view, start.copy(Random(seed)), move)
        return max(leads, key=leads.__getitem__)

    def play_out(self, view: pikopiko.View, state: pikopiko.State, move: Keep) -> float:
        """Play the rest of our turn after `move`, and return our lead in worms over the rivals."""
        state.apply(move)
        while state.to_move == view.seat:
            state.apply(rule_of_thumb(state.view()))
        held = [sum(map(worms, stack)) for stack in state.view().stacks]
        own = held.pop(view.seat)
        return own - sum(held) / len(held)


def rule_of_thumb(view: pikopiko.View) -> Keep:
    """Keep the highest face, and stop as soon as there is a tile to take."""
    face = view.legal_actions[-1].face
    total = view.total + points(face) * view.roll.count(face)
    return Keep(face, stop=(view.has_worm or face == WORM) and total >= view.grill[0])


@hookimpl
def arena_bots() -> list[type[Bot]]:
    return [MonteCarlo]
