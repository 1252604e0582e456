import pytest

from tests.rating.grown import GROWN
from tests.rating.simulation import coverage


@pytest.mark.parametrize("name", GROWN)
def test_intervals_hold_in_a_league_that_grew_and_shrank(name):
    held = coverage(GROWN[name], runs=100)
    assert 0.92 <= held.elo <= 0.98
    assert 0.92 <= held.difference <= 0.98
