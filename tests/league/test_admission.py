"""Broken entries are excluded with the reason and the cure, and the league goes on."""

import pytest

from arena.errors import UsageError
from tests.support import Contest, bot_source

SOUND = bot_source()
BROKEN = {
    "syntax": ("x = 1\ny = 2\ndef f(:\n", "SyntaxError in syntax.py, line 3"),
    "missing": (bot_source(top="import nonesuch"), "line 4: No module named 'nonesuch'. Use only"),
    "hookless": (SOUND[: SOUND.index("@hookimpl")], "no arena_bots() hook"),
    "misspelt": (
        SOUND.replace("arena_bots", "arena_bot"),
        "line 11 is not a hook that Arena knows",
    ),
    "unmarked": (SOUND.replace("@hookimpl\n", ""), "Put `@hookimpl` on the line above"),
    "instance": (SOUND.replace("[Entry]", "[Entry()]"), "with no () after"),
    "unrelated": (SOUND.replace("Entry(Bot)", "Entry"), "Write `class Entry(Bot):`"),
    "selfless": (SOUND.replace("self, view", "view"), "Define it as `def act(self, view):`"),
    "bracketless": (bot_source("return perudo.Challenge"), "Add brackets"),
    "bare": (SOUND.replace("[Entry]", "Entry"), "Return a list of classes"),
    "two": (SOUND.replace("[Entry]", "[Entry, type('B', (Entry,), {})]"), "both play perudo"),
    "gameless": (SOUND.replace("game =", "gmae ="), "names no game"),
    "wrong-game": (bot_source(game="perudoo"), "Did you mean 'perudo'?"),
    "actless": (SOUND.replace("def act", "def play"), "Give it an act(self, view)"),
    "endless": (bot_source(top="while True: pass"), "more than 0.5 s to start"),
    "asleep": (bot_source(top="time.sleep(99)"), "while starting"),
    "exits": (bot_source(top="os._exit(0)"), "exited with status 0"),
    "asks": (bot_source(top="input()"), "no keyboard"),
    "always-raises": (bot_source("[][1]"), "all 12 qualifying matches (error). IndexError in"),
    "always-loops": (bot_source("while True: pass"), "all 4 qualifying matches (timeout)"),
    "empty": ("", "no arena_bots() hook"),
    "binary": ("\0\1\2", "plain text in UTF-8"),
    "hider/bot": (bot_source(top="import random; random.choice"), "rename your random.py"),
}


@pytest.fixture(scope="module")
def outcome(tmp_path_factory):
    contest = Contest(tmp_path_factory.mktemp("admission"))
    for name, (source, _) in BROKEN.items():
        contest.add(f"{name}.py", source)
    contest.add("hider/random.py", "")
    contest.add("sound.py", bot_source(more="def __init__(self, limit=1): pass", game="Dudo"))
    contest.add("elsewhere.py", bot_source(game="pikopiko"))
    typo = {"use": "bots/sound.py", "name": "typo", "params": {"limt": 2}}
    limits = {"startup_seconds": 0.5, "move_seconds": 0.1}
    return contest.configure(["steady", "bots/*", typo], 10, limits=limits).play(workers=2)


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_entry_is_told_why(outcome, name):
    assert BROKEN[name][1] in outcome.excluded[name.removesuffix("/bot")]


def test_a_wrong_parameter_gets_the_right_one(outcome):
    assert "Did you mean 'limit'?" in outcome.excluded["typo"]


def test_the_others_play(outcome):
    assert {frozenset(match.bots) for match in outcome.matches} == {frozenset({"sound", "steady"})}
    assert outcome.excluded.keys() == {name.removesuffix("/bot") for name in (*BROKEN, "typo")}
    assert "elsewhere plays only pikopiko, which no division here has." in outcome.manifest.notes


def test_a_bot_that_fails_at_one_table_size_plays_the_others(contest):
    contest.add("duellist.py", bot_source("assert len(view.dice_counts) == 2"))
    divisions = [{"game": "perudo", "players": n, "matches_per_bot": 4} for n in (2, 3)]
    manifest = contest.configure(divisions=divisions).play().manifest
    assert [(out.bot, out.division) for out in manifest.excluded] == [("duellist", "perudo-3p")]
    assert [len(division.entrants) for division in manifest.divisions] == [3, 0]
    assert "perudo-3p is not played" in manifest.notes[0]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"division": {"players": 4}}, r"league.yaml:\d+: perudo-4p needs 4 entrants .* has 3"),
        ({"division": {"players": 3}}, r"league.yaml:\d+: .* that play perudo, and has 2"),
        ({"anchor": "stedy"}, r"league.yaml:1: the anchor 'stedy' .* Did you mean 'steady'"),
        ({"division": {"format": "gauntlet", "opponents": ["tiles"]}}, "does not play perudo"),
        (
            {"division": {"players": 3, "format": "gauntlet", "opponents": ["steady"]}},
            "has 1. List more `opponents`",
        ),
        ({"bots": ["random, steady"]}, r"put \[ \] round them"),
    ],
)
def test_the_organisers_own_mistakes_stop_the_league(contest, keys, message):
    contest.add("tiles.py", bot_source(game="pikopiko"))
    with pytest.raises(UsageError, match=message):
        contest.configure(**keys).play()


def test_a_folder_that_becomes_several_entrants_is_pointed_out(contest):
    contest.add("max/first.py", bot_source())
    contest.add("max/final.py", bot_source("pass"))
    (note,) = contest.configure(matches=2).play().manifest.notes
    assert note.startswith("The folder 'max' holds several bots")
