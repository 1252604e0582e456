"""The Piko Piko expert's play and advice."""

from random import Random

import pytest

from arena.games import RandomDice
from arena.games.pikopiko import WORM, Keep, Rules, State, position
from arena.house.expert.pikopiko import Expert
from tests.benchmarks.opponents.pikopiko.lead import Lead

W = WORM
OPTIONS = Rules(flip_returned=True, need_worm=False, max_turns=12)


def play(bots, seed, rules):
    state = State.start(rules, len(bots), RandomDice(Random(seed)))
    moves = []
    while state.to_move is not None:
        view = state.view()
        moves.append((view, bots[view.seat].act(view)))
        state.apply(moves[-1][1])
    return moves


@pytest.mark.parametrize("rules", [Rules(), OPTIONS], ids=["standard", "options"])
@pytest.mark.parametrize("players", range(2, 8))
def test_its_moves_are_legal_and_depend_on_the_view_alone(players, rules):
    moves = play([Expert() for _ in range(players)], players, rules)
    assert all(move in view.legal_actions for view, move in moves)
    newcomer = Expert()
    for view, move in Random(0).sample(moves, 20):
        assert newcomer.act(view) == move


def test_it_takes_the_last_tile_only_if_that_wins():
    def last_tile(mine, theirs):
        return position((1, 1, 2), kept=(W, W, W, 5, 5), grill=[21], stacks=[mine, theirs], turn=30)

    ahead, behind = last_tile([33, 22], [30, 23]), last_tile([22], [23, 25])
    assert Expert().act(ahead).stop
    assert Lead().act(behind).stop
    assert not Expert().act(behind).stop


@pytest.mark.parametrize(("leaders_top", "other_top", "face"), [(27, 28, 2), (28, 27, 3)])
def test_it_steals_from_the_leader(leaders_top, other_top, face):
    stacks = [[33, 29], [34, 30, leaders_top], [other_top]]
    view = position((2, 3, 5), kept=(W, W, W, 5, 5), grill=[21, 22], stacks=stacks, turn=30)
    assert Expert().act(view) == Keep(face, stop=True)


def test_it_guards_a_rich_top_tile_by_stopping_sooner():
    # On 23, rolling on gains about 0.9 worms and busts one time in four: 0.25 worms, or 1.25.
    def holding(stack):
        return position((1, 1, 2), kept=(W, W, W, W, 1), stacks=[stack, []], turn=2)

    assert not Expert().act(holding([])).stop
    assert Expert().act(holding([36])).stop


def test_on_the_last_turn_its_advice_is_exact():
    # Stopping on 24 loses by one worm to two. The last die wins with a 3 or a 5, since 27 has two
    # worms and the tie-break and 29 has three. Any other face busts.
    view = position(
        (1, 4), kept=(W, W, W, 2, 2, 1), stacks=[[], [21, 22]], turn=8, rules=Rules(max_turns=9)
    )
    advice = Expert().review(view, Keep(4, stop=True))
    assert (advice.best, advice.exact) == (Keep(4), True)
    assert advice.cost == pytest.approx(2 / 6)
    assert (
        "busts 0% of the time and averages +1.00 worms; the expert's, 67% and +0.83" in advice.why
    )


def test_both_spellings_of_a_forced_stop_get_the_same_advice():
    view = position((1, W, W), kept=(1, 2, 3, 4, 5))
    assert Expert().review(view, Keep(W)) == Expert().review(view, Keep(W, stop=True))
    assert Expert().review(view, Keep(W)).cost == 0
