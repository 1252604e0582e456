"""Short runs of the coverage benchmark. The bounds allow for the noise of so few runs."""

import pytest

from tests.rating.scenarios import HARD, OVERALL, USUAL, WITHOUT_CYCLES
from tests.rating.simulation import coverage, false_cycles, least_exact_coverage, overall_coverage


@pytest.mark.parametrize(
    "name",
    [
        "Mirrored deals, luck mostly shared",
        "Four seats, `score: wins`",
        "Two seats, many ties",
        "A hopeless bot",
        "Gauntlet, luck shared by all challengers",
        pytest.param("Seven seats", marks=pytest.mark.slow),
        pytest.param("Unbalanced: 2 to 200 deals a pair", marks=pytest.mark.slow),
        pytest.param("Sampled line-ups, neighbours matter", marks=pytest.mark.slow),
    ],
)
def test_intervals_are_neither_too_narrow_nor_too_wide(name):
    held = coverage(USUAL[name], runs=150)
    assert 0.92 <= held.elo <= 0.98
    assert 0.92 <= held.difference <= 0.98
    assert held.rank >= 0.95


@pytest.mark.parametrize(
    "name",
    [
        "Near-clones 5 Elo apart",
        "A bot that scores in one league of seven",
        "Seven seats, 8 deals",
        "Two groups linked by 4 deals",
    ],
)
def test_intervals_hold_on_scant_evidence(name):
    held = coverage(HARD[name], runs=150)
    assert min(held.elo, held.difference) >= 0.93


@pytest.mark.parametrize("clones", [False, True])
@pytest.mark.parametrize("deals", [5, 20, 50])
def test_two_bots_are_covered_whatever_their_true_gap(deals, clones):
    assert least_exact_coverage(deals, clones) >= 0.94


def test_rank_intervals_hold_among_equal_bots():
    assert coverage(USUAL["Eight equal bots"], runs=150).rank >= 0.95


def test_overall_intervals_hold():
    assert 0.92 <= overall_coverage(OVERALL["Two divisions that disagree"], 150).mean() <= 0.98


def test_equal_bots_seldom_make_a_cycle():
    assert false_cycles(WITHOUT_CYCLES["Eight equal bots"], runs=150) <= 0.05
