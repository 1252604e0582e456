"""Forecast a knockout's heats from a league's results, by simulating each heat many times.

Plain Elo would be too sure of itself, or not sure enough, in five ways that are all allowed for:

- The ratings are uncertain, and the gaps between them are on average exaggerated by luck.
- Some pairs of bots do better or worse against each other than their ratings predict.
- A heat is many matches, with extra deals if it is level.
- The matches of one deal share their dice, and so tend to cancel out.
- Two bots that make the same moves split every deal, so the better seed is sure to go through.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from arena.rating._fit import win_chances
from arena.rating._head_to_head import head_to_head
from arena.rating._ratings import Ratings
from arena.rating._results import Results
from arena.rating._scale import Floats

_SIMULATIONS = 10_000
_TWINS = 0.03
"""The chance, before they have met, that two bots make the same moves."""


class HeatRules(NamedTuple):
    """How a heat is decided. A heat that is level after all its extra deals goes by seed."""

    through: int
    deals: int
    extra_deals: int
    wins_only: bool = False


class Forecast:
    """A model of one league's bots, which gives their chances in a heat."""

    def __init__(self, results: Results, ratings: Ratings) -> None:
        self._parts = [line.part for line in ratings.bots]
        fitted, covariance = ratings.evidence.fitted.strengths, ratings.evidence.covariance
        played = np.array([part is not None for part in self._parts])
        # Empirical Bayes, with a prior as wide as the field. That is a little wider than the true
        # spread, so a field that might be level keeps some of its order.
        prior = fitted[played].var(ddof=1) + np.diag(covariance)[played].mean() / played.sum()
        kept = prior * np.linalg.inv(covariance + prior * np.eye(len(fitted)))
        self._strengths, self._covariance = kept @ fitted, kept @ covariance

        self._shared_luck = _shared_luck(results, fitted)
        self._twins = _twins(results, (1 + self._shared_luck) / 2)
        # At two seats, shared luck cancels, so a pair's record is less noisy than coin tosses.
        scatter = max(1 - self._shared_luck, 0.5) if results.seats == 2 else 1
        met = head_to_head(results)
        won, lost = met.points + 0.5, met.points.T + 0.5
        self._records, self._noise = np.log(won / lost), scatter * (1 / won + 1 / lost)
        self._quirks = _quirks(met.points, win_chances(fitted), scatter)
        self._trust = (met.matches > 0) * self._quirks / (self._quirks + self._noise)

    def chances(self, bots: Sequence[int], rules: HeatRules) -> list[float] | None:
        """Return each bot's chance of going through. `bots` must be in order of their seeds.

        Return None if no chain of matches links them all. The same heat gets the same answer.
        """
        if len(parts := {self._parts[bot] for bot in bots}) > 1 or None in parts:
            return None
        rng = np.random.default_rng(0)
        strengths = self._plausible_strengths(list(bots), rng)
        points = np.sum([self._deal(strengths, rules, rng) for _ in range(rules.deals)], axis=0)
        level = np.arange(_SIMULATIONS)
        for _ in range(rules.extra_deals):
            ranked = np.sort(-points[level])
            level = level[ranked[:, rules.through - 1] == ranked[:, rules.through]]
            points[level] += self._deal(strengths[level], rules, rng)
        if len(bots) == 2:
            points[: round(self._twins[bots[0], bots[1]] * _SIMULATIONS)] = 0
        through = np.argsort(-points, kind="stable")[:, : rules.through]
        return list(np.bincount(through.ravel(), minlength=len(bots)) / _SIMULATIONS)

    def _plausible_strengths(self, bots: list[int], rng: np.random.Generator) -> Floats:
        """Draw the bots' strengths against each other, of shape (simulations, seats)."""
        table = np.ix_(bots, bots)
        rated = rng.multivariate_normal(
            self._strengths[bots], self._covariance[table], _SIMULATIONS, check_valid="ignore"
        )
        trust = self._trust[table]
        doubt = np.triu(rng.normal(size=(_SIMULATIONS, *trust.shape)), 1)
        gaps = (
            (1 - trust) * (rated[:, :, None] - rated[:, None, :])
            + trust * self._records[table]
            + np.sqrt((1 - trust) * self._quirks) * (doubt - doubt.swapaxes(1, 2))
        )
        strengths: Floats = gaps.mean(axis=2)
        return strengths

    def _deal(self, strengths: Floats, rules: HeatRules, rng: np.random.Generator) -> Floats:
        """Play one more deal in every simulated heat, and return the points that each bot wins.

        `strengths` and the result have a row for each simulation, and a column for each bot.
        Bots finish in order of strength plus Gumbel noise, which gives each pair its Elo chance.
        """
        count, seats = strengths.shape
        luck = rng.gumbel(size=(seats, seats, count))  # by rotation, seat and simulation
        luck = np.where(rng.random(count) < self._shared_luck, luck[0], luck)
        form = strengths.T + np.stack([np.roll(luck[turn], turn, axis=0) for turn in range(seats)])
        behind = (form[:, :, None] > form[:, None]).sum(axis=2)
        points: Floats = (behind == seats - 1 if rules.wins_only else behind).sum(axis=0).T
        return points


def _quirks(points: Floats, chances: Floats, scatter: float) -> float:
    """Estimate how far head-to-head results differ from what the ratings predict, beyond luck.

    The result is a variance in log-odds. `scatter` is the variance of a pair's points, as a share
    of that of independent matches.
    """
    matches = points + points.T
    pairs = np.triu(matches > 0, 1)
    spare = int(pairs.sum()) - int(np.count_nonzero(matches.any(axis=1))) + 1
    if spare <= 0:  # the ratings can fit every pair exactly
        return 0.0
    variances = (matches * chances * chances.T)[pairs]
    surprises = (points - matches * chances)[pairs] ** 2
    # The fit has absorbed some of each surprise. A lopsided pair says little, so it weighs little.
    excess = surprises.sum() * pairs.sum() / spare - scatter * variances.sum()
    return max(float(excess / (variances**2).sum()), 0.0)


def _twins(results: Results, split_rate: float) -> Floats:
    """Return the chance that each pair makes the same moves, judged by its two-seat deals.

    `split_rate` is how often two equal bots that are not twins split a deal.
    """
    chances = np.zeros((results.bots, results.bots))
    if results.seats == 2:
        first, second = results.places.sum(axis=1).T
        deals, decisive = np.zeros((2, *chances.shape))
        for pairs in (tuple(results.tables.T), tuple(results.tables.T[::-1])):
            np.add.at(deals, pairs, 1)
            np.add.at(decisive, pairs, first != second)
        chances = (decisive == 0) * _TWINS / (_TWINS + (1 - _TWINS) * split_rate**deals)
    return chances


def _shared_luck(results: Results, strengths: Floats) -> float:
    """Estimate the share of deals in which each seat's luck is the same in every rotation.

    This compares how often the first seat beats the second in both of two rotations, or in neither,
    with how often it would if they were independent, and if their luck were the same.
    """
    seats, at = results.seats, strengths[results.tables]
    ahead, chances = [], []
    for turn in (0, 1):
        first, second = turn, (turn + 1) % seats
        places = results.places[:, turn]
        ahead.append(np.sign(places[:, second] - places[:, first]))
        chances.append(expit(at[:, first] - at[:, second]))
    agreed = (1 + ahead[0] * ahead[1]).mean() / 2
    apart = (chances[0] * chances[1] + (1 - chances[0]) * (1 - chances[1])).mean()
    together = 1 - np.abs(chances[0] - chances[1]).mean()
    return float(np.clip((agreed - apart) / (together - apart), 0, 1))
