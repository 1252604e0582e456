import shutil
import sqlite3
from contextlib import closing

import msgspec
import pytest

from tests.support import Contest, Outcome, arena, bot_source

pytestmark = pytest.mark.no_hosts


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    contest = Contest(tmp_path_factory.mktemp("verify"))
    contest.add("clumsy.py", bot_source("assert view.dice[:2] != (1, 1)"))
    divisions = [{"game": "perudo", "players": n, "matches_per_bot": 24} for n in (2, 3)]
    outcome = contest.configure(divisions=divisions).play()
    assert outcome.faults()
    shutil.rmtree(contest.bots)  # only the frozen copies are needed
    return contest.results


def test_an_honest_store_is_verified(played):
    said = arena("verify", played, "--bots").stdout
    assert "Verified 60 matches" in said and "60 of 60 matches exactly as stored" in said


def with_move_changed(packed, position):
    moves = msgspec.msgpack.decode(packed)
    moves[position] += 1
    return msgspec.msgpack.encode(moves)


ONE = "WHERE rowid = (SELECT min(rowid) FROM matches WHERE faults IS NULL)"
TAMPERING = {
    "first move": (f"UPDATE matches SET moves = changed(moves, 0) {ONE}", "Match "),
    "last move": (f"UPDATE matches SET moves = changed(moves, -1) {ONE}", "is damaged at move"),
    "no moves": (f"UPDATE matches SET moves = x'90' {ONE}", "stops before its end"),
    "unreadable": (f"UPDATE matches SET moves = x'c1' {ONE}", "cannot be read"),
    "place": (f"UPDATE matches SET places = x'0101' {ONE}", "places [1, 1], but its moves give"),
    "style": (f"UPDATE matches SET tally = x'90' {ONE}", "style counts"),
    "erased faults": ("UPDATE matches SET faults = NULL", "stops before its end"),
    "deleted match": (f"DELETE FROM matches {ONE}", "is missing"),
    "deleted deal": ("DELETE FROM matches WHERE lineup = 1 AND deal = 5", "2 problems"),
    "shortened schedule": ("UPDATE schedule SET deals = 2 WHERE lineup = 1", "The schedule of"),
}


@pytest.mark.parametrize("name", TAMPERING)
def test_tampering_is_caught(played, tmp_path, name):
    statement, words = TAMPERING[name]
    copy = shutil.copytree(played, tmp_path / "copy")
    with closing(sqlite3.connect(copy / "matches.sqlite")) as store, store:
        store.create_function("changed", 2, with_move_changed)
        assert store.execute(statement).rowcount
    assert words in arena("verify", copy, status=1).stdout


def test_a_changed_frozen_copy_is_caught(played, tmp_path):
    copy = shutil.copytree(played, tmp_path / "copy")
    (frozen,) = copy.glob("submissions/*/clumsy.py")
    frozen.unlink()
    frozen.write_text(bot_source())
    assert "frozen copy of clumsy" in arena("verify", copy, status=1).stdout


def test_only_the_bot_that_moves_differently_is_named(contest):
    contest.add("fickle.py", bot_source("self.rng.seed(os.urandom(8))"))
    contest.configure(matches=8).play()
    said = arena("verify", contest.results, "--bots", status=1).stdout
    assert "fickle moves differently in 8 matches" in said
    assert said.count("moves differently") == 1


def test_a_changed_match_is_not_replayed(played, tmp_path):
    copy = shutil.copytree(played, tmp_path / "copy")
    with closing(sqlite3.connect(copy / "matches.sqlite")) as store, store:
        store.execute("UPDATE matches SET places = x'0101' WHERE length(places) = 2")
    said = arena("replay", copy, Outcome(played).matches[0].id, status=1).stderr
    assert "has been changed since it was played" in said


def test_a_cut_off_schedule_is_caught_whichever_version_of_arena_played_it(contest):
    contest.configure(matches=400, division={"format": "adaptive", "margin": 1})
    contest.add("twin.py", "from arena.house.steady import *")
    contest.play()
    with closing(sqlite3.connect(contest.results / "matches.sqlite")) as store, store:
        assert store.execute("DELETE FROM schedule WHERE step > 0").rowcount
        store.execute("UPDATE runs SET manifest = json_set(manifest, '$.arena_version', '0.1.9')")
    assert "stops before its end" in arena("verify", contest.results, status=1).stdout
