import runpy
from pathlib import Path

import pytest

from arena import play_match
from arena.config import read_config
from arena.copying import forbidden
from arena.errors import UsageError
from arena.games.registry import find_game
from arena.games.values import plain
from arena.kit import scaffold
from arena.submissions import gather
from tests.pig.arena_pig import Pig
from tests.support import arena

GAMES = ["perudo", "pikopiko"]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def new_bot(name, game):
    (path,) = scaffold.start_bot(scaffold.bot_name(name), game)
    (kind,) = runpy.run_path(str(path))["arena_bots"]()
    return kind


def entrants(folder):
    field = gather(read_config(folder / scaffold.CONFIG), Path("results", "store"))
    assert not field.excluded
    return {entrant.name for entrant in field.entrants}


def share_won(game, bot, rival, deals):
    tables = enumerate([[bot, rival], [rival, bot]])
    won = [
        play_match(game, t, seed=s).places[seat] == 1 for seat, t in tables for s in range(deals)
    ]
    return sum(won) / len(won)


@pytest.mark.parametrize("game", GAMES)
def test_a_new_bot_is_far_above_random_and_below_steady(game):
    bot = new_bot("mine", find_game(game))
    assert share_won(game, bot, "random", 15) > 0.9
    assert 0.15 < share_won(game, bot, "steady", 100) < 0.43  # two standard errors below a half


@pytest.mark.parametrize("game", [find_game(name) for name in GAMES], ids=GAMES)
def test_a_new_bot_plays_every_table_and_its_comments_show_the_view(game):
    bot, views = new_bot("mine", game), []

    class Watched(bot):
        def act(self, view):
            views.append(view)
            return super().act(view)

    for rules in game.presets:
        for players in game.players:
            assert 1 in play_match(game.name, [Watched] * players, rules=rules).places
    source = Path("bots/mine.py").read_text(encoding="utf-8")
    unmentioned = {field for field in plain(views[0]) if f"# view.{field} " not in source}
    assert unmentioned <= {"out", "had_palifico"}


def test_a_game_from_outside_gets_a_starter_that_lists_its_view():
    bot = new_bot("oink", Pig())
    assert (bot.game, bot.__name__) == ("pig", "Oink")
    source = Path("bots/oink.py").read_text(encoding="utf-8")
    assert "view.scores\n" in source and "view.legal_actions\n" in source


@pytest.mark.parametrize(
    "name", ["my-bot_2", "bid", "none", "challenge", "2fast", "Zoë", "json", "test", "x²"]
)
def test_an_awkward_name_still_gives_a_working_entrant(name):
    scaffold.start_league(Path())
    assert 1 in play_match("perudo", [new_bot(name, find_game("perudo")), "steady"]).places
    assert name in entrants(Path())


@pytest.mark.parametrize("typed", ["mine.py", "bots/mine.py", "./bots/mine", " mine "])
def test_a_name_may_be_typed_as_its_file(typed):
    assert scaffold.bot_name(typed) == "mine"


@pytest.mark.parametrize(
    "name", ["", "../up", "a b", "a.b", "-x", "__init__", "conftest", "Steady", "nul", "x" * 41]
)
def test_a_name_that_could_not_be_entered_is_refused(name):
    with pytest.raises(UsageError):
        scaffold.bot_name(name)


def test_a_league_is_ready_before_any_bot_is_added():
    scaffold.start_league(Path("a", "b"))
    assert entrants(Path("a", "b")) == {"random", "steady", "example"}
    divisions = read_config(Path("a", "b") / scaffold.CONFIG).divisions
    assert sorted(division.game for division in divisions) == GAMES


def test_a_folder_that_has_bots_gets_no_example():
    new_bot("mine", find_game("perudo"))
    scaffold.start_league(Path())
    assert entrants(Path()) == {"random", "steady", "mine"}


@pytest.mark.parametrize(
    ("precious", "command"),
    [
        ("here/configs/league.yaml", "init here"),
        ("here/bots", "init here"),
        ("bots/mine.py", "new mine --game perudo"),
        ("bots/Mine/bot.py", "new mine --game perudo"),
        ("mine/pyproject.toml", "new mine --game perudo --package"),
    ],
)
def test_nothing_is_overwritten_or_half_written(precious, command):
    path = Path(precious)
    path.parent.mkdir(parents=True)
    path.write_bytes(b"precious")
    arena(*command.split(), status=2)
    assert {p: p.read_bytes() for p in Path().rglob("*") if p.is_file()} == {path: b"precious"}


def test_a_new_league_forbids_house_code_and_its_own_example_is_allowed():
    scaffold.start_league(Path("spring"))
    league, store = read_config("spring" / scaffold.CONFIG), Path("results", "store")
    assert league.house_code == "forbidden"
    assert forbidden(league, gather(league, store).entrants, store) == {}
