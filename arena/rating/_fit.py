"""Fit Bradley-Terry strengths to pairwise results, by Newton's method."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, log_expit

from arena.rating._graph import reachable
from arena.rating._scale import Bools, Floats

MAX_STEPS = 200
TOLERANCE = 1e-10
# Far from the optimum the likelihood is nearly flat, and a full step would fly off.
LONGEST_STEP = 4.0


@dataclass(frozen=True)
class Fit:
    """The fitted strengths of the bots, and the matrices from which their intervals are built.

    Attributes:
        strengths: Each bot's rating in log-odds. They sum to 0 in each group linked by matches.
        prior: The number of drawn matches that were added between each pair.
        units: The weight of one match of each pair.
        pair_information: Each pair's Fisher information on its gap, if matches are independent.
        inverse_information: The textbook covariance, which is true only of independent pairs.
        connected: Whether a chain of matches links two bots.
        scored_on: Whether a chain of wins or ties leads from the row's bot to the column's. Without
            one, nothing limits how far behind the row's bot may be.
        luck_shares: The share of each pair's luck that was taken off its points, or None.
    """

    strengths: Floats
    prior: Floats
    units: Floats | float
    pair_information: Floats
    inverse_information: Floats
    connected: Bools
    scored_on: Bools
    luck_shares: Floats | None = None


def laplacian(weights: Floats) -> Floats:
    """Return the graph Laplacian of a matrix of edge weights."""
    totals: Floats = weights.sum(axis=1)
    return np.diag(totals) - weights


def win_chances(strengths: Floats) -> Floats:
    """Return the expected score of each row's bot against each column's bot."""
    return expit(strengths[:, None] - strengths)


def difference_variances(covariance: Floats) -> Floats:
    """Return the variance of the difference in strength between each two bots, as a matrix."""
    own = np.diag(covariance)
    variances: Floats = np.maximum(own[:, None] + own - 2 * covariance, 0)
    return variances


def fit(
    wins: Floats,
    prior_matches: float = 1.0,
    units: Floats | float = 1.0,
    luck: Floats | float = 0.0,
) -> Fit:
    """Fit Bradley-Terry strengths to `wins`, the weighted points of each row against each column.

    `luck` is subtracted from the points. About `prior_matches` drawn matches are added for each
    bot, which keeps every strength finite.
    """
    played = wins + wins.T
    totals = played.sum(axis=1, keepdims=True)
    shares = np.divide(played, totals, out=np.zeros_like(played), where=totals > 0)
    prior = prior_matches * units * (shares + shares.T) / 2
    connected = reachable(played > 0)
    # No result says where a part's mean lies. Adding this projection onto the means makes the
    # information invertible, and taking it off again leaves the pseudo-inverse.
    part_means = connected / connected.sum(axis=1, keepdims=True)
    strengths = _maximise(wins - luck + prior / 2, part_means)
    chances = win_chances(strengths)
    information = (played + prior) * chances * chances.T
    inverse = np.linalg.inv(laplacian(information) + part_means) - part_means
    return Fit(strengths, prior, units, information, inverse, connected, reachable(wins > 0))


def _information(played: Floats, chances: Floats) -> Floats:
    return laplacian(played * chances * chances.T)


def _log_likelihood(wins: Floats, strengths: Floats) -> float:
    return float((wins * log_expit(strengths[:, None] - strengths)).sum())


def _maximise(wins: Floats, part_means: Floats) -> Floats:
    """Return the strengths that maximise the likelihood, by Newton's method with step halving."""
    played = wins + wins.T
    strengths = np.zeros(len(wins))
    reached = _log_likelihood(wins, strengths)
    for _ in range(MAX_STEPS):
        chances = win_chances(strengths)
        gradient = (wins * chances.T - wins.T * chances).sum(axis=1)
        step = np.linalg.solve(_information(played, chances) + part_means, gradient)
        if gradient @ step < TOLERANCE:
            return strengths + step
        stretch = np.abs(step[:, None] - step)[played > 0].max()
        step *= min(1.0, LONGEST_STEP / stretch)
        rounding = 1e-12 * abs(reached)
        while (likelihood := _log_likelihood(wins, strengths + step)) < reached - rounding:
            step /= 2
        strengths, reached = strengths + step, likelihood
    return strengths
