"""Teams, imported entries and marks on a served contest."""

import csv
import io
import zipfile

import pytest

from arena.contest import backup
from tests.classroom.course import EXAMINER, GRADES, HALF, STRONG, WEAK
from tests.submissions.classes import zipped
from tests.support import arena
from tests.web.offline import ranked, sheet, upload

pytestmark = pytest.mark.no_hosts

ROSTER = "id,name,team\n1,Ann Lee,Red\n2,Bo Chen,Red\n3,Cy Diaz,\n4,Di Fox,\n"
ROUNDS = [
    {"name": "week-1", "deadline": "2090-01-01 10:00 UTC"},
    {"name": "last", "deadline": "2091-01-01 10:00 UTC"},
]
KEYS = {
    "bots": ["random", "examiner.py", "bots/*"],
    "matches": 4,
    "division": {"rules": {"dice": 1}},
    "seed": None,
    "roster": "roster.csv",
    "grades": GRADES,
}


@pytest.fixture(autouse=True)
def course(contest, monkeypatch):
    monkeypatch.setattr("arena.formats.share.DEALS", 20)
    contest.add("../roster.csv", ROSTER)
    contest.add("../examiner.py", EXAMINER)


def command(contest, name, *arguments, **more):
    return arena(name, contest.config, "--out", contest.results, *arguments, **more)


def invite(contest, *arguments):
    printed = command(contest, "invite", *arguments).stdout
    return {row["name"]: row["token"] for row in csv.DictReader(io.StringIO(printed))}


def holder(served, token):
    return (account := served.records.accounts.with_token(token)) and account.name


def import_work(contest):
    work = {"leeann_5_7001_bot.py": STRONG, "diazcy_6_7002_bot.py": HALF}
    (contest.folder / "download.zip").write_bytes(zipped(work))
    arena("import", "download.zip", "--roster", "roster.csv", cwd=contest.folder)


def points(contest, *options):
    command(contest, "marks", *options)
    return [row["points"] for row in sheet((contest.results / "marks/grades.csv").read_text())]


def test_members_have_their_own_links_to_one_entry(offline, contest):
    served = offline(**KEYS)
    tokens = invite(contest)
    assert {name: holder(served, token) for name, token in tokens.items()} == {
        "Ann Lee": "Red", "Bo Chen": "Red", "Cy Diaz": "Cy Diaz", "Di Fox": "Di Fox",
    }  # fmt: skip
    assert holder(served, invite(contest, "bo chen")["Bo Chen"]) == "Red"
    contest.add("../roster.csv", ROSTER + "5,Ed Gee,Red\n")
    assert holder(served, invite(contest)["Ed Gee"]) == "Red"
    fresh = invite(contest, "Ann Lee", "--replace")
    assert [holder(served, token) for token in fresh.values()] == ["Red"] * 3
    assert holder(served, tokens["Bo Chen"]) is None


@pytest.mark.parametrize("order", ["import, invite", "import, serve, invite", "invite, import"])
def test_an_imported_entry_becomes_version_1(offline, contest, order):
    contest.configure(**KEYS)
    served = None
    for step in order.split(", "):
        if step == "serve":
            (served := offline(**KEYS)).settle()
        else:
            {"import": import_work, "invite": invite}[step](contest)
    served = served or offline(**KEYS)
    served.settle()
    served.accept_all()
    served.settle()
    assert len(invite(contest)) == 4
    team = served.client("Red")
    assert [version["version"] for version in team.get("/api/versions").json] == [1]
    assert ranked(team).keys() == {"Red", "Cy Diaz", "examiner", "random"}
    upload(served.client("Cy Diaz"), WEAK.encode())
    served.accept_all()
    served.client("organiser").send("/organiser/deadline", now="")
    served.settle()
    assert points(contest) == ["10", "10", "0", "0"]


def test_each_round_has_its_marks(offline, contest):
    contest.add("../adjustments.csv", "id,points,reason,round\n2,5,Viva,week-1\n3,1,Oral,last\n")
    served = offline(**KEYS, adjustments="adjustments.csv", contest={"rounds": ROUNDS})
    invite(contest)
    assert "week-1 has not been played" in command(contest, "marks", status=2).stderr
    organiser = served.client("organiser")
    for round, bots in (("week-1", {"Red": STRONG, "Cy Diaz": HALF}), ("last", {"Di Fox": HALF})):
        for name, source in bots.items():
            served.enter(name, source)
        organiser.send(f"/organiser/deadline?round={round}", now="")
        served.settle()
    assert points(contest, "--round", "week-1") == ["10", "5", "2", "0"]
    assert points(contest) == ["10", "10", "1", "2"]
    rows = sheet(organiser.get("/organiser/gradebook.csv?round=last").text)
    assert ["Nothing was handed in" in row["note"] for row in rows] == [True, True, True, False]
    assert "Oral" in served.client("Cy Diaz").get("/entry/feedback?round=last").text
    team_page = served.client("Red").get("/entry/feedback?round=week-1").text
    assert "10 of 10" in team_page and "Viva" not in team_page
    edition = contest.results / "editions/round-2/edition-1"
    assert "behind 8 grades" in arena("verify", edition).stdout
    with zipfile.ZipFile(io.BytesIO(b"".join(backup.everything(served.contest)))) as saved:
        assert b"Viva" in saved.read("site/config-files/adjustments/adjustments.csv")


def test_an_account_that_may_be_a_students_leaves_their_mark_blank(offline, contest):
    served = offline(**KEYS)
    for name, source in {"Ann Lee": STRONG, "xX_dice_Xx": HALF}.items():
        served.enter(name, source)
    organiser = served.client("organiser")
    organiser.send("/organiser/deadline", now="")
    served.settle()
    assert points(contest) == ["10", "10", "", ""]
    organiser.send("/organiser/tie?of=2", student="4 Cy Diaz")
    assert points(contest) == ["10", "10", "2", "0"]
