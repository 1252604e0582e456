"""The training script's parts, at a size that takes a moment."""

import numpy as np
import pytest

from arena.house.expert.pikopiko.dice import TOTALS
from arena.house.expert.pikopiko.features import FEATURES
from arena.house.expert.pikopiko.network import SHARE, WIN, Network, shipped_network, weights_file
from arena.house.expert.pikopiko.turn import Plan
from training.pikopiko import COURSES, Course, learn
from training.pikopiko.learning import gradients, new_network
from training.pikopiko.selfplay import SelfPlay, look_ahead, new_tables


def test_gradients_match_finite_differences():
    rng = np.random.default_rng(0)
    network = Network(*(layer.astype(float) for layer in new_network((8, 6, 5), rng)))
    inputs, targets = rng.normal(size=(FEATURES, 3, 4)), rng.random((2, 3, 4))
    targets[WIN] /= targets[WIN].sum(axis=0)

    def loss():
        found = network.layers(inputs)[-1]
        missed = (1 - targets[SHARE]) * np.log(1 - found[SHARE])
        return -((targets * np.log(found)).sum() + missed.sum()) / 4

    for layer, slope in zip(network, gradients(network, inputs, targets), strict=True):
        nudge, before = 1e-8 * rng.normal(size=layer.shape), loss()
        layer += nudge
        assert loss() - before == pytest.approx((slope * nudge).sum(), rel=1e-3)


def test_between_two_players_a_lesson_has_no_luck_in_it():
    rng = np.random.default_rng(0)
    tables = new_tables(2, 20, rng)
    results = tables.results()
    prospects = shipped_network(2).by_result(tables, results)
    expected, played = look_ahead(prospects, results, rng)
    solved = np.array([Plan(prospects[WIN, 0, results[:, n], n]).value() for n in range(20)])
    assert expected[WIN] == pytest.approx(np.array([solved, 1 - solved]), abs=1e-6)
    assert all(played[n] in results[TOTALS:, n] for n in range(20))


@pytest.mark.parametrize(("players", "most"), [(2, 0.01), (4, 0.02)])
def test_the_shipped_estimates_agree_with_how_the_matches_go_on(players, most):
    network = shipped_network(players)
    inputs, targets = SelfPlay(players, 16, np.random.default_rng(7)).lessons(network, 40)
    assert np.abs(network.layers(inputs)[-1] - targets).mean() < most


def test_the_seed_decides_the_weights():
    course = Course((3,), (8, 6, 5), rounds=1, steps=2)
    first, again, other = (learn(course, seed).first for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_the_shipped_weights_are_small_and_have_the_shapes_that_training_gives():
    assert sum(weights_file(course.seats[0]).stat().st_size for course in COURSES) < 1_000_000
    for course in COURSES:
        shapes = [layer.shape for layer in new_network(course.widths, np.random.default_rng(0))]
        for players in course.seats:
            assert [layer.shape for layer in shipped_network(players)] == shapes
