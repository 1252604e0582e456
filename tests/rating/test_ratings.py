"""What `rate` says of ordinary, tiny and lopsided divisions."""

import itertools
import re
from dataclasses import replace

import numpy as np
import pytest

from arena.rating import BotRating, Difference, rate, settling
from tests.rating.leagues import duels, results_of
from tests.rating.scenarios import HOPELESS, TWO_SEATS

UNRATED = BotRating(low_open="no_matches", high_open="no_matches")
THREE = {(0, 1): (60, 40), (1, 2): (60, 40), (0, 2): (70, 30)}
WITH_A_LOSER = duels(4, {**THREE, (0, 3): (100, 0), (1, 3): (100, 0), (2, 3): (100, 0)})
WITH_A_WINNER = replace(WITH_A_LOSER, places=3 - WITH_A_LOSER.places)


def column(ratings, name):
    return [getattr(line, name) for line in ratings.bots]


def rank_intervals(ratings):
    return [(line.rank_low, line.rank_high) for line in ratings.bots]


def test_two_bots_stand_either_side_of_1500():
    ratings = rate(duels(2, {(0, 1): (100, 300)}))
    loser, winner = ratings.bots
    assert loser.elo + winner.elo == pytest.approx(3000)
    assert loser.low < loser.elo < loser.high < 1500 < winner.low < winner.elo < winner.high
    assert ratings.parts == ((1, 0),)
    assert rank_intervals(ratings) == [(2, 2), (1, 1)]
    assert column(ratings, "matches") == [400, 400]


def test_rank_intervals_join_only_the_bots_too_close_to_call():
    ratings = rate(duels(3, {(0, 1): (51, 49), (0, 2): (90, 10), (1, 2): (90, 10)}))
    assert column(ratings, "rank") == [1, 2, 3]
    assert rank_intervals(ratings) == [(1, 2), (1, 2), (3, 3)]
    assert not ratings.difference(0, 1).significant
    assert ratings.difference(2, 1).significant


def test_a_clean_sweep_is_bounded_on_one_side():
    ratings = rate(duels(2, {(0, 1): (100, 0)}))
    winner, loser = ratings.bots
    assert (winner.high, winner.high_open, winner.low_open) == (None, "never_loses", None)
    assert (loser.low, loser.low_open, loser.high_open) == (None, "never_wins", None)
    assert rank_intervals(ratings) == [(1, 1), (2, 2)]
    gap = ratings.difference(0, 1)
    clopper_pearson = 0.025 ** (1 / 100)
    assert 300 < gap.low < 400 * np.log10(clopper_pearson / (1 - clopper_pearson))
    assert gap.high is None


def test_a_sweep_of_three_matches_proves_nothing():
    assert not rate(duels(2, {(0, 1): (3, 0)})).difference(0, 1).significant


def test_a_long_ladder_of_sweeps_is_ranked_in_order():
    ratings = rate(duels(40, {(bot, bot + 1): (500, 0) for bot in range(39)}))
    assert column(ratings, "rank") == list(range(1, 41))
    assert np.isfinite(column(ratings, "elo")).all()


def test_a_bot_that_never_wins_leaves_the_others_intervals_alone():
    with_it, without = rate(WITH_A_LOSER), rate(duels(3, THREE))
    for name in ("elo", "low", "high"):
        assert column(with_it, name)[:3] == pytest.approx(column(without, name), abs=3)
    assert column(with_it, "low_open") == [None, None, None, "never_wins"]


def test_a_bot_that_hardly_wins_is_left_out_of_the_centre():
    upsets = {(bot, 3): (99, 1) for bot in range(3)}
    larger = {pair: (10 * won, 10 * lost) for pair, (won, lost) in THREE.items()}
    ratings = rate(duels(4, larger | upsets))
    assert np.mean(column(ratings, "elo")[:3]) == pytest.approx(1500)
    weak = ratings.bots[3]
    assert weak.elo - weak.low > weak.high - weak.elo


def test_an_anchor_is_pinned_and_moves_no_difference():
    results = duels(3, THREE)
    free, pinned = rate(results), rate(results, anchor=2)
    assert (free.anchor, pinned.anchor) == (None, 2)
    assert (pinned.bots[2].low, pinned.bots[2].elo, pinned.bots[2].high) == (1500, 1500, 1500)
    gap, top = free.difference(0, 2), pinned.bots[0]
    assert np.subtract([top.low, top.elo, top.high], 1500) == pytest.approx(
        [gap.low, gap.elo, gap.high]
    )
    assert rank_intervals(pinned) == rank_intervals(free)


@pytest.mark.parametrize(
    ("results", "reasons"),
    [(WITH_A_LOSER, (None, "anchor_never_wins")), (WITH_A_WINNER, ("anchor_never_loses", None))],
)
def test_an_anchor_beyond_a_sweep_is_named_as_the_reason(results, reasons):
    lines = rate(results, anchor=3).bots
    assert [(line.low_open, line.high_open) for line in lines] == [reasons] * 3 + [(None, None)]


def test_an_anchor_without_a_match_is_ignored():
    assert rate(duels(4, THREE), anchor=3) == rate(duels(4, THREE))


@pytest.mark.parametrize("function", [rate, settling])
@pytest.mark.parametrize("anchor", [-1, 3])
def test_an_anchor_must_be_an_entrant(function, anchor):
    with pytest.raises(ValueError, match="from 0 to 2"):
        function(duels(3, THREE), anchor=anchor)


def test_one_deal_gives_ranks_but_no_interval():
    ratings = rate(results_of(3, [(0, 1, 2)], [[(1, 2, 3), (1, 3, 2), (2, 1, 3)]]))
    assert column(ratings, "rank") == [1, 2, 3]
    assert column(ratings, "low") == column(ratings, "high") == [None] * 3
    assert column(ratings, "low_open") == column(ratings, "high_open") == ["one_cluster"] * 3
    assert rank_intervals(ratings) == [(1, 3)] * 3
    assert ratings.matches_to_separate(0, 2) is None


@pytest.mark.parametrize("bots", [0, 1, 3])
def test_without_matches_nobody_is_rated(bots):
    ratings = rate(duels(bots, {}))
    assert (ratings.bots, ratings.parts) == ((UNRATED,) * bots, ())


def test_parts_that_never_meet_are_ranked_apart():
    ratings = rate(duels(6, {(4, 5): (10, 30), **THREE}))
    assert ratings.parts == ((0, 1, 2), (5, 4))
    assert ratings.bots[3] == UNRATED
    assert ratings.difference(0, 4) is ratings.matches_to_separate(0, 4) is None
    assert column(ratings, "rank") == [1, 2, 3, None, 2, 1]
    alone = column(rate(duels(3, THREE)), "low") + column(rate(duels(2, {(0, 1): (10, 30)})), "low")
    assert [low for low in column(ratings, "low") if low] == pytest.approx(alone)


@pytest.mark.parametrize("score", ["places", "wins"])
def test_all_ties_share_first_place_with_intervals_of_some_width(score):
    tables = list(itertools.combinations(range(4), 3)) * 20
    ratings = rate(replace(results_of(4, tables, np.ones((80, 3, 3))), score=score))
    assert column(ratings, "elo") == pytest.approx([1500] * 4)
    assert column(ratings, "rank") == [1] * 4
    assert rank_intervals(ratings) == [(1, 4)] * 4
    assert all(line.low < 1499 and line.high > 1501 for line in ratings.bots)
    assert ratings.difference(1, 1) == Difference(0, 0, 0)
    assert ratings.matches_to_separate(0, 1) is None


def test_scoring_by_wins_favours_the_gambler_and_by_places_the_runner_up():
    deals = [[(1, 2, 3, 4)]] * 40 + [[(4, 2, 1, 3)]] * 30 + [[(4, 2, 3, 1)]] * 30
    results = results_of(4, [(0, 1, 2, 3)] * 100, deals)
    assert rate(results).parts[0][0] == 1
    by_wins = rate(replace(results, score="wins"))
    assert (by_wins.parts[0][0], by_wins.bots[1].low_open) == (0, "never_wins")


def test_repeating_a_cluster_does_not_narrow_the_interval():
    once = duels(2, {(0, 1): (120, 80)})
    arrays = (np.repeat(each, 9, axis=0) for each in (once.tables, once.places, once.clusters))
    gap, repeated = rate(once).difference(0, 1), rate(results_of(2, *arrays)).difference(0, 1)
    assert (repeated.low, repeated.high) == pytest.approx((gap.low, gap.high), abs=2)


@pytest.mark.parametrize(("decisive", "clusters"), [(200, 400), (30, 75), (2, 20)])
def test_a_variance_that_rests_on_few_deals_counts_as_few_clusters(decisive, clusters):
    # With k residuals of ±1 among 400, Satterthwaite gives 1 + 2(k + 2)² / (k - k²/400).
    swept = [[(1, 2), (1, 2)], [(2, 1), (2, 1)]] * (decisive // 2)
    split = [[(1, 2), (2, 1)]] * (400 - decisive)
    ratings = rate(results_of(2, [(0, 1)] * 400, swept + split))
    assert ratings.evidence.clusters.tolist() == [clusters] * 2


def test_the_matches_needed_to_separate_two_bots_are_about_enough():
    more = rate(duels(2, {(0, 1): (105, 95)})).matches_to_separate(0, 1)
    # A score of 52.5% is 1.96 standard errors from a half after (1.96 × 0.5 / 0.025)² matches.
    assert 200 + more == pytest.approx(1537, rel=0.12)
    assert rate(duels(2, {(0, 1): (1050, 950)})).matches_to_separate(0, 1) == 0


@pytest.mark.parametrize(("league", "anchor"), [(TWO_SEATS, None), (HOPELESS, None), (HOPELESS, 2)])
def test_settling_doubles_the_matches_and_ends_at_the_ratings(league, anchor):
    rng = np.random.default_rng(0)
    results = league.play(rng)
    history = settling(results, rng.permutation(results.deals), anchor, steps=3)
    assert [snapshot.matches for snapshot in history] == [750, 1500, 3000]
    assert history[-1].elo == pytest.approx(column(rate(results, anchor), "elo"))


def test_settling_follows_the_order_given():
    results = duels(3, {(0, 1): (3, 1), (1, 2): (2, 2)})
    early = settling(results, steps=2)[0].elo
    assert early[0] - early[1] == pytest.approx(400 * np.log10(3.5 / 1.5))
    assert early[2] is None
    assert settling(results, range(7, -1, -1), steps=2)[0].elo[0] is None
    assert settling(duels(3, {})) == []
    with pytest.raises(ValueError, match="each of the 8 deals once"):
        settling(results, [0] * 8)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"tables": np.zeros((2, 1), np.int32)}, "2 or more seats"),
        ({"places": np.ones((2, 1, 3), np.int8)}, "places must be (2, rotations, 2)"),
        ({"places": np.ones((2, 0, 2), np.int8)}, "at least one rotation"),
        ({"clusters": np.zeros(3, np.int32)}, "clusters must be (2,)"),
        ({"score": "points"}, "not 'points'"),
        ({"bots": 1}, "entrants from 0 to 0"),
    ],
)
def test_malformed_results_are_refused(change, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        replace(duels(2, {(0, 1): (1, 1)}), **change)
