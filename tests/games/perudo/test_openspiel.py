"""OpenSpiel's `liars_dice` is one two-player round of our `liars-dice` preset, with six wild."""

from random import Random

import pytest
from msgspec.structs import replace

from arena.games.dice import RandomDice
from arena.games.perudo import Bid, Challenge, State
from arena.games.registry import find_game

pyspiel = pytest.importorskip("pyspiel", reason="OpenSpiel has no build for Windows")


def their_face(face):
    return (face - 2) % 6


def their_move(move, total_dice):
    if move == Challenge():
        return 6 * total_dice
    return 6 * (move.quantity - 1) + their_face(move.face)


@pytest.mark.parametrize("dice", [1, 2, 3, 5])
def test_legal_moves_and_losers_agree(dice):
    rules = replace(find_game("perudo").presets["liars-dice"], dice=dice)
    referee = pyspiel.load_game("liars_dice", {"numdice": dice})
    rng = Random(dice)
    for _ in range(300):
        ours, theirs = State.start(rules, 2, RandomDice(rng)), referee.new_initial_state()
        for face in sum(ours.cups, ()):
            theirs.apply_action(their_face(face))
        while not theirs.is_terminal():
            moves = ours.view().legal_actions
            assert ours.to_move == theirs.current_player()
            assert sorted(their_move(m, 2 * dice) for m in moves) == theirs.legal_actions()
            # Low raises keep the bid near the count, where a wrong verdict would show.
            bids = [move for move in moves[:8] if isinstance(move, Bid)]
            move = rng.choice(bids) if bids and rng.random() < 0.7 else moves[-1]
            ours.apply(move)
            theirs.apply_action(their_move(move, 2 * dice))
        assert ours.dice_counts == tuple(dice - (won < 0) for won in theirs.returns())
