"""Luck has a mean of exactly zero, by trying every roll through the games' own rules.

Each test stops a match just before some dice, and plays on from every way in which they can fall,
with players who react to what they see. The mean luck afterwards must be the luck before.
"""

from collections import Counter
from itertools import combinations_with_replacement, product
from math import factorial, prod
from random import Random

import numpy as np
import pytest

from arena.games import Faulted, RandomDice, perudo, pikopiko
from arena.house.luck import perudo as perudo_luck
from arena.house.luck import pikopiko as pikopiko_luck
from tests.pig.arena_pig import Pig, Rules
from tests.pig.arena_pig.rules import Held, Rolled


def falls(dice):
    """Every sorted roll, with its chance."""
    for roll in combinations_with_replacement(range(1, 7), dice):
        yield roll, factorial(dice) / prod(map(factorial, Counter(roll).values())) / 6**dice


class Steered(RandomDice):
    """Random dice, except at the addresses in `fixed`."""

    def __init__(self, seed):
        super().__init__(Random(seed))
        self.fixed = {}

    def roll(self, count, major, minor):
        return self.fixed.get((major, minor)) or super().roll(count, major, minor)


def assert_fair(luck, rules, players, before, outcomes):
    chances, matches = zip(*outcomes, strict=True)
    assert sum(chances) == pytest.approx(1)
    for figures in map(np.array, luck(rules, players, [before, *matches])):
        added = figures[1:] - figures[0]
        assert np.abs(added).max() > 1e-4
        assert np.abs(np.tensordot(chances, added, 1)).max() < 1e-12


def until_next(kind, events, start):
    """The events, up to the first of this type after position `start`."""
    later = (n for n, event in enumerate(events) if n > start and event.type == kind)
    return events[: next(later, None)]


def most_points(view):
    face = max({m.face for m in view.legal_actions}, key=lambda f: (f * view.roll.count(f), f))
    return pikopiko.Keep(face, stop=view.total + face * view.roll.count(face) > 23)


OPTIONS = pikopiko.Rules(flip_returned=True, need_worm=False, max_turns=6)


@pytest.mark.parametrize(
    ("players", "rules", "dice"),
    [
        (2, pikopiko.Rules(), 8),
        (2, pikopiko.Rules(), 5),
        (2, OPTIONS, 4),
        (3, OPTIONS, 2),
        (4, pikopiko.Rules(), 4),
        (7, pikopiko.Rules(flip_returned=True), 3),
    ],
)
def test_a_roll_of_piko_piko(players, rules, dice):
    def last_move_before_such_a_roll():
        for seed in range(100):
            steered = Steered(seed)
            state = pikopiko.State.start(rules, players, steered)
            if players > 3:
                state.events.append(Faulted(0, "error"))
            while state.to_move is not None:
                earlier, move = state.copy(), most_points(state.view())
                state.apply(move)
                late_enough = state.turn > (0 if dice == 8 else players) and state.to_move
                if late_enough and len(state.roll) == dice:
                    return earlier, move, steered, (state.turn, len(set(state.kept))), state.events
        raise LookupError("no such roll came up")

    earlier, move, steered, address, events = last_move_before_such_a_roll()
    start = len(events) - 1
    outcomes = []
    for roll, chance in falls(dice):
        steered.fixed[address] = roll
        state = earlier.copy()
        state.apply(move)
        if len(state.events) == start + 1:
            if max(roll) < 5:
                state.events.append(Faulted(state.to_move, "error"))
            else:
                state.apply(most_points(state.view()))
        outcomes.append((chance, until_next("roll", state.events, start)))
    assert_fair(pikopiko_luck.luck, rules, players, events[:start], outcomes)


def play_round(state, rng=None):
    """Play by the cup, or at random. A seat that plays by its cup gives up on a 2."""
    told = len(state.events)
    while state.to_move is not None and all(e.type != "reveal" for e in state.events[told:]):
        view = state.view()
        if rng is None and view.dice[0] == 2:
            state.events.append(Faulted(view.seat, "error"))
            return
        moves = view.legal_actions
        number = rng.randrange(99) if rng else sum(view.dice) + view.seat
        if view.bids and number % 3:
            state.apply(moves[-1 - (number % 2 and moves[-1] == perudo.Calza())])
        else:
            state.apply(moves[number % min(len(moves), 7)])


CLASSIC = {"raises": "free", "palifico": True, "calza": True}


@pytest.mark.parametrize(
    ("players", "rules", "dice", "palifico"),
    [
        (2, perudo.Rules(), 4, False),
        (2, perudo.Rules(raises="free", jokers="high"), 3, False),
        (3, perudo.Rules(dice=2, **CLASSIC), 3, True),
        (3, perudo.Rules(dice=2, calza=True), 4, False),
        (6, perudo.Rules(dice=1, **CLASSIC), 4, False),
    ],
)
def test_a_round_of_perudo(players, rules, dice, palifico):
    def replayed(seed, number, fixed):
        steered, rng = Steered(seed), Random(seed)
        steered.fixed = fixed
        state = perudo.State.start(rules, players, steered)
        for _ in range(number):
            play_round(state, rng)
        return state

    seed, number, state = next(
        (seed, number, state)
        for seed, number in product(range(100), range(1, 9))
        if (state := replayed(seed, number, {})).to_move is not None
        and (sum(state.dice_counts), state.palifico) == (dice, palifico)
    )
    start = len(state.events) - 1
    outcomes = []
    for cups in product(*map(falls, state.dice_counts)):
        ahead = replayed(seed, number, {(number, seat): cup for seat, (cup, _) in enumerate(cups)})
        play_round(ahead)
        outcomes.append((prod(c for _, c in cups), until_next("round", ahead.events, start)))
    assert_fair(perudo_luck.luck, rules, players, state.events[:start], outcomes)


@pytest.mark.parametrize("dice", [5, 10])
def test_a_full_cup_that_is_seen_and_given_up(dice):
    rules, outcomes = perudo.Rules(dice=dice), []
    for cup, chance in falls(dice):
        steered = Steered(0)
        steered.fixed[0, 1] = cup
        state = perudo.State.start(rules, 2, steered)
        state.apply(perudo.Bid(3, 4))
        outcomes.append((chance, [*state.events, Faulted(1, "error")]))
    assert_fair(perudo_luck.luck, rules, 2, state.events[:1], outcomes)


@pytest.mark.parametrize("seed", range(4))
def test_a_large_cup_in_a_duel_whose_players_have_shown_their_styles(seed):
    steered, rng, rules = Steered(seed), Random(seed), perudo.Rules()
    earlier = perudo.State.start(rules, 2, steered)
    play_round(earlier, rng)
    earlier.apply(perudo.Bid(2, 3))
    ahead = earlier.copy()
    ahead.apply(perudo.Challenge())
    start, opener, outcomes = len(ahead.events) - 1, ahead.to_move, []
    steered.fixed[2, opener] = ahead.cups[opener]
    for cup, chance in falls(ahead.dice_counts[1 - opener]):
        steered.fixed[2, 1 - opener] = cup
        state = earlier.copy()
        state.apply(perudo.Challenge())
        state.apply(perudo.Bid(2, 4))
        play_round(state)
        outcomes.append((chance, until_next("round", state.events, start)))
    assert_fair(perudo_luck.luck, rules, 2, ahead.events, outcomes)


def test_a_roll_of_pig():
    before = [Rolled(0, 5), Held(0, 5), Rolled(1, 6), Rolled(1, 3)]
    outcomes = [(1 / 6, [*before, Rolled(1, face)]) for face in range(1, 7)]
    assert_fair(Pig().luck, Rules(), 3, before, outcomes)
