"""One die each, solved exactly over the engine's own moves and verdicts.

The method is the sequence-form linear programme. −7/258 is the value known from Neller and
Lanctot's tutorial on counterfactual regret minimisation. −1/18 is this project's own figure,
first worked out apart from the engine.
"""

from itertools import product

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import linprog

from arena.games.options import make_rules
from arena.games.perudo import Bid, State
from arena.games.registry import find_game
from tests.games.table import Loaded

pytestmark = pytest.mark.slow

FACES = range(1, 7)


def sequence_form(rules, brief_seat, most_bids):
    """Each seat's flow constraints, and the opener's payoffs by pair of sequences.

    `brief_seat` challenges once it has made `most_bids` bids. The other seat may do anything.
    """

    def after(moves, cups=(1, 1)):
        state = State.start(rules, 2, Loaded(*((face,) for face in cups)))
        for move in moves:
            state.apply(move)
        return state

    verdicts = {}
    sequences = [{(): 0}, {(): 0}]
    flows = [[(0, 0, 1)], [(0, 0, 1)]]
    payoffs = []

    def sequence(seat, die, moves):
        own = moves if len(moves) % 2 != seat else moves[:-1]
        return sequences[seat].setdefault((die, own) if own else (), len(sequences[seat]))

    def walk(moves):
        seat = len(moves) % 2
        actions = after(moves).view().legal_actions
        if seat == brief_seat and len(moves) // 2 >= most_bids:
            actions = [action for action in actions if not isinstance(action, Bid)]
        for die in FACES:
            row = flows[seat][-1][0] + 1
            flows[seat].append((row, sequence(seat, die, moves), -1))
            flows[seat] += [(row, sequence(seat, die, (*moves, a)), 1) for a in actions]
        for action in actions:
            ended = (*moves, action)
            if isinstance(action, Bid):
                walk(ended)
                continue
            if (seat, moves[-1]) not in verdicts:  # a verdict rests on the last bid alone
                verdicts[seat, moves[-1]] = [
                    (cups, 1 if after(ended, cups).places == (1, 2) else -1)
                    for cups in product(FACES, FACES)
                ]
            index = [{die: sequence(s, die, ended) for die in FACES} for s in (0, 1)]
            for (first, second), won in verdicts[seat, moves[-1]]:
                payoffs.append((index[0][first], index[1][second], won))

    walk(())
    return [matrix(flow) for flow in flows], matrix(payoffs, tuple(map(len, sequences)))


def matrix(entries, shape=None):
    rows, columns, values = zip(*entries, strict=True)
    return sparse.csr_array((values, (rows, columns)), shape=shape)


def guarantee(rules, seat, most_bids):
    """What `seat` can make sure of against any play, with at most `most_bids` bids."""
    flows, payoffs = sequence_form(rules, seat, most_bids)
    own, other = flows[seat], flows[1 - seat]
    gains = payoffs.T if seat == 0 else -payoffs
    plans, prices = own.shape[1], other.shape[0]
    solved = linprog(
        -np.eye(1, plans + prices, plans)[0],
        A_ub=sparse.hstack([-gains, other.T]),
        b_ub=np.zeros(other.shape[1]),
        A_eq=sparse.hstack([own, sparse.csr_array((own.shape[0], prices))]),
        b_eq=np.eye(1, own.shape[0])[0],
        bounds=[(0, None)] * plans + [(None, None)] * prices,
    )
    return -solved.fun / 36


@pytest.mark.parametrize(
    ("preset", "value"),
    [
        ("liars-dice", -7 / 258),
        ("pirate", -1 / 18),
        ("classic", -1 / 18),
    ],
)
def test_the_openers_value(preset, value):
    # Holding one seat to few bids keeps the programme small, and can only lower its guarantee.
    # So when the two guarantees meet, they are the value of the whole game.
    rules = make_rules(find_game("perudo"), {"preset": preset, "dice": 1})
    assert guarantee(rules, 0, most_bids=3) == pytest.approx(value, abs=1e-9)
    assert guarantee(rules, 1, most_bids=3) == pytest.approx(-value, abs=1e-9)
