"""At a game with no dice, two bots that never vary play the same game again and again."""

import json
from types import MappingProxyType

import pytest

from arena import games
from arena.games.registry import all_games
from tests.support import arena, bot_source

pytestmark = pytest.mark.no_hosts


class Rules(games.Rules, frozen=True):
    pass


class Take(games.Action, frozen=True):
    count: int


class Took(games.Event, tag="take", frozen=True):
    seat: int


class View(games.View, frozen=True):
    seat: int
    rules: Rules
    heap: int

    @property
    def legal_actions(self):
        return Nim.actions[: self.heap]


class State:
    def __init__(self):
        self.heap, self.to_move, self.events, self.places = 10, 0, [], None

    def view(self):
        return View(self.to_move, Rules(), self.heap)

    def apply(self, action):
        self.heap -= action.count
        self.events.append(Took(seat := self.to_move))
        self.to_move = 1 - seat if self.heap else None
        self.places = None if self.heap else (1 + seat, 2 - seat)


class Nim(games.Game):
    """Take one or two from a heap. Whoever takes the last wins."""

    name = title = "nim"
    players = range(2, 3)
    presets = MappingProxyType({"standard": Rules()})
    view_type, event_types, actions = View, (Took,), (Take(1), Take(2))

    def start(self, rules, players, dice):
        return State()

    def fallback(self, view):
        return Take(1)


@pytest.fixture
def nim(contest, monkeypatch):
    monkeypatch.setitem(all_games(), "nim", Nim())
    contest.add("wise.py", bot_source("return view.legal_actions[view.heap % 3 == 2]", game="nim"))
    contest.add("greedy.py", bot_source("return view.legal_actions[-1]", game="nim"))
    return contest


def league(contest, bots, matches, **keys):
    contest.configure(bots, divisions=[{"game": "nim", "matches_per_bot": matches}], **keys)
    said = contest.run("--fresh").stdout
    lines = contest.report()["divisions"][0]["ranking"]
    return " ".join(said.split()), {line["bot"]: line for line in lines}


def test_a_league_rates_each_game_once_and_says_so(nim):
    _, once = league(nim, ["bots/*"], 2)
    said, often = league(nim, ["bots/*"], 268)
    assert (often["wise"]["matches"], often["wise"]["wins"]) == (268, 268)
    assert often["wise"]["elo"] == once["wise"]["elo"]
    assert (often["wise"]["low"], often["wise"]["high"]) == (None, None)
    assert "266 of the 268 matches repeat another move for move" in said
    assert "wise wins" not in said
    arena("verify", nim.results)


def test_games_that_recur_by_chance_all_count(nim):
    said, lines = league(nim, ["bots/wise.py", "random"], 200)
    assert "repeat" not in said
    assert lines["wise"]["low"] > 1500


def test_the_same_moves_on_other_dice_are_no_repeats(contest):
    rules = {"game": "perudo", "matches_per_bot": 40, "rules": {"dice": 1}}
    for name in ("a.py", "b.py"):
        contest.add(name, bot_source("return view.legal_actions[-bool(view.bids)]"))
    assert "repeat" not in contest.configure(["bots/*"], divisions=[rules]).run().stdout
    assert len({tuple(match.moves) for match in contest.play().matches}) == 1


def test_a_comparison_and_a_grade_claim_nothing_from_two_games(nim):
    done = arena("compare", "wise", "greedy", "--json", cwd=nim.folder)
    result = json.loads(done.stdout)
    assert (result["verdict"], result["low"], result["high"]) == ("undecided", None, None)
    assert "Only 2 of those matches count" in done.stderr
    assert "Better" in arena("compare", "wise", "random", "--seed", 1, cwd=nim.folder).stdout

    league(nim, ["bots/*"], 2, grades=[{"name": "pass", "beats": "greedy"}])
    behind = arena("matches", nim.results, "wise", "--grade", "pass")
    assert "repeat another move for move" in behind.stderr
    arena("verify", nim.results)
