"""Enlarge the network of `expert@1` to the shape of `expert@2`, without changing its play."""

import numpy as np

from arena.house.expert.perudo.habits import HABITS
from arena.house.expert.perudo.network import Weights, shipped_weights
from arena.house.expert.perudo.odds import Array

FACE_UNITS, OVERVIEW_UNITS = 80, 128


def grown(weights: Weights, rng: np.random.Generator) -> dict[str, Array]:
    """Return a copy of `weights` with more hidden units, and with inputs for the player's own
    habits.

    A new unit has random incoming weights and zero outgoing weights, so the copy plays as before
    until it is trained.
    """
    units = len(weights["face"])
    inputs = shipped_weights()["shared"].shape[1] + HABITS

    def padded(layer: Array, rows: int, columns: int) -> Array:
        shape = rows - len(layer), layer.shape[1]
        taller = np.vstack((layer, 0.5 * layer.std() * rng.standard_normal(shape)))
        return np.pad(taller, ((0, 0), (0, columns - shape[1]))).astype(np.float32)

    mean, last, shared = np.split(weights["pool"], (units, 2 * units), axis=1)
    pool = (mean, FACE_UNITS), (last, FACE_UNITS), (shared, inputs)
    return {
        "face": padded(weights["face"], FACE_UNITS, weights["face"].shape[1]),
        "shared": padded(weights["shared"], FACE_UNITS, inputs),
        "pool": np.hstack([padded(part, OVERVIEW_UNITS, columns) for part, columns in pool]),
        "second": padded(weights["second"], FACE_UNITS, FACE_UNITS),
        "overview": padded(weights["overview"], FACE_UNITS, OVERVIEW_UNITS),
        "out": padded(weights["out"], len(weights["out"]), FACE_UNITS),
    }
