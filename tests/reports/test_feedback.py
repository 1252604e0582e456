"""The private pages."""

import json
import re
import unicodedata

import pytest

from arena.house import coach
from arena.league.logs import log_name
from arena.plugins.entrant import Exclusion
from arena.reports import summarise
from arena.reports.feedback import page_names, render_feedback, write_feedback
from arena.reports.review import review
from arena.store.archive import open_archive
from arena.store.records import Grade
from tests.reports import stores
from tests.support import bot_source

SKILLS = {"Ann Lee": 1, "José": 0.2, "kit": 0.6, "struck": 0.5}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    def fault(bot, kind="error"):
        return 0.4, stores.fault(kind, f"<{bot}'s error>", f"<{bot}'s code>")

    folder = stores.build(
        tmp_path_factory.mktemp("class"),
        [stores.division("perudo", SKILLS, 3)],
        SKILLS,
        deals=8,
        faults={"José": fault("José"), "kit": fault("kit"), "struck": fault("struck", "crash")},
        excluded=(
            Exclusion("broken", None, "<broken's reason>"),
            Exclusion("struck", "perudo-3p", "<struck's reason>"),
        ),
        grades=(
            Grade("José", "pass", "perudo-3p", "steady", "no", -80, -120.2, -39.8, 300),
            Grade("kit", "merit", "perudo-3p", "expert", "undecided"),
        ),
        notes=("kit and José are identical submissions.", "kit: Took <kit's file>."),
    )
    (folder / "logs").mkdir()
    with open_archive(folder) as archive:
        for entrant in archive.manifest.entrants:
            log = f"(fingerprint {entrant.fingerprint})\n<{entrant.name}'s log>"
            (folder / "logs" / log_name(entrant.name)).write_text(log, "utf-8")
    return folder


def write(folder):
    with open_archive(folder) as archive:
        return write_feedback(archive, summarise(archive))


def replays_in(page):
    return json.loads(re.search(r'id="replay-data">(.*?)</script>', page)[1])


def test_each_page_holds_its_own_secrets_and_no_others(folder):
    expected = {
        "Ann Lee": {"log"},
        "José": {"log", "error", "code"},
        "kit": {"log", "error", "code", "file"},
        "struck": {"log", "error", "code", "reason"},
        "broken": {"reason"},
    }
    pages = write(folder)
    assert {path.name for path in pages.values()} == {f"{bot}.html" for bot in expected}
    for bot, path in pages.items():
        page = path.read_text("utf-8")
        found = re.findall(r"&lt;([\w ]+)&#39;s (\w+)&gt;", page)
        found += re.findall(r"<([\w ]+)'s (\w+)>", json.dumps(replays_in(page), ensure_ascii=False))
        assert set(found) == {(bot, secret) for secret in expected[bot]}
        assert stores.SEED not in page and "identical" not in page


def test_a_page_has_the_rank_the_habits_and_losses_and_is_repeatable(folder):
    with open_archive(folder) as archive:
        summary = summarise(archive)
        page = render_feedback(archive, summary, "José")
        assert page == render_feedback(archive, summary, "José")
    (rank,) = (line.rank for line in summary.divisions[0].ranking if line.bot == "José")
    assert re.search(rf"It is {rank}\w\w of 3 in perudo-3p", page)
    assert "Bidding too high" in page  # most of its bids are drawn from all the legal ones
    assert "it is 80 Elo behind steady over 300 matches (its lead could be -120 to -40)." in page
    assert "merit" not in page
    replays = replays_in(page)
    assert len(replays) > 1
    assert all(r["places"][r["names"].index("José")] != "1st" for r in replays)
    noted = [r["names"][step["seat"]] for r in replays for step in r["steps"] if "note" in step]
    assert set(noted) == {"José"}


def test_the_coach_stops_at_its_budget(folder, monkeypatch):
    sizes, judge = [], coach.judge

    def counting(*match):
        sizes.append(len(judged := judge(*match)))
        return judged

    monkeypatch.setattr(coach, "judge", counting)
    with open_archive(folder) as archive:
        review(archive, summarise(archive).divisions[0], "Ann Lee", 50)
    assert len(sizes) > 1 and sum(sizes[:-1]) < 50


def test_a_stale_page_goes_and_the_organisers_own_file_stays(folder):
    page = write(folder)["broken"]
    stale, own = page.with_name("left.html"), page.with_name("index.html")
    stale.write_bytes(page.read_bytes())
    own.write_text("<p>Mine")
    done = stores.arena("report", folder, "--feedback")
    assert "5 private pages" in done.stderr
    assert page.exists() and own.exists() and not stale.exists()


def test_file_names_are_safe_distinct_and_readable():
    plain = ["Ann Lee", "Ann Lee (2)", "O'Neil", "Zoë", "名前", "v1.2"]
    odd = ["../up", "a/b", "a\\b", "a:b", "CON", "nul.txt", ".x", "x.", "-rf", "é" * 200, "\x1b"]
    twins = ["Kit", "kit", "José", unicodedata.normalize("NFD", "José")]
    names = page_names([*plain, *odd, *twins, *stores.HOSTILE_NAMES])
    assert [names[bot] for bot in plain] == [f"{bot}.html" for bot in plain]
    assert len({unicodedata.normalize("NFC", n).casefold() for n in names.values()}) == len(names)
    for name in names.values():
        assert name.isprintable() and len(name.encode()) < 255
        assert not re.search(r'[/\\:*?"<>|]|^[-. ]|^(con|nul)\.', name, re.IGNORECASE)
    assert names["Kit"].startswith("Kit~")


@pytest.mark.no_hosts
def test_a_weak_bots_habits_at_piko_piko_come_from_many_matches_and_cost_less_than_a_match(contest):
    contest.add("weak.py", bot_source(game="pikopiko"))
    contest.configure(["steady", "bots/*"], 40, {"game": "pikopiko"}).play()
    with open_archive(contest.results) as archive:
        found = review(archive, summarise(archive).divisions[0], "weak", 150)
    prices = [habit.price for habit, _ in found.habits if habit.price]
    assert found.matches >= 10
    assert prices and max(prices) < 0.5


def test_a_score_that_counts_only_wins_says_so(tmp_path):
    stores.build(tmp_path, [stores.division("perudo", SKILLS, 3, score="wins")], SKILLS, deals=1)
    page = write(tmp_path)["kit"].read_text("utf-8")
    counts = re.findall(r"<small>in \d+ match(?:es)?(.*?)</small>", page)
    assert set(counts) == {" that either won"}
