"""A contest stored in format 1, with a secret seed, sampled line-ups, a gauntlet and faults."""

import gzip
import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from arena.config import read_config
from arena.league.run import Options, Run
from arena.league.verify import problems_in
from arena.reports import report_data, summarise
from arena.store.archive import open_archive
from arena.store.writer import open_writer
from tests.support import Outcome, arena, needs_sandbox

MADE = Path(__file__).with_name("format-1-contest")
EXPORTED = list(
    map(json.loads, gzip.decompress((MADE / "export.jsonl.gz").read_bytes()).splitlines())
)
REPORT = json.loads((MADE / "report.json").read_bytes())


@pytest.fixture
def results(tmp_path):
    return shutil.copytree(MADE, tmp_path / "old") / "results"


def format_of(results):
    with closing(sqlite3.connect(results / "matches.sqlite")) as store:
        return store.execute("PRAGMA user_version").fetchone()[0]


def assert_whole(results):
    with open_archive(results) as archive:
        now = [json.loads(json.dumps(match.exported())) for match in archive.matches()]
        assert [{key: match[key] for key in EXPORTED[0]} for match in now] == EXPORTED
        assert all(list(archive.find(old["id"]).bots) == old["bots"] for old in EXPORTED[::9])
        assert not list(problems_in(archive, id))
        report = report_data(summarise(archive))
    assert (report["seed"], report["seed_hash"]) == (None, REPORT["seed_hash"])
    assert [d["digest"] for d in report["divisions"]] == [d["digest"] for d in REPORT["divisions"]]


def run(results, **options):
    Run(read_config(results.parent / "league.yaml"), results, Options(1, **options)).play()
    return Outcome(results)


def test_it_is_read_where_it_lies_and_left_as_it_is(results):
    assert any(match["faults"] for match in EXPORTED)
    before = (results / "matches.sqlite").read_bytes()
    results.chmod(0o555)
    (results / "matches.sqlite").chmod(0o444)
    listed = sorted(results.iterdir()), results.stat().st_mtime_ns  # root could write all the same
    assert_whole(results)
    assert EXPORTED[0]["id"] in arena("replay", results, EXPORTED[0]["id"]).stdout
    assert (sorted(results.iterdir()), results.stat().st_mtime_ns) == listed
    assert (results / "matches.sqlite").read_bytes() == before
    results.chmod(0o755)


def test_only_a_run_migrates_it(results):
    said = arena("seed", results.parent / "league.yaml", "--out", results).stdout
    assert (said.strip(), format_of(results)) == (REPORT["seed_hash"], 1)


@needs_sandbox
def test_it_resumes_with_nothing_played(results):
    assert run(results).manifest.reused == len(EXPORTED)
    assert format_of(results) == 2
    assert_whole(results)
    assert f"{len(EXPORTED)} matches exactly as stored" in arena("verify", results, "--bots").stdout


@needs_sandbox
@pytest.mark.parametrize("fresh", [False, True])
def test_a_bot_edited_since_meets_new_dice(results, fresh):
    before = Outcome(results).matches
    with (results.parent / "clumsy.py").open("a") as source:
        source.write("# edited\n")
    after = run(results, fresh=fresh).matches
    assert not {m.key for m in after if "clumsy" in m.bots} & {m.key for m in before}
    assert {m.id for m in before if "clumsy" not in m.bots} <= {m.id for m in after}


DIES_AT_A_STATEMENT = """
import itertools, os, pathlib, sys
from arena.store.writer import open_writer
with open_writer(pathlib.Path(sys.argv[1])) as store:
    store._connection.execute("PRAGMA cache_size = 1")  # so that half a change reaches the disk
    count = itertools.count()
    def trace(statement):
        if next(count) == int(sys.argv[2]) or statement == sys.argv[3]:
            os._exit(9)
    store._connection.set_trace_callback(trace)
    store.migrate()
"""


@pytest.mark.parametrize("statement", [14, 60, 999_999])
def test_a_kill_during_its_migration_loses_nothing(results, statement):
    command = [sys.executable, "-c", DIES_AT_A_STATEMENT, results, str(statement), "COMMIT"]
    assert subprocess.run(command, check=False).returncode == 9
    assert_whole(results)
    assert format_of(results) == 1
    with open_writer(results) as store:
        store.migrate()
    assert format_of(results) == 2
    assert_whole(results)


@needs_sandbox
def test_a_bot_that_seeds_numpy_is_verified_in_its_old_matches_and_its_new_ones(tmp_path):
    folder = shutil.copytree(MADE.with_name("format-1-seeding"), tmp_path / "old")
    config = folder / "league.yaml"
    config.write_text(config.read_text().replace(": 8", ": 16"))
    assert run(folder / "results").manifest.reused == 8
    said = arena("verify", folder / "results", "--bots", "--workers", 1).stdout
    assert "16 of 16 matches exactly as stored" in said
