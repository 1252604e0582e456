"""Running again plays only what is missing, and nothing stored is ever lost."""

import hashlib
import sqlite3
from contextlib import closing

import pytest

from arena.config import read_config
from arena.contest.running import run_and_report
from arena.errors import ArenaError
from arena.league.run import Options
from arena.store.writer import Writer, locked
from tests.support import arena, bot_source

pytestmark = pytest.mark.no_hosts


@pytest.fixture
def stored(monkeypatch):
    """The rows that runs have added since it was last cleared."""
    rows = []
    add = Writer.add
    monkeypatch.setattr(Writer, "add", lambda self, new: (rows.extend(new), add(self, new)))
    return rows


def test_only_a_changed_bots_own_matches_are_played(contest, stored):
    contest.add("one.py", bot_source())
    first = contest.configure(matches=40).play()
    assert len(stored) == len(first.matches) == 60

    def played_by_next_run():
        stored.clear()
        outcome = contest.play()
        assert outcome.manifest.reused == len(outcome.matches) - len(stored)
        return outcome, len(stored)

    again, played = played_by_next_run()
    assert (again.record(), played) == (first.record(), 0)

    contest.add("one.py", bot_source("if view.bids: return perudo.Challenge()"))
    edited, played = played_by_next_run()
    assert played == 40
    assert edited.record(without="one") == first.record(without="one")
    assert [m.key for m in edited.matches] == [m.key for m in first.matches]  # the same dice

    added = contest.add("two.py", bot_source())
    larger, played = played_by_next_run()
    assert played == sum("two" in match.bots for match in larger.matches) == 42
    assert larger.record(without="two").items() <= edited.record().items()

    added.unlink()
    smaller, played = played_by_next_run()
    assert (smaller.record(), played) == (edited.record(), 0)


@pytest.mark.parametrize(
    ("keys", "replayed"),
    [
        ({"limits": {"move_seconds": 2}}, True),
        ({"division": {"rules": "classic"}}, True),
        ({"seed": 8}, True),
        ({"limits": {"move_seconds": 1.0, "strikes": 3}}, False),
        ({"division": {"rules": {"dice": 5}, "name": "renamed", "score": "wins"}}, False),
    ],
)
def test_matches_are_reused_unless_something_could_change_them(contest, stored, keys, replayed):
    contest.configure(["random", "steady"], 4).play()
    stored.clear()
    contest.configure(["random", "steady"], 4, **keys).play()
    assert len(stored) == (4 if replayed else 0)


def test_fresh_sets_each_old_store_aside(contest, stored):
    store = contest.results / "matches.sqlite"
    contest.configure(["random", "steady"], 4).play()
    for number in (1, 2):
        before = store.read_bytes()
        contest.play(fresh=True)
        assert (contest.results / f"matches.{number}.sqlite").read_bytes() == before
    assert len(stored) == 12


def test_a_second_run_on_the_same_folder_is_refused(contest):
    with locked(contest.results):
        done = contest.configure(["random", "steady"]).run(status=1)
    assert "Another run is using" in done.stderr


def make_newer(store):
    with closing(sqlite3.connect(store)) as connection:
        connection.execute("PRAGMA user_version = 99")


def overwrite_the_middle(store):
    data = store.read_bytes()
    store.write_bytes(data[:4096] + b"\xff" * 30000 + data[34096:])


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (make_newer, "from a newer Arena"),
        (overwrite_the_middle, "is damaged"),
        (lambda store: store.write_bytes(store.read_bytes()[:9000]), "is damaged"),
        (lambda store: store.write_text("not a store, " * 99), "is damaged"),
    ],
)
def test_a_store_that_cannot_be_used_is_left_as_it_is(contest, harm, message):
    contest.configure(["random", "steady"], 400).play()
    store = contest.results / "matches.sqlite"
    harm(store)
    before = store.read_bytes()
    with pytest.raises(ArenaError, match=message):
        contest.play()
    assert store.read_bytes() == before
    assert len(contest.configure(["random", "steady"], 2).play(fresh=True).matches) == 2
    assert (contest.results / "matches.1.sqlite").read_bytes() == before


def test_the_secret_seed_from_commitment_to_reveal(contest):
    def seed_command(*flags):
        return arena("seed", contest.config, "--out", contest.results, *flags).stdout.strip()

    contest.add("entry.py", bot_source())
    contest.configure(matches=4, seed=None)
    promised = seed_command()
    run = contest.run("--fresh")  # starting afresh is no way to draw other dice
    assert (contest.report()["seed"], contest.report()["seed_hash"]) == (None, promised)
    public = [run.stdout, run.stderr, arena("export", contest.results).stdout]
    public += [
        path.read_text(encoding="utf-8")
        for path in contest.results.rglob("*.*")
        if path.suffix not in (".sqlite", ".sqlite-wal", ".sqlite-shm")
    ]

    seed = seed_command("--reveal")
    assert len(bytes.fromhex(seed)) == 16
    assert hashlib.sha256(seed.encode()).hexdigest() == promised
    assert not any(seed in text for text in public)
    assert contest.report()["seed"] == seed

    assert contest.play().manifest.reused == 6
    contest.add("entry.py", bot_source("pass"))
    with pytest.raises(ArenaError, match=r"could know the dice: entry. Use --fresh"):
        contest.play()
    assert contest.play(fresh=True).manifest.seed != seed


def test_a_run_says_which_secret_seed_it_uses_and_when_that_is_new(contest):
    contest.configure(["random", "steady"], 2, seed=None)
    published = arena("seed", contest.config, "--out", contest.results).stdout.strip()
    said = contest.run().stderr
    assert published in said and "new secret seed" not in said

    (contest.results / "matches.sqlite").write_text("damaged " * 99)
    said = contest.run("--fresh").stderr
    assert published not in said and "Drew a new secret seed" in said


def test_the_seed_command_says_when_it_draws_a_new_seed(contest):
    contest.configure(["random", "steady"], 2, seed=None)
    first, again, elsewhere = (
        arena("seed", contest.config, "--out", out)
        for out in (contest.results, contest.results, contest.results.with_name("elsewhere"))
    )
    assert f"Drew a new secret seed for {contest.results}." in first.stderr
    assert again.stdout == first.stdout and "new secret seed" not in again.stderr
    assert elsewhere.stdout != first.stdout and "Drew a new secret seed" in elsewhere.stderr


def test_ctrl_c_while_the_reports_are_written_still_writes_them(contest, monkeypatch):
    def interrupt(summary):
        monkeypatch.undo()
        raise KeyboardInterrupt

    monkeypatch.setattr("arena.reports.html.render_html", interrupt)
    league, said = read_config(contest.configure(["random", "steady"], 2).config), []
    with pytest.raises(KeyboardInterrupt):
        run_and_report(league, contest.results, Options(1, say=said.append))
    assert (contest.results / "report.html").exists()
    assert "every match is played" in said[-1]
