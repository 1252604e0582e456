"""Estimate the uncertainty of the fitted strengths, by a cluster-robust (sandwich) covariance."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import stdtrit

from arena.rating._fit import Fit, difference_variances, laplacian, win_chances
from arena.rating._pairs import luck_worth, pair_weight, pairs_by_cluster
from arena.rating._results import Results
from arena.rating._scale import ERROR_RATE, LEVEL, Floats, Ints

# The variance added for each of the prior's drawn matches, so that clones' intervals have width.
# Across a clean sweep it is the whole variance, and gives about the exact binomial bound on deals.
FLOOR = 2.0
# A gap that rests on a few upsets may be far wider than it looks. In units of its variance, the
# skew of a small count's logarithm hides about 1, and the prior's pull about ½.
SKEW = 1.5
# The floor on the effective number of clusters. Without it, one lucky deal in a thousand would
# widen a hopeless bot's interval enough to hide that it is hopeless.
FEWEST_EFFECTIVE_CLUSTERS = 20


class Scatter(NamedTuple):
    """Sums of the rating model's errors, from which the ratings' covariance is estimated.

    A cluster is an independent group of matches. A bot's residual in one is its points less its
    expected points.

    Attributes:
        residuals: The sum of the outer products of the bots' residuals.
        fourth_powers: For each bot, the sum of its residual to the fourth power.
        squared_sizes: For each pair, the sum of the squares of its weighted number of matches.
        clusters: The number of clusters that each bot played in.
    """

    residuals: Floats
    fourth_powers: Floats
    squared_sizes: Floats
    clusters: Ints


def scatter(results: Results, chances: Floats, luck_shares: Floats | None = None) -> Scatter:
    """Sum up how far the bots' points are from those expected, to estimate the ratings' covariance.

    The differences are taken in each independent group of matches. `chances` has each pair's
    expected score.
    """
    bots, weight = results.bots, pair_weight(results)
    residuals, sizes = np.zeros((bots, bots)), np.zeros((bots, bots))
    fourth_powers, clusters = np.zeros(bots), np.zeros(bots, dtype=np.int64)
    worth = None if luck_shares is None else luck_shares * luck_worth(results, chances)
    for pairs in pairs_by_cluster(results, worth):
        expected = pairs.matches * chances[pairs.first, pairs.second]
        surprise = weight * (pairs.points - pairs.luck - expected)
        cells = np.tile(pairs.cluster, 2), np.concatenate([pairs.first, pairs.second])
        by_bot = csr_array(
            (np.concatenate([surprise, -surprise]), cells), shape=(pairs.cluster[-1] + 1, bots)
        )
        by_bot.sum_duplicates()
        residuals += (by_bot.T @ by_bot).toarray()
        fourth_powers += np.bincount(by_bot.indices, np.square(by_bot.data**2), minlength=bots)
        clusters += np.bincount(by_bot.indices, minlength=bots)
        np.add.at(sizes.ravel(), pairs.first * bots + pairs.second, (weight * pairs.matches) ** 2)
    return Scatter(residuals, fourth_powers, sizes + sizes.T, clusters)


def covariance(results: Results, fitted: Fit) -> tuple[Floats, Ints]:
    """Return the covariance of the bots' fitted ratings, and each bot's effective sample size.

    Ratings are in log-odds, and a sample is a cluster: an independent group of matches.
    """
    chances = win_chances(fitted.strengths)
    observed = scatter(results, chances, fitted.luck_shares)
    bread = fitted.inverse_information
    floor = fitted.prior * FLOOR
    # Residuals understate the noise, since the fit bends towards each cluster. They hide all of it
    # where one cluster alone links two groups. Add back what the model expects to be hidden.
    hidden = observed.squared_sizes * (chances * chances.T) ** 2 * difference_variances(bread)
    units = np.diag(np.broadcast_to(fitted.units, bread.shape))
    allowance = (floor + hidden) * fitted.units
    if fitted.luck_shares is not None:
        # Both allowances are sized for raw scores, so shrink them as removing luck shrank the rest.
        raw = scatter(results, chances)
        after, before = (np.diag(each.residuals) + FLOOR * units**2 for each in (observed, raw))
        cut = np.maximum(before - after, 0) / np.where(before, before, 1)
        allowance *= 1 - np.minimum.outer(cut, cut) * fitted.luck_shares
    meat = observed.residuals + laplacian(allowance)
    return bread @ meat @ bread, _effective_clusters(observed, units)


def _effective_clusters(observed: Scatter, units: Floats) -> Ints:
    """Return each bot's effective sample size, counted in independent groups of matches.

    This is Satterthwaite's approximation. The count is lower when a few large residuals dominate,
    since the variance is then less certain.
    """
    squares = np.diag(observed.residuals)
    unevenness = observed.fourth_powers - squares**2 / np.maximum(observed.clusters, 1)
    scale = np.where(units > 0, units, 1) ** 2
    effective = np.rint(
        1 + 2 * (squares / scale + FLOOR) ** 2 / np.maximum(unevenness / scale**2, LEVEL)
    )
    counted: Floats = np.maximum(effective, FEWEST_EFFECTIVE_CLUSTERS)
    return np.minimum(counted, observed.clusters).astype(np.int64)


def quantiles(clusters: Ints, error_rate: float) -> Floats:
    """Return the half-width of a Student's t interval, in standard errors, for each sample size.

    A size below two is treated as two.
    """
    # The quantile is slow, and a million pairs of bots share a few cluster counts.
    counts, positions = np.unique(np.maximum(clusters, 2), return_inverse=True)
    factors: Floats = stdtrit(counts - 1.0, 1 - error_rate / 2) * np.sqrt(counts / (counts - 1))
    return factors[positions.reshape(clusters.shape)]


def half_widths(variances: Floats, clusters: Ints, error_rate: float) -> Floats:
    """Return the half-width of a Student's t confidence interval for each of `variances`.

    `clusters` has the sample sizes. The width is infinite for a size below two.
    """
    widths = quantiles(clusters, error_rate) * np.sqrt(np.maximum(variances, 0))
    return np.where(clusters < 2, np.inf, widths)


def lower_bounds(gaps: Floats, variances: Floats, clusters: Ints) -> Floats:
    """Return the lower end of the 95% interval of each rating gap between bots, in log-odds.

    The bound of a negative gap is lowered further, to allow for skew; see `SKEW`.
    """
    stretch = SKEW * variances * np.minimum(np.tanh(gaps / 2), 0)
    lows: Floats = gaps - half_widths(variances, clusters, ERROR_RATE) + stretch
    return lows
