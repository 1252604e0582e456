import json
import random
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import choice

import numpy as np
import pytest

from arena import Bot, load_bot, play_match, run_league
from arena.errors import ArenaError, UsageError
from arena.games import IllegalMove, perudo
from tests.support import ROOT, bot_source


class Chancer(Bot):
    game = "perudo"

    def __init__(self, pick=lambda bot, moves: bot.rng.choice(moves)):
        self.pick = pick

    def act(self, view):
        return self.pick(self, view.legal_actions)


def chancer(pick):
    return Chancer, {"pick": pick}


def python(code, cwd=None):
    done = subprocess.run([sys.executable, *code], cwd=cwd, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_importing_arena_loads_none_of_the_api():
    code = "import sys, arena; print(*sys.modules); assert 'play_match' in dir(arena)"
    assert not {"arena.api", "arena.games", "msgspec", "numpy"} & set(python(["-c", code]).split())


def test_the_places_follow_from_the_events():
    for seed in range(10):
        result = play_match("Liar's Dice", [Chancer, "steady", "random"], seed=seed)
        reveals = [event for event in result.events if event.type == "reveal"]
        out = [event.loser for event in reveals if len(event.dice[event.loser]) == 1]
        assert [result.places[seat] for seat in out] == [3, 2]


@pytest.mark.parametrize(
    "pick",
    [
        lambda bot, moves: bot.rng.choice(moves),
        lambda bot, moves: random.choice(moves),
        lambda bot, moves: choice(moves),
        lambda bot, moves: moves[np.random.randint(len(moves))],
    ],
)
def test_a_seed_fixes_the_match_and_leaves_the_callers_generators_alone(pick):
    def play(seed):
        return play_match("perudo", [chancer(pick)] * 2, seed=seed)

    random.seed(5), np.random.seed(5)
    first = play(1)
    assert random.random() == random.Random(5).random()
    assert np.random.random() == np.random.RandomState(5).random()
    assert play(1) == first != play(2)
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(play, [1] * 8)) == [first] * 8


def test_the_dice_do_not_depend_on_who_plays():
    tables = ["steady", "random"], ["random", Chancer]
    one, other = (play_match("perudo", table, seed="x").events[0] for table in tables)
    assert one.dice == other.dice


def test_a_bot_is_told_every_public_event_and_then_the_places():
    told = []

    class Listener(Chancer):
        observe = finish = staticmethod(told.append)

    result = play_match("perudo", ["steady", Listener], rules={"dice": 2})
    assert told == [*(event for event in result.events if event.type != "round"), result.places]
    assert [len(cup) for cup in result.events[0].dice] == [2, 2]


@pytest.mark.parametrize(
    ("pick", "error", "words"),
    [
        (lambda *_: 1 / 0, ZeroDivisionError, "division by zero"),
        (lambda *_: perudo.Challenge(), IllegalMove, r"seat 0 played Challenge\(\). The opener"),
        (lambda *_: None, IllegalMove, "It returned None"),
    ],
)
def test_a_fault_reaches_the_caller(pick, error, words):
    original = random.random
    with pytest.raises(error, match=words):
        play_match("perudo", [chancer(pick), "random"])
    assert random.random is original


@pytest.mark.parametrize(
    ("game", "bots", "words"),
    [
        ("perudo", ["steady"], "takes 2 to 6 players"),
        ("perudo", "steady", "a list of bots"),
        ("perdo", ["steady"] * 2, "Did you mean 'perudo'"),
        ("perudo", ["stedy"] * 2, "Did you mean 'steady'"),
        ("perudo", [Chancer(), "random"], r"with no \(\) after it"),
        ("pikopiko", [Chancer, "random"], "Chancer plays perudo"),
        ("perudo", [(Chancer, {"pik": 1}), "random"], "Did you mean 'pick'"),
    ],
)
def test_a_wrong_call_says_the_cure(game, bots, words):
    with pytest.raises(UsageError, match=words):
        play_match(game, bots)


def test_a_loaded_bot_can_be_asked_for_a_move():
    absurd = perudo.position([2, 2, 3, 3, 4], bids=[(9, 6)])
    assert load_bot("expert", "Dudo")().act(absurd) == perudo.Challenge()
    doubter = load_bot(ROOT / "bots" / "doubter.py", "perudo")
    assert doubter().act(absurd) == perudo.Challenge()
    tables = (
        [(doubter, {"limit": 0.5}), "steady"],
        [(ROOT / "bots/doubter.py", {"limit": 0.5}), "steady"],
    )
    assert play_match("perudo", tables[0]) == play_match("perudo", tables[1])
    with pytest.raises(UsageError, match="doubter plays perudo, not pikopiko"):
        load_bot(ROOT / "bots" / "doubter.py", "pikopiko")
    with pytest.raises(UsageError, match="is a program"):
        load_bot(ROOT / "examples" / "counter", "perudo")


def test_folders_keep_their_own_modules_and_files_and_leave_the_callers_alone(contest):
    act = """
        import json
        return perudo.Challenge() if view.bids else perudo.Bid(int(open("n").read()), json.FACE)
    """
    for name, quantity, face in (("one", 1, 3), ("other", 2, 5)):
        contest.add(f"{name}/bot.py", bot_source(act))
        contest.add(f"{name}/json.py", f"FACE = {face}")
        contest.add(f"{name}/n", str(quantity))
    before = sys.path[:], Path.cwd()
    events = play_match("perudo", [contest.bots / "one", str(contest.bots / "other")]).events
    bids = {(event.seat, event.quantity, event.face) for event in events if event.type == "bid"}
    assert bids == {(0, 1, 3), (1, 2, 5)}
    assert (sys.path, Path.cwd()) == before and sys.modules["json"] is json

    contest.add("one/json.py", "FACE = 6")
    assert load_bot(contest.bots / "one", "perudo")().act(perudo.position([1])).face == 6
    with pytest.raises(ArenaError, match=r"broken does not load.*ZeroDivisionError"):
        load_bot(contest.add("broken.py", bot_source(top="1 / 0")), "perudo")


def test_a_league_gives_the_reports_ranking_and_warns_of_exclusions(contest):
    contest.add("mine.py", bot_source())
    contest.add("broken.py", "def (")
    contest.configure(matches=20)
    with pytest.warns(UserWarning, match="broken.*SyntaxError"):
        records = run_league(str(contest.config), out=contest.results, workers=1, seed=3)
    report = contest.report()
    assert report["seed"] == "3"
    ranking = report["divisions"][0]["ranking"]
    assert records == [{"division": "perudo-2p", **line} for line in ranking]
    assert records[0]["bot"] == "steady"


@pytest.mark.filterwarnings("ignore")
def test_a_league_that_rates_nobody_is_an_error(contest):
    contest.add("broken.py", "def (")
    contest.configure(["steady", "bots/*"])
    with pytest.raises(ArenaError, match="too few bots"):
        run_league(contest.config, out=contest.results, workers=1)


@pytest.mark.parametrize("wrong", [{"workers": 0}, {"workers": "2"}, {"seed": " "}])
def test_wrong_options_are_refused(contest, wrong):
    with pytest.raises(UsageError, match=next(iter(wrong))):
        run_league(contest.configure().config, **wrong)


def test_a_league_runs_from_an_unguarded_script_a_thread_and_an_event_loop(contest):
    contest.configure(["steady", "random"], matches=10)
    script = """
        import asyncio, json
        from concurrent.futures import ThreadPoolExecutor
        from arena import run_league

        async def notebook_cell():
            return run_league("league.yaml", out="loop", workers=1)

        with ThreadPoolExecutor() as threads:
            threaded = threads.submit(run_league, "league.yaml", workers=2).result()
        for records in (threaded, asyncio.run(notebook_cell())):
            print(json.dumps([(row["bot"], row["matches"], row["wins"]) for row in records]))
    """
    (contest.folder / "script.py").write_text(textwrap.dedent(script), encoding="utf-8")
    threaded, looped = map(json.loads, python(["script.py"], contest.folder).splitlines())
    assert threaded == looped
    assert [row[:2] for row in threaded] == [["steady", 10], ["random", 10]]
    assert (contest.folder / "results" / "league" / "report.html").is_file()
