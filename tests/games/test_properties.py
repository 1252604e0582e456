"""What holds throughout any match, at every preset and table size.

That every listed move is accepted and no other, and that views, copies and samples behave, is in
the shared checks: see test_conformance.py.
"""

from collections import Counter
from random import Random

import pytest
from scipy.special import chdtrc

from arena.games import perudo, pikopiko
from arena.games.dice import SeededDice
from arena.games.registry import find_game
from arena.house.steady import SteadyPerudo, SteadyPikoPiko
from tests.games.table import Loaded, tables

STEADY = {"pikopiko": SteadyPikoPiko, "perudo": SteadyPerudo}


def positions(name, preset, players, seed):
    """The state before each move and at the end. Sound moves reach what random ones seldom do."""
    game, rng, steady = find_game(name), Random(seed), STEADY[name]()
    state = game.start(game.presets[preset], players, SeededDice(b"%d" % seed))
    noise = (1.0, 0.5, 0.2, 0.05)[seed % 4]
    for _ in range(10_000):
        yield state
        if state.to_move is None:
            return
        view = state.view()
        state.apply(rng.choice(view.legal_actions) if rng.random() < noise else steady.act(view))
    pytest.fail("the match does not end")


@pytest.mark.parametrize(("name", "preset", "players"), tables("pikopiko"))
def test_tiles_and_dice_are_conserved_in_piko_piko(name, preset, players):
    for seed in range(8):
        flipped, read = [], 0
        for state in positions(name, preset, players, seed):
            flipped += [e.flipped for e in state.events[read:] if e.type == "bust" and e.flipped]
            read = len(state.events)
            assert sorted(sum(state.stacks, (*state.grill, *flipped))) == list(range(21, 37))
            assert list(state.grill) == sorted(state.grill)
            if state.to_move is not None:
                assert len(state.roll) + len(state.kept) == 8
                assert state.to_move == state.turn % players
        assert not state.grill or state.turn == 1000


@pytest.mark.parametrize(("name", "preset", "players"), tables("perudo"))
def test_dice_are_conserved_in_perudo(name, preset, players):
    for seed in range(8):
        counts, read = Counter(dict.fromkeys(range(players), 5)), 0
        for state in positions(name, preset, players, seed):
            for event in state.events[read:]:
                if event.type == "reveal":
                    assert [len(cup) for cup in event.dice] == [counts[s] for s in range(players)]
                    counts[event.loser] -= 1
                    counts[event.gainer] += 1
            read = len(state.events)
            assert state.dice_counts == tuple(counts[seat] for seat in range(players))
            assert all(0 <= count <= 5 for count in state.dice_counts)
            assert state.to_move is None or counts[state.to_move]
        assert sorted(state.places) == list(range(1, players + 1))
        assert [place == 1 for place in state.places] == [n > 0 for n in state.dice_counts]


@pytest.mark.parametrize(("name", "preset", "players"), tables("perudo"))
def test_other_cups_change_nothing_that_a_player_is_shown(name, preset, players):
    game, names = find_game(name), list("abcdef")[:players]

    def shown(state, move):
        view = state.view()
        state.apply(move)
        public = [event for event in state.events if not event.private]
        told = [game.describe(event, names) for event in state.events]
        return view, view.sample(Random(0)).cups, public, told

    for state in positions(name, preset, players, seed=2):
        if state.to_move is None or not isinstance(
            move := state.view().legal_actions[0], perudo.Bid
        ):
            continue
        view = state.view()
        cups = [
            cup if seat == view.seat else tuple(face % 6 + 1 for face in cup)
            for seat, cup in enumerate(state.cups)
        ]
        other = perudo.State(view, tuple(cups), Loaded())
        real = state.copy()
        real.events.clear()
        assert shown(other, move) == shown(real, move)


def test_a_new_round_tells_nobody_the_cups():
    game = find_game("perudo")
    (one,), (other,) = (
        game.start(game.default_rules, 2, SeededDice(key)).events for key in (b"a", b"b")
    )
    assert one.private and one.dice != other.dice
    assert game.describe(one, "xy") == game.describe(other, "xy")


def test_a_sample_keeps_our_cup_and_draws_the_others_evenly():
    view, rng = perudo.position([6, 6], dice_counts=[3, 2, 0, 1], seat=1), Random(0)
    faces = Counter()
    for _ in range(1500):
        cups = view.sample(rng).cups
        assert (cups[1], [len(cup) for cup in cups]) == ((6, 6), [3, 2, 0, 1])
        faces.update(cups[0] + cups[3])
    assert chdtrc(5, sum((faces[face] - 1000) ** 2 / 1000 for face in range(1, 7))) > 0.001


def test_a_sample_does_not_know_the_next_roll():
    view, rolls = pikopiko.position([1, *[2] * 7]), set()
    for seed in range(20):
        state = view.sample(Random(seed))
        state.apply(pikopiko.Keep(1))
        rolls.add(state.events[1].dice)
    assert len(rolls) > 15
