"""Correct for the winner's curse: of several equal bots, the one ranked first was the luckiest."""

import numpy as np
from scipy.special import ndtr, ndtri

from arena.rating._evidence import Evidence
from arena.rating._fit import difference_variances
from arena.rating._scale import ERROR_RATE, LEVEL, Floats, Ints

# A rank is blurred over a third of a standard error, so that passing a rival lowers no bound.
RANK_SHARPNESS = 3


def selection_stretch(evidence: Evidence, part: Ints) -> Floats:
    """Return the factor that widens the lower side of each bot's interval for the winner's curse.

    The k-th of m nearly equal bots had about m/k chances to look so good, so its error rate is
    divided by m/k. The factor is 1 for a clear leader and for the middle of the field.
    """
    strengths = evidence.fitted.strengths[part]
    errors = np.sqrt(difference_variances(evidence.covariance[np.ix_(part, part)]))
    leads = (strengths[:, None] - strengths) / np.maximum(errors, LEVEL)
    level_bots = np.exp(-(leads**2) / 2).sum(axis=1)
    places = 0.5 + ndtr(-RANK_SHARPNESS * leads).sum(axis=1)
    chances = np.maximum(level_bots / places, 1)
    stretch: Floats = ndtri(ERROR_RATE / 2 / chances) / ndtri(ERROR_RATE / 2)
    return stretch
