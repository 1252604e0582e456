"""What reports show of a match: its style counts and its scenes."""

import pytest

from arena.games import Faulted
from arena.games.perudo.events import BidMade, CalledCalza, Challenged, Revealed, RoundBegan
from arena.games.pikopiko.events import Busted, Kept, Rolled, Took
from arena.games.registry import find_game
from arena.house.steady import SteadyPikoPiko
from tests.games.table import play

PIKO, PERUDO = find_game("pikopiko"), find_game("perudo")
CUPS = ((1, 3), (3, 5), (2, 6))


def counts(game, events, players):
    return [dict(zip(game.counters, own, strict=True)) for own in game.count_style(events, players)]


def values(row, marked=False):
    return [piece.value for piece in row.pieces if piece.marked or not marked]


def test_piko_piko_style():
    events = [Took(0, 25, None), Took(1, 25, 0), Busted(0, None, None), Took(1, 36, None)]
    assert counts(PIKO, events, 2) == [
        {"turns": 2, "busts": 1, "steals": 0, "worms": 2},
        {"turns": 2, "busts": 0, "steals": 1, "worms": 6},
    ]


def test_perudo_style():
    begin = RoundBegan(0, False, CUPS)
    events = [
        *(begin, BidMade(0, 1, 3), BidMade(1, 3, 4), Challenged(2), Revealed(CUPS, 1, 1, None)),
        *(begin, BidMade(0, 1, 5), CalledCalza(1), Revealed(CUPS, 2, 1, None)),
        *(begin, BidMade(1, 1, 5), Challenged(2), Revealed(CUPS, 2, 2, None)),
    ]
    assert counts(PERUDO, events, 3) == [
        {"bids": 2, "bluffs": 1, "challenges": 0, "right_challenges": 0},
        {"bids": 2, "bluffs": 1, "challenges": 0, "right_challenges": 0},
        {"bids": 0, "bluffs": 0, "challenges": 2, "right_challenges": 1},
    ]


def test_a_piko_piko_turn_drawn():
    events = [Rolled(0, (1, 2, 2, 6, 6, 6, 6, 6)), Kept(0, 6, True), Took(0, 25, None)]
    _, (_, roll, aside, *_), (grill, _, _, own, _) = PIKO.draw(PIKO.default_rules, 2, events)
    assert (values(roll), aside.label, values(aside, True)) == ([1, 2, 2], "Aside: 25", ["W"] * 5)
    assert (own.seat, own.label, values(own, True), own.pieces[0].note) == (
        0,
        "2 worms",
        [25],
        "••",
    )
    assert 25 not in values(grill)


@pytest.mark.parametrize("preset", PIKO.presets)
def test_the_last_scene_is_the_engines_table(preset):
    for deal in range(10):
        state = play("pikopiko", [SteadyPikoPiko] * 3, deal, preset)
        *_, (grill, _, _, *stacks) = PIKO.draw(state.rules, 3, state.events)
        assert values(grill) == []
        assert tuple(tuple(values(row)) for row in stacks) == state.stacks


@pytest.mark.parametrize(
    ("palifico", "counted"), [(False, [[1, 3], [3], []]), (True, [[3], [3], []])]
)
def test_cups_are_secret_until_shown_and_then_mark_what_counts(palifico, counted):
    events = [RoundBegan(0, palifico, CUPS), BidMade(0, 2, 3), Faulted(1, "error"), Challenged(1)]
    *before, (bid, *cups) = PERUDO.draw(None, 3, [*events, Revealed(CUPS, 3, 1, None)])
    assert all(row.secret and not values(row, True) for scene in before for row in scene[1:])
    assert values(bid) == ["2 ×", 3]
    assert [values(row, True) for row in cups if not row.secret] == counted
