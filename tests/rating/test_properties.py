"""What holds for any results at all, however sparse or lopsided."""

from dataclasses import astuple, replace

import numpy as np
import pytest

from arena.rating import _pairs, cycles, head_to_head, overall, rate, settling
from tests.rating.leagues import pairwise_points, results_of
from tests.rating.simulation import holds

# A division by zero or an overflow would be the first sign of a nan.
pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(params=range(40))
def rng(request):
    return np.random.default_rng(request.param)


@pytest.fixture
def results(rng):
    """Small enough that sweeps, ties, lone clusters and idle bots are common."""
    seats, deals = rng.choice([2, 2, 3, 4, 7]), rng.choice([1, 2, 4, 12, 80])
    bots = int(seats + rng.integers(6))
    tables = rng.random((deals, bots)).argsort(axis=1)[:, :seats]
    skill = rng.normal(size=bots) * rng.choice([0, 1, 10])
    points = np.round(skill[tables][:, None] + rng.normal(size=(deals, seats, seats)))
    places = 1 + (points[:, :, None, :] > points[:, :, :, None]).sum(axis=3)
    drawn = results_of(bots, tables, places, rng.integers(2 * deals, size=deals))
    return replace(drawn, score=rng.choice(["places", "wins"]))


def assert_same_lines(found, expected):
    for one, other in zip(found, expected, strict=True):
        # Parts of one size are numbered by their first entrant.
        line, twin = astuple(replace(one, part=None)), astuple(replace(other, part=None))
        assert line == pytest.approx(twin, abs=1e-5)


def test_the_order_of_deals_rotations_and_seats_is_irrelevant(results, rng):
    deals, seats = rng.permutation(results.deals), rng.permutation(results.seats)
    shuffled = replace(
        results,
        tables=results.tables[deals][:, seats],
        places=results.places[deals][:, ::-1, seats],
        clusters=5 - 1000 * results.clusters[deals],
    )
    assert_same_lines(rate(shuffled).bots, rate(results).bots)


def test_renumbering_the_bots_changes_no_line(results, rng):
    numbers = rng.permutation(results.bots)
    lines = rate(replace(results, tables=numbers[results.tables])).bots
    assert_same_lines([lines[number] for number in numbers], rate(results).bots)


def test_the_size_of_a_chunk_is_irrelevant(results, monkeypatch):
    whole = rate(results).bots
    monkeypatch.setattr(_pairs, "PAIRS_PER_CHUNK", 25)
    assert_same_lines(rate(results).bots, whole)


def test_head_to_head_equals_a_plain_count(results):
    assert np.array_equal(head_to_head(results).points, pairwise_points(results))


@pytest.mark.parametrize("anchor", [None, 0])
def test_every_figure_is_finite_and_within_its_interval(results, anchor):
    ratings = rate(results, anchor)
    scores = overall([(ratings, range(results.bots))], results.bots)
    figures = [elo for snapshot in settling(results, anchor=anchor) for elo in snapshot.elo]
    for part in ratings.parts:
        for bot in part:
            line, gap = ratings.bots[bot], ratings.difference(part[0], bot)
            figures += [line.low, line.elo, line.high, *astuple(gap), *astuple(scores[bot])]
            assert holds(line.low, line.elo, line.high)
            assert holds(gap.low, gap.elo, gap.high)
            assert (line.low is None, line.high is None) == (
                bool(line.low_open),
                bool(line.high_open),
            )
            assert 1 <= line.rank_low <= line.rank <= line.rank_high <= len(part)
            assert (ratings.matches_to_separate(part[0], bot) == 0) == gap.significant
    assert np.isfinite([figure for figure in figures if figure is not None]).all()
    assert cycles(results) == []
