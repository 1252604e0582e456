"""The dice are part of the store's format: if a pinned value fails, old matches cannot replay."""

import hashlib
from collections import Counter
from itertools import combinations_with_replacement, count, islice, product
from math import factorial, prod
from random import Random

import pytest
from scipy.special import chdtrc

from arena.games import perudo, pikopiko
from arena.games.dice import RandomDice, SeededDice

KEY = bytes(range(32))


def derived(key, dice, major, minor):
    """The derivation as docs/rules.md words it, a byte at a time."""
    message = key + f" dice {major} {minor}".encode()
    stream = (byte for n in count() for byte in hashlib.blake2s(message + b"+" * n).digest())
    return tuple(sorted(islice((byte % 6 + 1 for byte in stream if byte < 252), dice)))


@pytest.mark.parametrize(
    ("dice", "major", "minor", "faces"),
    [
        (8, 0, 0, (1, 2, 2, 3, 4, 5, 5, 6)),
        (8, 0, 1, (2, 2, 3, 3, 3, 4, 5, 5)),
        (8, 1, 0, (2, 3, 3, 3, 3, 3, 5, 6)),
        (5, 1, 11, (1, 2, 3, 4, 6)),
        (5, 11, 1, (1, 1, 4, 5, 5)),
        (10, 999, 5, (1, 2, 2, 3, 3, 5, 5, 6, 6, 6)),
        (1, 3, 2, (4,)),
    ],
)
def test_pinned_rolls(dice, major, minor, faces):
    # These were worked out with the BLAKE2s of Node.js, not with the code under test.
    assert SeededDice(KEY).roll(dice, major, minor) == faces


def test_rolls_follow_the_derivation():
    for key, dice, major, minor in product((KEY, b""), (0, 1, 8, 32, 70), range(20), range(6)):
        assert SeededDice(key).roll(dice, major, minor) == derived(key, dice, major, minor)


def test_piko_piko_rolls_by_turn_and_roll():
    state = pikopiko.State.start(pikopiko.Rules(), 3, SeededDice(KEY))
    while state.to_move is not None:
        state.apply(state.view().legal_actions[0])
    turn = roll = 0
    for event in state.events:
        if event.type == "roll":
            assert event.dice == derived(KEY, len(event.dice), turn, roll)
            roll += 1
        elif event.type in ("take", "bust"):
            turn, roll = turn + 1, 0
    assert turn > 10


def test_perudo_rolls_by_round_and_seat():
    state = perudo.State.start(perudo.Rules(), 4, SeededDice(KEY))
    while state.to_move is not None:
        state.apply(state.view().legal_actions[-1])
    rounds = [event.dice for event in state.events if event.type == "round"]
    assert len(rounds) >= 15
    for number, cups in enumerate(rounds):
        assert cups == tuple(derived(KEY, len(c), number, seat) for seat, c in enumerate(cups))


def p_value(seen, chances):
    total = sum(seen.values())
    misfit = sum((seen[kind] - total * p) ** 2 / (total * p) for kind, p in chances.items())
    return chdtrc(len(chances) - 1, misfit)


def test_faces_are_even():
    # Enough dice to show a bare `byte % 6`, which gives four faces 43 chances in 256 and two 42.
    faces = Counter()
    for major in range(10_000):
        faces.update(SeededDice(KEY).roll(100, major, 0))
    assert p_value(faces, dict.fromkeys(range(1, 7), 1 / 6)) > 0.001


@pytest.mark.parametrize("dice", [SeededDice(KEY), RandomDice(Random(0))])
def test_the_dice_of_a_roll_are_independent(dice):
    chances = {
        hand: 6 / prod(map(factorial, Counter(hand).values())) / 216
        for hand in combinations_with_replacement(range(1, 7), 3)
    }
    assert p_value(Counter(dice.roll(3, n, 0) for n in range(20_000)), chances) > 0.001


@pytest.mark.parametrize(("key", "major", "minor"), [(KEY, 1, 0), (KEY, 0, 1), (b"other", 0, 0)])
def test_neighbouring_rolls_are_independent(key, major, minor):
    pairs = Counter(
        SeededDice(KEY).roll(1, n, 0) + SeededDice(key).roll(1, n + major, minor)
        for n in range(0, 20_000, 2)
    )
    assert p_value(pairs, dict.fromkeys(product(range(1, 7), repeat=2), 1 / 36)) > 0.001
