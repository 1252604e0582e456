"""`compare` and `tune` under a league's conditions, and keeping a comparison's matches."""

import json
import re
import shlex

import pytest

from arena.config import read_config
from arena.reports.figures import compare_command
from tests.support import arena, bot_source

FEW = "--max-deals", 2, "--seed", 1
DIVISIONS = [
    {"game": "perudo", "rules": {"dice": 2}},
    {"game": "perudo", "players": 3, "name": "big table", "rules": {"dice": 1}},
    {"game": "pikopiko", "rules": {"max_turns": 2}},
]
TIMED = "def __init__(self, least=0, spare=0): assert self.seconds_left > least"


@pytest.fixture
def home(contest):
    contest.add("mine.py", bot_source("assert view.rules.dice < 3", more=TIMED))
    contest.add("piko.py", bot_source(game="pikopiko"))
    teacher = {"use": "bots/mine.py", "name": "teacher", "params": {"least": 20}}
    bots = ["absent/*", teacher]
    contest.configure(bots, divisions=DIVISIONS, limits={"match_seconds": 30})
    contest.arena = lambda *words, **more: arena(*words, cwd=contest.folder, **more)
    return contest


@pytest.mark.no_hosts
def test_the_command_that_a_page_suggests_has_the_leagues_table_limits_and_bots(home):
    division = read_config(home.config).divisions[1]
    command = shlex.split(compare_command("teacher", "steady", division, "league.yaml"))
    said = home.arena(*command[1:], *FEW).stdout
    assert re.search(r"teacher\(least=20\) against steady at Perudo \(.*dice.*\), 3 players", said)
    assert "forfeit" not in said
    plain = home.arena("compare", "mine", "steady", "--new-params", "least=20", *FEW).stdout
    assert "forfeited 4 of 4" in plain


@pytest.mark.no_hosts
def test_the_only_division_that_fits_needs_no_name(home):
    under = "--config", "league.yaml", *FEW
    assert "Piko Piko" in home.arena("compare", "piko", "random", *under).stdout
    assert "2 players" in home.arena("compare", "mine", "random", "--players", 2, *under).stdout


@pytest.mark.no_hosts
@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("--config league.yaml", "Add --division perudo-2p or --division 'big table'."),
        ("--config league.yaml --division perudo2p", "Did you mean 'perudo-2p'?"),
        ("--config league.yaml --division pikopiko-2p", "does not play pikopiko"),
        ("--config league.yaml --division perudo-2p --players 3", "Remove --game and --players"),
        ("--config league.yaml --rules classic", "Remove --rules"),
        ("--division perudo-2p", "Add --config"),
    ],
)
def test_a_wrong_choice_of_division_is_explained(home, options, said):
    assert said in home.arena("compare", "mine", "random", *options.split(), status=2).stderr


@pytest.mark.no_hosts
def test_tuning_starts_from_the_configs_params_at_its_table(home):
    under = "--config", "league.yaml", "--division", "big table", "--against", "random"
    done = home.arena("tune", "teacher", "--param", "spare=0,1", "--matches", 200, "--json", *under)
    assert json.loads(done.stdout)["params"]["least"] == 20
    assert "3 players" in done.stderr
    assert "fault" not in done.stderr


def test_kept_matches_can_be_listed_reviewed_and_debugged(home):
    under = "--config", "league.yaml", "--division", "perudo-2p", "--out", "kept"
    for seed in (1, 2):
        said = home.arena("compare", "mine", "steady", "--max-deals", 6, "--seed", seed, *under)
        assert "arena matches kept new --lost" in said.stdout
    behind = int(re.search(r"behind in (\d+)", said.stdout)[1])
    lost = home.arena("matches", "kept", "new", "--lost").stdout.splitlines()
    assert len(lost) == behind > 0
    match = lost[0].split()[0]
    assert "new made" in home.arena("replay", "kept", match, "--review", "new").stdout
    assert "as stored" in home.arena("replay", "kept", match, "--debug", "bots/mine.py").stdout
    assert "the present code in" in home.arena("replay", "kept", match, "--debug", "new").stderr
    assert len(home.arena("export", "kept").stdout.splitlines()) == 12
    for command in ("report", "verify"):
        assert "are no league" in home.arena(command, "kept", status=2).stderr


@pytest.mark.no_hosts
def test_a_comparison_is_never_kept_among_other_things(contest):
    contest.configure(["random", "steady"], matches=2).play()
    for folder, said in ((contest.results, "a league's results"), (contest.folder, "other files")):
        done = arena("compare", "random", "steady", "--game", "perudo", "--out", folder, status=2)
        assert said in done.stderr
