"""The optimiser for the Perudo network: Muon (Jordan et al., 2024) for the hidden layers, and Adam
for the output layer."""

import numpy as np

from arena.house.expert.perudo.odds import Array

MOMENTUM = 0.93
DECAY = 0.03
OUTPUT_RATE = 0.4


def _orthogonalise(matrix: Array) -> Array:
    """Return `matrix` with its singular values brought near 1, by Newton-Schulz iteration."""
    if matrix.shape[0] > matrix.shape[1]:
        turned: Array = _orthogonalise(matrix.T).T
        return turned
    white: Array = matrix / (np.linalg.norm(matrix) + 1e-9)
    for _ in range(4):
        gram = white @ white.T
        white = 3.4445 * white + (2.0315 * gram @ gram - 4.775 * gram) @ white
    return white


class Optimiser:
    """A gradient-descent optimiser that updates weights in place, by Muon for the hidden layers and
    by Adam for the output layer."""

    def __init__(self, weights: dict[str, Array]) -> None:
        self._weights = weights
        self._means = {name: np.zeros_like(layer) for name, layer in weights.items()}
        self._output_squares = np.ones_like(weights["out"])

    def descend(self, slopes: dict[str, Array], rate: float) -> None:
        """Take one step against the gradients `slopes`, at learning rate `rate`."""
        for name, slope in slopes.items():
            layer, mean = self._weights[name], self._means[name]
            # The small constants keep a dead unit's averages out of the slow subnormal numbers.
            mean += (1 - MOMENTUM) * (slope + 1e-6 - mean)
            if name == "out":
                self._output_squares += 0.01 * (slope * slope + 1e-6 - self._output_squares)
                layer -= OUTPUT_RATE * rate * mean / np.sqrt(self._output_squares)
            else:
                layer *= 1 - DECAY * rate
                layer -= 0.2 * rate * max(layer.shape) ** 0.5 * _orthogonalise(mean)
