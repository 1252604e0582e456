"""A teacher's three commands, from each site's download of a class to grades and pages."""

import csv
import json
import re
from html import unescape

import pytest

from arena.store.archive import open_archive
from tests.submissions.classes import write_class
from tests.support import arena

pytestmark = pytest.mark.no_hosts

CONFIG = """
seed: 1
bots: [steady, bots/*]
roster: roster.csv
house_code: forbidden
divisions:
- {game: perudo, rules: {dice: 2}, format: gauntlet, opponents: [steady], matches_per_bot: %d}
"""
GRADES = "grades: [{name: pass, beats: random, max_deals: 40}]\n"
SHARED = ("report.html", "report.md", "report.json", "rankings.csv")


def week(folder, source, number, config):
    download = write_class(folder / "downloads", source, number)
    (folder / "roster.csv").write_bytes(download.roster.read_bytes())
    (folder / "league.yaml").write_text(config)
    arena("import", download.path, "--roster", "roster.csv", cwd=folder)
    arena("run", "league.yaml", "--round", f"week-{number}", "--workers", 1, cwd=folder)
    arena("report", "results/league", "--feedback", cwd=folder)
    with (folder / "results/league/gradebook.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [(row["id"], row["name"], row["status"]) for row in rows] == [
        (pupil.id, pupil.name, pupil.status) for pupil in download.pupils
    ]
    assert_private(folder / "results/league", download, rows)
    return rows


def assert_private(results, download, rows):
    def text(path):
        return unescape(path.read_text(encoding="utf-8"))

    marks = [pupil.mark for pupil in download.pupils]
    for name in SHARED:
        assert not [
            secret for secret in marks + download.secrets if secret in words(text(results / name))
        ]
    assert len(list(results.glob("feedback/*.html"))) == len(download.pupils)
    frozen = {
        each.parent.name: text(each)
        for each in results.glob("submissions/*/*.py")
        if "mark" in text(each)
    }
    for pupil, row in zip(download.pupils, rows, strict=True):
        page = text(results / "feedback" / f"{row['bot'] or row['name']}.html")
        assert [mark for mark in marks if mark in page] == [pupil.mark] * (pupil.habit == "broken")
        assert not words(page) & set(download.secrets)
        if pupil.status == "played":  # the row is that of the pupil's own code
            assert pupil.mark in frozen[content_of(results, row["bot"])]


def words(text):
    return set(re.findall(r"[\w@]+(?:\.[\w@]+)*", text))


def content_of(results, bot):
    with open_archive(results) as archive:
        return next(each.plugin.content for each in archive.manifest.entrants if each.name == bot)


@pytest.mark.parametrize("source", ["moodle", "classroom"])
def test_one_week(tmp_path, source):
    week(tmp_path, source, 1, CONFIG % 2)


@pytest.mark.slow
def test_grades_and_a_second_week_that_shows_progress(tmp_path):
    first = week(tmp_path, "canvas", 1, CONFIG % 60)
    second = week(tmp_path, "canvas", 2, CONFIG % 60 + GRADES)
    assert sum(row["pass"] == "yes" for row in second) >= 9
    assert all(
        now["version"] == "2"
        for then, now in zip(first, second, strict=True)
        if then["status"] == "played"
    )
    rounds = json.loads((tmp_path / "results/league/report.json").read_bytes())["rounds"]
    then, now = ({x["bot"]: x["elo"] for x in each["divisions"][0]["ranking"]} for each in rounds)
    assert now["steady"] == pytest.approx(then["steady"], abs=0.2)
    assert sum(now[bot] > then[bot] for bot in then) >= 7
    assert "week-1" in (tmp_path / "results/league/feedback/Ann Lee.html").read_text("utf-8")
