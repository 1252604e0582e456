"""Perudo: play the move that a small network likes best. `train.py` writes its weights."""

from pathlib import Path

import numpy as np

from arena import Bot, action_mask, decode, encode, hookimpl
from arena.games import perudo

with np.load(Path(__file__).with_name("weights.npz")) as saved:
    *HIDDEN, LAST = [(saved[f"weight{n}"], saved[f"bias{n}"]) for n in range(len(saved) // 2)]


class Learner(Bot):
    """A Perudo bot that plays the legal move that its trained network scores highest."""

    game = "perudo"

    def act(self, view: perudo.View) -> perudo.Action:
        signal = encode(view)
        for weight, bias in HIDDEN:
            signal = np.tanh(weight @ signal + bias)
        liking = LAST[0] @ signal + LAST[1]
        move: perudo.Action = decode(view, np.where(action_mask(view), liking, -np.inf).argmax())
        return move


@hookimpl
def arena_bots() -> list[type[Bot]]:
    return [Learner]
