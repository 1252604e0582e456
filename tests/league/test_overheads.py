"""The ways in which a run saves time, none of which may change what it produces."""

import os
import sys

import pytest

from arena.reports import pages
from arena.runner import executors
from tests.support import bot_source


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux keeps a process to one core")
@pytest.mark.parametrize(("cores", "pinned"), [(2, True), (3, False)])
def test_hosts_keep_to_one_core_only_if_every_core_has_a_worker(
    contest, monkeypatch, cores, pinned
):
    monkeypatch.setattr("arena.runner.workers.all_cores", lambda: cores)
    contest.add("entry.py", bot_source(top="print('cores', len(os.sched_getaffinity(0)))"))
    contest.configure(matches=4).play(workers=2)
    log = (contest.results / "logs/entry.log").read_text(encoding="utf-8").splitlines()
    expected = 1 if pinned else len(os.sched_getaffinity(0))
    assert {line for line in log if line.startswith("cores")} == {f"cores {expected}"}


@pytest.mark.no_hosts
@pytest.mark.parametrize(
    ("matches", "asked", "workers"), [(2, None, []), (2, 3, [3]), (100, None, [8])]
)
def test_a_tiny_league_starts_no_workers_unless_it_is_asked_to(
    contest, monkeypatch, matches, asked, workers
):
    started = []

    def processes(submissions, count, heartbeat):
        started.append(count)
        return executors.Inline(submissions, heartbeat)

    monkeypatch.setattr(executors, "all_cores", lambda: 8)
    monkeypatch.setattr(executors, "Processes", processes)
    assert len(contest.configure(["random", "steady"], matches).play(workers=asked).matches)
    assert started == workers


@pytest.mark.no_hosts
@pytest.mark.skipif(sys.platform != "linux", reason="other systems ignore XDG_CACHE_HOME")
def test_a_report_is_the_same_whatever_becomes_of_the_cache_of_templates(contest, monkeypatch):
    def report(cache):
        monkeypatch.setenv("XDG_CACHE_HOME", str(cache))
        monkeypatch.setattr(pages, "environment", pages.cache(uncached))
        contest.run()
        return (contest.results / "report.html").read_bytes()

    uncached, cache = pages.environment.__wrapped__, contest.folder / "cache"
    contest.configure(["random", "steady"], 4).run()
    compiled = report(cache)
    files = list(cache.rglob("*.cache"))
    assert files and report(cache) == compiled
    for file in files:
        file.write_bytes(file.read_bytes()[:30])
    assert report(cache) == compiled
    assert report(contest.config / "not a folder") == compiled
