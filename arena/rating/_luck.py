"""Fit the strengths with the luck of the dice taken out of the points.

Luck has mean zero, so subtracting any fixed share of it reduces noise without adding bias. The best
share is below 1 where one bot is much the stronger, since the result then hardly depends on the
dice. The share is learned from the whole division, and is 0 across a clean sweep.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from arena.rating._fit import Fit, difference_variances, fit, win_chances
from arena.rating._pairs import count_points, luck_worth, pair_units, pair_weight, pairs_by_deal
from arena.rating._results import Results
from arena.rating._scale import Floats, Ints

# A pair's evenness is the variance of its score, where that of equal bots is 1. A share is learned
# at each of these, and interpolated linearly between them.
EVENNESS = np.linspace(0, 1, 5)
# Until the luck seen has this much variance, the share stays near the evenness itself.
SHARE_PRIOR = 2.0
# The share fades to 0 as the variance of a pair's gap rises from half of this to this, which is
# as the pair's upsets fall from four to two.
VAGUEST_GAP = 0.5
# The most of a bot's expected points against a rival that may be put down to luck.
MOST_LUCK = 0.9


def deal_luck(luck: ArrayLike) -> NDArray[np.float32]:
    """Sum dice luck over the matches that share the same dice, in the layout of `Results.luck`.

    `luck` is indexed like `Results.places`: (deals, rotations, seats) for the chance of first
    place, or (deals, rotations, seats, seats) for the score of one entrant against another.
    """
    totals: NDArray[np.float32] = np.asarray(luck, dtype=np.float32).sum(axis=1)
    return totals if totals.ndim == 2 else totals[:, *np.triu_indices(totals.shape[1], 1)]


def fit_results(results: Results, deals: Ints | None = None) -> Fit:
    """Fit the bots' ratings to the match results, applying weights and subtracting dice luck.

    `deals` selects the results to use, by index. The default is all of them.
    """
    weight, units = pair_weight(results), pair_units(results)
    wins = weight * count_points(results, deals)
    raw = fit(wins, units=units)
    if results.luck is None:
        return raw
    chances = win_chances(raw.strengths)
    luck, products, squares = _luck_sums(results, deals, chances)
    vagueness = difference_variances(raw.inverse_information) * units / VAGUEST_GAP
    shares = _best_shares(_evenness(results, raw), products, squares)
    shares *= np.clip(2 - 2 * vagueness, 0, 1) * raw.connected
    totals = weight * (shares * (luck - luck.T)).sum(axis=1)
    adjusted = fit(wins, units=units, luck=_spread_over_pairs(totals, raw))
    return replace(adjusted, luck_shares=shares)


def _luck_sums(results: Results, deals: Ints | None, chances: Floats) -> Floats:
    """Return, for each pair of bots, the sums needed to regress their results on dice luck.

    The sums are upper triangles of luck, luck × surprise and luck², where surprise is points less
    expected points. Only the first sum is weighted.
    """
    sums, units = np.zeros((3, *chances.shape)), pair_units(results)
    for pairs in pairs_by_deal(results, deals, luck_worth(results, chances)):
        surprise = pairs.points - pairs.matches * chances[pairs.first, pairs.second]
        for total, factor in zip(sums, (np.ones_like(surprise), surprise, pairs.luck), strict=True):
            np.add.at(total.ravel(), pairs.first * results.bots + pairs.second, factor * pairs.luck)
    sums[1:] /= np.where(units, units, 1) ** 2
    return sums


def _evenness(results: Results, raw: Fit) -> Floats:
    """Return how evenly matched each pair is, from 0 for a sure result to 1 for equal bots."""
    chances = win_chances(raw.strengths)
    evenness: Floats = 4 * chances * chances.T
    if results.score == "wins":
        # Two weak bots seldom count at all, since one of them must win the table.
        powers = np.exp(np.clip(raw.strengths, -50, 50))
        both = np.add.outer(powers, powers)
        counted = both / (both + (results.seats - 2) * powers.mean())
        evenness *= np.minimum(counted * results.seats / 2, 1)
    return evenness


def _best_shares(evenness: Floats, products: Floats, squares: Floats) -> Floats:
    """Return the share of the measured dice luck to subtract from each two bots' results, 0 to 1.

    The share is the regression slope of unexpected points on luck, among pairs of bots that are
    about as evenly matched.
    """
    slopes = [0.0]
    for level in EVENNESS[1:]:
        near = np.interp(evenness, EVENNESS, level == EVENNESS)
        explained = (near * products).sum() + SHARE_PRIOR * level
        slopes.append(explained / ((near * squares).sum() + SHARE_PRIOR))
    shares: Floats = np.interp(evenness, EVENNESS, np.clip(slopes, 0, 1))
    return shares


def _spread_over_pairs(totals: Floats, raw: Fit) -> Floats:
    """Split each bot's total dice luck among its opponents, to be subtracted from its points.

    The fitted ratings depend only on the totals. Split in proportion to information, luck can be
    held below every pair's expected points, which keeps the strengths finite. Clipping each pair's
    own luck instead would bias a league with few deals for each pair.
    """
    moves = raw.inverse_information @ totals
    most = MOST_LUCK / np.maximum(win_chances(raw.strengths), 1e-12)
    spread: Floats = raw.pair_information * np.clip(moves[:, None] - moves, -most, most.T)
    return spread
