"""Head-to-head results between pairs of bots, and the cycles in them that ratings cannot show."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from arena.rating._covariance import FLOOR
from arena.rating._graph import groups, reachable, shortest_cycle
from arena.rating._pairs import count_points, pair_weight, pairs_by_cluster
from arena.rating._results import Results
from arena.rating._scale import ERROR_RATE, Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class HeadToHead:
    """The results between every two bots, as two matrices of shape (bots, bots).

    Attributes:
        points: The points of the row's bot against the column's: 1 for a better place, ½ for a tie.
        matches: The matches they shared. Under `score: wins`, only those that one of them won.
    """

    points: Floats
    matches: Ints

    def score(self, bot: int, other: int) -> float | None:
        """Return `bot`'s mean score against `other`, from 0 to 1, or None if no match counts."""
        matches = self.matches[bot, other]
        return float(self.points[bot, other] / matches) if matches else None


def head_to_head(results: Results) -> HeadToHead:
    """Count every pair's real points and matches, with no weights and no luck taken out."""
    points = count_points(replace(results, weights=None))
    return HeadToHead(points, (points + points.T).astype(np.int64))


def cycles(results: Results) -> list[tuple[int, ...]]:
    """Find rock-paper-scissors cycles: each bot beats the next, and the last beats the first.

    Only statistically significant leads count. Where cycles overlap, only the shortest is returned.
    """
    beats = _surely_beats(replace(results, weights=None))
    reach = reachable(beats)
    return [_shortest_loop(beats, group) for group in groups(reach & reach.T)]


def _shortest_loop(beats: Bools, group: Ints) -> tuple[int, ...]:
    loops = []
    for bot in group.tolist():
        loops.append(shortest_cycle(beats, bot))
        if len(loops[-1]) == 3:  # none can be shorter
            break
    return min(loops, key=len)


def _surely_beats(results: Results) -> Bools:
    """Return whether each row's bot has a significant head-to-head lead over each column's."""
    bots, weight = results.bots, pair_weight(results)
    leads, squares = np.zeros((bots, bots)), np.zeros((bots, bots))
    active = np.zeros(bots, dtype=np.bool_)
    for pairs in pairs_by_cluster(results):
        lead = weight * (pairs.points - pairs.matches / 2)
        cells = pairs.first * bots + pairs.second
        np.add.at(leads.ravel(), cells, lead)
        np.add.at(squares.ravel(), cells, lead**2)
        active[pairs.first] = active[pairs.second] = True
    tests = max(1, int(active.sum() * (active.sum() - 1)))
    z_scores = (leads - leads.T) / np.sqrt(squares + squares.T + FLOOR)
    beats: Bools = z_scores > ndtri(1 - ERROR_RATE / tests)
    return beats
