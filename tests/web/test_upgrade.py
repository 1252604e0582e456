"""Sites that release 76815d9 made, in each state. format-1/make.py says how."""

import json
import os
import shutil
import tarfile
import time
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.support import arena
from tests.web.offline import Offline, killed_after, ranked, sheet
from tests.web.served import RANDOM

pytestmark = pytest.mark.no_hosts

STATES = {"open": "open", "frozen": "frozen", "held": "held", "published": "published"}
STATES["overwritten"] = "published"


@pytest.fixture
def old_site(tmp_path, monkeypatch):
    """Call it with a state. The clock is set back to when the release was stopped."""
    with tarfile.open(Path(__file__).parent / "format-1" / "sites.tar.xz") as archive:
        archive.extractall(tmp_path / "made", filter="data")

    def site(state, now=time.time):
        shutil.rmtree(folder := tmp_path / state, ignore_errors=True)
        shutil.copytree(tmp_path / "made" / state, folder)
        shown = json.loads((folder / "shown.json").read_text())
        behind = now() - shown["time"]
        monkeypatch.setattr(time, "time", lambda: now() - behind)
        return SimpleNamespace(config=folder / "league.yaml", results=folder / "results"), shown

    return site


def signed_in(served, token):
    client = served.client()
    assert client.send("/enter", token=token).status_code == 303
    client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {token}"
    return client


def assert_whole(served, shown, state):
    ada, organiser = (signed_in(served, shown["tokens"][name]) for name in ("ada", "organiser"))
    (round,) = ada.get("/api/rounds").json
    assert (round["name"], round["state"]) == ("final", STATES[state])
    assert round["seed_hash"] == shown["seed_hash"]
    assert ada.get("/api/versions").json == shown["versions"]
    assert ada.get("/api/leaderboard").json == shown["leaderboard"]
    gradebook = organiser.get("/organiser/gradebook.csv").text.splitlines()
    for now, then in zip(gradebook, shown["gradebook"].splitlines(), strict=True):
        assert now.startswith(f"{then},")  # the newer columns come last
    address, match = shown["replay"]
    assert match in ada.get(address).text
    with ada.get("/entry/versions/1") as download:
        assert download.text == RANDOM
    assert (
        " version 1: " in ada.get("/entry").text and ada.get("/entry/feedback").status_code == 200
    )
    assert "Disqualified cy. Copied." in organiser.get("/organiser").text
    return organiser


@pytest.mark.parametrize("state", STATES)
def test_it_opens_whole_and_goes_on(old_site, state):
    contest, shown = old_site(state)
    report = contest.results / "report.json"
    before = report.exists() and report.read_bytes()
    with closing(Offline(contest)) as served:
        organiser = assert_whole(served, shown, state)
        served.settle()
        assert (report.exists() and report.read_bytes()) == before
        assert served.round.state == STATES[state] and (served.round.edition or 1) == 1

        organiser.send("/organiser/deadline", now="")
        organiser.send("/organiser/hold")
        served.settle()
        organiser.send("/organiser/reinstate?of=3")
        served.settle()
        due = {"ada": 3, "bo": 1 if state == "open" else 2, "random": 1, "steady": 1}
        assert ranked(organiser, "?round=final&edition=1") == due
        assert ranked(organiser) == due | {"cy": 1}
        assert sheet((contest.results / "gradebook.csv").read_text())[0]["version"] == "3"
    for number in (1, 2):
        assert "Verified" in arena("verify", served.setup.edition(1, number)).stdout


def test_a_later_deadline_that_comes_with_the_upgrade_reopens_nothing(old_site):
    contest, shown = old_site("published")
    config = contest.config.read_text()
    contest.config.write_text(config.replace("contest:", "contest:\n  deadline: 2090-01-01 10:00"))
    with closing(Offline(contest)) as served:
        served.settle()
        assert_whole(served, shown, "published")
        assert "add a round" in served.said[0]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="no fork")
@pytest.mark.parametrize(
    ("state", "stride"),
    [("published", 23), *(pytest.param(s, 5, marks=pytest.mark.slow) for s in ("frozen", "held"))],
)
def test_a_kill_during_the_upgrade_loses_nothing(old_site, state, stride):
    for lines in range(1, 1000, stride):
        contest, shown = old_site(state)
        died = killed_after(lines, lambda c=contest: Offline(c), "contest/upgrade.py")
        with closing(Offline(contest)) as served:
            assert_whole(served, shown, state)
        if not died:
            break
    assert 30 < lines < 900
