import hashlib
from random import Random
from typing import Literal

import msgspec
import numpy as np
import pytest
from scipy.stats import binom

from arena import action_mask, decode, encode
from arena.games import IllegalMove, View, perudo, pikopiko
from arena.games.dice import SeededDice
from arena.games.features import features_of
from arena.games.registry import find_game
from tests.pig.arena_pig import Pig

pytestmark = pytest.mark.usefixtures("with_pig")
TABLES = [
    (game.name, preset, players)
    for game in (find_game("perudo"), find_game("pikopiko"), Pig())
    for preset in game.presets
    for players in game.players
]


def states(name, preset, players, most=150):
    """One match. Low moves are likelier, so that Perudo's rounds last."""
    game, rng = find_game(name), Random(players)
    state = game.start(game.presets[preset], players, SeededDice(b"encoding"))
    for _ in range(most):
        if state.to_move is not None:
            yield state
            moves = state.view().legal_actions
            moves = [*moves[:6], *moves[-2:]]
            state.apply(moves[int(rng.random() * len(moves))])


@pytest.mark.parametrize("table", TABLES, ids=str)
def test_a_table_has_one_shape_and_each_legal_move_one_index(table):
    shapes = set()
    for state in states(*table, most=60):
        view = state.view()
        seen, mask = encode(view), action_mask(view)
        shapes.add((seen.shape, mask.shape))
        assert (seen.dtype, seen.ndim, mask.dtype) == (np.float32, 1, bool)
        assert abs(seen).max() <= 1
        moves = [decode(view, index) for index in np.flatnonzero(mask)]
        assert sorted(map(repr, moves)) == sorted(map(repr, view.legal_actions))
        for index in (-1, len(mask), *np.flatnonzero(~mask)[:1]):
            with pytest.raises(IllegalMove, match="action_mask"):
                decode(view, index)
    assert len(shapes) == 1


@pytest.mark.parametrize(
    ("name", "digest"),
    [("perudo", "ecd61f53ac057c9e"), ("pikopiko", "fcc57ebaa648b017"), ("pig", "af4f6cccd41dc0d5")],
)
def test_the_encodings_that_trained_bots_rest_on_never_change(name, digest):
    found = hashlib.sha256()
    for table in (each for each in TABLES if each[0] == name and each[2] in (2, 4)):
        for view in (state.view() for state in states(*table)):
            mask = action_mask(view)
            moves = [decode(view, index) for index in np.flatnonzero(mask)]
            found.update(encode(view).astype("<f4").tobytes() + mask.tobytes())
            found.update(repr(moves).encode())
    assert found.hexdigest()[:16] == digest


def test_a_perudo_position_by_hand():
    view = perudo.position([1, 4, 4], dice_counts=[5, 3], seat=1, bids=[(2, 3), (2, 4), (4, 4)])

    def chance(wanted, hit=1 / 3):
        return binom.sf(wanted - 1, 5, hit)

    history = np.zeros((10, 6))
    history[1, 2] = history[1, 3] = history[3, 3] = 1
    expected = [
        *np.array([1, 0, 0, 2, 0, 0, 1, 1, 1, 3, 1, 1]) / 5,
        *(0.8, 0),
        *(1, 4 / 8, 0, 0, 0, 1, 0, 0, chance(1), binom.pmf(1, 5, 1 / 3)),
        *(2 / 8, chance(1, 1 / 6), 0, 0, 0, 0, 5 / 8, chance(2), *(4 / 8, chance(3)) * 2),
        *(3 / 5, 0, 0, 0, 0, 2 / 8, 0, 0),
        *(5 / 5, 0, 0, 0, 2 / 8, 4 / 8, 0, 0),
        *history.ravel(),
    ]
    assert encode(view) == pytest.approx(expected, abs=1e-6)
    bid = perudo.Bid
    moves = {0: perudo.Challenge(), 2: bid(2, 1), 5: bid(5, 4), 7: bid(4, 6), 11: bid(6, 4)}
    assert {index: decode(view, index) for index in moves} == moves


def test_a_piko_piko_position_by_hand():
    view = pikopiko.position([2, 5, 5], kept=[6, 6, 4, 4, 4], stacks=[[21, 32], [23]], seat=1)
    aside, totals, faces, grill, seats = np.split(encode(view), [12, 14, 44, 60])
    assert list(aside) == [0, 0, 0, 0, 0, 0, 3 / 8, 1, 0, 0, 2 / 8, 1]
    assert totals == pytest.approx([22 / 40, 0])
    twos, fives = [1 / 8, 24 / 40, 1 / 4, 1 / 4, 0], [2 / 8, 32 / 40, 1 / 2, 3 / 4, 1]
    assert faces == pytest.approx([*[0] * 5, *twos, *[0] * 10, *fives, *[0] * 5])
    assert list(21 + np.flatnonzero(grill == 0)) == [21, 23, 32]
    own, rival = ({n: x for n, x in enumerate(seat) if x} for seat in seats.reshape(2, 34))
    assert own == pytest.approx({0: 1 / 40, 1: 1 / 4, 2 + 2: 1, 18 + 2: 1})
    assert rival == pytest.approx({0: 4 / 40, 1: 3 / 4, 2 + 11: 1, 18: 1 / 2, 18 + 11: 1})


class Card(msgspec.Struct, frozen=True):
    suit: Literal["red", "black"]
    under: "Card | None" = None


class Odd(View, frozen=True):
    seat: int = 0
    cups: tuple[tuple[int, ...], ...] = ()
    top: Card | None = None
    pair: tuple[bool, float] = (False, 0.0)
    word: str = ""


def test_the_default_tells_apart_the_views_of_a_game_that_it_has_never_seen():
    views = [
        *(Odd(), Odd(seat=2), Odd(word="a"), Odd(word="b")),
        *(Odd(cups=cups) for cups in [((),), ((0,),), ((1, 2), ()), ((1,), (2,)), ((9,),) * 99]),
        *(Odd(top=top) for top in [Card("red"), Card("black"), Card("red", Card("red"))]),
        *(Odd(pair=pair) for pair in [(True, 0.0), (False, -1e9)]),
    ]
    rows = np.array([features_of(view, 3) for view in views])
    assert len(np.unique(rows, axis=0)) == len(views)
    assert abs(rows).max() <= 1


def test_what_is_no_view_is_refused():
    with pytest.raises(TypeError, match="got a dict"):
        encode({})
