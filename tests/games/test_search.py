"""What a searching bot relies on: copies with their own dice, and samples with chosen cups."""

from random import Random

import numpy as np
import pytest

from arena.games import perudo, pikopiko

VIEWS = [
    perudo.position([1, 4, 4], dice_counts=[3, 5, 2], bids=[(2, 4)]),
    pikopiko.position([2, 5, 5], kept=[6, 6, 4, 4, 4]),
]


def played_out(state):
    moves = Random(0)
    while state.to_move is not None:
        state.apply(moves.choice(state.view().legal_actions))
    return state.events


@pytest.mark.parametrize("view", VIEWS, ids=["perudo", "pikopiko"])
@pytest.mark.parametrize("seed", range(5))
def test_a_copy_with_its_own_generator_leaves_the_original_alone(view, seed):
    untouched = played_out(view.sample(Random(seed)))
    state = view.sample(Random(seed))
    same, again, other = (played_out(state.copy(Random(n))) for n in (100, 100, 101))
    assert same == again != other
    assert played_out(state) == untouched

    shared = view.sample(Random(seed))
    assert played_out(shared.copy()) == untouched != played_out(shared)


def test_a_sample_has_the_given_cups_and_the_rest_as_it_would_have():
    view = VIEWS[0]
    plain, given = view.sample(Random(1)), view.sample(Random(1), cups={2: np.array([4, 1])})
    assert given.cups == (view.dice, plain.cups[1], (1, 4))
    assert given.view() == view
    given.apply(perudo.Challenge())
    assert given.events[1].count == 5 + sum(face in (1, 4) for face in plain.cups[1])


@pytest.mark.parametrize("cups", [{0: [1, 4, 4]}, {3: []}, {-1: [1, 1]}, {2: [1]}, {2: [0, 7]}])
def test_cups_that_cannot_be_are_refused(cups):
    with pytest.raises(ValueError, match=r"(?i)seat"):
        VIEWS[0].sample(Random(1), cups=cups)
