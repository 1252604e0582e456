"""Learn the network's weights by an entropy-regularised actor-critic."""

import numpy as np

from arena.house.expert.perudo import network
from arena.house.expert.perudo.features import CALZA, CHALLENGE, SLOTS, Features
from arena.house.expert.perudo.network import Layers, Weights
from arena.house.expert.perudo.odds import Array
from training.perudo.batch_features import batch_features
from training.perudo.experience import Sparring, Step, fill_returns
from training.perudo.optimiser import Optimiser
from training.perudo.tables import SEATS

TABLES = 768
STEPS_AT_ONCE = 8
FACE_UNITS, OVERVIEW_UNITS = 64, 96
RATE = 5e-3
ENTROPY = (0.035, 0.008)
"""The reward for mixing, at the start and at the end. It also damps the cycles of self-play."""
BELIEF_WEIGHT, VALUE_WEIGHT = 0.1, 2.0


def first_weights(seen: Features, rng: np.random.Generator) -> dict[str, Array]:
    shapes = {
        "face": (FACE_UNITS, len(seen.by_face)),
        "shared": (FACE_UNITS, len(seen.shared)),
        "pool": (OVERVIEW_UNITS, 2 * FACE_UNITS + len(seen.shared)),
        "second": (FACE_UNITS, FACE_UNITS),
        "overview": (FACE_UNITS, OVERVIEW_UNITS),
        "out": (len(network.OUTPUTS) * SLOTS, FACE_UNITS),
    }
    weights = {k: rng.standard_normal(s, np.float32) / s[1] ** 0.5 for k, s in shapes.items()}
    weights["out"] *= 0.01
    return weights


def output_slopes(outputs: Array, step: Step, entropy: float) -> Array:
    """The loss's slope at each output."""
    seen, chosen = step.seen, step.chosen
    judged = network.judge(outputs, seen)
    slopes = np.zeros_like(outputs)
    slopes[network.BELIEF] = BELIEF_WEIGHT * (judged.belief - step.right) * seen.legal

    right = step.right.take(chosen)
    error = np.where(right, judged.if_right.take(chosen), judged.if_wrong.take(chosen))
    error -= step.returns
    slope = VALUE_WEIGHT * network.VALUE_SCALE * error
    slopes[network.IF_RIGHT].put(chosen, slope * right)
    slopes[network.IF_WRONG].put(chosen, slope * ~right)
    slopes[network.IF_RIGHT, CHALLENGE] = slopes[network.IF_WRONG, CHALLENGE : CALZA + 1] = 0

    # Every move is credited with its estimated value, and the one played corrects the estimate.
    gains = judged.policy * (judged.value - entropy * np.log(judged.policy + 1e-20))
    gains.ravel()[chosen] -= error * np.minimum(judged.policy.take(chosen) / step.chance, 2)
    advantages = gains - judged.policy * gains.sum((0, 1))
    slopes[network.PREFERENCE] = -network.PREFERENCE_SCALE * advantages
    return slopes


def gradients(weights: Weights, seen: Features, layers: Layers, slopes: Array) -> dict[str, Array]:
    """Backpropagation through `network.run`."""

    def flat(by_face: Array) -> Array:
        return by_face.reshape(-1, seen.last_face.size)

    units = len(layers.first)
    second = (weights["out"].T @ flat(slopes)).reshape(layers.second.shape)
    second *= layers.second > 0
    second_shared = second.sum(1)
    overview = (weights["overview"].T @ second_shared) * (layers.overview > 0)
    pooled = weights["pool"][:, : 2 * units].T @ overview
    first = (weights["second"].T @ flat(second)).reshape(layers.first.shape)
    first += pooled[:units, None] / 6
    first += pooled[units:, None] * seen.last_face
    first *= layers.first > 0
    return {
        "face": flat(first) @ flat(seen.by_face).T,
        "shared": first.sum(1) @ seen.shared.T,
        "pool": overview @ layers.pooled.T,
        "second": flat(second) @ flat(layers.first).T,
        "overview": second_shared @ layers.overview.T,
        "out": flat(slopes) @ flat(layers.second).T,
    }


def learn(seed: int, updates: int) -> dict[str, Array]:
    rng = np.random.default_rng(seed)
    sparring = Sparring(TABLES, rng)
    weights = first_weights(batch_features(sparring.tables.spots(np.arange(1)), np.float32), rng)
    optimiser = Optimiser(weights)
    steps: list[Step] = []
    for update in range(updates):
        if len(steps) <= SEATS:
            steps += [sparring.step(weights) for _ in range(STEPS_AT_ONCE + SEATS - len(steps))]
            fill_returns(steps, TABLES)
        step, done = steps.pop(0), update / updates
        layers = network.run(weights, step.seen)
        slopes = output_slopes(layers.outputs, step, float(np.interp(done, (0, 0.8), ENTROPY)))
        rate = RATE * min(update / 50, 1, 1.4 * (1 - done))
        optimiser.descend(gradients(weights, step.seen, layers, slopes), rate)
        if (update + 1) % max(updates // 10, 1) == 0:
            won = sparring.duels_won / max(sparring.duels, 1)
            print(f"perudo: {done:4.0%} done, beating {won:.1%} of sparring partners", flush=True)
            sparring.duels = sparring.duels_won = 0
    return weights
