"""Compute confidence bounds on rating gaps between bots, even for very lopsided results.

When one bot wins nearly every match, the gap's standard error grows faster than the gap, so more
wins would lower the usual Wald bound (the Hauck-Donner effect). To prevent that, each lopsided
pair's share of a variance is cut, on the side that would close its gap, just enough to keep that
pair's own bound rising. Elsewhere the bounds are Wald's, for any weighted sum of ratings.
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
    """The bots' fitted ratings and their covariance, which give confidence bounds on rating gaps.

    Its methods take contrasts. A contrast is a row of weights on the ratings, such as 1 and -1 for
    the gap between two bots. `clusters` has each bot's effective sample size.
    """

    fitted: Fit
    covariance: Floats
    clusters: Ints

    def gaps(self, bots: Ints, others: Ints) -> tuple[Floats, Ints]:
        """Express each rating gap `bots[i] - others[i]` as weights (1 and -1) on the ratings.

        Also return each gap's sample size, which is the smaller of its two bots'.
        """
        everyone = np.arange(len(self.clusters))
        contrasts = (everyone == bots[:, None]) * 1.0 - (everyone == others[:, None])
        return contrasts, np.minimum(self.clusters[bots], self.clusters[others])

    def intervals(self, contrasts: Floats, clusters: Ints) -> Floats:
        """Estimate weighted sums of ratings, such as the gap between two bots, with 95% intervals.

        `contrasts` has a row of weights for each sum. Return three rows: the values, their lower
        bounds and their upper bounds.
        """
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
        """Return the variance for the lower confidence bound of each weighted sum of ratings.

        `contrasts` has a row of weights for each sum. For the upper bound, pass them negated.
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
        """Return the factor that shrinks each rating gap's variance, to allow for lopsided results.

        Uncorrected, more wins by a bot that nearly always wins would lower its confidence bound.
        `pulls` is how far one more point for each bot would move the gap (or other weighted sum of
        ratings), and `whole` is the variance that all pairs of bots together add to it.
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
        """The rate at which the standard error of each two bots' rating gap grows with that gap."""
        return self._leads.error * np.tanh(self._leads.gap / 2)

    @cached_property
    def _from_all_pairs(self) -> Floats:
        return self._covariance_from(self._leads)

    def _lopsided(self, quantile: float) -> _Leads:
        """Return the pairs of bots with results so one-sided that their bound needs correcting.

        That is the lower confidence bound on their rating gap, `quantile` standard errors out.
        """
        rows = np.flatnonzero(quantile * self._error_growth > TURN)
        return _Leads._make(column[rows] for column in self._leads)

    def _covariance_from(self, leads: _Leads) -> Floats:
        """Return the part of the ratings' covariance that comes from these pairs of bots' results.

        This assumes that the pairs are independent.
        """
        noise, bread = np.zeros_like(self.covariance), self.fitted.inverse_information
        noise[leads.leader, leads.trailer] = leads.noise
        return bread @ laplacian(noise + noise.T) @ bread


def _variances(covariance: Floats, contrasts: Floats) -> Floats:
    variances: Floats = np.maximum((contrasts @ covariance * contrasts).sum(axis=1), 0)
    return variances


def _spare_noise(leads: _Leads, factors: Floats) -> Floats:
    """Return how much variance to ignore for each pair of bots in which one nearly always wins.

    Otherwise more wins would lower the confidence bound on their rating gap. That bound lies
    `factors` standard errors out.
    """
    widths = factors * leads.error
    return leads.noise * (1 - (_closing_widths(leads.gap, widths) / widths) ** 2)


def _closing_widths(gaps: Floats, widths: Floats) -> Floats:
    """Return the distance from each positive rating gap down to its lower confidence bound.

    The bound is corrected so that more wins never lower it. `widths` are the usual (Wald)
    half-widths. Find the smaller gap at which, with the same noise, Wald's bound would reach
    `TURN`. Beyond that gap, the bound follows its tangent.
    """
    in_score = widths * expit(gaps) * expit(-gaps)
    turn = np.minimum(np.arcsinh(TURN / (2 * in_score)), gaps)
    slope = expit(turn) * expit(-turn)
    rise = (1 - TURN) * (expit(-turn) - expit(-gaps))
    closing: Floats = gaps - turn + (in_score - rise) / slope
    return closing
