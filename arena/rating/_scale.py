"""The units, the confidence level and the array types that the rating modules share."""

import math

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

# A strength is in natural-log odds; only what leaves the package is in Elo.
ELO_PER_STRENGTH = 400 / math.log(10)
CENTRE_ELO = 1500.0

# How often an interval may miss the truth, both sides together.
ERROR_RATE = 0.05

# Figures closer than this differ only by rounding, and count as equal.
LEVEL = 1e-9
