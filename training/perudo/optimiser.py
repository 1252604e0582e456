"""Muon (Jordan et al., 2024) for the hidden layers, and Adam for the output layer."""

import numpy as np

from arena.house.expert.perudo.odds import Array

MOMENTUM = 0.93
DECAY = 0.03
OUTPUT_RATE = 0.4


def _whiten(matrix: Array) -> Array:
    """Bring the singular values near 1, by Muon's Newton-Schulz iteration."""
    if matrix.shape[0] > matrix.shape[1]:
        turned: Array = _whiten(matrix.T).T
        return turned
    white: Array = matrix / (np.linalg.norm(matrix) + 1e-9)
    for _ in range(4):
        gram = white @ white.T
        white = 3.4445 * white + (2.0315 * gram @ gram - 4.775 * gram) @ white
    return white


class Optimiser:
    def __init__(self, weights: dict[str, Array]) -> None:
        self._weights = weights
        self._means = {name: np.zeros_like(layer) for name, layer in weights.items()}
        self._output_squares = np.ones_like(weights["out"])

    def descend(self, slopes: dict[str, Array], rate: float) -> None:
        for name, slope in slopes.items():
            layer, mean = self._weights[name], self._means[name]
            # The small constants keep a dead unit's averages out of the slow subnormal numbers.
            mean += (1 - MOMENTUM) * (slope + 1e-6 - mean)
            if name == "out":
                self._output_squares += 0.01 * (slope * slope + 1e-6 - self._output_squares)
                layer -= OUTPUT_RATE * rate * mean / np.sqrt(self._output_squares)
            else:
                layer *= 1 - DECAY * rate
                layer -= 0.2 * rate * max(layer.shape) ** 0.5 * _whiten(mean)
