import random
from collections import Counter

import pytest

from arena.errors import ArenaError, UsageError
from arena.formats.compare import Compare
from arena.hosting.pool import Conditions, HostPool
from arena.kit.compare import words
from arena.kit.compare.matchup import MatchupArguments, prepare
from arena.kit.compare.run import comparisons
from arena.match import Limits
from arena.rating import SequentialTest
from arena.runner.workers import Inline
from arena.store.records import Division
from tests.support import bot_source

pytestmark = pytest.mark.no_hosts

SHORT = "dice=1"


@pytest.fixture(scope="module")
def pool(tmp_path_factory):
    with HostPool(tmp_path_factory.mktemp("frozen") / "submissions") as pool:
        yield pool


def seat(pool, new, old, new_params=(), strikes=25, **more):
    more = MatchupArguments(str(new), str(old), dict(new_params), {}, **{"game": "perudo"} | more)
    return prepare(more, pool, Conditions(Limits(strikes=strikes), confined=False))


def result(pool, contest, seed="1", deals=20_000, margin=10, workers=1, **more):
    test = SequentialTest(margin, deals)
    *_, last = comparisons(contest, pool.submissions, seed, test, workers, **more)
    return last


def test_the_stronger_bot_is_better_and_the_weaker_is_worse_by_as_much(pool):
    better = result(pool, seat(pool, "steady", "random"), margin=50)
    worse = result(pool, seat(pool, "random", "steady"), margin=50)
    assert (better.verdict, worse.verdict) == ("better", "worse")
    assert better.estimate.low > 0
    assert better.estimate.low == pytest.approx(-worse.estimate.high)


@pytest.mark.parametrize("players", [2, 4])
def test_a_bot_against_itself_is_exactly_level_at_any_table(pool, players):
    contest = seat(pool, "random", "random", players=players, rules=SHORT)
    standing = result(pool, contest, margin=50)
    assert (standing.verdict, standing.estimate.elo) == ("equal", 0)
    assert standing.deals < 60
    assert standing.scores[1] == standing.scores[0] > 0


def test_only_the_seed_changes_the_result(pool, contest):
    last = contest.add("last.py", bot_source("return view.legal_actions[-1]"))
    table = seat(pool, last, "random", players=3, rules=SHORT)
    expected = result(pool, table, deals=40)
    assert result(pool, table, deals=40, workers=2, batch=20) == expected
    assert result(pool, table, deals=40, seed="2").scores != expected.scores


def test_matches_count_in_seed_order_whatever_the_order_of_completion(pool, monkeypatch):
    class Shuffling(Inline):
        def run(self, tasks):
            done = list(super().run(tasks))
            random.Random(1).shuffle(done)
            return iter(done)

    contest = seat(pool, "steady", "random", rules=SHORT)
    expected = result(pool, contest, margin=60)
    monkeypatch.setattr("arena.runner.executors.Inline", Shuffling)
    assert result(pool, contest, margin=60, batch=6) == expected
    assert expected.verdict == "better" and set(expected.scores) == {0, 1}


def test_the_two_sit_at_every_distance_and_meet_the_whole_field(pool):
    contest = seat(pool, "random", "random", players=4, field=["random", "steady", "random"])
    roles = tuple(bot.name for bot in contest.entrants)
    division = Division("", "perudo", 1, 4, {}, entrants=roles)
    deals = Compare(division, "1", SequentialTest(), 25)
    lineups = [deals.lineups(deal)[0] for deal in range(600)]
    distances = Counter(lineup.index("old") for lineup in lineups)
    sat = Counter(role for lineup in lineups for role in lineup)
    assert all(150 < distances[distance] < 250 for distance in (1, 2, 3))
    assert all(350 < sat[f"field {number}"] < 450 for number in range(3))


def test_no_host_meets_the_same_dice_twice(pool, contest):
    init = """
        def __init__(self):
            seed = self.rng.random()
            assert seed not in SEEN
            SEEN.add(seed)
    """
    wary = contest.add("wary.py", bot_source(top="SEEN = set()", more=init))
    table = seat(pool, wary, wary, players=4, field=[str(wary)], rules=SHORT)
    standing = result(pool, table, deals=6)
    assert (standing.matches, standing.faults, standing.verdict) == (48, {}, "undecided")


def test_forfeits_are_counted_and_explained(pool, contest):
    table = seat(pool, contest.add("new.py", bot_source("if view.seat: 1 / 0")), "random")
    standing = result(pool, table, deals=20)
    assert standing.faults == {("new", "error"): 20}
    assert words.faults(table, standing)[:2] == [
        "new forfeited 20 of 40 matches (error: 20).",
        "  The first: ZeroDivisionError in new.py, line 8: division by zero",
    ]


def test_a_bot_that_keeps_crashing_ends_the_comparison_and_is_worse(pool, contest):
    table = seat(pool, contest.add("new.py", bot_source("os._exit(1)")), "random")
    standing = result(pool, table)
    assert (standing.verdict, standing.matches, standing.struck_out) == ("worse", 26, "new")
    assert "more than 25 strikes" in " ".join(words.faults(table, standing))


def test_bots_with_one_name_are_told_apart(pool, contest, monkeypatch):
    monkeypatch.chdir(contest.bots)
    for folder in "ab":
        contest.add(f"{folder}/x.py", bot_source(more=f"def __init__(self, k={folder!r}): pass"))
    assert seat(pool, "a/x.py", "b/x.py", game=None).labels == {"new": "a/x.py", "old": "b/x.py"}
    assert seat(pool, "a/x.py", "a/x.py", {"k": 2}).labels == {"new": "x(k=2)", "old": "x"}


@pytest.mark.parametrize(
    ("more", "said"),
    [
        ({"game": None}, "Add --game perudo or --game pikopiko"),
        ({"players": 7}, "Set --players from 2 to 6"),
        ({"players": 2, "field": ["steady"]}, "no seat for --field"),
        ({"new_params": {"depth": 1}}, "It takes no parameters"),
    ],
)
def test_a_wrong_call_has_its_cure(pool, more, said):
    with pytest.raises(UsageError, match=said):
        seat(pool, "steady", "random", **more)


def test_a_bot_that_cannot_take_part_is_named(pool, contest):
    with pytest.raises(UsageError, match="tiles does not play perudo"):
        seat(pool, contest.add("tiles.py", bot_source(game="pikopiko")), "random")
    with pytest.raises(ArenaError, match=r"broken does not load\. SyntaxError") as failure:
        seat(pool, "random", contest.add("broken.py", "def ("))
    assert failure.value.exit_status == 1
