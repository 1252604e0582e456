"""Compute confidence bounds on weighted sums of strengths, even for very lopsided results.

Near a clean sweep, a gap's standard error grows faster than the gap, so more wins would lower the
usual Wald bound (the Hauck-Donner effect). To prevent that, each lopsided pair's share of a
variance is cut, on the side that would close its gap, just enough to keep that pair's own bound
rising. Elsewhere the bounds are Wald's.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from arena.rating._covariance import lower_bounds, quantiles
from arena.rating._fit import Fit, difference_variances, laplacian
from arena.rating._scale import ERROR_RATE, LEVEL, Bools, Floats, Ints

# Wald's bound is replaced once its width grows this fast with the gap. At 1 it would stop rising.
TURN = 0.85
GAPS_AT_ONCE = 256


class _Leads(NamedTuple):
    """The gap in strength within each pair of bots that met, as parallel arrays.

    `leader` is `gap` above `trailer`, with a standard error of `error`. `noise` is the variance of
    the points that they took from each other.
    """

    leader: Ints
    trailer: Ints
    gap: Floats
    error: Floats
    noise: Floats


@dataclass(frozen=True, eq=False)
class Evidence:
    """The fitted strengths and their covariance, from which bots can be compared.

    Its methods take contrasts. A contrast is a row of weights on the strengths, such as 1 and -1
    for the gap between two bots. `clusters` has each bot's effective number of clusters.
    """

    fitted: Fit
    covariance: Floats
    clusters: Ints

    def gaps(self, bots: Ints, others: Ints) -> tuple[Floats, Ints]:
        """Return the contrast for each gap `bots[i] - others[i]`, and each gap's cluster count."""
        everyone = np.arange(len(self.clusters))
        contrasts = (everyone == bots[:, None]) * 1.0 - (everyone == others[:, None])
        return contrasts, np.minimum(self.clusters[bots], self.clusters[others])

    def intervals(self, contrasts: Floats, clusters: Ints) -> Floats:
        """Return three rows: each contrast's value, its lower 95% bound and its upper bound."""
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
        """Return the variance to use for each contrast's lower bound.

        For the upper bound, pass the contrasts negated.
        """
        variances = _variances(self.covariance, contrasts)
        whole = _variances(self._from_all_pairs, contrasts)
        pulls = contrasts @ self.fitted.inverse_information
        return variances * self._variance_share(pulls, whole, quantiles(clusters, error_rate))

    def surely_above(self, part: Ints, error_rate: float) -> Bools:
        """Return whether each row's bot is significantly stronger than each column's, in `part`."""
        cells, bread = np.ix_(part, part), self.fitted.inverse_information[part]
        gaps = self.fitted.strengths[part, None] - self.fitted.strengths[part]
        clusters = np.minimum.outer(self.clusters[part], self.clusters[part])
        factors = quantiles(clusters, error_rate)
        wald = factors**2 * difference_variances(self.covariance[cells])
        possible = self.fitted.scored_on[cells] & (clusters > 1) & (gaps > LEVEL)
        above: Bools = possible & (gaps**2 > wald)

        # Only a gap that would pass with every lopsided pair cut in full is worth the exact work.
        leads = self._lopsided(factors.max())
        most = self._covariance_from(leads._replace(noise=_spare_noise(leads, factors.max())))
        whole = difference_variances(self._from_all_pairs[cells])
        hopeful = gaps**2 * whole > wald * (whole - difference_variances(most[cells]))
        doubtful = np.argwhere(possible & hopeful & ~above)
        for start in range(0, len(doubtful), GAPS_AT_ONCE):
            some = rows, columns = tuple(doubtful[start : start + GAPS_AT_ONCE].T)
            kept = self._variance_share(bread[rows] - bread[columns], whole[some], factors[some])
            above[some] = gaps[some] ** 2 > wald[some] * kept
        return above

    def _variance_share(self, pulls: Floats, whole: Floats, factors: Floats) -> Floats:
        """Return the share of each contrast's variance that remains once lopsided pairs are cut.

        `pulls` is how far one more point for each bot would move the contrast, and `whole` is the
        variance that all pairs together add to it.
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
        """The rate at which each pair's standard error grows with its gap."""
        return self._leads.error * np.tanh(self._leads.gap / 2)

    @cached_property
    def _from_all_pairs(self) -> Floats:
        return self._covariance_from(self._leads)

    def _lopsided(self, quantile: float) -> _Leads:
        """Return the pairs so lopsided that a bound this many standard errors out needs a cut."""
        rows = np.flatnonzero(quantile * self._error_growth > TURN)
        return _Leads._make(column[rows] for column in self._leads)

    def _covariance_from(self, leads: _Leads) -> Floats:
        """Return the covariance of the strengths that these pairs' noise causes, if independent."""
        noise, bread = np.zeros_like(self.covariance), self.fitted.inverse_information
        noise[leads.leader, leads.trailer] = leads.noise
        return bread @ laplacian(noise + noise.T) @ bread


def _variances(covariance: Floats, contrasts: Floats) -> Floats:
    variances: Floats = np.maximum((contrasts @ covariance * contrasts).sum(axis=1), 0)
    return variances


def _spare_noise(leads: _Leads, factors: Floats) -> Floats:
    """Return how much of each pair's noise to cut, for a bound `factors` standard errors out."""
    widths = factors * leads.error
    return leads.noise * (1 - (_closing_widths(leads.gap, widths) / widths) ** 2)


def _closing_widths(gaps: Floats, widths: Floats) -> Floats:
    """Return how far below each positive gap its corrected lower bound lies.

    `widths` are Wald's half-widths. Find the smaller gap at which, with the same noise, Wald's
    bound would reach `TURN`. Beyond that gap, the bound follows its tangent.
    """
    in_score = widths * expit(gaps) * expit(-gaps)
    turn = np.minimum(np.arcsinh(TURN / (2 * in_score)), gaps)
    slope = expit(turn) * expit(-turn)
    rise = (1 - TURN) * (expit(-turn) - expit(-gaps))
    closing: Floats = gaps - turn + (in_score - rise) / slope
    return closing
