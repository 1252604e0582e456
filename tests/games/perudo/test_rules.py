"""Perudo positions whose answers come from the rules."""

import numpy as np
import pytest
from msgspec.structs import replace

from arena.games import IllegalMove
from arena.games.perudo import JOKER, Bid, Calza, Challenge, Rules, State, position
from arena.games.perudo.events import BidMade, Revealed
from arena.games.registry import find_game
from tests.games.table import Loaded

GAME = find_game("perudo")
PIRATE, CLASSIC, LIARS = (GAME.presets[name] for name in ("pirate", "classic", "liars-dice"))
STRICT_HIGH = Rules(jokers="high")


def table(cups, bids=(), seat=0, rules=PIRATE, palifico=False, **fields):
    counts = [len(cup) for cup in cups]
    view = position(
        cups[seat], dice_counts=counts, bids=bids, seat=seat, rules=rules, palifico=palifico
    )
    return State(replace(view, **fields), tuple(map(tuple, cups)), Loaded())


def after(move, *args, **kwargs):
    state = table(*args, **kwargs)
    state.apply(move)
    return state


def verdict(state):
    reveal = next(event for event in state.events if isinstance(event, Revealed))
    return reveal.count, reveal.loser, reveal.gainer


def test_the_start_and_the_presets():
    view = GAME.start(PIRATE, 6, Loaded()).view()
    assert (view.seat, view.dice_counts, view.total_dice, view.last_bid) == (0, (5,) * 6, 30, None)
    assert list(GAME.players) == [2, 3, 4, 5, 6]
    assert [Rules(), CLASSIC, LIARS] == [
        Rules(5, "strict", "double", palifico=False, calza=False),
        Rules(5, "free", "double", palifico=True, calza=True),
        Rules(5, "free", "high", palifico=False, calza=False),
    ]


@pytest.mark.parametrize(
    ("last", "bid", "legal_under"),
    [
        (None, (1, 2), {PIRATE, CLASSIC, LIARS, STRICT_HIGH}),
        (None, (1, JOKER), {LIARS, STRICT_HIGH}),
        (None, (11, 2), set()),
        ((1, 2), (1, 3), {PIRATE, CLASSIC, LIARS, STRICT_HIGH}),
        ((1, 3), (1, 2), set()),
        ((2, 5), (2, 5), set()),
        ((2, 5), (4, 5), {PIRATE, CLASSIC, LIARS, STRICT_HIGH}),
        ((2, 5), (3, 3), {CLASSIC, LIARS}),
        ((2, 5), (3, 6), {CLASSIC, LIARS}),
        ((4, 3), (2, 5), set()),
        ((4, 5), (2, JOKER), {PIRATE, CLASSIC}),
        ((5, 4), (2, JOKER), set()),
        ((5, 4), (3, JOKER), {PIRATE, CLASSIC}),
        ((5, 6), (5, JOKER), {PIRATE, CLASSIC, LIARS, STRICT_HIGH}),
        ((5, 6), (6, JOKER), {PIRATE, CLASSIC, LIARS}),
        ((2, JOKER), (2, 6), set()),
        ((2, JOKER), (3, JOKER), {PIRATE, CLASSIC, LIARS, STRICT_HIGH}),
        ((2, JOKER), (4, 6), {LIARS}),
        ((2, JOKER), (5, 2), {PIRATE, CLASSIC, LIARS}),
    ],
)
def test_which_bid_may_follow_which(last, bid, legal_under):
    for rules in (PIRATE, CLASSIC, LIARS, STRICT_HIGH):
        state = table([[2] * 5] * 2, rules=rules)
        state.bids = ((1, Bid(*last)),) if last else ()
        assert (Bid(*bid) in state.view().legal_actions) == (rules in legal_under), rules
        if rules in legal_under:
            state.apply(Bid(*bid))
            assert (state.events, state.to_move) == ([BidMade(0, *bid)], 1)
        else:
            with pytest.raises(IllegalMove):
                state.apply(Bid(*bid))


def test_moves_are_listed_by_quantity_then_face_and_then_the_calls():
    assert table([[2]] * 3, [(2, 5)], rules=CLASSIC).view().legal_actions == (
        *(Bid(1, JOKER), Bid(2, JOKER), Bid(2, 6)),
        *(Bid(3, face) for face in range(1, 7)),
        *(Challenge(), Calza()),
    )


def test_at_the_top_only_a_challenge_is_legal():
    assert table([[2]] * 2, [(1, 2), (2, JOKER)]).view().legal_actions == (Challenge(),)


def test_the_fallback_challenges_or_opens_with_one_two():
    assert GAME.fallback(position([3] * 5)) == Bid(1, 2)
    assert GAME.fallback(position([3] * 5, bids=[(1, 3)])) == Challenge()


def test_a_bid_above_the_count_costs_the_bidder_who_then_opens():
    state = after(Challenge(), [[1, 3, 3, 4, 5], [2, 2, 3, 6, 6]], [(5, 3)])
    assert verdict(state) == (4, 1, None)
    assert (state.dice_counts, state.to_move, state.bids) == ((5, 4), 1, ())


def test_a_bid_that_is_met_costs_the_challenger_who_then_opens():
    state = after(Challenge(), [[2, 3, 3, 4, 5], [1, 2, 3, 6, 6]], [(3, 2)])
    assert verdict(state) == (3, 0, None)
    assert (state.dice_counts, state.to_move) == ((4, 5), 0)


def test_a_joker_bid_counts_each_joker_once():
    assert verdict(after(Challenge(), [[1, 2], [1, 2]], [(1, 2), (3, JOKER)])) == (2, 1, None)


def test_turns_and_openings_skip_players_who_are_out():
    cups = [[2, 2], [], [3], [], [4, 4]]
    assert after(Bid(1, 2), cups).to_move == 2
    state = after(Challenge(), cups, [(5, 6)], seat=4)
    assert (state.dice_counts, state.to_move) == ((2, 0, 0, 0, 2), 4)


def test_places_are_in_reverse_order_of_leaving():
    state = after(Challenge(), [[], [2], [], [3]], [(2, 6)], seat=1, out=(2, 0))
    assert (state.to_move, state.places) == (None, (3, 1, 4, 2))


THIRD_DROPS_TO_ONE = {"cups": [[2, 2], [3, 3], [4, 4]], "bids": [(6, 6)]}


def test_a_first_drop_to_one_die_brings_a_palifico_round():
    state = after(Challenge(), **THIRD_DROPS_TO_ONE, rules=CLASSIC)
    assert (state.to_move, state.view().palifico) == (2, True)
    assert state.view().legal_actions[:6] == tuple(Bid(1, face) for face in range(1, 7))
    state.apply(Bid(3, 4))
    assert state.view().legal_actions == (Bid(4, 4), Bid(5, 4), Challenge())
    state.apply(Challenge())  # every die is a one, and ones are not wild
    assert state.events[-2].count == 0
    assert (state.view().palifico, state.view().had_palifico) == (False, (2,))


def test_starting_with_one_die_is_no_drop_to_one():
    state = after(
        Calza(), [[2], [3], [4]], [(1, 2)], rules=replace(CLASSIC, dice=1), had_palifico=()
    )
    assert (state.dice_counts, state.view().palifico) == ((1, 1, 1), False)


@pytest.mark.parametrize(
    "setting",
    [
        THIRD_DROPS_TO_ONE,
        THIRD_DROPS_TO_ONE | {"rules": CLASSIC, "had_palifico": (2,)},
        {"cups": [[2, 2], [], [4, 4]], "bids": [(4, 6)], "rules": CLASSIC},
    ],
    ids=["not in the rules", "the second time", "two players in"],
)
def test_no_palifico(setting):
    view = after(Challenge(), **setting).view()
    assert (view.dice_counts[2], view.palifico) == (1, False)


@pytest.mark.parametrize(
    ("cup", "quantity", "result", "dice", "opener"),
    [
        ([2, 3, 3], 3, (3, None, 0), 4, 0),
        ([2, 3, 3, 3, 3], 3, (3, None, None), 5, 0),
        ([2, 3, 3], 2, (3, 0, None), 2, 0),
        ([2, 3, 3], 4, (3, 0, None), 2, 0),
        ([2], 4, (3, 0, None), 0, 1),
    ],
)
def test_calza(cup, quantity, result, dice, opener):
    state = after(Calza(), [cup, [1, 5], [2, 6]], [(quantity, 2)], rules=CLASSIC)
    assert verdict(state) == result
    assert (state.dice_counts, state.to_move) == ((dice, 2, 2), opener)


@pytest.mark.parametrize(
    ("move", "setting", "rule"),
    [
        (Challenge(), {"bids": []}, "opener must bid"),
        (Calza(), {"bids": [], "rules": CLASSIC}, "opener must bid"),
        (Calza(), {}, "Calza needs"),
        (Calza(), {"rules": CLASSIC, "palifico": True}, "Calza needs"),
        (Calza(), {"rules": CLASSIC, "cups": [[2, 2], [], [3]]}, "Calza needs"),
        (Bid(7, 5), {}, "the 6 dice in play"),
        (Bid(3, 2), {}, "raises: strict"),
        *((junk, {}, "A move is") for junk in (Bid(0, 2), Bid(2.5, 5), Bid([3], 5), (3, 5), Calza)),
    ],
)
def test_an_illegal_move_is_told_the_rule(move, setting, rule):
    with pytest.raises(IllegalMove, match=rule):
        after(move, **{"cups": [[2, 2]] * 3, "bids": [(2, 5)]} | setting)


def test_numpy_integers_count_as_plain_ones():
    (made,) = after(Bid(np.int64(2), np.uint8(3)), [[2], [2]]).events
    assert (type(made.quantity), type(made.face), made) == (int, int, BidMade(0, 2, 3))


def test_a_position_gives_its_bids_to_the_players_before():
    view = position([2], dice_counts=[1, 0, 2, 2], bids=[(1, 2), (1, 3), (1, 4)])
    assert [seat for seat, _ in view.bids] == [0, 2, 3]


@pytest.mark.parametrize(
    ("dice", "setting", "complaint"),
    [
        ([2], {"seat": 2}, "a seat among them"),
        ([2], {"dice_counts": [2, 2]}, "dice must hold"),
        ([7], {}, "dice must hold"),
        ([2], {"dice_counts": [1, 0]}, "two seats or more"),
        ([2], {"bids": [(2, 5), (3, 3)]}, "not a legal bid after Bid"),
    ],
)
def test_an_impossible_position_is_refused(dice, setting, complaint):
    with pytest.raises(ValueError, match=complaint):
        position(dice, **setting)
