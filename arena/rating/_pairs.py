"""Break matches into results between pairs of bots, a chunk at a time to limit memory use."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from arena.rating._results import Results
from arena.rating._scale import Floats, Ints

PAIRS_PER_CHUNK = 1 << 15


class Pairs(NamedTuple):
    """Results between pairs of bots, as parallel arrays.

    In `cluster`, the bot `first` took `points` from the bot `second` in `matches` matches. `luck`
    is the part of those points that is put down to the dice. All three are weighted by deal.
    """

    cluster: Ints
    first: Ints
    second: Ints
    points: Floats
    matches: Floats
    luck: Floats

    def take(self, rows: slice | Ints) -> "Pairs":
        """Return only these rows of every array."""
        return Pairs._make(column[rows] for column in self)


def pair_weight(results: Results) -> float:
    """Return the weight of one pair's result in a match, where a two-seat match has weight 1."""
    return 2 / results.seats if results.score == "wins" else 3 / (results.seats + 1)


def pair_units(results: Results) -> Floats | float:
    """Return the typical weight of a match in the ratings, for each pair of bots.

    Each bot has its own typical weight, and a pair gets the smaller of the two.
    """
    if results.weights is None or not results.deals:
        return 1.0
    seated, weights = results.tables.ravel(), np.repeat(results.weights, results.seats)
    sums, squares = (np.bincount(seated, weights**power, results.bots) for power in (1, 2))
    typical = np.divide(squares, sums, out=np.zeros(results.bots), where=sums > 0)
    return np.minimum.outer(typical, typical)


def luck_worth(results: Results, chances: Floats) -> Floats:
    """Return the factors that convert measured dice luck into points, for each bot against each.

    The points are those of the row's bot against the column's.
    """
    # A first place exceeds the winner's expected score against a rival by that rival's chance.
    return chances.T if results.score == "wins" else np.ones_like(chances)


def count_points(results: Results, deals: Ints | None = None) -> Floats:
    """Return the weighted points that each row's bot took from each column's bot.

    Finishing ahead is worth 1 point, and a tie ½.
    """
    points = np.zeros((results.bots, results.bots))
    for pairs in pairs_by_deal(results, deals):
        np.add.at(points.ravel(), pairs.first * results.bots + pairs.second, pairs.points)
        conceded = pairs.matches - pairs.points
        np.add.at(points.ravel(), pairs.second * results.bots + pairs.first, conceded)
    return points


def count_matches(results: Results) -> Ints:
    """Return the number of matches that each bot played."""
    deals = np.zeros(results.bots, dtype=np.int64)
    np.add.at(deals, results.tables.ravel(), 1)
    return deals * results.rotations


def pairs_by_cluster(results: Results, worth: Floats | None = None) -> Iterator[Pairs]:
    """Yield the total results of each pair of bots in each independent group of matches (cluster).

    They come in batches of whole clusters. Within a batch, clusters are renumbered from 0 in
    ascending order, and `first < second`.
    """
    unfinished: Pairs | None = None
    for chunk in pairs_by_deal(results, np.argsort(results.clusters, kind="stable"), worth):
        if unfinished is not None:
            chunk = Pairs._make(map(np.concatenate, zip(unfinished, chunk, strict=True)))
        if not len(chunk.cluster):
            continue
        merged = _merge_repeats(chunk, results.bots)
        # The last cluster may go on in the next chunk.
        cut = int(np.searchsorted(merged.cluster, merged.cluster[-1]))
        unfinished = merged.take(slice(cut, None))
        if cut:
            yield _renumbered(merged.take(slice(cut)))
    if unfinished is not None:
        yield _renumbered(unfinished)


def pairs_by_deal(
    results: Results, deals: Ints | None = None, worth: Floats | None = None
) -> Iterator[Pairs]:
    """Yield the total results of each pair of bots in each deal (set of matches on the same dice).

    They come in chunks. `deals` defaults to all of them. `worth` is the matrix from `luck_worth`,
    or a share of it. Without `worth`, no luck is counted.
    """
    deals = np.arange(results.deals) if deals is None else deals
    left, right = np.triu_indices(results.seats, 1)
    size = max(1, PAIRS_PER_CHUNK // len(left))
    for start in range(0, len(deals), size):
        chosen = deals[start : start + size]
        tables = results.tables[chosen].astype(np.int64)
        # With deals along the last axis, the sums over rotations and seats are vectorised.
        places = np.ascontiguousarray(results.places[chosen].transpose(1, 2, 0))
        counted = np.ones((results.rotations, len(left), len(chosen)), dtype=np.bool_)
        if results.score == "wins":
            won = places == places.min(axis=1, keepdims=True)
            counted = won[:, left] | won[:, right]
        matches = counted.sum(axis=0, dtype=np.float64).T.ravel()
        ahead = (counted & (places[:, left] < places[:, right])).sum(axis=0).T.ravel()
        behind = (counted & (places[:, left] > places[:, right])).sum(axis=0).T.ravel()
        one, other = tables[:, left].ravel(), tables[:, right].ravel()
        weights = 1.0 if results.weights is None else np.repeat(results.weights[chosen], len(left))
        for_first = np.where(one < other, weights, -weights)
        luck = np.zeros(len(one))
        if results.luck is not None and worth is not None:
            given = results.luck[chosen]
            if results.score == "wins":
                luck += worth[one, other] * given[:, left].ravel()
                luck -= worth[other, one] * given[:, right].ravel()
            else:
                luck += worth[one, other] * given.ravel()
        pairs = Pairs(
            cluster=np.repeat(results.clusters[chosen].astype(np.int64), len(left)),
            first=np.minimum(one, other),
            second=np.maximum(one, other),
            points=(weights * matches + for_first * (ahead - behind)) / 2,
            matches=weights * matches,
            luck=for_first * luck,
        )
        # An entrant that fills two seats learns nothing from playing itself.
        yield pairs.take(np.flatnonzero((one != other) & ((matches > 0) | (luck != 0))))


def _renumbered(pairs: Pairs) -> Pairs:
    starts = np.diff(pairs.cluster, prepend=pairs.cluster[0]) != 0
    return pairs._replace(cluster=np.cumsum(starts))


def _merge_repeats(pairs: Pairs, bots: int) -> Pairs:
    """Sum the rows of results that are for the same two bots in the same group of matches."""
    keys = (_renumbered(pairs).cluster * bots + pairs.first) * bots + pairs.second
    _, examples, groups = np.unique(keys, return_index=True, return_inverse=True)
    return pairs.take(examples)._replace(
        points=np.bincount(groups, pairs.points).astype(np.float64),
        matches=np.bincount(groups, pairs.matches).astype(np.float64),
        luck=np.bincount(groups, pairs.luck).astype(np.float64),
    )
