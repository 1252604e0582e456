"""The turn solver, against known figures and against a plain search through the referee."""

import csv
from collections import Counter
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from arena.games.pikopiko import WORM, Keep, points, position, worms
from arena.house.expert.pikopiko.batch import solve
from arena.house.expert.pikopiko.dice import BUST, ENDINGS, START, TOTALS
from arena.house.expert.pikopiko.turn import Plan
from training.pikopiko import turns

REACH = Path(__file__).parents[2] / "games" / "pikopiko" / "reach.csv"


def payoffs(of_total, need_worm=True):
    with_worm = [of_total(total) for total in range(TOTALS)]
    return np.array(([0] * TOTALS if need_worm else with_worm) + with_worm, float)


def prize(total):
    return worms(min(total, 36)) if total >= 21 else 0


def test_the_worms_to_expect_from_a_first_turn():
    # The public project Teun/heckmeck gets the first of these too.
    assert Plan(payoffs(prize)).value() == pytest.approx(1.6447296740401, abs=1e-12)
    assert round(Plan(payoffs(prize, need_worm=False)).value(), 6) == 1.750485
    assert round(Plan(payoffs(lambda total: prize(total) * (total <= 36))).value(), 6) == 1.635820


def test_the_best_chance_of_reaching_each_tile():
    with REACH.open(encoding="utf-8") as file:
        known = {int(row["at_least"]): float(row["best_chance"]) for row in csv.DictReader(file)}
    solved = {n: Plan(payoffs(lambda total, n=n: total >= n)).value() for n in range(21, 37)}
    assert solved == pytest.approx(known, abs=1e-9)


def searcher(payoff, measure):
    """Gives (payoff, measure) of a move by trying every roll, with the referee's legal moves."""

    def end(ending):
        return np.array([payoff[ending], measure[ending]])

    def after(view, move):
        kept = tuple(sorted(view.kept + (move.face,) * view.roll.count(move.face)))
        return end(sum(map(points, kept)) + TOTALS * (WORM in kept)) if move.stop else rolled(kept)

    def best(roll, kept):
        if set(roll) <= set(kept):
            return end(BUST)
        view = position(roll, kept=kept)
        return max((after(view, move) for move in view.legal_actions), key=lambda pair: pair[0])

    @cache
    def rolled(kept):
        rolls = Counter(tuple(sorted(r)) for r in product(range(1, 7), repeat=8 - len(kept)))
        return sum(n * best(roll, kept) for roll, n in rolls.items()) / rolls.total()

    return after


@pytest.mark.parametrize(
    ("roll", "kept"),
    [
        ((5, 5, 5, 5, 6, 6, 6, 6), ()),
        ((1, 2, 2, 4, 6), (5, 5, 5)),
        ((2, 3, 6), (1, 1, 4, 5, 5)),
        ((1, 6, 6), (1, 2, 3, 4, 5)),
    ],
)
def test_any_payoffs_give_what_a_plain_search_gives(roll, kept):
    payoff, measure = np.random.default_rng(len(kept)).normal(size=(2, ENDINGS))
    view, plan, search = position(roll, kept=kept), Plan(payoff), searcher(payoff, measure)
    moves = list(view.legal_actions)
    values, measures = np.array([search(view, move) for move in moves]).T
    assert list(plan.move_values(view).values()) == pytest.approx(values, abs=1e-12)
    assert plan.expect(measure, view, moves) == pytest.approx(measures, abs=1e-12)
    assert plan.best_move(view) == moves[values.argmax()]


def test_rounding_noise_does_not_break_a_tie():
    view = position((1, 2, 2, 4, 6), kept=(5, 5, 5))
    for noise in np.random.default_rng(0).normal(scale=1e-15, size=(5, ENDINGS)):
        assert Plan(0.3 + noise).best_move(view) == Keep(WORM, stop=True)


def test_the_batch_solver_agrees():
    batch = np.random.default_rng(1).normal(size=(ENDINGS, 50))
    alone = [Plan(column).value() for column in batch.T]
    assert solve(batch).best[START] == pytest.approx(alone, abs=1e-12)


def test_turns_played_in_training_earn_what_was_solved_for():
    batch = payoffs(prize)[:, None]
    endings = turns.play(batch, solve(batch).best, 40_000, np.random.default_rng(2))
    assert batch[endings].mean() == pytest.approx(1.6447, abs=0.02)  # about 4 standard errors
