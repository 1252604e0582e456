"""The expert's own copy of the end of a turn, against the referee's."""

from random import Random

import numpy as np
import pytest

from arena.games import RandomDice
from arena.games.pikopiko import WORM, Rules, State, points, position
from arena.house.expert.pikopiko.dice import BUST, TOTALS
from arena.house.expert.pikopiko.network import SHARE, WIN, shipped_network
from arena.house.expert.pikopiko.tables import Tables
from arena.house.steady import SteadyPikoPiko

RULES = [Rules(), Rules(flip_returned=True), Rules(need_worm=False), Rules(max_turns=9)]


@pytest.mark.parametrize("rules", RULES, ids=str)
@pytest.mark.parametrize("players", range(2, 8))
def test_every_turn_ends_as_the_referee_ends_it(players, rules):
    rng = Random(players)
    state = State.start(rules, players, RandomDice(rng))
    while state.to_move is not None:
        view = state.view()
        move = rng.choice(view.legal_actions) if rng.random() < 0.1 else SteadyPikoPiko().act(view)
        state.apply(move)
        if state.turn == view.turn:
            continue
        kept = view.kept + (move.face,) * view.roll.count(move.face)
        ending = sum(map(points, kept)) + TOTALS * (WORM in kept) if move.stop else BUST
        before = Tables.of(view)
        after = before.after(before.results()[ending])
        assert after.over()[0] == (state.to_move is None)
        if state.to_move is not None:
            np.testing.assert_equal(after, Tables.of(state.view()))

    final = np.roll(shipped_network(players).prospects(after)[..., 0], view.seat + 1, axis=1)
    places = np.array(state.places)
    beaten = [((p < places).sum() + ((p == places).sum() - 1) / 2) / (players - 1) for p in places]
    assert final[WIN] == pytest.approx((places == 1) / (places == 1).sum())
    assert final[SHARE] == pytest.approx(beaten)


def test_fifteen_tiles_fit_in_one_stack():
    stack = tuple(range(36, 21, -1))
    tables = Tables.of(position([WORM] * 8, stacks=[stack, ()]))
    tiles = [int(tables.tile(depth)[0, 0]).bit_length() + 20 for depth in range(15)]
    assert tiles == list(reversed(stack))
