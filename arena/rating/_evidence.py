"""Bounds on any weighted sum of strengths, which stay in order up to a clean sweep.

A Wald bound turns back near a sweep, where a gap's standard error grows faster than the gap (the
Hauck-Donner effect). So each lopsided pair's share of a variance is cut, on the side that would
close its gap, to what keeps that pair's own bound rising. Elsewhere the bounds are Wald's.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from arena.rating._covariance import half_widths, lower_bounds, quantiles
from arena.rating._fit import Fit, difference_variances, laplacian
from arena.rating._scale import ERROR_RATE, LEVEL, Bools, Floats, Ints

# Wald's bound is left once its width grows this fast with the gap. At 1 it would stand still.
TURN = 0.85
CONTRASTS_AT_ONCE = 256


class _Leads(NamedTuple):
    """Parallel arrays for pairs that met: `leader` is `gap` above `trailer`, give or take `error`.

    `noise` is the variance of the points that they took from each other.
    """

    leader: Ints
    trailer: Ints
    gap: Floats
    error: Floats
    noise: Floats


@dataclass(frozen=True, eq=False)
class Evidence:
    """The fit and its uncertainty, from which any comparison can be made.

    A contrast is a row of weights on the strengths, such as 1 and -1 for a gap.
    """

    fitted: Fit
    covariance: Floats
    clusters: Ints

    def gaps(self, bots: Ints, others: Ints) -> tuple[Floats, Ints]:
        """The contrast of each of `bots` less its entry in `others`, and the clusters behind it."""
        everyone = np.arange(len(self.clusters))
        contrasts = (everyone == bots[:, None]) * 1.0 - (everyone == others[:, None])
        return contrasts, np.minimum(self.clusters[bots], self.clusters[others])

    def intervals(self, contrasts: Floats, clusters: Ints) -> Floats:
        """Three rows: each contrast's value, then its low and high 95% bounds."""
        values = contrasts @ self.fitted.strengths
        low, high = (
            side
            * lower_bounds(
                side * values, self.variances_below(side * contrasts, clusters), clusters
            )
            for side in (1, -1)
        )
        return np.array([values, low, high])

    def variances_below(
        self, contrasts: Floats, clusters: Ints, error_rate: float = ERROR_RATE
    ) -> Floats:
        """The variance that sets each contrast's lower bound. Negate them for the upper bound."""
        variances = _variances(self.covariance, contrasts)
        factors, which = np.unique(quantiles(clusters, error_rate), return_inverse=True)
        leads = self._lopsided(factors.max(initial=0))
        if not len(leads.gap):
            return variances
        widths = factors[:, None] * leads.error
        spare = leads.noise * (1 - (_closing_widths(leads.gap, widths) / widths) ** 2)
        pulls = contrasts @ self.fitted.inverse_information
        closing = np.maximum(pulls[:, leads.leader] - pulls[:, leads.trailer], 0)
        whole = np.maximum(_variances(self._from_all_pairs, contrasts), LEVEL**2)
        cut: Floats = (closing**2 * spare[which]).sum(axis=1) / whole
        return variances * np.maximum(1 - cut, 0)

    def surely_above(self, part: Ints, error_rate: float) -> Bools:
        """Whether the lower bound of each row's bot less each column's is above 0."""
        cells = np.ix_(part, part)
        gaps = self.fitted.strengths[part, None] - self.fitted.strengths[part]
        clusters = np.minimum.outer(self.clusters[part], self.clusters[part])
        variances = difference_variances(self.covariance[cells])
        bounded = self.fitted.scored_on[cells] & (clusters > 1)
        above: Bools = bounded & (gaps > half_widths(variances, clusters, error_rate))

        # Only a pair that would pass with no noise at all from the lopsided ones is worth the work.
        lopsided = self._from(self._lopsided(quantiles(clusters, error_rate).max()))
        whole = np.maximum(difference_variances(self._from_all_pairs[cells]), LEVEL**2)
        least = variances * (1 - difference_variances(lopsided[cells]) / whole)
        doubtful = np.argwhere(bounded & ~above & (gaps > half_widths(least, clusters, error_rate)))
        for start in range(0, len(doubtful), CONTRASTS_AT_ONCE):
            rows, columns = doubtful[start : start + CONTRASTS_AT_ONCE].T
            contrasts, counts = self.gaps(part[rows], part[columns])
            below = self.variances_below(contrasts, counts, error_rate)
            above[rows, columns] = gaps[rows, columns] > half_widths(below, counts, error_rate)
        return above

    @cached_property
    def _leads(self) -> _Leads:
        fitted = self.fitted
        one, other = np.nonzero(np.triu(fitted.pair_information))
        gaps = fitted.strengths[one] - fitted.strengths[other]
        variances = difference_variances(self.covariance)[one, other]
        textbook = difference_variances(fitted.inverse_information)[one, other]
        noise = fitted.pair_information[one, other] * variances / textbook
        leader, trailer = np.where(gaps > 0, [one, other], [other, one])
        return _Leads(leader, trailer, np.abs(gaps), np.sqrt(variances), noise)

    @cached_property
    def _error_growth(self) -> Floats:
        """How fast each pair's standard error grows with its gap."""
        return self._leads.error * np.tanh(self._leads.gap / 2)

    @cached_property
    def _from_all_pairs(self) -> Floats:
        return self._from(self._leads)

    def _lopsided(self, quantile: float) -> _Leads:
        rows = np.flatnonzero(quantile * self._error_growth > TURN)
        return _Leads._make(column[rows] for column in self._leads)

    def _from(self, leads: _Leads) -> Floats:
        """The covariance of the strengths that these pairs' noise would cause, if independent."""
        noise, bread = np.zeros_like(self.covariance), self.fitted.inverse_information
        noise[leads.leader, leads.trailer] = leads.noise
        return bread @ laplacian(noise + noise.T) @ bread


def _variances(covariance: Floats, contrasts: Floats) -> Floats:
    variances: Floats = np.maximum((contrasts @ covariance * contrasts).sum(axis=1), 0)
    return variances


def _closing_widths(gaps: Floats, widths: Floats) -> Floats:
    """How far below each positive gap its bound lies, given Wald's `widths`.

    Take the lesser score at which the same noise would bring Wald's bound to its `TURN`. From there
    the bound follows its tangent.
    """
    in_score = widths * expit(gaps) * expit(-gaps)
    turn = np.minimum(np.arcsinh(TURN / (2 * in_score)), gaps)
    slope = expit(turn) * expit(-turn)
    rise = (1 - TURN) * (expit(-turn) - expit(-gaps))
    closing: Floats = gaps - turn + (in_score - rise) / slope
    return closing
