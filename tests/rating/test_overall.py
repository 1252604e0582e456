import pytest

from arena.rating import OverallScore, overall, rate
from tests.rating.leagues import duels


def duel(wins, losses, numbers=(0, 1)):
    return rate(duels(2, {(0, 1): (wins, losses)})), numbers


def test_the_score_is_the_mean_chance_over_divisions():
    first, second = overall([duel(900, 100), duel(700, 300, numbers=(1, 0))], 2)
    assert (first.score, second.score) == pytest.approx((0.6, 0.4), abs=1e-3)
    assert (first.rank, second.rank) == (1, 2)
    error = ((0.9 * 0.1 + 0.7 * 0.3) / 1000) ** 0.5 / 2
    assert (first.low, first.high) == pytest.approx((0.6 - 2 * error, 0.6 + 2 * error), abs=1e-3)


def test_a_game_with_a_wide_spread_does_not_outvote_two_others():
    # By mean Elo bot 0 would lead: +1,130 against -240 twice.
    table = overall([duel(999, 1), duel(200, 800), duel(200, 800)], 2)
    assert [line.rank for line in table] == [2, 1]


def test_an_entrant_that_misses_a_division_has_no_score_and_is_nobodys_rival():
    three = rate(duels(3, {(0, 1): (50, 50), (0, 2): (90, 10), (1, 2): (90, 10)}))
    table = overall([(three, (0, 1, 2)), duel(50, 50)], 4)
    assert table[2] == table[3] == OverallScore()
    assert [(line.rank, line.score) for line in table[:2]] == [(1, pytest.approx(0.5))] * 2


def test_only_the_largest_part_is_scored():
    ratings = rate(duels(5, {(0, 1): (5, 5), (2, 3): (5, 5), (3, 4): (5, 5)}))
    assert [line.rank for line in overall([(ratings, range(5))], 5)] == [None, None, 1, 1, 1]


def test_a_side_is_open_only_after_a_sweep_in_every_division():
    winner, loser = overall([duel(50, 0), duel(50, 0)], 2)
    assert winner.high is loser.low is None
    assert 0 < loser.high < 0.5 < winner.low < 1
    assert overall([duel(50, 0), duel(30, 20)], 2)[0].high < 1


def test_a_division_of_one_deal_leaves_no_interval():
    line = overall([duel(1, 0), duel(30, 20)], 2)[0]
    assert (line.rank, line.low, line.high) == (1, None, None)


@pytest.mark.parametrize("divisions", [[], [duel(0, 0)], [duel(5, 5), duel(5, 5, (1, 2))]])
def test_with_nobody_to_compare_there_are_no_scores(divisions):
    assert overall(divisions, 3) == (OverallScore(),) * 3


@pytest.mark.parametrize("numbers", [(0,), (0, 0), (0, 2), (-1, 0)])
def test_each_bot_needs_its_own_entrant_number(numbers):
    with pytest.raises(ValueError, match="its own number below 2"):
        overall([duel(5, 5, numbers)], 2)
