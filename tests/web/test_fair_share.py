"""No entry takes more than its share: of the ladder's time, of the checks, or of the disk."""

import io
import shutil
import time
import zipfile
from types import SimpleNamespace

import pytest

from arena.contest.records import uploads
from arena.hosting.timesheet import Overran, Timesheet
from arena.runner.units import Pace
from tests.support import arena, bot_source
from tests.web.offline import ranked, upload
from tests.web.served import DOUBTER, RANDOM

FORGETFUL = bot_source(
    more="""
    def __init__(self):
        STARTED.append(1)
        if len(STARTED) > 1:
            os._exit(1)
    """,
    top="STARTED = []",
)


@pytest.fixture
def clock(monkeypatch):
    """The engine's clocks, which only a bot can move: with `time.think(seconds)`."""
    now = SimpleNamespace(seconds=0.0, thought=lambda: None)

    def think(seconds):
        now.seconds += seconds
        now.thought()

    own = SimpleNamespace(time=time.time, monotonic=lambda: now.seconds)
    own.perf_counter = own.monotonic
    for module in ("hosting.timesheet", "league.loop", "contest.engine.workers"):
        monkeypatch.setattr(f"arena.{module}.time", own)
    monkeypatch.setattr(time, "think", think, raising=False)
    return now


def matches_of(served, bot):
    results = served.contest.results.ladder()
    return results.lines[0][bot].matches if results and bot in results.lines[0] else 0


def test_only_a_first_load_is_free_of_the_allowance(clock):
    timesheet = Timesheet(lambda: None, allowance=4)
    for seconds, replacement, loading in [(9, False, True), (1, False, False), (2, True, True)]:
        time.think(seconds)
        timesheet.charge("ada", replacement, loading)
    assert (timesheet.seconds["ada"], timesheet.reloading["ada"]) == (12, 2)
    time.think(2)
    with pytest.raises(Overran):
        timesheet.charge("ada", True, True)


@pytest.mark.no_hosts
def test_a_bot_that_is_slow_to_load_and_keeps_dying_holds_up_no_newcomer(offline, clock):
    served = offline(matches=400)
    served.enter("hog", FORGETFUL.replace("STARTED = []", "STARTED = []\ntime.think(2)"))
    served.engine.work()
    served.enter("ada", DOUBTER)
    while not matches_of(served, "ada"):
        served.engine.work()
    assert clock.seconds < 30  # its 400 matches take it 800 s
    while matches_of(served, "ada") < 2 * 134 or not matches_of(served, "hog"):
        served.engine.work()  # until ada has played both house bots in full
    assert clock.seconds < 200 and matches_of(served, "hog") < 100


@pytest.mark.no_hosts
def test_even_a_single_deal_gives_way_to_a_newcomer(offline, clock):
    served = offline(matches=400)
    served.enter("hog", bot_source("time.think(30 * hasattr(time, 'slow'))"))
    served.ladder.seating.update()

    def arrive():
        if not served.records.accounts.named("ada"):
            served.enter("ada", DOUBTER)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(time, "slow", True, raising=False)
        served.ladder.seating.divisions["perudo-2p"]._set_pace("hog", Pace(100.0, 0))
        clock.thought = lambda: clock.seconds and arrive()
        while not matches_of(served, "ada"):
            served.engine.work()
    assert clock.seconds == 30  # one move, where the deal has dozens


@pytest.mark.no_hosts
def test_a_slow_qualifier_goes_to_the_back(offline, clock):
    served = offline(matches=4)
    served.enter("hog", bot_source("time.think(5)"))
    served.enter("ada", DOUBTER)
    while not matches_of(served, "ada"):
        served.engine.work()
    assert clock.seconds == 10
    served.settle()
    assert matches_of(served, "hog") == matches_of(served, "ada")


@pytest.mark.no_hosts
def test_a_final_stops_for_a_disqualification_and_shows_its_progress(offline, clock):
    served = offline(matches=400)
    hog = served.enter("hog", bot_source("time.think(1)"))
    served.enter("ada", DOUBTER)
    organiser = served.client("organiser")
    organiser.send("/organiser/deadline", now="")

    def disqualify():
        if clock.seconds == 200:
            served.site.engine.status = served.statuses[-1]
            assert "playing, " in organiser.get("/organiser").text
            served.site.organiser.disqualify(served.account(hog.name), "", served.round)

    clock.thought = disqualify
    served.settle()
    assert 200 <= clock.seconds < 400 and "hog" not in ranked(organiser)  # of thousands of moves
    assert served.round.edition == 1


def test_check_warns_of_a_process_that_cannot_play_two_matches(contest):
    contest.configure(["random", "steady"], division={"rules": {"dice": 1}})
    for source, warned in ((FORGETFUL, True), (RANDOM, False)):
        path = contest.add("mine.py", source)
        said = arena("check", path, "--config", contest.config, "--seconds", 5).stdout
        assert ("had to be loaded again" in said) == warned and "would be accepted" in said


@pytest.mark.no_hosts
def test_checks_take_turns_and_the_final_waits_only_for_those_that_count(offline):
    served = offline(matches=2)
    served.enter("ada", DOUBTER)
    hog = [served.enter("hog", RANDOM, "queued") for _ in range(3)]
    served.enter("bo", RANDOM, "queued")
    queue = served.records.uploads
    queue.mark(hog[0], "accepted", None)
    assert [(u.name, u.number) for u in queue.queue()] == [("bo", 1), ("hog", 2), ("hog", 3)]

    served.move(time.time())
    assert [(u.name, u.number) for u in queue.queue()] == [("bo", 1), ("hog", 3), ("hog", 2)]
    queue.mark(queue.queue()[0], "accepted", None)
    served.settle()
    assert served.round.state == "closed"
    served.site.organiser.disqualify(served.account("hog"), "", served.round)
    served.settle()
    assert served.round.state == "published" and queue.queue() == []
    assert [v["status"] for v in served.client("hog").get("/api/versions").json][1] == "queued"


def zipped(served, name, size, filler=b"0"):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("bot.py", RANDOM)
        archive.writestr("weights", filler * size)
    assert upload(served.client(name), packed.getvalue(), "mine.zip").status_code == 202
    served.accept_all()


@pytest.mark.no_hosts
def test_only_what_plays_stays_unpacked(offline):
    served = offline(matches=4)
    for filler in (b"1", b"2", b"3"):
        zipped(served, "ada", 1000, filler)
        board = served.settle()
        (kept,) = served.setup.ladder.glob("submissions/*/weights")
        assert kept.read_bytes()[:1] == filler
    assert board.history["ada"]["perudo-2p"][3].gain_is_final


@pytest.mark.no_hosts
def test_an_entry_that_does_not_fit_is_named_and_stops_nobody(offline, monkeypatch):
    served = offline(matches=4)
    zipped(served, "big", 2_000_000)
    served.enter("ada", DOUBTER)
    organiser = served.client("organiser")
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1_500_000))
        assert served.settle().summary.complete and "ada" in ranked(organiser)
        assert "now excluded: big" in organiser.get("/organiser").text
        assert "No space left" in served.client("big").get("/entry").text
        served.move(time.time())
        assert [out.kind for out in served.play_final().summary.excluded] == ["server"]
    assert served.round.edition == 1
    served.engine._put_off.clear()  # as after half a minute
    served.settle()
    assert served.round.edition == 2 and "big" in ranked(organiser)


@pytest.mark.no_hosts
def test_an_account_has_an_allowance_of_bytes(offline, monkeypatch):
    monkeypatch.setattr(uploads, "BYTES_A_DAY", 1 << 20)
    served = offline()
    ada = served.client("ada")
    answers = [upload(ada, bytes(size)) for size in (400_000, 400_000, 400_000, 100)]
    assert [answer.status_code for answer in answers] == [202, 202, 429, 202]
    assert "limit of 1 MB of uploads in 24 hours" in answers[2].json["error"]


@pytest.mark.parametrize("freeze", ["0", "366 days"])
def test_an_entry_that_a_lower_limit_excludes_is_not_shown_as_playing(offline, freeze):
    deadline = time.strftime("%Y-%m-%d %H:%M", time.gmtime(time.time() + 86_400 * 9))
    keys = {"matches": 2, "contest": {"deadline": deadline, "freeze": freeze}}
    offline(**keys).enter("ada", bot_source(top="WEIGHTS = b'1' * (150 << 20)"))
    served = offline(**keys, limits={"memory_mb": 100})
    served.settle()
    ada, organiser = served.client("ada"), served.client("organiser")
    assert "100 MB" in ada.get("/api/versions").json[0]["reason"]
    assert ">Excluded<" in ada.get("/entry").text and "pill accepted" not in ada.get("/entry").text
    assert "now excluded: ada" in organiser.get("/organiser").text
    offline(**keys).settle()
    assert ada.get("/api/versions").json[0]["reason"] is None
