"""The network that reads the bids, values each move and mixes among the good ones.

The same weights judge each of the six faces, and a pooled layer lets the faces see one another.
A value is the worth of the round's end: 0 for losing a die, 1 when a rival loses one.
"""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from arena.house.expert.perudo.features import CALZA, CHALLENGE, SLOTS, Features
from arena.house.expert.perudo.odds import Array

WEIGHTS_FILE = Path(__file__).with_name("network.npz")
HARDENED_FILE = Path(__file__).with_name("hardened.npz")
Weights = Mapping[str, Array]
OUTPUTS = BELIEF, IF_RIGHT, IF_WRONG, PREFERENCE = range(4)
GREED = 20.0
"""Logits per unit of value. The learnt preference adds to them, and does the mixing."""
VALUE_SCALE, PREFERENCE_SCALE = 0.25, 2.0


class Layers(NamedTuple):
    first: Array
    pooled: Array
    overview: Array
    second: Array
    outputs: Array


class NetworkOutput(NamedTuple):
    """Each field is [slot, face, decision]."""

    belief: Array
    """The chance that the move is right, given the bids and the bidders' habits."""
    if_right: Array
    if_wrong: Array
    value: Array
    policy: Array


@cache
def shipped_weights(file: Path = WEIGHTS_FILE) -> Weights:
    # In double precision, the order in which a machine adds is too fine to change a move.
    with np.load(file) as stored:
        return {name: stored[name].astype(np.float64) for name in stored.files}


def inputs(weights: Weights, seen: Features, own_habits: Array) -> Features:
    """Add the player's own habits, if the network reads them: they are what rivals go by."""
    if weights["shared"].shape[1] == len(seen.shared):
        return seen
    return seen._replace(shared=np.concatenate((seen.shared, own_habits)))


def _each_face(weights: Array, inputs: Array) -> Array:
    product: Array = weights @ inputs.reshape(len(inputs), -1)
    return product.reshape(len(weights), 6, -1)


def _layer(weights: Array, by_face: Array, shared: Array) -> Array:
    layer = _each_face(weights, by_face)
    layer += shared[:, None]
    return np.maximum(layer, 0, out=layer)


def run(weights: Weights, seen: Features) -> Layers:
    first = _layer(weights["face"], seen.by_face, weights["shared"] @ seen.shared)
    of_last_bid = np.einsum("hfd,fd->hd", first, seen.last_face)
    pooled = np.concatenate((first.sum(1) / 6, of_last_bid, seen.shared))
    overview = np.maximum(weights["pool"] @ pooled, 0)
    second = _layer(weights["second"], first, weights["overview"] @ overview)
    outputs = _each_face(weights["out"], second).reshape(len(OUTPUTS), SLOTS, 6, -1)
    return Layers(first, pooled, overview, second, outputs)


def revise(odds: Array | float, evidence: Array | float) -> Array:
    """Bayes' rule with a learnt log-likelihood ratio. What own dice prove stays certain."""
    weighed: Array = odds * np.exp(np.minimum(np.maximum(evidence, -20), 20))
    return weighed / (weighed + (1 - odds))


def judge(outputs: Array, seen: Features) -> NetworkOutput:
    belief = revise(seen.odds, outputs[BELIEF])
    if_right = 0.7 + VALUE_SCALE * outputs[IF_RIGHT]
    if_wrong = 0.2 + VALUE_SCALE * outputs[IF_WRONG]
    if_right[CHALLENGE] = 1
    if_wrong[CHALLENGE : CALZA + 1] = 0
    value = if_wrong + belief * (if_right - if_wrong)
    logits = GREED * value + PREFERENCE_SCALE * outputs[PREFERENCE] - ~seen.legal * np.float32(1e3)
    policy = np.exp(np.maximum(logits - logits.max((0, 1)), -30)) * seen.legal
    return NetworkOutput(belief, if_right, if_wrong, value, policy / policy.sum((0, 1)))
