"""A results folder of each released format opens whole. Add folders here, and never change one."""

import gzip
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from arena.store.database import FORMAT
from tests.support import arena, needs_sandbox


@pytest.fixture(params=range(1, FORMAT + 1))
def old(request, tmp_path):
    return shutil.copytree(Path(__file__).with_name(f"format-{request.param}"), tmp_path / "old")


def report_in(folder):
    return json.loads((folder / "report.json").read_bytes())


def figures(report):
    return [
        (d["name"], d["digest"], d["matches"], d["decisions"], line["bot"], line["wins"])
        for d in report["divisions"]
        for line in d["ranking"]
    ]


def test_it_exports_every_field_that_it_did(old):
    then = gzip.decompress((old / "export.jsonl.gz").read_bytes()).splitlines()
    now = arena("export", old / "results").stdout.splitlines()
    for before, after in zip(map(json.loads, then), map(json.loads, now), strict=True):
        assert before == {field: after[field] for field in before}


def test_it_verifies_and_reports(old):
    assert "Verified 48 matches" in arena("verify", old / "results", "--bots").stdout
    arena("report", old / "results")
    assert figures(report_in(old / "results")) == figures(report_in(old))


@needs_sandbox
def test_it_resumes(old):
    arena("run", "league.yaml", "--out", "results", cwd=old)
    report = report_in(old / "results")
    assert (report["played"], report["reused"]) == (0, 48)


def test_its_league_plays_the_same_today(old):
    arena("run", "league.yaml", "--out", "again", cwd=old)
    assert figures(report_in(old / "again")) == figures(report_in(old))


DIES_IN_MID_CHANGE = """
import os, sqlite3, sys
store = sqlite3.connect(sys.argv[1])
store.execute("PRAGMA cache_size = 1")
store.execute("UPDATE matches SET moves = zeroblob(9000)")
os._exit(0)
"""


def test_it_can_be_read_after_its_writer_died_in_mid_change(old):
    store = old / "results" / "matches.sqlite"
    subprocess.run([sys.executable, "-c", DIES_IN_MID_CHANGE, store], check=True)
    assert store.with_name("matches.sqlite-journal").exists()
    assert "Verified 48 matches" in arena("verify", old / "results").stdout
