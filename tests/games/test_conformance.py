"""Every game passes the shared checks, and each check catches the fault that it is there for."""

import random
import subprocess
import sys
from pathlib import Path

import pytest
from msgspec.structs import replace

from arena.games import IllegalMove, Piece, Row, Statistic
from arena.games.conformance import ConformanceError, check_game, check_match, playthrough
from arena.games.dice import RandomDice
from arena.games.registry import find_game
from tests.pig.arena_pig import Hold, Pig, Roll, Rules, View
from tests.pig.arena_pig.rules import Held, Rolled, State

GAMES = {"pikopiko": find_game("pikopiko"), "perudo": find_game("perudo"), "pig": Pig()}


@pytest.mark.parametrize("name", GAMES)
def test_every_game_conforms(name):
    check_game(GAMES[name], matches=1)


@pytest.mark.parametrize(
    ("name", "rules", "players"),
    [
        ("pikopiko", {"need_worm": False}, 3),
        ("pikopiko", {"max_turns": 1}, 7),
        ("perudo", {"dice": 10, "calza": True}, 3),
        ("perudo", {"preset": "classic", "dice": 1}, 6),
        ("perudo", {"jokers": "high", "palifico": True, "dice": 2}, 4),
    ],
)
def test_options_outside_the_presets_conform(name, rules, players):
    check_match(GAMES[name], rules, players)


def test_a_game_with_only_the_required_parts_conforms():
    optional = ("count_style", "describe", "describe_view", "draw", "counters", "statistics")
    bare = type("Bare", (Pig,), {name: getattr(Pig.__base__, name) for name in optional})
    check_match(bare(), "quick")


PLAYTHROUGHS = {
    "pikopiko-standard": ("pikopiko", {"max_turns": 60}, 2),
    "pikopiko-short": ("pikopiko", {"preset": "short", "need_worm": False, "max_turns": 60}, 3),
    "perudo-pirate": ("perudo", "pirate", 2),
    "perudo-classic": ("perudo", "classic", 4),
    "perudo-liars-dice": ("perudo", "liars-dice", 3),
    "pig-quick": ("pig", "quick", 2),
}


@pytest.mark.parametrize("title", PLAYTHROUGHS)
def test_playthroughs_are_as_committed(title, tmp_path):
    name, rules, players = PLAYTHROUGHS[title]
    now = tmp_path / f"{title}.txt"
    now.write_text(playthrough(GAMES[name], rules, players), encoding="utf-8")
    committed = Path(__file__).parent / "playthroughs" / now.name
    assert now.read_text(encoding="utf-8") == committed.read_text(encoding="utf-8"), (
        f"If this is meant, copy {now} over {committed}. If play differs, raise the game's version."
    )


def pig_with(**parts):
    return type("Broken", (Pig,), parts)()


def pig_whose_state_has(**parts):
    kind = type("BrokenState", (State,), parts)
    return pig_with(start=lambda _, rules, n, dice: kind(View(0, rules, (0,) * n), dice))


def pig_rolling(wrap):
    return pig_with(start=lambda _, rules, n, dice: State(View(0, rules, (0,) * n), wrap(dice)))


class OneAddressATurn:
    def __init__(self, dice):
        self.roll = lambda count, major, minor: dice.roll(count, major, 0)


def accept_an_empty_hold(state, action):
    if action == Hold() and state.to_move is not None and not state.view().pot:
        state._end_turn(0)
    else:
        State.apply(state, action)


def refuse_holds(state, action):
    if action == Hold():
        raise IllegalMove("No.")
    State.apply(state, action)


def note_refusals(state, action):
    if action not in state.view().legal_actions:
        state.events.append(Held(0, 0))
    State.apply(state, action)


def play_on(state, action):
    state.to_move = state.view().seat
    State.apply(state, action)


def copy_with_other_dice(state):
    twin = State.copy(state)
    twin._dice = OneAddressATurn(state._dice)
    return twin


def scenes(*rows):
    return lambda _, rules, players, events: [rows] * len(events)


OWN_GENERATOR = random.Random(0)
BROKEN = {
    "must set title": pig_with(title=""),
    "small letters": pig_with(name="Pig Dice"),
    "start at 2": pig_with(players=range(1, 3)),
    "first preset": pig_with(presets={"quick": Rules(goal=30)}),
    "each move once": pig_with(actions=(Roll(), Hold(), Roll())),
    "in the game's actions": pig_with(actions=(Roll(),)),
    "tag of its own": pig_with(event_types=(Rolled, Held, Held)),
    "Held must be in event_types": pig_with(event_types=(Rolled,)),
    "ratio of two": pig_with(statistics=(Statistic("x", "X", "", "sixes", "turns"),)),
    "one whole number": pig_with(count_style=lambda _, events, n: [(0.5, 0, 0)] * n),
    "is refused": pig_whose_state_has(apply=refuse_holds),
    "not in legal_actions": pig_whose_state_has(apply=accept_an_empty_hold),
    "must change nothing": pig_whose_state_has(apply=note_refusals),
    "after the match is over": pig_whose_state_has(apply=play_on),
    "must not change the original": pig_whose_state_has(copy=lambda state: state),
    "same dice as its original": pig_whose_state_has(copy=copy_with_other_dice),
    "None until": pig_whose_state_has(places=(1, 2)),
    "each seat's place": pig_whose_state_has(
        places=property(lambda state: (0, 1) if state.to_move is None else None)
    ),
    "has not ended": pig_whose_state_has(apply=lambda state, action: None),
    "seat to move": pig_whose_state_has(view=lambda state: replace(state._view, seat=0)),
    "numbers, text, tuples": pig_whose_state_has(
        view=lambda state: replace(state._view, scores=list(state._view.scores))
    ),
    "match its annotations": pig_whose_state_has(view=lambda s: replace(s._view, turn="one")),
    "rolled twice": pig_rolling(OneAddressATurn),
    "all chance from the dice": pig_rolling(lambda _: RandomDice(OWN_GENERATOR)),
    "one line": pig_with(describe=lambda _, event, names: ""),
    "one scene for each": pig_with(draw=lambda _, r, n, events: [() for e in events[1:]]),
    "Row and Piece": pig_with(draw=scenes(Row("Pot", (Piece("card", 1),)))),
    "secret row": pig_with(draw=scenes(Row("Cup", (), secret=True))),
    "read_move must read": pig_with(write_move=lambda _, action: "go"),
}


@pytest.mark.parametrize("complaint", BROKEN)
def test_a_broken_game_is_told_what_is_wrong(complaint):
    with pytest.raises(ConformanceError, match=complaint):
        check_game(BROKEN[complaint])


@pytest.mark.parametrize(
    ("complaint", "sample"),
    [
        ("agree with its view", lambda view, rng: State(replace(view, pot=0), RandomDice(rng))),
        ("generator it is given", lambda view, rng: State(view, RandomDice(OWN_GENERATOR))),
    ],
)
def test_a_broken_sample_is_caught(complaint, sample, monkeypatch):
    monkeypatch.setattr(View, "sample", sample)
    with pytest.raises(ConformanceError, match=complaint):
        check_match(Pig())


def test_a_failure_says_how_to_see_it_again():
    with pytest.raises(ConformanceError) as caught:
        check_game(BROKEN["one line"])
    assert "check_match(game, 'standard', 2, seed=0)" in caught.value.__notes__[0]


def test_the_checks_need_no_test_runner():
    code = "import sys, arena.games.conformance; sys.exit('pytest' in sys.modules)"
    assert subprocess.call([sys.executable, "-c", code]) == 0
