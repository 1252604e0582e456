"""Trains the Perudo network's weights by entropy-regularised actor-critic."""

import numpy as np

from arena.house.expert.perudo import network
from arena.house.expert.perudo.features import CALZA, CHALLENGE, SLOTS, Features
from arena.house.expert.perudo.network import Layers, Weights
from arena.house.expert.perudo.odds import Array
from training.perudo.experience import DecisionBatch, Hyperparameters, decide, fill_returns
from training.perudo.optimiser import Optimiser
from training.perudo.players import Player, as_moves, look
from training.perudo.tables import SEATS, FinishedRounds, Simulator

STEPS_AT_ONCE = 8
FACE_UNITS, OVERVIEW_UNITS = 64, 96


def first_weights(seen: Features, rng: np.random.Generator) -> dict[str, Array]:
    """Return random initial weights for a network that takes inputs shaped like `seen`."""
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


def output_slopes(
    outputs: Array, step: DecisionBatch, method: Hyperparameters, entropy: float
) -> Array:
    """Return the gradient of the actor-critic loss with respect to the network's raw outputs.

    The loss adds the beliefs' cross-entropy, the chosen moves' squared error in value, and a
    policy-gradient term with an entropy bonus of weight `entropy`.
    """
    seen, chosen = step.seen, step.chosen
    judged = network.judge(outputs, seen)
    slopes = np.zeros_like(outputs)
    slopes[network.BELIEF] = method.belief_weight * (judged.belief - step.right) * seen.legal

    right = step.right.take(chosen)
    error = np.where(right, judged.if_right.take(chosen), judged.if_wrong.take(chosen))
    error -= step.returns
    slope = method.value_weight * network.VALUE_SCALE * error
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
    """Backpropagate `slopes`, the loss's gradient at the outputs, through `network.run`, and return
    the gradient of each weight matrix."""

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


class Learner(Player):
    """A player that trains its network as it plays, changing `weights` in place.

    Each step (one move at every table) supplies the batch for one update.
    """

    def __init__(self, weights: dict[str, Array], method: Hyperparameters) -> None:
        self.weights, self._method = weights, method
        self._optimiser = Optimiser(weights)
        self._steps: list[DecisionBatch] = []
        self._tables = 0

    def move(self, tables: Simulator, rows: Array) -> tuple[Array, Array]:
        _, seen = look(tables, rows, self.weights)
        self._steps.append(decide(self.weights, tables, rows, seen, self._method))
        self._tables = len(tables.rows)
        return as_moves(self._steps[-1].chosen, seen)

    def hear(self, endings: FinishedRounds) -> None:
        assert not hasattr(self._steps[-1], "endings"), "it must move at some table in every step"
        self._steps[-1].endings = endings

    def needs_steps(self) -> int:
        """Return how many more steps must be played before `update` can be called."""
        return 0 if len(self._steps) > SEATS else STEPS_AT_ONCE + SEATS - len(self._steps)

    def update(self, rate: float, entropy: float) -> None:
        """Take one gradient step, at learning rate `rate`, on the oldest recorded decisions.

        `entropy` weighs the bonus for a mixed strategy, which also damps the cycles of self-play.
        """
        if self._steps[-1].returns is None:
            fill_returns(self._steps, self._tables)
        step = self._steps.pop(0)
        layers = network.run(self.weights, step.seen)
        slopes = output_slopes(layers.outputs, step, self._method, entropy)
        self._optimiser.descend(gradients(self.weights, step.seen, layers, slopes), rate)
