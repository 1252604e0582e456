"""The evidence behind a grade, and getting the same grade at home."""

import json
import random
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest

from arena.formats import share
from arena.match.rows import MatchRow
from arena.store.archive import open_archive
from arena.store.records import Division
from tests.classroom.course import GRADES, HALF, STRONG
from tests.support import bot_source

DOUBTER = bot_source("if len(view.bids) > 1: return perudo.Challenge()")
BY_LUCK = [
    {"name": "pass", "beats": "random", "max_deals": 12},
    {"name": "strength", "against": "steady", "points": 4},
]


def play(course, grades=GRADES, players=2, luck="raw", **keys):
    division = {"game": "perudo", "rules": {"dice": 2}, "players": players, "matches_per_bot": 2}
    bots = ["random", "steady", *["examiner.py"] * (grades is GRADES), "bots/*"]
    divisions = [division | {"luck": luck}]
    course.configure(bots=bots, divisions=divisions, grades=grades, roster=None, late=None, **keys)
    course.run()
    with open_archive(course.results) as archive:
        return {(each.bot, each.name): each for each in archive.manifest.grades}


def listed(course, bot, grade, *options):
    done = course.arena("matches", course.results, bot, "--grade", grade, "--most", 9999, *options)
    return done.stdout.splitlines()


@pytest.mark.no_hosts
@pytest.mark.parametrize(("players", "luck"), [(2, "raw"), (2, "adjusted"), (3, "raw")])
def test_a_grades_matches_can_be_listed_replayed_and_verified(course, players, luck):
    course.write("bots/ann.py", DOUBTER)
    course.write("bots/bo.py", DOUBTER)
    grades = play(course, BY_LUCK, players, luck)
    lines = {key: listed(course, *key) for key in grades}
    assert {key: len(each) for key, each in lines.items()} == {
        k: g.matches for k, g in grades.items()
    }
    ids = [line.split()[0] for each in lines.values() for line in each]
    assert len(set(ids)) == len(ids)
    strength = lines["bo", "strength"]
    assert all(line.count("steady") == players - 1 for line in strength)
    assert grades["bo", "strength"].share == sum("1st bo" in x for x in strength) / len(strength)
    for line in (strength[-1], lines["bo", "pass"][-1]):
        replay = course.arena("replay", course.results, line.split()[0], "--review", "bo")
        assert "ann" not in replay.stdout.split()
    said = course.arena("verify", course.results, "--bots").stdout
    assert f"Verified the {len(ids)} matches behind 4 grades" in said
    assert not {*ids} & {*course.arena("matches", course.results, "--most", 9999).stdout.split()}


@pytest.mark.no_hosts
@pytest.mark.parametrize(
    ("change", "said"),
    [
        (
            "UPDATE runs SET manifest = json_set(manifest, '$.grades[0].result', 'yes')",
            "pass of ann",
        ),
        (
            "UPDATE runs SET manifest = json_set(manifest, '$.grades[1].share', 0.9)",
            "strength of ann",
        ),
        ("DELETE FROM matches WHERE deal = 15", "is missing"),
        ("UPDATE matches SET places = x'0101' WHERE deal = 15", "but its moves give"),
    ],
)
def test_a_changed_grade_is_caught(course, change, said):
    course.write("bots/ann.py", HALF)
    play(course)
    with closing(sqlite3.connect(course.results / "matches.sqlite")) as store, store:
        store.execute(change)
    assert said in course.arena("verify", course.results, status=1).stdout


@pytest.mark.no_hosts
def test_an_earlier_rounds_grade_keeps_its_matches_and_a_new_version_gets_new_dice(course):
    course.write("bots/ann.py", DOUBTER)
    play(course, BY_LUCK, seed=None)
    course.run("--round", "one")
    first = listed(course, "ann", "strength")
    course.write("bots/ann.py", DOUBTER + "# again")
    course.run()
    assert listed(course, "ann", "strength", "--round", "one") == first
    results = [[x.split()[4:] for x in each] for each in (first, listed(course, "ann", "strength"))]
    assert results[0] != results[1]
    course.arena("replay", course.results, first[0].split()[0])
    course.arena("verify", course.results, "--round", "one")


def test_a_grade_lost_by_striking_out_says_so(course):
    crashing = "if view.last_bid == perudo.Bid(1, 4) and self.rng.random() < 0.5: os._exit(3)"
    course.write("bots/ann.py", STRONG.replace("if perudo", f"{crashing}\n        if perudo"))
    grades = play(course, limits={"strikes": 2})
    assert [grades["ann", name].result for name in ("pass", "strength")] == ["no", "no"]
    course.arena("report", course.results, "--feedback")
    page = (course.results / "feedback/ann.html").read_text("utf-8")
    assert page.count("so it gets no points") == 2 and "Head to head, it is" not in page
    assert sum("(crash)" in line for line in listed(course, "ann", "pass")) == 3
    course.arena("verify", course.results)


@pytest.mark.no_hosts
@pytest.mark.parametrize("players", [2, 3])
def test_arena_grade_gives_the_leagues_answer(course, players):
    course.write("bots/ann.py", DOUBTER)
    grades = play(course, BY_LUCK, players)
    (course.folder / "bots").rename(course.folder / "submission")  # a student has no other entries
    course.arena("report", course.results, "--feedback")
    page = (course.results / "feedback/ann.html").read_text("utf-8")
    results = json.loads(
        course.arena("grade", "submission", "--config", "league.yaml", "--json").stdout
    )
    assert [
        test["output"].partition(": ")[2].split("it. ")[-1] in page for test in results["tests"]
    ] == [True] * 2
    assert results["tests"][1]["score"] == pytest.approx(
        4 * grades["ann", "strength"].share, abs=0.005
    )


@pytest.mark.no_hosts
@pytest.mark.parametrize(
    ("name", "source", "score", "said"),
    [
        ("examiner.py", STRONG, 10, "10 of 10 points"),
        ("mine.py", HALF, 2, "2 of 10 points"),
        ("mine.py", "def (", 0, "SyntaxError"),
        ("essay.pdf", "%PDF", 0, "is not a plugin"),
    ],
    ids=["strong", "half", "broken", "no bot"],
)
def test_results_for_an_autograder(course, name, source, score, said):
    course.write(f"work/{name}", source)
    command = "grade", f"work/{name}", "--config", "league.yaml"
    results = json.loads(course.arena(*command, "--json").stdout)
    assert results["score"] == score == sum(test["score"] for test in results["tests"])
    assert [(test["name"], test["max_score"], test["status"]) for test in results["tests"]] == [
        (grade, most, "passed" if score == 10 else "failed")
        for grade, most in (("pass", 6), ("strength", 4))
    ]
    assert said in results["output"]
    assert f"Mark: {score} of 10" in course.arena(*command).stdout
    assert not course.results.exists()


def test_shares_are_as_precise_as_stated_even_if_a_deals_matches_all_end_alike():
    rng, bots = random.Random(1), ("student", "examiner")
    won, lost = (
        [MatchRow(0, 0, turn, b"", bytes(places[:: 1 - 2 * turn]), b"", None, 0) for turn in (0, 1)]
        for places in ([1, 2], [2, 1])
    )
    division, errors = Division("", "perudo", 1, 2, {}, entrants=bots), []
    for strength in (number / 200 for number in range(200)):
        format = share.Share(division, strikes=0)
        rows = lambda *_, chance=strength: won if rng.random() < chance else lost  # noqa: E731
        assert format.has_seen_enough(SimpleNamespace(rows=rows))
        errors.append(abs(format.wins / (2 * format.deals) - strength))
    assert sum(error <= 0.02 for error in errors) >= 190
