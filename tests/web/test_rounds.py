"""Rounds, editions and exceptions: what each act of the organiser does to the results."""

import io
import json
import re
import time
from datetime import UTC, datetime

import pytest

from arena.contest.engine import final
from arena.match.seeds import seed_hash
from tests.support import arena, bot_source
from tests.web.offline import contents_of, ranked, sheet, upload
from tests.web.served import DOUBTER, RANDOM

pytestmark = pytest.mark.no_hosts

SMALL = {"matches": 6, "division": {"rules": {"dice": 2}}, "seed": None}
LATER, LATEST = "2090-01-01 10:00 UTC", "2091-01-01 10:00 UTC"
TWO = {"rounds": [{"name": "week-1", "deadline": LATER}, {"name": "last", "deadline": LATEST}]}


def started(offline, **keys):
    served = offline(**SMALL | keys)
    served.enter("ada", DOUBTER)
    served.enter("bo", RANDOM)
    served.settle()
    return served, served.client("organiser")


def published(offline, **keys):
    served, organiser = started(offline, **keys)
    organiser.send("/organiser/deadline", now="")
    served.settle()
    return served, organiser


def states(client):
    return [(r["name"], r["state"], r["edition"]) for r in client.get("/api/rounds").json]


def in_minutes(minutes):
    return f"{datetime.fromtimestamp(time.time() + 60 * minutes, UTC):%Y-%m-%d %H:%M} UTC"


def seed(contest, *arguments, **more):
    return arena("seed", contest.config, "--out", contest.results, *arguments, **more)


def hand_in(organiser, account, source=DOUBTER, **fields):
    file = io.BytesIO(source.encode()), "late.py"
    return organiser.send(f"/organiser/hand-in?of={account}", file=file, **fields)


@pytest.mark.parametrize("edit", [{"contest": {"deadline": LATER}}, {"seed": 3}, {"matches": 12}])
def test_no_edit_of_the_config_changes_what_is_published(offline, contest, edit):
    served, organiser = published(offline)
    board, files = organiser.get("/api/leaderboard").json, contents_of(served.setup.round(1))
    report = contest.report()
    served = offline(**SMALL | edit)
    served.settle()
    ada = served.client("ada")
    assert ada.get("/api/leaderboard").json == board and upload(ada).status_code == 403
    assert (contents_of(served.setup.round(1)), contest.report()) == (files, report)
    assert any("`seed` is not used" in said for said in served.said) == ("seed" in edit)


def test_the_message_about_a_later_deadline_is_a_config_that_adds_a_round(offline, contest):
    published(offline)
    served = offline(**SMALL, contest={"deadline": LATER})
    (said,) = served.said
    assert "add a round" in served.client("organiser").get("/organiser").text
    served.close()
    typed = contest.configure(["random", "steady"], **SMALL).config.read_text()
    contest.config.write_text(typed + re.sub(r"(?m)^  ", "", said.partition("\n")[2]))
    served = type(served)(contest)
    assert states(served.client()) == [("final", "published", 1), ("round-2", "open", None)]
    assert served.said == []
    served.close()


@pytest.mark.parametrize("inside", ["", "editions/round-1/edition-1", "site/ladder"])
def test_arena_run_and_report_leave_a_served_folder_alone(offline, contest, inside):
    served, _ = published(offline)
    served.close()
    before, out = contents_of(contest.results), contest.results / inside
    for more in ([], ["--fresh"]):
        assert "--out" in arena("run", contest.config, "--out", out, *more, status=2).stderr
    if "edition" in inside:
        assert "ada" in arena("report", out).stdout
        assert "Copy the folder" in arena("report", out, "--feedback", status=2).stderr
    assert contents_of(contest.results) == before


def test_a_reinstatement_after_the_reveal_is_a_second_edition(offline, contest):
    served, organiser = started(offline)
    assert "stays secret" in seed(contest, "--reveal", status=2).stderr
    organiser.send("/organiser/disqualify?of=1", reason="PRIVATE")
    organiser.send("/organiser/deadline", now="")
    served.settle()
    revealed = seed(contest, "--reveal").stdout.strip()
    assert seed_hash(revealed) == organiser.get("/api/rounds").json[0]["seed_hash"]
    assert contest.report()["seed"] == revealed
    organiser.send("/organiser/reinstate?of=1", note="The appeal was upheld.")
    for refused in (
        hand_in(organiser, 2),
        organiser.send("/organiser/extend?of=2", deadline=LATER),
    ):
        assert refused.status_code == 409 and "has been revealed" in refused.text

    served = offline(**SMALL)
    served.settle()
    visitor, note = served.client(), "ada was reinstated. The appeal was upheld."
    assert states(visitor) == [("final", "published", 2)] and "ada" in ranked(visitor)
    assert "ada" not in ranked(visitor, "?round=final&edition=1")
    page = visitor.get("/ladder").text
    assert note in page and revealed in page and "PRIVATE" not in page
    assert f"This is edition 2. {note}" in contest.report()["notes"]
    assert "has been corrected" in visitor.get("/ladder?round=final&edition=1").text
    for number in (1, 2):
        assert (
            "exactly as stored" in arena("verify", served.setup.edition(1, number), "--bots").stdout
        )


def test_the_first_edition_stands_until_the_second_is_whole(offline, contest, monkeypatch):
    served, organiser = published(offline, grades=[{"name": "pass", "beats": "random"}])

    def seen():
        pages = "/api/leaderboard", "/api/rounds", "/ladder", "/organiser/gradebook.csv"
        return [organiser.get(page).text for page in pages], contest.report()

    before, meanwhile, write = seen(), [], final.write_formats
    monkeypatch.setattr(final, "write_formats", lambda *a: (write(*a), meanwhile.append(seen())))
    organiser.send("/organiser/disqualify?of=1", reason="Copied.")
    assert seen() == before
    assert organiser.send("/organiser/deadline", deadline=LATER).status_code == 409
    served.settle()
    assert meanwhile == [before] and "ada" not in ranked(organiser)
    assert served.final().board.summary.reused == 6  # a deal for each of the other three pairs


def test_a_correction_that_changes_at_its_last_moment_is_played_again(offline, monkeypatch):
    served, organiser = published(offline)

    def change_of_mind(folder):
        if folder.name == "edition-2":
            organiser.send("/organiser/reinstate?of=1")
            organiser.send("/organiser/disqualify?of=2")

    organiser.send("/organiser/disqualify?of=1")
    with monkeypatch.context() as patch:
        patch.setattr(final, "sync_tree", change_of_mind)
        served.engine.work()
    assert served.round.edition == 1
    served.settle()
    assert ranked(organiser).keys() == {"ada", "random", "steady"}
    assert "exactly as stored" in arena("verify", served.final().folder, "--bots").stdout


def test_a_correction_that_is_undone_in_time_leaves_no_edition(offline):
    served, organiser = published(offline)
    organiser.send("/organiser/disqualify?of=1", note="A note for nothing.")
    organiser.send("/organiser/reinstate?of=1")
    served.settle()
    assert states(organiser) == [("final", "published", 1)] and not served.round.note


def test_a_disqualified_bot_leaves_the_frozen_ladder_and_nothing_else_moves(offline):
    served, organiser = started(offline, contest={"freeze": "1 h"}, matches=30)
    organiser.send("/organiser/deadline", deadline=in_minutes(30))
    before = organiser.get("/api/leaderboard").json["divisions"][0]["ranking"]
    leader = next(line for line in before if line["bot"] in ("ada", "bo"))
    organiser.send(f"/organiser/disqualify?of={served.account(leader['bot']).id}")
    after = organiser.get("/api/leaderboard").json["divisions"][0]["ranking"]
    figures = "bot", "elo", "low", "high", "matches"
    assert [[line[key] for key in figures] for line in after] == [
        [line[key] for key in figures] for line in before if line is not leader
    ]
    assert after[0]["rank"] == 1 and after[-1]["rank"] <= 3
    visitor, other = served.client(), after[0]["bot"]
    for page in ("/ladder", "/projector", f"/bot?name={other}"):
        assert not re.search(rf"\b{leader['bot']}\b", visitor.get(page).text)
    assert served.client("bo" if leader["bot"] == "ada" else "ada").get("/entry/feedback").text
    organiser.send(f"/organiser/reinstate?of={served.account(leader['bot']).id}")
    assert visitor.get("/api/leaderboard").json["divisions"][0]["ranking"] == before


@pytest.mark.parametrize(("answer", "state"), [("frozen", "frozen"), ("live", "open")])
def test_the_organiser_is_asked_before_the_ladder_thaws(offline, answer, state):
    served = offline(contest={"freeze": "1 h"})
    organiser = served.client("organiser")
    for minutes in (30, 40):  # which leaves it frozen, and so needs no question
        assert (
            organiser.send("/organiser/deadline", deadline=in_minutes(minutes)).status_code == 303
        )
    before = served.round
    assert "Thaw the ladder?" in organiser.send("/organiser/deadline", deadline=LATER).text
    assert served.round == before
    organiser.send("/organiser/deadline", deadline=LATER, ladder=answer)
    (round,) = organiser.get("/api/rounds").json
    assert (round["state"], round["deadline"]) == (state, "2090-01-01T10:00:00+00:00")


def test_a_later_deadline_in_the_config_does_not_thaw_the_ladder(offline):
    offline(contest={"freeze": "1 h", "deadline": in_minutes(30)})
    served = offline(contest={"freeze": "1 h", "deadline": LATER})
    assert (served.round.state, served.round.deadline) == ("frozen", 3786948000)


def test_held_results_are_veiled_by_the_server_and_shown_only_when_asked_for(offline):
    served, organiser = started(offline)
    organiser.send("/organiser/hold", hold="")
    organiser.send("/organiser/deadline", now="")
    served.settle()
    assert states(organiser) == [("final", "held", None)]
    projector = organiser.get("/projector").text
    rows = re.findall(r"<tr id=.*?>", projector)
    assert len(rows) == 4 and all("veiled" in row for row in rows) and "veiled-verdict" in projector
    assert "<b>The ladder</b>" in organiser.get("/ladder").text
    assert "Only you can see them" in organiser.get("/ladder?round=final").text
    assert organiser.get("/api/leaderboard?round=final").status_code == 404
    ada = served.client("ada")
    for page in ("ladder", "projector", "entry", "entry/feedback", "bot", "replay/final/1/1"):
        for edition in ("", "&edition=1"):
            assert ada.get(f"/{page}?round=final&name=ada{edition}").status_code == 404

    organiser.send("/organiser/disqualify?of=1")
    organiser.send("/organiser/hold")  # before the engine has noticed
    assert states(organiser) == [("final", "closed", None)]
    served.settle()
    assert states(organiser) == [("final", "published", 1)] and "ada" not in ranked(ada)


def test_rounds_share_the_entries_and_each_has_its_own_seed(offline, contest):
    served, organiser = started(offline, contest=TWO)
    assert states(organiser) == [("week-1", "open", None), ("last", "upcoming", None)]
    hashes = [round["seed_hash"] for round in organiser.get("/api/rounds").json]
    assert [seed(contest, "--round", name).stdout.strip() for name in ("week-1", "LAST")] == hashes
    organiser.send("/organiser/deadline", now="")
    served.enter("ada", RANDOM)  # too late for the first, which is not yet played
    served.enter("cy", DOUBTER)
    served.settle()
    assert states(organiser) == [("week-1", "published", 1), ("last", "open", None)]
    assert not organiser.get("/api/leaderboard").json["final"]
    seed(contest, "--round", "week-1", "--reveal")
    seed(contest, "--reveal", status=2)

    organiser.send("/organiser/rename?of=1", name="Ada L")
    organiser.send("/organiser/disqualify?of=2")
    organiser.send("/organiser/deadline", now="")
    served.settle()
    house = {"random": 1, "steady": 1}
    assert ranked(organiser, "?round=week-1") == {"ada": 1, "bo": 1} | house
    assert ranked(organiser) == {"Ada L": 2, "cy": 1} | house
    assert contest.report()["seed_hash"] == hashes[0] != hashes[1]
    report = json.loads((served.setup.edition(2, 1) / "report.json").read_text())
    assert (report["seed"], report["seed_hash"]) == (None, hashes[1])
    assert [each["name"] for each in report["rounds"]] == ["week-1", "last"]
    page = served.client().get("/bot?name=Ada+L").text.partition("Over the rounds")[2]
    assert re.search(r"week-1.*<td>1</td>.*last.*new</b> 2</td>", page, re.S)
    assert served.client("Ada L").get("/entry/feedback?round=week-1").status_code == 200
    replay = re.search(r'"(/replay/final/[^"]+)"', page)[1]
    assert "round=last" in replay and organiser.get(replay).status_code == 200


def test_a_round_is_added_from_the_page_and_survives_a_restart(offline):
    served, organiser = published(offline)
    for name, deadline in [("FINAL", LATER), (" ", LATER), ("two", "2001-01-01 10:00")]:
        assert organiser.send("/organiser/rounds", name=name, deadline=deadline).status_code == 400
    organiser.send("/organiser/rounds", name="<two>", deadline=LATEST)
    assert organiser.send("/organiser/rounds", name="three", deadline=LATER).status_code == 400
    served = offline(**SMALL)
    ada = served.client("ada")
    assert states(ada) == [("final", "published", 1), ("<two>", "open", None)]
    assert upload(ada).status_code == 202 and "<two>" not in ada.get("/").text
    served.client("organiser").send("/organiser/rounds/remove")
    assert states(ada) == [("final", "published", 1)]


def test_the_final_waits_for_an_extension_that_is_for_one_entry_alone(offline):
    served, organiser = started(offline)
    organiser.send("/organiser/deadline", now="")
    organiser.send("/organiser/extend?of=1", deadline=LATER)
    served.settle()
    ada, bo = served.client("ada"), served.client("bo")
    assert "waiting for 1 entry" in organiser.get("/organiser").text
    assert upload(ada, RANDOM.encode()).status_code == 202 and "extended" in ada.get("/entry").text

    refused = upload(bo)
    arrived = re.search(r"arrived on (.*:\d\d:\d\d.*)\.", refused.json["error"])[1]
    assert served.records.database.log()[0][1].endswith(f"from bo, which arrived on {arrived}.")
    organiser.send("/organiser/extend?of=1", now="")
    served.settle()
    assert states(ada) == [("final", "closed", None)]  # its check is still to come
    served.accept_all()
    served.settle()
    assert states(ada) == [("final", "published", 1)] and ranked(ada)["ada"] == 2


def test_a_late_hand_in_is_a_new_edition_on_dice_that_nobody_has_seen(offline):
    served, organiser = published(offline)
    seen = {m.key for m in served.matches(served.final().board)}
    organiser.send("/organiser/rename?of=2", name="Bo B")
    assert hand_in(organiser, 1, bot_source("pass"), note="She was ill.").status_code == 303
    served.accept_all()
    served.settle()
    assert ranked(organiser) == {"ada": 2, "bo": 1, "random": 1, "steady": 1}
    assert "accepted after the deadline. She was ill." in organiser.get("/ladder").text
    matches = served.matches(served.final().board)
    assert {"ada" in m.bots for m in matches if m.key in seen} == {False}
    assert {"ada" in m.bots for m in matches if m.key not in seen} == {True}


def test_the_same_code_under_a_later_number_still_verifies(offline):
    served, organiser = published(offline)
    hand_in(organiser, 1, DOUBTER)
    served.accept_all()
    served.settle()
    assert ranked(organiser)["ada"] == 2 and served.final().board.summary.played == 0
    for number in (1, 2):
        arena("verify", served.setup.edition(1, number))


def test_a_contest_with_no_entry_says_so_and_can_open_again(offline):
    served = offline(**SMALL)
    served.enter("ada", "", "rejected", "No.")
    organiser = served.client("organiser")
    organiser.send("/organiser/deadline", now="")
    served.settle()
    for page in ("/organiser", "/ladder"):
        assert "No entry was accepted" in organiser.get(page).text
    organiser.send("/organiser/deadline", deadline=LATER)
    assert states(organiser) == [("final", "open", None)]
    served.enter("ada", RANDOM)
    organiser.send("/organiser/deadline", now="")
    served.settle()
    assert states(organiser) == [("final", "published", 1)]


def test_a_committed_seed_is_kept_once_anyone_has_uploaded(offline):
    assert offline(seed=7).round.seed == "7"
    served = offline(seed=None)
    committed = served.round.seed_hash
    served.enter("ada", RANDOM)
    assert offline(seed=7).round.seed_hash == committed != seed_hash("7")


def test_deadlines_in_the_config_move_together_but_never_cross(offline):
    def deadlines(*years):
        rounds = [
            {"name": f"r{n}", "deadline": f"{y}-01-01 10:00 UTC"} for n, y in enumerate(years)
        ]
        served = offline(contest={"rounds": rounds})
        return served, [int(r["deadline"][:4]) for r in served.client().get("/api/rounds").json]

    for years in ([2090, 2091], [2092, 2093, 2094], [2088, 2089]):
        served, now = deadlines(*years)
        assert (now, served.said) == (years, [])
    served.client("organiser").send("/organiser/rounds", name="extra", deadline=LATER)
    served, now = deadlines(2088, 2095)
    assert now == [2088, 2089, 2090] and "must end before the deadline of extra" in served.said[0]


def test_one_gradebook_follows_the_register(offline, contest):
    rows = "1,Jürgen Müller\n2,Bo Ray\n3,Cy Ode\n4,Di Fox\n5,Ed Gee\n"
    (contest.folder / "roster.csv").write_text("id,name\n" + rows, encoding="utf-8")
    served = offline(**SMALL, roster="roster.csv", grades=[{"name": "pass", "beats": "random"}])
    for name in ("Jurgen Muller", "Jurgen Muller", "Bo Ray", "The Dicers", "junk"):
        served.enter(name, f"# {time.time()}\n{DOUBTER}")
    organiser = served.client("organiser")
    page = organiser.get("/organiser").text
    assert "2 accounts match no row" in page and "3 students have not joined" in page
    organiser.send("/organiser/remove?of=4")
    organiser.send("/organiser/disqualify?of=2", reason="Copied.")
    organiser.send("/organiser/deadline", now="")
    served.settle()
    assert organiser.send("/organiser/remove?of=3").status_code == 409
    for row in ("4 Cy Ode", "5 Di Fox", "6 Ed Gee"):
        assert organiser.send("/organiser/tie?of=3", student=row).status_code == 303
    organiser.send("/organiser/tie?of=3", untie="6 Ed Gee")
    organiser.send("/organiser/rename?of=1", name="JM")

    kept = (contest.results / "gradebook.csv").read_text("utf-8")
    assert organiser.get("/organiser/gradebook.csv").text == kept
    arena("report", contest.results)
    assert (contest.results / "gradebook.csv").read_text("utf-8") == kept
    assert [
        [row[key] for key in ("id", "bot", "status", "version", "pass")] for row in sheet(kept)
    ] == [
        ["1", "Jurgen Muller", "played", "2", "yes"],
        ["2", "Bo Ray", "excluded", "", "no"],
        ["3", "The Dicers", "played", "1", "yes"],
        ["4", "The Dicers", "played", "1", "yes"],
        ["5", "", "missing", "", "no"],
    ]
    links = organiser.send("/organiser/invite", roster="").text
    names = [each.name for each in served.records.accounts.contestants()]
    assert names == ["Bo Ray", "Ed Gee", "JM", "The Dicers"]
    assert links.count("enter#") == 5  # one for each member of the team
    assert not list(served.setup.site.glob("uploads/4-*"))


def test_a_later_account_with_the_exact_name_takes_nobodys_grades(offline, contest):
    (contest.folder / "roster.csv").write_text("id,name\n6,Łukasz Wójcik\n", encoding="utf-8")
    served = offline(**SMALL, roster="roster.csv")
    served.enter("Lukasz Wojcik", DOUBTER)
    organiser = served.client("organiser")
    organiser.send("/organiser/invite", names="Łukasz Wójcik")
    served.enter("Łukasz Wójcik", RANDOM)
    organiser.send("/organiser/deadline", now="")
    served.settle()
    rows = sheet(organiser.get("/organiser/gradebook.csv").text)
    assert [(row["id"], row["bot"]) for row in rows] == [
        ("6", "Lukasz Wojcik"),
        ("", "Łukasz Wójcik"),
    ]


def test_the_organiser_is_asked_before_a_round_opens_again_in_place_of_the_next(offline):
    served, organiser = started(offline, contest=TWO)
    organiser.send("/organiser/hold", hold="")
    organiser.send("/organiser/deadline", now="")
    served.settle()
    assert '<option value="last" selected>' in organiser.get("/organiser").text
    assert organiser.send("/organiser/deadline", deadline=LATEST).status_code == 400
    assert "Open week-1 again?" in organiser.send("/organiser/deadline", deadline=LATER).text
    assert states(organiser) == [("week-1", "held", None), ("last", "open", None)]
    organiser.send("/organiser/deadline", deadline=LATER, ladder="live")
    assert states(organiser) == [("week-1", "open", None), ("last", "upcoming", None)]


def test_the_config_does_not_overwrite_a_round_that_was_added_on_the_page(offline):
    served = offline(contest={"rounds": TWO["rounds"][:1]})
    served.client("organiser").send("/organiser/rounds", name="extra", deadline="2090-06-01 10:00")
    served = offline(contest=TWO)
    assert [name for name, *_ in states(served.client())] == ["week-1", "extra"]
    assert "added on the organiser's page" in served.said[0]
    both = [TWO["rounds"][0], {"name": "Extra", "deadline": "2090-07-01 10:00"}, TWO["rounds"][1]]
    served = offline(contest={"rounds": both})
    assert [name for name, *_ in states(served.client())] == ["week-1", "Extra", "last"]


def test_a_disqualification_that_holds_only_in_an_earlier_round_stays_in_sight(offline, contest):
    served, organiser = published(offline, contest=TWO)
    organiser.send("/organiser/disqualify?of=1", round="week-1")
    organiser.send("/organiser/reinstate?of=1")
    assert "Disqualified in week-1" in organiser.get("/organiser").text
    assert "disqualified in week-1" in served.client("ada").get("/entry").text
    said = arena("verify", contest.results, "--round", "week-1", status=2).stderr
    assert str(served.setup.edition(1, 1)) in said


def test_reloading_the_page_of_a_new_link_does_not_replace_it_again(offline):
    served = offline()
    served.account("ada")
    organiser = served.client("organiser")
    action = re.search(r'formaction="([^"]*replace\?of=[^"]*)"', organiser.get("/organiser").text)
    address = action[1].replace("&amp;", "&")
    token = re.search(r"enter#(\w+)", organiser.send(address).text)[1]
    assert "still works" in organiser.send(address).text
    assert served.records.accounts.with_token(token).name == "ada"


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="cannot change the machine's zone")
def test_a_deadline_is_the_time_that_was_typed_on_either_side_of_summer_time(offline):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        try:
            organiser = offline(contest={"deadline": "2090-03-01 18:00"}).client("organiser")
            for typed, utc in {
                "2090-04-05 18:00": "2090-04-05T16:00",
                "2090-03-02 18:00 CET": "2090-03-02T17:00",
                "Wed 5 Apr 2090, 18:00 CEST": "2090-04-05T16:00",
                "2090-10-29 02:30 CET": "2090-10-29T01:30",
                "2090-10-29 02:30 CEST": "2090-10-29T00:30",
            }.items():
                assert organiser.send("/organiser/deadline", deadline=typed).status_code == 303
                assert organiser.get("/api/rounds").json[0]["deadline"] == f"{utc}:00+00:00"
            refused = organiser.send("/organiser/deadline", deadline="2090-07-01 18:00 CET")
            assert refused.status_code == 400 and "summer time" in refused.text
        finally:
            patch.undo()
            time.tzset()


@pytest.mark.parametrize("bots", [["bots/*"], ["random", "bots"], ["nowhere/*.py"]])
def test_a_site_starts_with_no_bot_in_its_folder_of_bots(offline, bots):
    served, organiser = published(offline, bots=bots)
    assert {"ada", "bo"} <= ranked(organiser).keys() and not served.final().board.summary.excluded
