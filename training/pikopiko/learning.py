"""Fits a `Network`: random initial weights, backpropagation of the cross-entropy, and Adam."""

import numpy as np

from arena.house.expert.pikopiko.dice import Array
from arena.house.expert.pikopiko.features import FEATURES
from arena.house.expert.pikopiko.network import Network


def new_network(
    widths: tuple[int, int, int],
    rng: np.random.Generator,
    features: int = FEATURES,
    outputs: int = 2,
) -> Network:
    """Return a network with random weights, whose three hidden layers have the given `widths`."""

    def layer(units: int, inputs: int, gain: float) -> Array:
        weights = rng.normal(0, gain / np.sqrt(inputs), (units, inputs + 1))
        return weights.astype(np.float32)

    first, second, third = widths
    return Network(
        layer(first, features, 1),
        layer(second, first, 0.7),
        layer(second, first, 1),
        layer(third, second, 1.4),
        layer(outputs, third, 0.1),
    )


def gradients(network: Network, inputs: Array, targets: Array) -> Network:
    """Return the gradient, for every weight, of the mean cross-entropy between the network's
    predictions for `inputs` and the `targets`."""
    *hidden, prospects = network.layers(inputs)
    return backpropagate(network, inputs, hidden, (prospects - targets) / inputs.shape[-1])


def backpropagate(network: Network, inputs: Array, hidden: list[Array], at_last: Array) -> Network:
    """Return the gradient of any loss for every weight, given its gradient `at_last` at the linear
    outputs and the `hidden` activations of the forward pass."""
    first, mean, second, third = hidden
    at_third = _back(network.last, at_last) * (third > 0)
    at_second = _back(network.third, at_third) * (second > 0)
    at_pooled = at_second.sum(axis=1, keepdims=True)
    at_first = _back(network.second, at_second) + _back(network.pooled, at_pooled / first.shape[1])
    at_first *= first > 0
    return Network(
        _gradient(at_first, inputs),
        _gradient(at_pooled, mean),
        _gradient(at_second, first),
        _gradient(at_third, second),
        _gradient(at_last, third),
    )


def _back(layer: Array, errors: Array) -> Array:
    earlier: Array = layer[:, :-1].T @ errors.reshape(len(errors), -1)
    return earlier.reshape(-1, *errors.shape[1:])


def _gradient(errors: Array, inputs: Array) -> Array:
    errors = errors.reshape(len(errors), -1)
    return np.column_stack([errors @ inputs.reshape(len(inputs), -1).T, errors.sum(axis=1)])


class Adam:
    """The Adam optimiser (Kingma and Ba), which updates a network's weights in place."""

    def __init__(self, network: Network) -> None:
        self._layers = [(layer, np.zeros_like(layer), np.zeros_like(layer)) for layer in network]
        self._steps = 0

    def step(self, slopes: Network, rate: float) -> None:
        """Take one step against the gradients `slopes`, at learning rate `rate`."""
        self._steps += 1
        rate *= (1 - 0.99**self._steps) ** 0.5 / (1 - 0.9**self._steps)
        for (layer, mean, square), slope in zip(self._layers, slopes, strict=True):
            # The small constants keep idle weights out of denormal numbers, which are slow.
            mean += 0.1 * (slope - mean + 1e-20)
            square += 0.01 * (slope * slope - square + 1e-16)
            layer -= rate * mean / np.sqrt(square)
