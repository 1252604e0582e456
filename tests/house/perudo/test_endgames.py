"""Exact best responses to the shipped expert, played out through the referee's own rules."""

from collections import Counter
from itertools import product
from random import Random

import pytest

from arena.games import RandomDice, perudo
from arena.games.registry import find_game
from arena.house.expert.perudo import Expert

PRESETS = find_game("perudo").presets
EXPERT, RIVAL = 0, 1
# The first two are from a linear programme; the last is in Neller and Lanctot's CFR tutorial.
OPENERS_VALUE = {"pirate": -1 / 18, "classic": -1 / 18, "liars-dice": -7 / 258}


def cups(dice):
    rolls = Counter(tuple(sorted(roll)) for roll in product(range(1, 7), repeat=dice))
    return [(cup, ways / 6**dice) for cup, ways in rolls.items()]


def after(state, move):
    state = state.copy()
    state.apply(move)
    return state


def best_value(worlds, policy):
    """The rival's best winnings over (state, chance) pairs that it cannot tell apart."""
    first = worlds[0][0]
    if any(event.type == "reveal" for event in first.events):
        losers = [next(e.loser for e in state.events if e.type == "reveal") for state, _ in worlds]
        return sum(p if n == EXPERT else -p for n, (_, p) in zip(losers, worlds, strict=True))
    if first.to_move == RIVAL:
        return max(
            best_value([(after(state, move), p) for state, p in worlds], policy)
            for move in first.view().legal_actions
        )
    branches = {}
    for state, p in worlds:
        for move, share in policy(state.view()).items():
            branches.setdefault(move, []).append((after(state, move), p * share))
    return sum(best_value(branch, policy) for branch in branches.values())


def best_response(policy, rules, counts, opener):
    """What a rival who knows the policy makes of a round, with 1 for a win and -1 for a loss."""
    start, total = perudo.View(opener, rules, (), counts, (), False), 0
    for theirs, chance in cups(counts[RIVAL]):
        worlds = [
            (perudo.State(start, (ours, theirs), RandomDice(Random(0))), chance * p)
            for ours, p in cups(counts[EXPERT])
        ]
        total += best_value(worlds, policy)
    return total


@pytest.mark.parametrize("opener", [EXPERT, RIVAL])
@pytest.mark.parametrize("preset", OPENERS_VALUE)
def test_with_one_die_each_a_best_response_gains_under_a_hundredth(preset, opener):
    value = OPENERS_VALUE[preset] * (1 if opener == RIVAL else -1)
    gain = best_response(Expert().mix, PRESETS[preset], (1, 1), opener) - value
    assert -1e-9 < gain < 0.01


def test_the_best_response_punishes_an_expert_that_never_mixes():
    def favourite(view):
        mix = Expert().mix(view)
        return {max(mix, key=mix.get): 1}

    assert best_response(favourite, PRESETS["liars-dice"], (1, 1), EXPERT) > 7 / 258 + 0.05


def test_two_dice_against_one_is_close_to_solved():
    # The game's value cancels between its two sides, and leaves what both best responses gain.
    policy, rules = Expert().mix, PRESETS["pirate"]
    gains = best_response(policy, rules, (2, 1), RIVAL) + best_response(
        policy, rules, (1, 2), EXPERT
    )
    assert -1e-9 < gains < 0.02


def test_the_last_two_of_a_larger_table_play_the_same_solution():
    alone = perudo.position([3], dice_counts=(1, 1), bids=[(1, 2)])
    survivors = perudo.position([3], dice_counts=(0, 1, 0, 1), seat=3, bids=[(1, 2)])
    assert Expert().mix(survivors) == Expert().mix(alone)


def test_act_draws_from_the_mix():
    expert, rules = Expert(), PRESETS["liars-dice"]
    views = [perudo.position([face], dice_counts=(1, 1), rules=rules) for face in range(1, 7)]
    view = max(views, key=lambda view: len(expert.mix(view)))
    played = Counter(expert.act(view) for _ in range(4000))
    assert len(played) > 1
    assert {move: n / 4000 for move, n in played.items()} == pytest.approx(
        expert.mix(view), abs=0.03
    )
