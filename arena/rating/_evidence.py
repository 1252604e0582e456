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

from arena.rating._covariance import lower_bounds, quantiles
from arena.rating._fit import Fit, difference_variances, laplacian
from arena.rating._scale import ERROR_RATE, LEVEL, Bools, Floats, Ints

# Wald's bound is left once its width grows this fast with the gap. At 1 it would stand still.
TURN = 0.85
GAPS_AT_ONCE = 256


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
        whole = _variances(self._from_all_pairs, contrasts)
        pulls = contrasts @ self.fitted.inverse_information
        return variances * self._kept(pulls, whole, quantiles(clusters, error_rate))

    def surely_above(self, part: Ints, error_rate: float) -> Bools:
        """Whether the lower bound of each row's bot less each column's is above 0."""
        cells, bread = np.ix_(part, part), self.fitted.inverse_information[part]
        gaps = self.fitted.strengths[part, None] - self.fitted.strengths[part]
        clusters = np.minimum.outer(self.clusters[part], self.clusters[part])
        factors = quantiles(clusters, error_rate)
        wald = factors**2 * difference_variances(self.covariance[cells])
        possible = self.fitted.scored_on[cells] & (clusters > 1) & (gaps > LEVEL)
        above: Bools = possible & (gaps**2 > wald)

        # Only a gap that would pass with every lopsided pair cut in full is worth the exact work.
        leads = self._lopsided(factors.max())
        most = self._from(leads._replace(noise=_spare_noise(leads, factors.max())))
        whole = difference_variances(self._from_all_pairs[cells])
        hopeful = gaps**2 * whole > wald * (whole - difference_variances(most[cells]))
        doubtful = np.argwhere(possible & hopeful & ~above)
        for start in range(0, len(doubtful), GAPS_AT_ONCE):
            some = rows, columns = tuple(doubtful[start : start + GAPS_AT_ONCE].T)
            kept = self._kept(bread[rows] - bread[columns], whole[some], factors[some])
            above[some] = gaps[some] ** 2 > wald[some] * kept
        return above

    def _kept(self, pulls: Floats, whole: Floats, factors: Floats) -> Floats:
        """The share of each contrast's variance that is left after the cut.

        `pulls` is how far a point for each bot moves it, and `whole` is what all pairs add to it.
        """
        distinct, which = np.unique(factors, return_inverse=True)
        leads = self._lopsided(distinct[-1])
        closing = np.maximum(pulls[:, leads.leader] - pulls[:, leads.trailer], 0)
        cuts = (closing**2 @ _spare_noise(leads, distinct[:, None]).T)[range(len(which)), which]
        kept: Floats = np.maximum(1 - cuts / np.maximum(whole, LEVEL**2), 0)
        return kept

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


def _spare_noise(leads: _Leads, factors: Floats) -> Floats:
    """How much of each pair's noise is cut, for a bound this many standard errors out."""
    widths = factors * leads.error
    return leads.noise * (1 - (_closing_widths(leads.gap, widths) / widths) ** 2)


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
