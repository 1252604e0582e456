"""Binomial probabilities for the hidden dice in Perudo."""

from functools import cache
from itertools import accumulate
from math import comb
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
MOST_DICE = 60


@cache
def tails() -> Array:
    """Return the table of binomial tail probabilities that `chance` looks up, as
    [wild, unseen dice, matches needed]."""
    table = np.zeros((2, MOST_DICE + 1, MOST_DICE + 2), np.float32)
    for wild, sides in enumerate((1, 2)):
        for dice in range(MOST_DICE + 1):
            ways = (
                comb(dice, k) * sides**k * (6 - sides) ** (dice - k) for k in range(dice, -1, -1)
            )
            table[wild, dice, dice::-1] = [total / 6**dice for total in accumulate(ways)]
    return table


def chance(needed: int, unseen: int, wild: bool) -> float:
    """Return the chance that `needed` or more of `unseen` hidden dice match a face.

    Jokers match too if `wild`.
    """
    return float(tails().item(int(wild), unseen, max(needed, 0)))


def surplus(count: Any, dice: Any, wild: Any) -> Any:
    """Return the z-score of `count` matching dice among `dice` dice: the standard deviations by
    which it exceeds the expected count."""
    return (6 * count - dice * (1 + wild)) / (dice * (5 + 3 * wild)) ** 0.5
