"""The first turn under best play, solved over the engine's own moves and scoring.

The public project Teun/heckmeck also gets 1.6447296740401 worms. The other figures, and
reach.csv, are this project's own, first worked out apart from the engine.
"""

import csv
from collections import Counter
from functools import cache
from itertools import combinations_with_replacement
from math import factorial, prod
from pathlib import Path

import pytest
from msgspec.structs import replace

from arena.games.pikopiko import Rules, State, position, worms
from tests.games.table import Loaded


@cache
def rolls(dice):
    return [
        (roll, factorial(dice) / prod(map(factorial, Counter(roll).values())) / 6**dice)
        for roll in combinations_with_replacement(range(1, 7), dice)
    ]


@cache
def first_turn(need_worm):
    """For each set of dice aside, the chance of each set of choices that the next roll offers.

    A choice is ("roll", kept) or ("stop", (tile or None, total)).
    """
    start = position([1] * 8, rules=Rules(need_worm=need_worm))
    graph, alike, waiting = {}, {}, [()]

    @cache
    def choice(kept, action, count):
        others = [action.face % 6 + 1] * (8 - len(kept) - count)
        view = replace(start, kept=kept, roll=(*[action.face] * count, *others))
        after = replace(view, kept=kept + (action.face,) * count)
        if action.stop:
            state = State(view, Loaded())
            state.apply(action)
            return "stop", (max(state.stacks[0], default=None), after.total)
        key = frozenset(after.kept), len(after.kept), after.total
        if key not in alike:
            alike[key] = after.kept
            waiting.append(after.kept)
        return "roll", alike[key]

    while waiting:
        kept = waiting.pop()
        graph[kept] = offers = Counter()
        for roll, chance in rolls(8 - len(kept)):
            actions = replace(start, kept=kept, roll=roll).legal_actions
            offers[frozenset(choice(kept, a, roll.count(a.face)) for a in actions)] += chance
    return graph


def best(payoff, need_worm=True):
    graph = first_turn(need_worm)

    @cache
    def value(choice):
        kind, what = choice
        if kind == "stop":
            return payoff(*what) if what[0] else 0
        return sum(p * max(map(value, offer), default=0) for offer, p in graph[what].items())

    return value(("roll", ()))


def test_expected_worms():
    assert best(lambda tile, total: worms(tile)) == pytest.approx(1.6447296740401, abs=1e-12)


def test_expected_worms_without_the_worm_rule():
    assert best(lambda tile, total: worms(tile), False) == pytest.approx(1.750485, abs=5e-7)


def test_expected_worms_if_a_total_above_36_were_a_bust():
    assert best(lambda tile, total: worms(tile) * (total <= 36)) == pytest.approx(1.63582, abs=5e-7)


def test_best_chance_of_reaching_each_tile():
    with Path(__file__).with_name("reach.csv").open(encoding="utf-8") as file:
        table = {int(row["at_least"]): float(row["best_chance"]) for row in csv.DictReader(file)}
    solved = {n: best(lambda tile, total, n=n: tile >= n) for n in range(21, 37)}
    assert solved == pytest.approx(table, abs=1e-9)
