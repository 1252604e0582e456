"""Near a sweep: a better result never gives a worse bound, and no two statements disagree."""

import itertools
import math
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import logit

from arena.rating import overall, rate
from tests.rating.fields import Field
from tests.rating.leagues import ELO, League, gauntlet, results_of, round_robin

pytestmark = pytest.mark.filterwarnings("error")

WON, SPLIT, LOST = [(1, 2), (1, 2)], [(1, 2), (2, 1)], [(2, 1), (2, 1)]


def against_bot_0(deals, *records):
    """A gauntlet of mirrored deals, from the deals that each challenger lost and split."""
    tables, places = [], []
    for challenger, (lost, split) in enumerate(records, 1):
        tables += [(challenger, 0)] * deals
        places += [LOST] * lost + [SPLIT] * split + [WON] * (deals - lost - split)
    return results_of(len(records) + 1, tables, places, np.tile(range(deals), len(records)))


def low(interval):
    return -math.inf if interval.low is None else interval.low


def high(interval):
    return math.inf if interval.high is None else interval.high


def bounds_of_bot_1(results):
    ratings = rate(results)
    score = overall([(ratings, range(results.bots))], results.bots)[1]
    lines = ratings.difference(1, 0), rate(results, anchor=0).bots[1], ratings.bots[1], score
    return np.array([side(line) for line in lines for side in (low, high)])


@pytest.mark.parametrize("rivals", [1, 6, 40])
def test_a_bot_that_loses_all_60_matches_cannot_be_first(rivals):
    ratings = rate(against_bot_0(30, (30, 0), *[(14, 12)] * rivals))
    assert ratings.difference(0, 1).significant
    assert ratings.bots[1].rank_low > 1


def test_a_bot_that_loses_all_40_matches_to_two_rivals_is_last():
    ratings = rate(against_bot_0(10, (0, 0), (0, 0)), anchor=0)
    assert (ratings.bots[0].rank_low, ratings.bots[0].rank_high) == (3, 3)
    for line in ratings.bots[1:]:
        assert line.low > 1500
        assert (line.rank_low, line.rank_high) == (1, 2)


@pytest.mark.parametrize("deals", [10, 20, 100, 1000])
def test_a_sweep_is_bounded_about_where_the_exact_binomial_on_deals_is(deals):
    clopper_pearson = ELO * logit(0.025 ** (1 / deals))
    found = rate(against_bot_0(deals, (0, 0))).difference(1, 0)
    assert found.low == pytest.approx(clopper_pearson, abs=40)


@pytest.mark.parametrize(("deals", "most"), [(6, 6), (12, 12), (20, 6), (200, 4)])
def test_in_a_duel_one_more_win_lowers_no_bound(deals, most):
    records = [(lost, split) for lost in range(most + 1) for split in range(most + 1 - lost)]
    bounds = {record: bounds_of_bot_1(against_bot_0(deals, record)) for record in records}
    for lost, split in records:
        for better in {(lost - 1, split + 1), (lost, split - 1)} & set(records):
            assert (bounds[better] >= bounds[lost, split]).all(), (lost, split, better)


@pytest.mark.parametrize("seed", range(8))
def test_with_the_same_luck_one_more_win_lowers_no_bound(seed):
    luck = np.random.default_rng(seed).normal(0, 0.3, (20, 1)).astype(np.float32)
    records = [divmod(losses, 2) for losses in range(13)]
    bounds = [bounds_of_bot_1(replace(against_bot_0(20, each), luck=luck)) for each in records]
    assert all((better >= worse).all() for better, worse in itertools.pairwise(bounds))


@pytest.fixture(params=range(40))
def rng(request):
    return np.random.default_rng(request.param)


def lopsided_league(rng, seats):
    bots, deals = int(rng.integers(4, 7)), int(rng.choice([10, 30]))
    elos = rng.normal(size=bots) * rng.choice([100, 400, 800])
    everyone, panel = round_robin(bots, seats, deals), gauntlet(seats - 1, 3, seats, deals)
    if rng.random() < 0.5:
        return League(elos, everyone, 0.4)
    return League(np.resize(elos, seats + 2), panel, 0.4)


def test_in_a_league_one_more_win_lowers_no_bound_on_that_gap(rng):
    results = lopsided_league(rng, seats=2).play(rng)
    before = rate(results)
    for deal, rotation in rng.integers((results.deals, 2), size=(4, 2)):
        places = results.places.copy()
        places[deal, rotation] = places[deal, rotation, ::-1]
        pair = results.tables[deal, places[deal, rotation].argsort()].tolist()
        old, new = before.difference(*pair), rate(replace(results, places=places)).difference(*pair)
        assert (np.array([low(new), new.elo, high(new)]) >= [low(old), old.elo, high(old)]).all()


@pytest.mark.parametrize("luck", [False, True])
def test_no_two_statements_disagree(rng, luck):
    seats, score = int(rng.choice([2, 4])), rng.choice(["places", "wins"])
    league = replace(lopsided_league(rng, seats), score=score)
    if luck:
        league = Field(tuple(league.elos), seats, dice=0.9, score=score, schedule=league.schedule)
    ratings = rate(league.play(rng), anchor=rng.choice([None, 0]))
    lines, part = ratings.bots, ratings.parts[0]
    gaps = {pair: ratings.difference(*pair) for pair in itertools.permutations(part, 2)}
    ahead = {pair for pair, gap in gaps.items() if gap.significant and gap.elo > 0}
    for (bot, other), gap in gaps.items():
        one, two = lines[bot], lines[other]
        assert gap.elo == pytest.approx(one.elo - two.elo, abs=1e-6)
        assert low(gap) == pytest.approx(-high(gaps[other, bot]))
        if low(one) > high(two) or one.rank_high < two.rank_low:
            assert (bot, other) in ahead
        if other == ratings.anchor:
            assert (low(one), high(one)) == pytest.approx((1500 + low(gap), 1500 + high(gap)))
        if (bot, other) in ahead:
            assert one.rank < two.rank
            assert one.rank_low <= two.rank_low
            assert one.rank_high <= two.rank_high
            assert all((bot, third) in ahead for third in part if (other, third) in ahead)
        # A rank range is stricter than one comparison, but not by this much.
        if low(gap) > 150:
            assert two.rank_low > 1
            assert one.rank_high < len(part)
    for bot in part:
        assert lines[bot].rank_low <= 1 + sum((other, bot) in ahead for other in part)
        assert lines[bot].rank_high >= len(part) - sum((bot, other) in ahead for other in part)
