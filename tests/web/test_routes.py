"""What the routes answer, with no bot run unless a test needs results."""

import csv
import io
import os
import re
import shutil
import time
import zipfile
from contextlib import closing
from dataclasses import replace

import pytest

from arena.config import read_config
from arena.contest import background
from arena.contest.invitations import check_roster
from arena.contest.opening import check_safe
from arena.contest.setup import results_folder
from arena.errors import ArenaError, UsageError
from arena.web.pages import uploading
from arena.web.pages.access import CODE_SETTING, SignInThrottle
from tests.support import ROOT, arena, bot_source
from tests.web.offline import Offline, upload
from tests.web.served import DOUBTER, RANDOM

pytestmark = pytest.mark.no_hosts


def states(client):
    return [(v["version"], v["status"], v["active"]) for v in client.get("/api/versions").json]


def test_uploads_queue_and_are_refused_as_the_contract_says(offline, monkeypatch):
    served = offline(contest={"uploads_per_day": 2})
    ada, bo = served.client("ada"), served.client("bo")
    assert upload(served.client()).status_code == 401
    assert ada.post("/api/versions").status_code == 400
    first = upload(ada, filename="../../escape.py")
    assert (first.status_code, first.json) == (202, {"version": 1, "status": "queued"})
    upload(ada), upload(bo)
    assert [v["place"] for v in ada.get("/api/versions").json] == [1, 3]
    assert "Number 2 in the queue" in bo.get("/entry").text
    assert not list(served.setup.folder.parent.rglob("escape.py"))

    spent = upload(ada)
    assert spent.status_code == 429 and 86_000 < int(spent.headers["Retry-After"]) <= 86_400
    monkeypatch.setattr(uploading, "MOST_BYTES", 10)
    assert upload(bo, b"x" * 11).status_code == 413
    served.move(time.time())
    late = upload(bo)
    assert late.status_code == 403 and late.json["error"].startswith("The deadline has passed.")
    assert len(states(ada)) == 2 and len(states(bo)) == 1


def test_a_failure_of_ours_ends_the_wait_and_uses_no_quota(offline, monkeypatch):
    served = offline(contest={"uploads_per_day": 1})
    monkeypatch.setattr(background, "_FIRST_PAUSE", 0)
    monkeypatch.setattr(background.Checks, "_report", lambda *_: None)
    ada = served.client("ada")
    upload(ada)
    for _ in range(3):
        assert states(ada) == [(1, "queued", False)]
        served.site.checks._check_the_next()
    assert "not your bot's fault" in ada.get("/api/versions").json[0]["reason"]
    assert upload(ada).status_code == 202
    served.client("organiser").send("/organiser/check?of=1&version=1")
    assert states(ada)[0] == (1, "queued", False)


def test_the_active_version_is_the_latest_good_choice(offline):
    served = offline()
    ada = served.client("ada")
    for status in ("accepted", "accepted", "rejected"):
        served.enter("ada", RANDOM, status)
    assert [active for *_, active in states(ada)] == [False, True, False]
    assert ada.send("/entry/activate", version=3).status_code == 409
    slow = served.enter("ada", RANDOM, "queued")
    ada.send("/entry/activate", version=1)
    served.records.uploads.mark(slow, "accepted", None)
    assert [active for *_, active in states(ada)] == [True, False, False, False]
    served.move(time.time())
    assert ada.send("/entry/activate", version=2).status_code == 403


def test_a_replaced_link_signs_its_users_out(offline):
    served = offline()
    ada, mate = served.client("ada"), served.client()
    assert mate.send("/enter", token=f" http://x/enter#{ada.token} ").status_code == 303
    page = served.client("organiser").send("/organiser/replace?of=1").text
    assert ada.get("/api/versions").status_code == 401
    assert mate.get("/entry").status_code == 302
    assert mate.send("/enter", token=re.search(r"enter#(\w+)", page)[1]).status_code == 303
    assert served.records.database.log()[0][1] == "Replaced the links of ada."


def test_guessing_a_code_is_slowed_and_the_class_still_gets_in(offline, monkeypatch):
    served, waits = offline(contest={"joining": "code"}), []
    monkeypatch.setattr("arena.web.pages.access.time.sleep", waits.append)
    code, guesser = served.records.database.setting(CODE_SETTING), served.client()
    for _ in range(SignInThrottle.FREE + 5):
        assert guesser.send("/join", code="é wrong", name="x").status_code == 403
    assert len(waits) == 5
    typed = f" {code.lower().replace('-', ' ')} "
    assert served.client().send("/join", code=typed, name=" Zoe\u0308  Lee").status_code == 303
    for name, status in {"ZOË LEE": 409, "Steady": 400, "a\u202eb": 400, "x" * 61: 400}.items():
        assert guesser.send("/join", code=code, name=name).status_code == status
    assert [each.name for each in served.records.accounts.contestants()] == ["Zoë Lee"]


def test_a_code_is_no_use_where_joining_is_by_invitation(offline):
    served = offline()
    code = served.records.database.setting(CODE_SETTING)
    assert served.client().send("/join", code=code, name="ada").status_code == 403


def test_nothing_newer_shows_in_the_freeze_or_while_the_final_is_held(offline):
    served = offline(matches=8, contest={"freeze": "1 h"})
    served.enter("ada", RANDOM)
    table = served.settle().lineups["perudo-2p"][0].id
    ada, organiser = served.client("ada"), served.client("organiser")
    served.move(time.time() + 1800)
    pages = ["/api/leaderboard", "/ladder", "/bot?name=ada", "/bot?name=bo", "/projector"]
    pages += [f"/replay/{k}/{t}/1" for k in ("ladder", "final") for t in range(table, table + 8)]

    def seen():
        return [re.sub(r"\d+ min", "", ada.get(page).text) for page in pages]

    before = seen()
    assert upload(ada).status_code == 202
    served.enter("ada", DOUBTER)
    served.enter("bo", DOUBTER)
    served.ladder.work()  # as a step does that was under way when the freeze began
    assert seen() == before

    organiser.send("/organiser/hold", hold="")
    organiser.send("/organiser/deadline", now="")
    before = seen()
    served.play_final()
    assert seen() == before and "data-final" in organiser.get("/projector").text
    organiser.send("/organiser/hold")
    assert ada.get("/api/leaderboard").json["final"]
    assert organiser.send("/organiser/deadline", deadline="2999-01-01 10:00").status_code == 409


def test_the_gradebook_has_a_row_for_every_student(offline, contest):
    rows = "1,Ann Lee,\n2,Bo Ray,=bo\n3,Cy Ode,\n4,Di Fox,\n5,Ed Gee,\n"
    (contest.folder / "roster.csv").write_text("id,name,alias\n" + rows)
    grades = [{"name": "pass", "beats": "random"}]
    served = offline(matches=8, roster="roster.csv", grades=grades)
    organiser = served.client("organiser")
    assert organiser.send("/organiser/invite", roster="").text.count("enter#") == 5
    served.enter("Ann Lee", DOUBTER)
    served.enter("=bo", RANDOM)
    served.enter("Cy Ode", "", "rejected", "It does not load.")
    organiser.send("/organiser/disqualify?of=2", reason="Copied.")
    served.settle()

    def gradebook():
        sheet = csv.DictReader(io.StringIO(organiser.get("/organiser/gradebook.csv").text))
        return [(row["id"], row["bot"], row["status"], row["reason"], row["pass"]) for row in sheet]

    assert gradebook()[0] == ("1", "Ann Lee", "played", "", "undecided")
    organiser.send("/organiser/deadline", now="")
    served.play_final()
    assert gradebook()[:4] == [
        ("1", "Ann Lee", "played", "", "yes"),
        ("2", "'=bo", "excluded", "Disqualified by the organiser. Copied.", "no"),
        ("3", "Cy Ode", "excluded", "It does not load.", "no"),
        ("4", "", "missing", "", "no"),
    ]


def test_the_organiser_is_shown_copies_even_in_the_freeze(offline):
    served = offline(contest={"freeze": "1 h"})
    served.move(time.time() + 1800)
    source = (ROOT / "bots" / "listener.py").read_text(encoding="utf-8")
    served.enter("ada", source)
    served.enter("bo", f"# my own work\n{source}")
    organiser = served.client("organiser")
    assert "Looking" in organiser.get("/organiser/copying").text
    served.ladder.work()
    page = organiser.get("/organiser/copying").text
    assert "Looking" not in page and re.search(r">ada</a>.*>bo</a>", page)


def test_namesakes_on_a_roster_need_an_alias(contest):
    (contest.folder / "roster.csv").write_text("id,name\n1,Ann Lee\n2,Ann Lee\n")
    with pytest.raises(UsageError, match=r"roster.csv:3: .* line 2.*alias"):
        check_roster(read_config(contest.configure(roster="roster.csv").config))


def test_the_download_serves_again_with_nothing_else(offline, contest, tmp_path):
    contest.add("../roster.csv", "id,name\n007,ada\n")
    contest.add("../given/bot.py", RANDOM)
    contest.add("helped/bot.py", bot_source(top="import helper"))
    contest.add("helped/helper.py", "")
    contest.add("010.py", bot_source(more="def __init__(self, word, limit): pass"))
    tuned = {"use": "bots/010.py", "params": {"word": "10,000", "limit": 0.5}}
    keys = {"roster": "roster.csv", "starter": "given", "contest": {"freeze": "5 min"}}
    served = offline(bots=["steady", tuned, "bots/helped"], matches=8, seed=None, **keys)
    served.enter("ada", DOUBTER)
    before, ada = served.settle(), served.client("ada")
    then = {match.id: match.moves for match in served.matches(before)}
    served.move(time.time())
    final, organiser = served.play_final(), served.client("organiser")
    gradebook = organiser.get("/organiser/gradebook.csv").text
    with organiser.get("/api/everything.zip") as answer:
        assert answer.is_streamed
        packed = zipfile.ZipFile(io.BytesIO(answer.data))
    assert not any(member.external_attr >> 16 & 0o077 for member in packed.infolist())
    packed.extractall(restored := tmp_path / "restored")  # which drops those permissions
    served.close()
    shutil.rmtree(contest.folder)

    contest.config = restored / "site" / "league.yaml"
    contest.results = results_folder(read_config(contest.config), None)
    with closing(Offline(contest)) as again:
        assert again.said == [] and again.round.seed_hash == final.summary.origin.seed_hash
        assert again.records.accounts.with_token(ada.token).name == "ada"
        organiser = again.client("organiser")
        assert organiser.get("/organiser/gradebook.csv").text == gradebook
        assert organiser.get("/starter.zip").status_code == 200
        organiser.send("/organiser/rounds", name="two", deadline="2090-01-01 10:00")
        assert {match.id: match.moves for match in again.matches(again.settle())} == then != {}
        names = zipfile.ZipFile(io.BytesIO(organiser.get("/api/everything.zip").data)).namelist()
        assert len(names) == len(set(names))
    for name in ("site", "editions", "matches.sqlite", "gradebook.csv") * (os.name == "posix"):
        assert not (restored / name).stat().st_mode & 0o077
    assert "exactly as stored" in arena("verify", again.setup.edition(1, 1), "--bots").stdout


def test_the_starter_kit_is_a_league_of_the_same_rules_and_limits(offline, tmp_path):
    served = offline(division={"players": 3, "rules": "classic"}, limits={"move_seconds": 0.25})
    with served.client().get("/starter.zip") as answer:
        zipfile.ZipFile(io.BytesIO(answer.data)).extractall(tmp_path / "kit")
    kit, league = read_config(tmp_path / "kit" / "league.yaml"), served.setup.league
    assert (kit.seed, kit.limits) == (None, league.limits)
    assert (kit.divisions[0].players, kit.divisions[0].rules) == (3, league.divisions[0].rules)
    assert "def arena_bots" in (tmp_path / "kit/bots/my_perudo_bot.py").read_text()
    page = served.client().get("/").text
    assert served.round.seed_hash in page and "numpy " in page and "How to play Perudo" in page


def test_it_serves_without_a_sandbox_only_on_loopback_and_only_if_told(offline, monkeypatch):
    setup = offline(sandbox="off").setup
    check_safe(setup, loopback=True)
    with pytest.raises(UsageError, match="sandbox: off"):
        check_safe(setup, loopback=False)
    monkeypatch.setattr("arena.contest.opening.why_no_sandbox", lambda: "it is an old kernel")
    with pytest.raises(ArenaError, match="old kernel"):
        check_safe(replace(setup, league=replace(setup.league, sandbox="auto")), loopback=True)
