"""Finding games, and choosing their rules."""

from importlib import metadata
from types import SimpleNamespace

import pytest

from arena import hookimpl
from arena.errors import UsageError
from arena.games import perudo
from arena.games.options import changed_options, make_rules
from arena.games.registry import all_games, find_game
from tests.pig import arena_pig

PERUDO = find_game("perudo")


@pytest.mark.parametrize(
    ("written", "name"),
    [("Piko Piko", "pikopiko"), ("HECKMECK", "pikopiko"), ("liars-dice", "perudo")],
)
def test_a_game_by_any_of_its_names(written, name):
    assert find_game(written).name == name


@pytest.mark.parametrize(("name", "cure"), [("perduo", "mean 'perudo'"), ("go", "pikopiko")])
def test_an_unknown_game(name, cure):
    with pytest.raises(UsageError, match=cure):
        find_game(name)


def listing(*games):
    return SimpleNamespace(arena_games=hookimpl(lambda: list(games)))


@pytest.mark.parametrize(
    ("load", "reason"),
    [
        (lambda: 1 / 0, "division by zero"),
        (object, "no arena_games"),
        (lambda: listing(arena_pig.Pig), "instances of Game"),
        (lambda: listing(type("Odd", (arena_pig.Pig,), {"actions": ()})()), "Odd must set actions"),
        (lambda: listing(type(PERUDO)()), "already a game called perudo"),
    ],
)
def test_a_broken_game_plugin_is_left_out_alone(load, reason, monkeypatch):
    entries = [
        SimpleNamespace(name="broken", load=load),
        SimpleNamespace(name="pig", load=lambda: arena_pig),
    ]
    monkeypatch.setattr(metadata, "entry_points", lambda group: entries)
    with pytest.warns(UserWarning, match=f"'broken' is left out: .*{reason}"):
        games = all_games.__wrapped__()
    assert list(games) == ["pikopiko", "perudo", "pig"]
    assert games["perudo"] is PERUDO


def test_options_go_on_top_of_a_preset():
    rules = make_rules(PERUDO, {"preset": "classic", "calza": False})
    assert rules == perudo.Rules(raises="free", palifico=True)
    assert changed_options(rules) == {"raises": "free", "palifico": True}


@pytest.mark.parametrize(
    ("choice", "complaint"),
    [
        ("clasic", "Did you mean 'classic'"),
        ({"preset": ["classic"]}, "no preset"),
        ({"calsa": True}, "Did you mean 'calza'"),
        ({3: True}, "no option 3"),
        ({"dice": 11}, "dice cannot be 11"),
        ({"dice": True}, "dice cannot be True"),
        ({"raises": "loose"}, "raises cannot be 'loose'.*free or strict"),
        (perudo.Rules(dice=0), "dice cannot be 0"),
    ],
)
def test_wrong_rules_are_refused(choice, complaint):
    with pytest.raises(UsageError, match=complaint):
        make_rules(PERUDO, choice)
