"""The Perudo expert's neural network, which values each move and gives it a chance of being played.

The same weights process each of the six faces, and a pooled layer lets the faces see one another. A
value is the expected worth of the round's end: 0 for losing a die, 1 when a rival loses one.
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
"""The policy's logits per unit of a move's value. The learnt preference is added to these logits,
and is what makes the strategy mixed."""
VALUE_SCALE, PREFERENCE_SCALE = 0.25, 2.0


class Layers(NamedTuple):
    """The activations of every layer in one forward pass, kept for backpropagation."""

    first: Array
    pooled: Array
    overview: Array
    second: Array
    outputs: Array


class NetworkOutput(NamedTuple):
    """The network's estimates for every move. Each field is an array of [slot, face, decision]."""

    belief: Array
    """The chance that the move is right, given the bids and the bidders' habits."""
    if_right: Array
    """The move's value if its claim is true."""
    if_wrong: Array
    """The move's value if its claim is false."""
    value: Array
    policy: Array
    """The chance of playing the move."""


@cache
def shipped_weights(file: Path = WEIGHTS_FILE) -> Weights:
    """Load a trained network's weights, by layer name. The default is the network of `expert@1`."""
    # Double precision keeps rounding differences between machines too small to change a move.
    with np.load(file) as stored:
        return {name: stored[name].astype(np.float64) for name in stored.files}


def inputs(weights: Weights, seen: Features, own_habits: Array) -> Features:
    """Return the features that this network takes: `seen`, plus the player's own habits if the
    weights have inputs for them.

    Its own habits tell a player how rivals are likely to read its bids.
    """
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
    """Run the network's forward pass, and return every layer's activations.

    The last layer's raw outputs are [output, slot, face, decision], which `judge` interprets.
    """
    first = _layer(weights["face"], seen.by_face, weights["shared"] @ seen.shared)
    of_last_bid = np.einsum("hfd,fd->hd", first, seen.last_face)
    pooled = np.concatenate((first.sum(1) / 6, of_last_bid, seen.shared))
    overview = np.maximum(weights["pool"] @ pooled, 0)
    second = _layer(weights["second"], first, weights["overview"] @ overview)
    outputs = _each_face(weights["out"], second).reshape(len(OUTPUTS), SLOTS, 6, -1)
    return Layers(first, pooled, overview, second, outputs)


def revise(odds: Array | float, evidence: Array | float) -> Array:
    """Return the probability `odds` updated by Bayes' rule, with `evidence` as the log-likelihood
    ratio.

    A probability of 0 or 1 is unchanged, so what the player's own dice prove stays certain.
    """
    weighed: Array = odds * np.exp(np.minimum(np.maximum(evidence, -20), 20))
    return weighed / (weighed + (1 - odds))


def judge(outputs: Array, seen: Features) -> NetworkOutput:
    """Turn the network's raw outputs into each move's chance of being right, its value and a
    softmax policy over the legal moves."""
    belief = revise(seen.odds, outputs[BELIEF])
    if_right = 0.7 + VALUE_SCALE * outputs[IF_RIGHT]
    if_wrong = 0.2 + VALUE_SCALE * outputs[IF_WRONG]
    if_right[CHALLENGE] = 1
    if_wrong[CHALLENGE : CALZA + 1] = 0
    value = if_wrong + belief * (if_right - if_wrong)
    logits = GREED * value + PREFERENCE_SCALE * outputs[PREFERENCE] - ~seen.legal * np.float32(1e3)
    policy = np.exp(np.maximum(logits - logits.max((0, 1)), -30)) * seen.legal
    return NetworkOutput(belief, if_right, if_wrong, value, policy / policy.sum((0, 1)))
