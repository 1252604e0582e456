from collections import Counter
from itertools import combinations, permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.formats.designs import design_for, round_robin
from arena.formats.strikes import Strike, judge
from arena.match import Fault
from tests.league.schedules import schedule

pytestmark = pytest.mark.no_hosts


def names(count):
    return [f"bot{number:03}" for number in range(count)]


def gauntlet(challengers, opponents, players, matches):
    more = {"format": "gauntlet", "opponents": opponents}
    return list(schedule([*challengers, *opponents], players, matches, **more).items())


def tallies(lines):
    deals, met, after = Counter(), Counter(), Counter()
    for table, count in lines:
        deals.update(dict.fromkeys(table, count))
        met.update(dict.fromkeys(combinations(sorted(table), 2), count))
        after.update(dict.fromkeys(zip(table, table[1:] + table[:1], strict=True), count))
    return deals, met, after


@settings(max_examples=40, deadline=None, derandomize=True)
@given(players=st.integers(2, 7), more=st.integers(0, 14), matches=st.integers(1, 1500))
def test_everyone_plays_equally_often_and_enough(players, more, matches):
    bots = names(players + more)
    lines = round_robin(bots, players, matches)
    assert all(len(set(table)) == players for table, _ in lines)
    assert len({table for table, _ in lines}) == len(lines)
    deals, met, after = tallies(lines)
    assert deals.keys() == set(bots)
    (each,) = set(deals.values())
    assert matches <= each * players < 2 * matches + 100
    if design_for(len(bots), players, matches) == "complete":
        assert len({met[pair] for pair in combinations(bots, 2)}) == 1
        assert len({after[pair] for pair in permutations(bots, 2)}) == 1


@pytest.mark.parametrize(("count", "players"), [(60, 4), (60, 7), (9, 4), (13, 6), (25, 3)])
def test_a_sampled_schedule_is_nearly_balanced(count, players):
    bots = names(count)
    assert design_for(count, players, 1000) == "sampled"
    _, met, after = tallies(round_robin(bots, players, 1000))
    for counts in (
        [met[p] for p in combinations(bots, 2)],
        [after[p] for p in permutations(bots, 2)],
    ):
        mean = sum(counts) / len(counts)
        assert all(abs(count - mean) <= max(2, 0.25 * mean) for count in counts)


@pytest.mark.parametrize(("opponents", "players"), [(1, 2), (3, 2), (3, 4), (12, 6)])
def test_a_gauntlet_costs_the_same_for_each_challenger(opponents, players):
    wall = [f"wall{number}" for number in range(opponents)]
    few, many = (gauntlet(names(count), wall, players, 500) for count in (2, 20))
    assert many[: len(few)] == few and len(many) == 10 * len(few)
    assert all(set(table[1:]) <= set(wall) and len(set(table)) == players for table, _ in many)
    deals, _, _ = tallies(few)
    assert 500 <= deals["bot000"] * players < 1000
    assert len({deals[name] for name in wall}) == 1


def strikes(*pairs):
    crash = Fault(0, "crash", 0, "")
    return [Strike((1, 0, n, 0), bot, (bot, rival), crash) for n, (bot, rival) in enumerate(pairs)]


def test_strikes_against_an_excluded_bot_do_not_count():
    standing = judge(strikes("ba", "ac", "ab", "bc", "cb"), 1)
    assert [strike.bot for strike in standing.out] == ["a"]
    assert standing.others._counts == {"b": 1, "c": 1}
    assert standing.needed_until("ac") == (1, 0, 2, 0)
    assert standing.needed_until("bc") is None
