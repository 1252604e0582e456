"""What a person types, and what they read."""

import pytest

from arena.games import perudo, pikopiko
from arena.games.perudo import Bid, Calza, Challenge
from arena.games.perudo.events import Revealed, RoundBegan
from arena.games.pikopiko import Keep
from arena.games.pikopiko.events import Took
from arena.games.registry import find_game
from arena.games.values import plain

PIKO, PERUDO = find_game("pikopiko"), find_game("perudo")
NAMES = ("red", "blue", "green")

PIKO_SPELLINGS = {
    Keep(5): ["5", " 5\r\n", "5s", "5 5 5", "fives", "Keep the fives and roll on", "k5"],
    Keep(5, stop=True): ["5 stop", "5 s", "5stop", "5s stop", "stop 5", "5, STOP!"],
    Keep(6): ["w", "W", "6", "worm", "worms"],
    Keep(6, stop=True): ["ws", "w s", "worms stop"],
    None: ["", "stop", "7", "55", "4 5", "5 please", "é", "9" * 5000],
}
PERUDO_SPELLINGS = {
    Bid(3, 4): ["3 4", "3x4", "3 X 4", "3×4", "3,4", "3 4s", "three fours", "bid 3 fours"],
    Bid(2, 1): ["2 1", "2 j", "two jokers", "2 ones", "2 aces"],
    Bid(12, 6): ["12 6", "12 sixes"],
    Challenge(): ["c", "Challenge", "dudo!", " LIAR "],
    Calza(): ["calza", "exact"],
    None: ["", "3", "34", "3 4 5", "three cats", "c 3", "9" * 5000],
}


@pytest.mark.parametrize(
    ("game", "view", "spellings"),
    [
        (PIKO, pikopiko.position([1] * 8), PIKO_SPELLINGS),
        (PERUDO, perudo.position([1]), PERUDO_SPELLINGS),
    ],
)
def test_moves_as_people_type_them(game, view, spellings):
    expected = {text: move for move, texts in spellings.items() for text in texts}
    assert {text: game.read_move(text, view) for text in expected} == expected


@pytest.mark.parametrize(
    ("game", "event", "sentence"),
    [
        (PIKO, Took(1, 25, 0), "blue steals 25 (2 worms) from red."),
        (PERUDO, RoundBegan(2, True, ((1,), (2,), (3,))), "green opens a palifico round."),
        (
            PERUDO,
            Revealed(((1, 2), (), (3,)), 2, None, 0),
            "Cups up: red 1 2; green 3. The count is 2: red gains a die.",
        ),
        (
            PERUDO,
            Revealed(((2,), (4, 4), ()), 1, 0, None),
            "Cups up: red 2; blue 4 4. The count is 1: red loses the last die and is out.",
        ),
    ],
)
def test_rarer_events_in_words(game, event, sentence):
    assert game.describe(event, NAMES) == sentence


def test_a_piko_piko_position_in_words():
    view = pikopiko.position([6, 2, 2, 1, 1], kept=[4] * 3, grill=[22, 30], stacks=[[33, 21], []])
    assert PIKO.describe_view(view, NAMES[:2]).splitlines() == [
        "Grill: 22 30",
        "red: 5 worms, 21 on top",
        "blue: no tiles",
        "Aside: 4 4 4 (total 12, no worm yet)",
        "Roll: 1 1 2 2 W",
    ]


def test_a_perudo_position_in_words():
    view = perudo.position([5, 1], dice_counts=[2, 0, 3], bids=[(2, 6), (1, 1)])
    assert PERUDO.describe_view(view, NAMES).splitlines() == [
        "Dice in play: 5 (red: 2, green: 3)",
        "Bids: red: 2 sixes, green: 1 joker",
        "Own cup: 1 5",
    ]


def test_moves_print_as_a_bot_writes_them():
    assert repr([Bid(3, 4), Calza(), Keep(6, True)]) == "[Bid(3, 4), Calza(), Keep(6, stop=True)]"


def test_a_view_as_json_has_its_derived_fields():
    data = plain(perudo.position([2], dice_counts=[1, 1], bids=[(2, 6)]))
    bid = {"type": "bid", "quantity": 2, "face": 6}
    assert (data["total_dice"], data["last_bid"], data["bids"]) == (2, bid, [[1, bid]])
    assert data["legal_actions"] == [
        {"type": "bid", "quantity": 1, "face": 1},
        {"type": "bid", "quantity": 2, "face": 1},
        {"type": "challenge"},
    ]
    assert data["rules"]["raises"] == "strict"
