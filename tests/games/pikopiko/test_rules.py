"""Piko Piko positions whose answers come from the rules."""

import numpy as np
import pytest

from arena.games import IllegalMove
from arena.games.pikopiko import WORM, Keep, Rules, State, points, position, worms
from arena.games.pikopiko.events import Busted, Kept, Rolled, Took
from arena.games.registry import find_game
from tests.games.table import Loaded

W = WORM
GAME = find_game("pikopiko")
HIGH = range(30, 37)


def after(move, roll, next_rolls=(), **table):
    state = State(position(roll, **table), Loaded(*next_rolls))
    state.apply(move)
    return state


def outcome(state):
    """How the turn ended, or None if it goes on."""
    return next((event for event in state.events if isinstance(event, Took | Busted)), None)


def stop_on(total, **table):
    """Stop on a total from 21 to 25, with a worm."""
    face = total - 20
    others = face % 5 + 1
    return after(Keep(face, stop=True), [face, *[others] * 3], kept=[W] * 4, **table)


def bust(**table):
    return after(Keep(1, stop=True), [1, *[2] * 7], **table)


def test_the_start():
    view = GAME.start(Rules(), 7, Loaded()).view()
    assert (view.seat, view.turn, len(view.roll), view.kept) == (0, 0, 8, ())
    assert view.grill == tuple(range(21, 37))
    assert view.stacks == ((),) * 7
    assert list(GAME.players) == [2, 3, 4, 5, 6, 7]


def test_what_tiles_and_faces_are_worth():
    assert [worms(tile) for tile in range(21, 37)] == [1] * 4 + [2] * 4 + [3] * 4 + [4] * 4
    assert [points(face) for face in (1, 2, 3, 4, 5, W)] == [1, 2, 3, 4, 5, 5]


def test_exactly_21_with_a_worm_takes_21():
    state = stop_on(21)
    assert outcome(state) == Took(0, 21, None)
    assert (state.to_move, state.stacks, state.grill[0]) == (1, ((21,), ()), 22)


def test_a_roll_with_no_new_face_is_a_bust():
    state = after(Keep(W), [W] * 5 + [1, 2, 3], next_rolls=[[W] * 3])
    assert state.events[:3] == [Kept(0, W, False), Rolled(0, (W, W, W)), Busted(0, None, None)]


def test_a_worm_kept_last_counts_five():
    state = after(Keep(W, stop=True), [W, 1, 1, 2], kept=[5] * 4)
    assert outcome(state) == Took(0, 25, None)


@pytest.mark.parametrize(
    ("need", "end"), [(True, Busted(0, None, None)), (False, Took(0, 25, None))]
)
def test_a_stop_without_a_worm(need, end):
    assert outcome(after(Keep(5, True), [5] * 5 + [1] * 3, rules=Rules(need_worm=need))) == end


def test_the_eighth_die_ends_the_turn_whatever_stop_says():
    table = {"kept": [W, W, W, 4, 4, 2, 2]}
    assert position([3], **table).legal_actions == (Keep(3, stop=True),)
    assert after(Keep(3), [3], **table).events[:2] == [Kept(0, 3, True), Took(0, 30, None)]


def test_the_sixth_face_ends_the_turn_with_dice_left():
    table = {"kept": [1, 2, 3, 4, 5]}
    assert position([W, 1, 2], **table).legal_actions == (Keep(W, stop=True),)
    state = after(Keep(W), [W, 1, 2], **table)
    assert state.events[:2] == [Kept(0, W, True), Busted(0, None, None)]


def test_a_total_above_36_takes_from_the_grill_and_steals_nothing():
    assert outcome(after(Keep(W, True), [W] * 8, stacks=[[], [36]])) == Took(0, 35, None)


def test_a_total_below_the_grill_may_roll_on():
    state = after(Keep(2), [2, 1, 1, 1], [[3, 4, 5]], kept=[W] * 4, grill=HIGH)
    assert outcome(state) is None
    assert (state.to_move, state.view().total) == (0, 22)


def test_a_rivals_top_tile_is_stolen():
    state = stop_on(22, grill=HIGH, stacks=[[25], [], [24, 22]])
    assert outcome(state) == Took(0, 22, 2)
    assert state.stacks == ((25, 22), (), (24,))


def test_a_steal_comes_before_a_lower_tile():
    assert outcome(stop_on(23, stacks=[[], [23]])) == Took(0, 23, 1)


@pytest.mark.parametrize(
    "table",
    [{"stacks": [[24], []]}, {"stacks": [[], [24, 30]]}, {"grill": [21, 23, 25]}],
    ids=["own top tile", "buried", "flipped"],
)
def test_a_tile_out_of_reach_gives_the_next_lower(table):
    assert outcome(stop_on(24, **table)) == Took(0, 23, None)


def test_a_stop_with_no_tile_to_take_is_a_bust():
    assert outcome(stop_on(22, grill=HIGH, stacks=[[22], []])) == Busted(0, 22, 36)


def test_a_returned_tile_that_is_the_highest_is_not_flipped():
    state = bust(stacks=[[21, 36], []])
    assert outcome(state) == Busted(0, 36, None)
    assert (state.grill, state.stacks[0]) == (tuple(range(22, 37)), (21,))


def test_the_short_game_flips_it():
    state = bust(stacks=[[36], []], rules=GAME.presets["short"])
    assert outcome(state) == Busted(0, 36, 36)
    assert state.grill == tuple(range(21, 36))


def test_a_bust_with_no_tile_flips_nothing():
    assert bust(stacks=[[], [21]]).grill == tuple(range(22, 37))


def test_play_goes_on_with_the_returned_tile():
    state = bust(grill=[30], stacks=[[24], []])
    assert outcome(state) == Busted(0, 24, 30)
    assert (state.grill, state.to_move, state.places) == ((24,), 1, None)


def test_the_last_tile_ends_the_game_at_once():
    state = stop_on(25, grill=[23])
    assert state.events[-1] == Took(0, 23, None)
    assert (state.to_move, state.places) == (None, (1, 2))


@pytest.mark.parametrize(
    ("stacks", "places"),
    [
        ([[25, 26], [36]], (1, 2)),  # five worms to four
        ([[29], [33]], (2, 1)),  # four each, so the highest tile
        ([[30], [34, 22], [23, 29]], (2, 1, 3)),  # a buried tile breaks a tie too
        ([[], [], [22], []], (2, 3, 1, 3)),  # players with no tile tie
    ],
)
def test_places_when_seat_0_takes_21_to_end_the_game(stacks, places):
    assert stop_on(21, grill=[21], stacks=stacks).places == places


def test_the_game_is_scored_as_it_stands_after_max_turns():
    assert bust(turn=998, stacks=[[], [21]]).places is None
    assert bust(turn=999, stacks=[[], [21]]).places == (2, 1)


def test_moves_are_listed_by_face_and_the_fallback_stops_on_the_lowest():
    view = position([W, 4, 4, 2, 1, 1, 1], kept=[1])
    assert view.legal_actions == tuple(Keep(f, stop) for f in (2, 4, W) for stop in (False, True))
    assert GAME.fallback(view) == Keep(2, stop=True)


@pytest.mark.parametrize(
    ("move", "rule"),
    [
        (Keep(1), "only once"),
        (Keep(3), "No die"),
        *((junk, "A move is") for junk in (Keep(7), Keep("2"), Keep([2]), Keep(2, "no"), 2, None)),
    ],
)
def test_an_illegal_move_is_told_the_rule(move, rule):
    with pytest.raises(IllegalMove, match=rule):
        after(move, [1, *[2] * 6], kept=[1])


def test_numpy_values_count_as_plain_ones():
    kept = after(Keep(np.int64(2), np.True_), [2] * 7 + [1]).events[0]
    assert (type(kept.face), type(kept.stop), kept) == (int, bool, Kept(0, 2, True))


@pytest.mark.parametrize(
    ("roll", "table", "complaint"),
    [
        ([1, 2], {}, "8 dice"),
        ([7] * 8, {}, "faces 1 to 6"),
        ([1] * 4, {"kept": [1] * 4}, "no new face"),
        ([1] * 8, {"grill": [21], "stacks": [[21], []]}, "one place"),
        ([1] * 8, {"grill": []}, "empty"),
        ([1] * 8, {"seat": 2}, "a seat among them"),
    ],
)
def test_an_impossible_position_is_refused(roll, table, complaint):
    with pytest.raises(ValueError, match=complaint):
        position(roll, **table)
