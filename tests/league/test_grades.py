"""Grades, and the gradebook."""

import csv
import json

import pytest

from arena.errors import UsageError
from tests.support import arena, bot_source

pytestmark = pytest.mark.no_hosts

COPY = "from arena.house.steady import *"
SHORT = {"rules": {"dice": 2}}


def gradebook(contest):
    with (contest.results / "gradebook.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_every_student_has_a_row_and_ids_stay_out_of_the_store(contest):
    contest.add("Ann Lee.py", COPY)
    contest.add("Bo Khan.py", bot_source())
    contest.add("Cy Novak.py", "def (")
    roster = "id,name\n00731,Ann Lee\n00732,Bo Khan\n00733,Cy Novak\n00734,=Dev Silva\n"
    (contest.folder / "roster.csv").write_text(roster)
    grades = [{"name": "pass", "beats": "random"}, {"name": "top", "beats": "steady"}]
    contest.configure(["bots"], 4, SHORT, roster="roster.csv", grades=grades).run("--workers", 1)
    rows = gradebook(contest)
    assert list(rows[0])[:7] == ["id", "name", "bot", "status", "reason", "pass", "top"]
    assert [
        [row[key] for key in ("id", "name", "bot", "status", "pass", "top")] for row in rows
    ] == [
        ["00731", "Ann Lee", "Ann Lee", "played", "yes", "no"],
        ["00732", "Bo Khan", "Bo Khan", "played", "no", "no"],
        ["00733", "Cy Novak", "Cy Novak", "excluded", "no", "no"],
        ["00734", "'=Dev Silva", "", "missing", "no", "no"],
    ]
    assert "SyntaxError" in rows[2]["reason"]
    assert b"00731" not in (contest.results / "matches.sqlite").read_bytes()
    assert [line["bot"] for line in contest.report()["overall"]] == [
        "Ann Lee",
        "Bo Khan",
        "Cy Novak",
    ]


def test_namesakes_are_not_failed_for_an_entry_that_may_be_theirs(contest):
    for number in (1, 2):
        contest.add(f"Sam Park ({number}).py", COPY)
    (contest.folder / "roster.csv").write_text("id,name\n00731,Sam Park\n00732,Sam Park\n")
    keys = {"roster": "roster.csv", "grades": [{"name": "pass", "beats": "random", "max_deals": 2}]}
    said = contest.configure(["bots"], 2, SHORT, **keys).run("--workers", 1).stdout
    assert [(row["pass"], "namesake" in row["reason"]) for row in gradebook(contest)] == [
        ("undecided", True)
    ] * 2
    assert "identical" in said and not contest.report()["notes"]


@pytest.mark.parametrize("players", [2, 3])
def test_a_grade_is_what_compare_says_at_home_whoever_else_plays(contest, players):
    path = contest.add("entry.py", bot_source("if view.bids: return perudo.Challenge()"))
    keys = {"grades": [{"name": "pass", "beats": "steady", "max_deals": 30}]}
    table = SHORT | {"players": players}
    (grade,) = contest.configure(matches=2, division=table, **keys).play().manifest.grades
    options = ["--rules", "dice=2", "--players", players, "--seed", 7, "--max-deals", 30, "--json"]
    at_home = json.loads(arena("compare", path, "steady", "--workers", 1, *options).stdout)
    assert (round(grade.elo, 2), grade.matches) == (at_home["elo"], at_home["matches"])

    contest.add("other.py", bot_source())
    assert contest.play().manifest.grades[0] == grade  # in the same stored schedule


def test_no_host_meets_the_dice_of_one_grade_again_in_the_next(contest):
    init = """
        def __init__(self):
            SEEN.append(random.random())
            assert SEEN.count(SEEN[-1]) == 1
    """
    contest.add("wary.py", bot_source(top="import random\nSEEN = []", more=init))
    grades = [{"name": name, "beats": "random", "max_deals": n} for name, n in (("a", 9), ("b", 8))]
    outcome = contest.configure(matches=2, division=SHORT, grades=grades).play()
    assert [(grade.elo, grade.result) for grade in outcome.manifest.grades] == [
        (0, "undecided")
    ] * 2


@pytest.mark.parametrize(
    ("grade", "said"),
    [
        ({"name": "pass", "beats": "stedy"}, r"league.yaml:\d+: 'stedy' .* Did you mean 'steady'"),
        ({"name": "pass", "beats": "tiles"}, "tiles cannot play in perudo-2p"),
        ({"name": "pass", "beats": "steady", "division": "perudo"}, "Did you mean 'perudo-2p'"),
        ({"name": "Status", "beats": "steady"}, "already has a column"),
    ],
)
def test_a_wrong_grade_is_refused_before_play(contest, grade, said):
    contest.add("tiles.py", bot_source(game="pikopiko"))
    with pytest.raises(UsageError, match=said):
        contest.configure(grades=[grade]).play()
    assert contest.stored() == 0
