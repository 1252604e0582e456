"""`luck: adjusted` and `format: adaptive`, from the config to the report."""

import json
import shutil
import sqlite3
from contextlib import closing
from itertools import combinations

import pytest

from arena.errors import UsageError
from arena.house.luck import measure_luck
from arena.league.verify import problems_in, wrong_luck
from arena.reports import summarise, wording
from arena.runner.executors import open_executor
from arena.standings import Standings
from arena.store.archive import open_archive
from arena.store.writer import Writer
from tests.support import ROOT, Contest, arena, bot_source

pytestmark = pytest.mark.no_hosts

PIKO = [str(ROOT / "bots" / f"{name}.py") for name in ("thief", "gambler")]
ADAPTIVE = {"format": "adaptive", "prizes": 2, "margin": 60, "rules": {"dice": 2}}


def standings_of(folder):
    with open_archive(folder) as archive:
        standings = Standings.of(archive, archive.manifest.divisions[0])
        return standings.tally, standings.ratings


def notes_of(folder):
    with open_archive(folder) as archive:
        (division,) = summarise(archive).divisions
    return " ".join([*wording.division_notes(division), *wording.advice(division)])


def problems(folder):
    with open_archive(folder) as archive, open_executor(archive.submissions, 1) as executor:
        return [*problems_in(archive, id), *wrong_luck(archive, executor)]


def test_adjusting_reuses_the_matches_keeps_the_wins_and_narrows_the_intervals(contest):
    raw = contest.configure(["steady", *PIKO], 100, {"game": "pikopiko"}).play()
    _, before = standings_of(contest.results)
    assert "`luck: adjusted` would narrow" in notes_of(
        contest.results
    )  # steady and thief are close
    adjusted = contest.configure(["steady", *PIKO], 100, {"game": "pikopiko", "luck": "adjusted"})
    outcome = adjusted.play()
    assert (outcome.record(), outcome.manifest.reused) == (raw.record(), 150)
    for then, now in zip(before.bots, standings_of(contest.results)[1].bots, strict=True):
        assert now.high - now.low < 0.75 * (then.high - then.low)
        assert then.low < now.elo < then.high
    assert "would narrow" not in notes_of(contest.results)
    assert "The dice favoured" in arena("replay", contest.results, outcome.matches[0].id).stdout


@pytest.mark.parametrize("score", ["places", "wins"])
def test_each_bot_is_given_the_luck_of_the_seats_that_it_sat_in(contest, score):
    contest.add("quitter.py", bot_source("assert view.dice[0] < 5"))
    table = {"players": 3, "luck": "adjusted", "score": score}
    matches = contest.configure(matches=12, division=table).play().matches
    assert any(match.faults for match in matches)
    tally, _ = standings_of(contest.results)
    for deal, found in enumerate(tally.results.luck):
        own, names = matches[3 * deal : 3 * deal + 3], matches[3 * deal].bots
        luck = measure_luck(own[0].game, own[0].rules, 3, [match.events() for match in own])
        seats = [[match.bots.index(name) for name in names] for match in own]
        if score == "wins":
            due = [sum(luck.wins[n, seats[n][a]] for n in range(3)) for a in range(3)]
        else:
            due = [
                sum(luck.pairs[n, seats[n][a], seats[n][b]] for n in range(3))
                for a, b in combinations(range(3), 2)
            ]
        assert found.tolist() == pytest.approx(due, abs=1e-4) and any(due)


@pytest.mark.slow
def test_compare_needs_fewer_deals_with_the_luck_taken_out():
    def compare(*more):
        options = ["--rules", "short", "--seed", 2, "--margin", 50, "--workers", 1, "--json", *more]
        return json.loads(
            arena("compare", PIKO[0], "steady", "--game", "pikopiko", *options).stdout
        )

    raw, adjusted = compare(), compare("--luck", "adjusted")
    assert raw["verdict"] == adjusted["verdict"] == "equal"
    assert adjusted["matches"] < raw["matches"]


def test_a_game_with_no_measure_of_luck_says_so(contest, monkeypatch):
    monkeypatch.setattr("arena.house.luck.VERSIONS", {})
    with pytest.raises(UsageError, match=r"league.yaml:\d+: Perudo has no measure of luck"):
        contest.configure(["random", "steady"], division={"luck": "adjusted"}).play()


def field(contest):
    top = "from arena.house import steady"
    for number, careless in enumerate((0.15, 0.4, 0.5, 0.6, 0.7)):
        act = f"if self.rng.random() >= {careless}: return steady.SteadyPerudo.act(self, view)"
        contest.add(f"bot{number}.py", bot_source(act, top))
    return contest.configure(matches=3000, division=ADAPTIVE | {"luck": "adjusted"})


@pytest.fixture(scope="module")
def adaptive(tmp_path_factory):
    contest = field(Contest(tmp_path_factory.mktemp("adaptive")))
    return contest.results, contest.play()


def test_an_adaptive_league_plays_the_contenders_most_and_stops_when_settled(adaptive):
    folder, outcome = adaptive
    tally, ratings = standings_of(folder)
    lines = dict(zip(tally.names, ratings.bots, strict=True))
    assert outcome.manifest.divisions[0].settled and len(outcome.matches) < 7 * 3000 / 4
    assert (lines["steady"].rank, lines["bot0"].rank) == (1, 2)
    assert lines["bot0"].matches > lines["random"].matches > 0
    assert "settled the top 2 places to within 60 Elo: steady and bot0" in notes_of(folder)
    assert not problems(folder)


@pytest.mark.slow
def test_it_gives_one_digest_for_any_workers_and_across_a_kill(adaptive, contest, monkeypatch):
    class Killed(BaseException):
        pass

    def die(store, version, luck):
        monkeypatch.undo()
        raise Killed

    monkeypatch.setattr(Writer, "add_luck", die)
    with pytest.raises(Killed):
        field(contest).play(batch=40)
    contest.play(workers=2, batch=90)
    assert standings_of(contest.results)[0].digest == standings_of(adaptive[0])[0].digest


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("UPDATE luck SET packed = zeroblob(12) WHERE lineup = 1 AND deal = 0", "luck of 1 deal"),
        ("DELETE FROM luck WHERE lineup = 1 AND deal = 0", "luck of 1 deal"),
        ("DELETE FROM schedule WHERE step = (SELECT max(step) FROM schedule)", "before its end"),
        ("DELETE FROM schedule WHERE position = (SELECT max(position) FROM schedule)", "is not"),
    ],
)
def test_verify_checks_the_adjustments_and_the_schedule(adaptive, tmp_path, statement, words):
    copy = shutil.copytree(adaptive[0], tmp_path / "copy")
    with closing(sqlite3.connect(copy / "matches.sqlite")) as store, store:
        assert store.execute(statement).rowcount
    assert words in " ".join(problems(copy))


@pytest.mark.no_hosts
@pytest.mark.parametrize(("players", "advised"), [(2, True), (4, False)])
def test_adjusting_is_advised_only_at_tables_where_it_was_measured_to_pay(
    contest, players, advised
):
    twins = [{"use": "steady", "name": f"twin {n}"} for n in range(4)]
    contest.configure(twins, 12, {"players": players}).play()
    assert ("`luck: adjusted`" in notes_of(contest.results)) == advised
