import json
from collections import Counter
from random import Random

import pytest
import yaml

from arena.errors import ArenaError, UsageError
from arena.hosting.pool import Conditions, HostPool
from arena.kit.compare.matchup import MatchupArguments
from arena.lab.tuning import words
from arena.lab.tuning.page import write_page
from arena.lab.tuning.run import Retest, tune
from arena.lab.tuning.search import Search
from arena.lab.tuning.setup import set_up
from arena.lab.tuning.space import Choices, Range, read_space
from arena.match import Limits
from arena.runner import workers
from tests.support import arena, bot_source

PLAYER = bot_source(
    top="from arena.house.steady import SteadyPerudo",
    act="""
        assert self.mode != "<broken>", "it broke"
        if self.mode == "fatal":
            os._exit(1)
        if self.rng.random() < self.care:
            return SteadyPerudo.act(self, view)
    """,
    more="""
        def __init__(self, care=0.3, mode="sound", idle=0):
            self.care, self.mode = care, mode
    """,
)


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("x=0.2:0.6", Range(0.2, 0.6)),
        (" x = -3 : 8 ", Range(-3, 8)),
        ("x=1e-3:1:log", Range(0.001, 1, log=True)),
        ("x=a, b,a", Choices(("a", "b"))),
        ("x=1,2.5,true,'3','a:b=c',[1,2]", Choices((1, 2.5, True, "3", "a:b=c", [1, 2]))),
    ],
)
def test_a_param_is_read_as_typed(text, meant):
    assert repr(read_space([text])["x"]) == repr(meant)


@pytest.mark.parametrize(
    "texts",
    [
        *("x", "x=", "x=1", "x=2:1", "x=a:b", "x=1:2:3", "x=0:1:log", "x=0.2-0.6", "x=0,2:0,6"),
        *("x=1:2,y=3:4", "x=1:2 x=3:4", "x=[1,2"),
    ],
)
def test_a_wrong_param_is_refused(texts):
    with pytest.raises(UsageError, match="--param"):
        read_space(texts.split())


def searched(space, chance, seed="0", matches=16_000):
    """Against coins that fall with the given chance, in place of matches."""
    rng = Random(seed)

    def play(candidates, deals):
        for each in candidates:
            each.points += sum(
                rng.random() < chance(**each.params) for _ in range(2 * deals - each.matches)
            )
            each.matches = 2 * deals

    return Search(read_space(space), matches, 2).run(play, seed)


def test_the_search_finds_a_peak_within_its_budget_and_drops_the_weak_early():
    def chance(x, n, mode):
        return 0.7 - abs(x - 0.3) / 2 - abs(n - 7) / 40 - (mode != "b") / 10

    best, *others = searched(["x=0.0:1", "n=1:9", "mode=a,b,c"], chance)
    assert chance(**best.params) > 0.65
    assert [type(value) for value in best.params.values()] == [float, int, str]
    assert 15_000 < sum(each.matches for each in (best, *others)) <= 16_000
    assert sum(each.matches < best.matches / 10 for each in others) > len(others) / 2


@pytest.mark.parametrize(("space", "tried"), [("n=1:9", 9), ("n=1:12", 10), ("n=1:999:log", 10)])
def test_no_candidate_is_tried_twice(space, tried):
    candidates = searched([space], lambda n: 0.5, matches=1600)
    assert len({each.params["n"] for each in candidates}) == len(candidates) == tried


@pytest.mark.parametrize(("chance", "elo"), [(0.5, 0), (0.76, 200)])
def test_the_retest_neither_claims_too_much_nor_flatters(chance, elo):
    rng, leads = Random(0), []
    for _ in range(200):
        test = Retest(300)
        while not test.done:
            test.add(((rng.random() < chance) + (rng.random() < chance)) / 2)
        leads.append(test.estimate())
    assert sum(lead.low > elo for lead in leads) <= 0.05 * len(leads)
    assert sum(lead.elo for lead in leads) / len(leads) == pytest.approx(elo, abs=4)


@pytest.fixture
def tuning(contest, tmp_path):
    bot, store = str(contest.add("player.py", PLAYER)), tmp_path / "store" / "frozen"

    def run(*space, matches=300, workers=1, against=(), seed="1", adjusted=False, **table):
        request = MatchupArguments(bot, bot, {}, {}, rules="dice=2", **table)
        with HostPool(store) as pool:
            setup = set_up(
                request,
                against,
                read_space(space),
                pool,
                Conditions(Limits(), False),
                adjusted=adjusted,
            )
        return tune(setup, store, contest.results, matches, seed, workers, lambda *_: None)

    return run


def test_the_command_prints_params_and_a_retested_gain_and_writes_a_page(contest):
    contest.add("player.py", PLAYER)
    options = "--param", "care=0.0:1", "--matches", 500, "--rules", "dice=2", "--seed", 1
    done = arena("tune", "player", *options, "--workers", 1, "--json", cwd=contest.folder)
    found = json.loads(done.stdout)
    assert found["params"]["care"] > 0.7 and 450 < found["matches"] <= 500
    assert 0 < found["low"] < found["elo"]
    assert "Better" in done.stderr
    (pasted,) = (line for line in done.stderr.splitlines() if line.startswith("params:"))
    assert yaml.safe_load(pasted) == {"params": found["params"]}
    (page,) = (contest.results / "tune-player").iterdir()
    assert pasted in page.read_text(encoding="utf-8")


def test_a_candidate_that_faults_is_a_bad_candidate(tuning, tmp_path):
    tuned = tuning("mode=<broken>,fatal,sound")
    assert tuned.params == {"mode": "sound"}
    assert "No gain shown" in words.headline(tuned)
    assert "2 candidates faulted" in words.remarks(tuned)[0]
    write_page(tuned, page := tmp_path / "page.html")
    assert "it broke" in (html := page.read_text(encoding="utf-8")) and "<broken>" not in html
    with pytest.raises(ArenaError, match=r"Every candidate faulted.*it broke"):
        tuning("mode=<broken>", "idle=1,2")
    with pytest.raises(UsageError, match="Did you mean 'care'"):
        tuning("cre=1,2")


def test_candidates_share_their_dice_and_no_host_meets_any_twice(tuning, monkeypatch):
    met, play_unit = Counter(), workers.play_unit

    def watched(unit, pool):
        for some in unit.deals:
            met.update((some.hosts, bot, some.dice, n) for bot in some.bots for n in some.numbers)
        return play_unit(unit, pool)

    monkeypatch.setattr(workers, "play_unit", watched)
    tuned = tuning("idle=1,2", against=["random", "steady"], players=3)
    assert len({each.points for each in tuned.candidates}) == 1
    search = {key: count for key, count in met.items() if "candidate" in key[0]}
    assert set(search.values()) == {1}
    assert not {key[2] for key in search} & {key[2] for key in met.keys() - search}


def test_taking_the_luck_out_changes_the_scores_but_not_the_winner(tuning):
    raw, adjusted = (tuning("care=0,1", matches=200, adjusted=each) for each in (False, True))
    assert raw.params == adjusted.params == {"care": 1}
    assert 0 < abs(raw.candidates[0].score - adjusted.candidates[0].score) < 0.1
    assert raw.retest.scores == adjusted.retest.scores
    assert raw.retest.estimate != adjusted.retest.estimate


@pytest.mark.slow
def test_neither_an_interruption_nor_the_workers_change_the_result(tuning, monkeypatch):
    played, play_unit = [], workers.play_unit

    def interrupted(unit, pool):
        if sum(played) > 100 and 0 not in played:
            played.append(0)
            raise KeyboardInterrupt
        done = play_unit(unit, pool)
        played.append(len(done.rows))
        return done

    monkeypatch.setattr(workers, "play_unit", interrupted)
    with pytest.raises(KeyboardInterrupt):
        tuning("care=0.0:1", seed=None)
    resumed = tuning("care=0.0:1", seed=None)
    assert sum(played) == resumed.matches
    whole = tuning("care=0.0:1", seed=resumed.seed, workers=2)
    assert (whole.candidates, whole.retest) == (resumed.candidates, resumed.retest)
