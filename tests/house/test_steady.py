"""The house bot `steady`."""

import pytest

from arena.games import perudo, pikopiko
from arena.games.perudo import Bid, Challenge
from arena.games.pikopiko import WORM as W
from arena.games.pikopiko import Keep
from arena.house.random import Random
from arena.house.steady import arena_bots
from tests.games.table import share_beaten, tables

STEADY = {kind.game: kind for kind in arena_bots()}


@pytest.mark.parametrize(("game", "preset", "players"), tables("pikopiko", "perudo"))
def test_it_plays_legally_and_beats_random_at_every_table(game, preset, players):
    assert share_beaten(game, STEADY[game], Random, 14, players, preset) > 0.85


@pytest.mark.parametrize(
    ("game", "rules"),
    [
        ("pikopiko", {"need_worm": False}),
        ("perudo", {"dice": 10}),
        ("perudo", {"dice": 2, "jokers": "high", "palifico": True}),
    ],
)
def test_it_plays_other_options(game, rules):
    assert share_beaten(game, STEADY[game], Random, 30, 3, rules) > 0.8


@pytest.mark.parametrize(
    ("view", "move"),
    [
        (pikopiko.position([W, W, W, 1, 1, 2, 3, 4]), Keep(W)),
        (pikopiko.position([5, 1, 1], kept=[W, W, W, 4, 4], stacks=[[33], []]), Keep(5, True)),
        (pikopiko.position([2, 1], kept=[W, W, 4, 4, 3, 3], grill=[36]), Keep(2)),
        (
            pikopiko.position([2, 1], kept=[W, W, 4, 4, 3, 3], grill=[36], stacks=[[], [25]]),
            Keep(1, True),
        ),
        (perudo.position([4] * 5, bids=[(3, 3)]), Bid(3, 4)),
        (perudo.position([2, 2, 3, 3, 4], bids=[(5, 6)]), Challenge()),
    ],
    ids=["worms", "bank", "nothing to stop on", "steal", "sure bid", "wild bid"],
)
def test_plain_choices(view, move):
    game = "perudo" if isinstance(view, perudo.View) else "pikopiko"
    assert STEADY[game]().act(view) == move
