"""What callers rely on: one result in any batch, forfeits, plugins' luck, and the sentence."""

from random import Random

import numpy as np
import pytest

from arena.errors import ArenaError, UsageError
from arena.games import Faulted, RandomDice
from arena.games.options import make_rules
from arena.games.registry import find_game
from arena.house.luck import GRID, describe_luck, luck_version, measure_luck
from arena.house.steady import SteadyPerudo, SteadyPikoPiko
from arena.plugins.bot import make_bot
from tests.pig.arena_pig import Pig

STEADY = {"pikopiko": SteadyPikoPiko, "perudo": SteadyPerudo}
PINS = [
    ("pikopiko", 2, 1, [0.4791], 0.4791),
    ("pikopiko", 3, 1, [-0.66316, -0.3558], -0.20828),
    ("perudo", 2, 1, [-0.0681], -0.0681),
    ("perudo", 3, 1, [-0.02855, 0.01147], -0.01427),
]
TABLES = [
    *(("pikopiko", players, None) for players in range(2, 8)),
    ("pikopiko", 2, "short"),
    ("pikopiko", 3, {"need_worm": False, "max_turns": 1}),
    *(("perudo", players, "classic") for players in range(2, 7)),
    ("perudo", 2, {"dice": 1}),
    ("perudo", 3, {"dice": 10, "jokers": "high"}),
]


def played(name, players, rules, count):
    game, finished = find_game(name), []
    for seed in range(count):
        state = game.start(make_rules(game, rules), players, RandomDice(Random(seed)))
        bot = make_bot(STEADY[name], {}, seed, 1)
        while state.to_move is not None:
            state.apply(bot.act(state.view()))
        finished.append(state)
    return finished


def luck_of(name, players, rules, matches):
    game = find_game(name)
    return measure_luck(game, make_rules(game, rules), players, matches)


@pytest.mark.parametrize(("name", "players", "rules"), TABLES, ids=str)
def test_a_match_has_the_same_luck_in_any_batch(name, players, rules):
    matches = [state.events for state in played(name, players, rules, 5)]
    pairs, wins = luck_of(name, players, rules, matches)
    assert (pairs.dtype, wins.dtype) == (np.float32, np.float32)
    assert pairs.any() and np.array_equal(pairs, -pairs.transpose(0, 2, 1))
    assert not (pairs % GRID).any() and not (wins % GRID).any()
    assert np.abs(wins.sum(axis=1)).max() <= players * GRID
    for order in [3], [4, 0, 2]:
        again = luck_of(name, players, rules, [matches[n] for n in order])
        assert again.pairs.tobytes() == pairs[order].tobytes()
        assert again.wins.tobytes() == wins[order].tobytes()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "players", "count", "most"),
    [
        ("pikopiko", 2, 80, 0.3),
        ("pikopiko", 4, 80, 0.5),
        ("perudo", 2, 400, 0.85),
        ("perudo", 3, 400, 0.95),
    ],
)
def test_luck_explains_results(name, players, count, most):
    states = played(name, players, None, count)
    pairs, wins = luck_of(name, players, None, [state.events for state in states])
    places = np.array([state.places for state in states])
    ahead = np.sign(places[:, None] - places[:, :, None]) / 2
    assert (ahead - pairs).var() < most * ahead.var()
    assert ((places == 1) - wins).var() < most * (places == 1).var()


@pytest.mark.parametrize("name", STEADY)
def test_a_seat_has_no_more_luck_once_it_has_forfeited(name):
    (state,) = played(name, 3, None, 1)
    early = [state.events[0], Faulted(0, "error")]
    pairs, wins = luck_of(name, 3, None, [early[:1], early, early + state.events[1:]])
    assert pairs[0, 0].any() and np.array_equal(pairs[0], pairs[1])
    assert pairs[2, 1, 2] != pairs[1, 1, 2]
    if name == "pikopiko":  # the rest of its turn was its own, but no later one is
        first_turn = next(n for n, e in enumerate(state.events) if e.type in ("take", "bust"))
        (pairs[1],), (wins[1],) = luck_of(name, 3, None, [state.events[:first_turn]])
    assert np.array_equal(pairs[2, 0], pairs[1, 0]) and wins[2, 0] == wins[1, 0]


@pytest.mark.parametrize(("name", "players", "version", "pairs", "win"), PINS)
def test_a_version_never_changes(name, players, version, pairs, win):
    """The figures were recorded when the version was set. If they change, raise it."""
    found = luck_of(name, players, None, [played(name, players, None, 1)[0].events])
    assert luck_version(find_game(name)) == version
    assert found.pairs[0, 0, 1:] == pytest.approx(pairs, abs=1e-4)
    assert found.wins[0, 0] == pytest.approx(win, abs=1e-4)


def test_no_matches_have_no_luck():
    assert luck_of("perudo", 3, None, []).pairs.shape == (0, 3, 3)


def test_a_plugin_supplies_its_own():
    game = Pig()
    state = game.start(game.default_rules, 2, RandomDice(Random(0)))
    state.apply(game.actions[0])
    gain = 0.008 * (state.events[0].face - 20 / 6)
    pairs, wins = measure_luck(game, game.default_rules, 2, [state.events] * 70)
    assert pairs[69] == pytest.approx(np.array([[0, gain], [-gain, 0]]), abs=GRID)
    assert wins[69] == pytest.approx([gain, -gain], abs=GRID)


def test_a_game_without_luck_is_refused():
    class Plain(Pig):
        luck_version = 0

    with pytest.raises(UsageError, match=r"Pig has no measure of luck.*`luck: raw`"):
        measure_luck(Plain(), Plain().default_rules, 2, [])


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        ([[0, 1]], "finite numbers"),
        ([[[0, np.nan], [0, 0]]], "finite"),
        ([[[0, 1], [1, 0]]], "opposite"),
    ],
)
def test_a_plugin_whose_luck_is_malformed_is_told_so(pairs, message):
    class Broken(Pig):
        def luck(self, rules, players, matches):
            return pairs, [[0, 0]]

    with pytest.raises(ArenaError, match=message):
        measure_luck(Broken(), Broken().default_rules, 2, [[]])


@pytest.mark.parametrize(
    ("pairs", "sentence"),
    [
        ([[0, -0.31], [0.31, 0]], "The dice favoured bo, by about 0.31 of a win."),
        ([[0, 0.04], [-0.04, 0]], "The dice favoured nobody much."),
        (
            [[0, -0.1, -0.4], [0.1, 0, -0.3], [0.4, 0.3, 0]],
            "The dice favoured cy most, by about 0.7 of a place, and cost al about 0.5.",
        ),
    ],
)
def test_the_sentence_names_who_had_the_luck(pairs, sentence):
    assert describe_luck(np.array(pairs), ["al", "bo", "cy"][: len(pairs)]) == sentence
