"""Pig is a game from outside: a package of its own, which Arena finds by its entry point."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.games.table import Loaded
from tests.pig.arena_pig import Hold, Pig, Roll, Rules

HERE = Path(__file__).parent


def test_a_one_loses_the_pot_and_a_hold_banks_it():
    state = Pig().start(Rules(goal=10), 2, Loaded([6], [1], [4], [6]))
    for move in (Roll(), Roll(), Roll(), Roll(), Hold()):
        state.apply(move)
    assert (state.view().scores, state.places) == ((0, 10), (2, 1))
    assert Pig().count_style(state.events, 2) == [(1, 0, 0), (1, 1, 10)]


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """Runs Python in a copy of this folder, with Pig installed where only it can see it."""
    source, site = tmp_path_factory.mktemp("pig") / "pig", tmp_path_factory.mktemp("site")
    shutil.copytree(HERE, source, ignore=shutil.ignore_patterns("__pycache__", "results"))

    def run(*arguments):
        done = subprocess.run(
            [sys.executable, *map(str, arguments)],
            cwd=source,
            env=os.environ | {"PYTHONPATH": str(site), "PYTHONUTF8": "1"},
            capture_output=True,
            encoding="utf-8",
            timeout=300,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    offline = ("--no-deps", "--no-build-isolation", "--no-index", "--disable-pip-version-check")
    run("-m", "pip", "install", *offline, "--target", site, ".")
    shutil.rmtree(source / "arena_pig")  # only the installed one is left to find
    return run


@pytest.fixture(scope="module")
def results(python, tmp_path_factory):
    folder = tmp_path_factory.mktemp("results") / "pig"
    python("-m", "arena", "run", "league.yaml", "--out", folder, "--workers", 1)
    return folder


def test_once_installed_it_is_found_beside_the_built_in_games(python):
    code = "from arena.games.registry import all_games; print(*all_games())"
    assert python("-c", code).split() == ["pikopiko", "perudo", "pig"]


def test_a_league_ranks_its_bots(results):
    report = json.loads((results / "report.json").read_bytes())
    assert (report["complete"], report["excluded"]) == (True, [])
    assert [division["name"] for division in report["divisions"]] == ["pig-2p", "pig-3p"]
    ranking = report["divisions"][0]["ranking"]
    assert [row["bot"] for row in ranking] == ["twenty", "random", "timid"]
    assert not any(row["faults"] for row in ranking)


def test_the_page_has_its_statistics(results):
    assert "Pot banked" in (results / "report.html").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def matches(python, results):
    return [json.loads(line) for line in python("-m", "arena", "export", results).splitlines()]


def test_every_exported_winner_banked_the_goal(results, matches):
    assert len(matches) == json.loads((results / "report.json").read_bytes())["scheduled"]
    for match in matches:
        winner = match["places"].index(1)
        banked = [e["pot"] for e in match["events"] if e["type"] == "hold" and e["seat"] == winner]
        assert sum(banked) >= match["rules"]["goal"]


def test_the_stored_matches_verify(python, results, matches):
    assert f"{len(matches):,}" in python("-m", "arena", "verify", results)


def test_a_replay_is_told_in_the_games_own_words(python, results, matches):
    first, last = matches[0], matches[0]["events"][-1]
    told = python("-m", "arena", "replay", results, first["id"])
    assert f"{first['bots'][last['seat']]} banks {last['pot']}." in told
