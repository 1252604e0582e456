"""Combine the ratings of several divisions into one overall ranking.

It averages expected scores. An average of Elo would let the game with the widest spread decide.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from arena.rating._covariance import lower_bounds
from arena.rating._evidence import Evidence
from arena.rating._fit import laplacian, win_chances
from arena.rating._ratings import Ratings, ranks
from arena.rating._scale import Floats, Ints

Division = tuple[Ratings, Sequence[int]]


@dataclass(frozen=True)
class OverallScore:
    """An entrant's mean expected score over all divisions, from 0 to 1, with its 95% interval.

    Every figure is None if the entrant misses a division or has nobody to be compared with. `low`
    is None if it never wins anywhere, and `high` if it never loses. Both are None if it played only
    one cluster (independent group of deals) in some division.
    """

    rank: int | None = None
    score: float | None = None
    low: float | None = None
    high: float | None = None


def overall(divisions: Sequence[Division], entrants: int) -> tuple[OverallScore, ...]:
    """Score the league's entrants, numbered 0 to `entrants - 1`, over independent divisions.

    Each division comes as `(ratings, numbers)`: its bot `i` is the league's entrant `numbers[i]`.
    """
    for ratings, numbers in divisions:
        if not len(ratings.bots) == len(numbers) == len(set(numbers) & set(range(entrants))):
            raise ValueError(f"each bot of a division needs its own number below {entrants}")
    table = [OverallScore()] * entrants
    common = _comparable_everywhere(divisions)
    if len(common) < 2:
        return tuple(table)

    scores, variances = np.zeros(len(common)), np.zeros((2, len(common)))
    wins, loses = np.zeros((2, len(common)), dtype=np.bool_)
    cluster_counts = []
    for ratings, numbers in divisions:
        local = {entrant: bot for bot, entrant in enumerate(numbers)}
        bots = np.array([local[entrant] for entrant in common])
        score, variance = _expected_scores(ratings.evidence, bots)
        scores += score / len(divisions)
        variances += variance / len(divisions) ** 2
        cluster_counts.append(ratings.evidence.clusters[bots])
        scored_on = ratings.evidence.fitted.scored_on[np.ix_(bots, bots)]
        wins |= scored_on.sum(axis=1) > 1
        loses |= scored_on.sum(axis=0) > 1

    # On the log-odds scale the interval stays within 0 and 1, and holds for a hopeless bot.
    inside = np.clip(scores, 1e-12, 1 - 1e-12)
    clusters = np.min(cluster_counts, axis=0)
    below, above = variances / (inside * (1 - inside)) ** 2
    lows = expit(lower_bounds(logit(inside), below, clusters))
    highs = expit(-lower_bounds(-logit(inside), above, clusters))
    measured = clusters > 1
    for index, (entrant, rank) in enumerate(zip(common, ranks(scores), strict=True)):
        table[entrant] = OverallScore(
            rank=int(rank),
            score=float(scores[index]),
            low=float(lows[index]) if measured[index] and wins[index] else None,
            high=float(highs[index]) if measured[index] and loses[index] else None,
        )
    return tuple(table)


def _comparable_everywhere(divisions: Sequence[Division]) -> list[int]:
    """Return the largest set of entrants that chains of matches link in every division."""
    parts: dict[int, tuple[int, ...]] = {}
    for ratings, numbers in divisions:
        for entrant, line in zip(numbers, ratings.bots, strict=True):
            if line.part is not None:
                parts[entrant] = (*parts.get(entrant, ()), line.part)
    sizes = Counter(found for found in parts.values() if len(found) == len(divisions))
    largest = max(sorted(sizes), key=sizes.__getitem__, default=None)
    return sorted(entrant for entrant, found in parts.items() if found == largest)


def _expected_scores(evidence: Evidence, bots: Ints) -> tuple[Floats, Floats]:
    """Return each bot's mean expected score against the other `bots`, and that score's variances.

    The delta-method variances come in two rows: for the lower bounds, and for the upper bounds.
    """
    chances = win_chances(evidence.fitted.strengths[bots])
    np.fill_diagonal(chances, 0)
    rivals = len(bots) - 1
    jacobian = np.zeros((len(bots), len(evidence.clusters)))
    jacobian[:, bots] = laplacian(chances * chances.T) / rivals
    sides = [evidence.variances_below(side * jacobian, evidence.clusters[bots]) for side in (1, -1)]
    return chances.sum(axis=1) / rivals, np.array(sides)
