"""Points, lateness and adjustments, and the marks that must be left blank."""

import io
import random
import re
from datetime import datetime
from fractions import Fraction
from zoneinfo import ZoneInfo

import openpyxl
import pytest

from arena.classroom.adjustments import read_adjustments
from arena.classroom.lateness import Timing, timing_in
from arena.config import read_config
from arena.config.league import LateChoice
from arena.reports.marks import figure
from tests.classroom.course import GRADES, HALF, LATE, STRONG, WEAK, table

pytestmark = pytest.mark.no_hosts

ROSTER = "id,name,team,email\n007,Ann Lee,Red,\n008,Bo Chen,Red,\n009,Cy Diaz,,cy@x.example\n"
WORK = {"leeann_LATE_5_7001_bot.py": STRONG, "diazcy_6_7002_bot.py": HALF}
HEADER = "id,points,excused_days,reason\n"


def points(course):
    return [row["points"] for row in table(course.grades_csv)]


@pytest.fixture
def adjusted(course):
    course.write("adjustments.csv", HEADER)
    course.configure(adjustments="adjustments.csv")
    course.take(WORK, ROSTER)
    return course


@pytest.mark.parametrize(
    ("status", "days"),
    [
        ("Submitted for grading", 0),
        ("Submitted for grading - Extension granted until: Friday, 5 March 2027", 0),
        ("Submitted for grading - 14 mins 59 secs late", 0),
        ("Submitted for grading - 15 mins 1 sec late - Graded", 1),
        ("Submitted for grading - 1 day late", 1),
        ("Submitted for grading - 1 day 1 hour late", 2),
        ("Submitted late", 1),
        ("Zur Bewertung abgegeben - 36 Tage 10 Stunden zu spät -  - ", 37),
        ("Remis pour évaluation - En retard de 3 min 20 s", 0),
        ("Enviado para calificar - 2 días 3 horas después", 3),
    ],
)
def test_moodles_status(status, days):
    assert timing_in(status).days_late(LateChoice(grace_seconds=900)) == days


@pytest.mark.parametrize(
    ("arrived", "days"),
    [
        ("2027-03-01 17:00", 0),
        ("2027-03-01 18:15", 0),
        ("2027-03-01 18:16", 1),
        ("2027-03-01 17:16Z", 1),
        ("2027-03-02 18:00", 1),
        ("2027-03-02 18:01", 2),
    ],
)
def test_days_are_counted_from_when_the_work_was_due(arrived, days):
    due = datetime(2027, 3, 1, 18, tzinfo=ZoneInfo("Europe/Berlin"))
    timing = Timing(arrived=datetime.fromisoformat(arrived))
    assert timing.days_late(LateChoice(0.1, 900, due)) == days


def test_rounding_is_that_of_exact_arithmetic():
    rng = random.Random(1)
    for _ in range(2000):
        a, b = rng.randrange(1000), rng.randrange(100)
        cents = int(Fraction(a, 100) * Fraction(b, 100) * 100 + Fraction(1, 2))
        assert Fraction(figure(a / 100 * (b / 100))) == Fraction(cents, 100)


def test_adjustments_survive_runs_and_need_no_new_one(adjusted):
    adjusted.run()
    adjusted.marks()
    assert points(adjusted) == ["9", "9", "2"]
    adjusted.write("adjustments.csv", HEADER + "Red,,1,Ill.\n8,4,,=Viva.\ncy@x.example,0,,\n")
    for command in (
        adjusted.marks,
        adjusted.run,
        lambda: adjusted.arena("report", adjusted.results),
    ):
        command()
        assert adjusted.gradebook("late_days", "points") == {
            "Ann Lee": ("1", "10"), "Bo Chen": ("1", "4"), "Cy Diaz": ("0", "0"),
        }  # fmt: skip
    assert re.fullmatch(r"1 day late, 1 excused.*Ill.", adjusted.gradebook("note")["Ann Lee"][0])
    adjusted.arena("report", adjusted.results, "--feedback")
    page = (adjusted.results / "feedback/Red.html").read_text("utf-8")
    assert "Ill." in page and "Viva" not in page
    adjusted.write("adjustments.csv", HEADER)
    adjusted.marks()
    assert points(adjusted) == ["9", "9", "2"]


def test_each_round_keeps_its_lateness_and_who_handed_in_nothing(adjusted):
    adjusted.run("--round", "week-1")
    adjusted.take({"leeann_5_7003_bot.py": WEAK})
    assert "entries have changed" in adjusted.marks(status=2).stderr
    adjusted.run("--round", "week-2")
    status, note = adjusted.gradebook("status", "note")["Cy Diaz"]
    assert status == "played" and note.startswith("Nothing was handed in this time")
    assert "Cy Diaz (009): Nothing was handed in" in adjusted.marks().stdout
    assert points(adjusted) == ["0", "0", ""]

    adjusted.write("adjustments.csv", "id,points,round\n009,1,week-2\n007,3,week-1\n7,5,wek-1\n")
    assert "no round 'wek-1'" in adjusted.marks().stderr
    assert points(adjusted) == ["0", "0", "1"]
    adjusted.marks("--round", "week-1")
    assert points(adjusted) == ["3", "9", "2"]
    assert adjusted.gradebook("late_days", folder="rounds/week-1")["Bo Chen"] == ("1",)


def test_one_students_later_work_makes_nobody_else_absent(adjusted):
    adjusted.write("Cy Diaz.py", STRONG)
    adjusted.arena("import", "Cy Diaz.py", "--roster", "roster.csv")
    assert "count as on time: Cy Diaz" in adjusted.run().stderr
    adjusted.marks()
    assert points(adjusted) == ["9", "9", "10"]


def test_an_edited_gradebook_is_kept_and_pointed_out(adjusted):
    adjusted.run()
    assert "edited" not in adjusted.run().stderr
    path = adjusted.results / "gradebook.csv"
    path.write_text(edited := path.read_text().replace(",9,", ",10,"))
    assert "edited by hand" in adjusted.run().stderr
    assert (adjusted.results / "gradebook-edits/1.csv").read_text() == edited != path.read_text()


def test_an_undecided_grade_and_an_unknown_due_time_are_left_blank(course):
    course.configure(grades=[GRADES[0] | {"max_deals": 1}])
    course.take(WORK, ROSTER)
    course.run()
    assert "pass is undecided. Raise its `max_deals`" in course.marks().stdout
    assert points(course) == ["", "", ""]
    course.configure(late={"per_day": "10%"})
    assert "`grades` or `late` have changed" in course.marks(status=2).stderr
    course.take({"Bot_cy_attempt_2027-03-20-10-15-00_bot.py": STRONG}, "id,name,account\n1,Cy,cy\n")
    course.run()
    assert "add `due`" in course.marks().stdout
    course.configure()
    course.run()
    course.marks()
    assert points(course) == ["0"]  # 19 days cost all, and no more than all


def test_a_grade_may_have_the_name_of_a_new_column(course):
    course.configure(grades=[{"name": "points", "beats": "examiner"}], late=None)
    course.take(WORK, ROSTER)
    course.run()
    assert course.gradebook("points", "points (2)")["Ann Lee"] == ("yes", "1")


def test_with_no_roster_each_entry_is_a_student(adjusted):
    adjusted.write("adjustments.csv", HEADER + "Cy Diaz,3,,\n")
    adjusted.configure(roster=None, adjustments="adjustments.csv")
    adjusted.run()
    adjusted.marks()
    assert adjusted.grades_csv.splitlines()[1:3] == [",Cy Diaz,3", ",Red,9"]


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.active["A2"].number_format = "000"
    book.save(saved := io.BytesIO())
    return saved.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        HEADER + "007,7.5,2,Zoë was ill\n",
        "sep=;\nID;Points;Excused days;Reason\n'007;7,50;2,0;Zoë was ill\n;;;\n".encode("cp1252"),
        "Week 1\n\nreason\tname\texcused_days\tid\tpoints\nZoë was ill\tA\t2\t007\t7.5".encode(
            "utf-16"
        ),
        workbook(HEADER.strip().split(","), [7, 7.5, 2.0, "Zoë was ill"]),
    ],
    ids=["plain", "german", "unicode text", "xlsx"],
)
def test_adjustments_read_alike_however_they_are_saved(adjusted, content):
    adjusted.write("adjustments.csv", content)
    (row,) = read_adjustments(read_config(adjusted.folder / "league.yaml"))
    assert row[1:] == ("007", "", {"points": 7.5, "excused_days": 2}, "Zoë was ill")


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (HEADER + "017,5,,\n", ":2: no student or team has the id '017'"),
        (HEADER + "007,85,,\n", ":2: 85 is more than the 10 points"),
        (HEADER + "007,-1,,\n", ":2: points cannot be '-1'"),
        (HEADER + "007,+1,,\n", ":2: points cannot be '.1'. Write the whole mark"),
        ("id,points,week\n007,5,1\n", ":1: Arena does not know the column 'week'"),
        (HEADER + "007,50%,,\n", ":2: points cannot be '50%'"),
        (HEADER + "007,7,5,,ill\n", ":2: this row has more cells"),
        (HEADER + "007,,1.5,\n", ":2: excused_days cannot be"),
        (HEADER + "007,,,ill\n", ":2: this row changes nothing"),
        (HEADER + ",5,,\n", ":2: this row has no id"),
        (HEADER + "007,5,,\n7,6,,\n", ":3: line 2 also gives points for Ann Lee"),
        (HEADER + "1.23E+11,5,,\n", ":2: a spreadsheet has rounded"),
        ("id,points,excused\n007,5,1\n", ":1: .*Did you mean 'excused_days'"),
        ("007,5,,\n", ":1: no row names the columns"),
    ],
)
def test_an_unclear_adjustment_is_refused_before_play(adjusted, content, said):
    adjusted.write("adjustments.csv", content)
    assert re.search(f"adjustments.csv{said}", adjusted.run(status=2).stderr)
    assert not (adjusted.results / "matches.sqlite").exists()


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"grades": [{"name": "a"}]}, "has no 'beats' or 'against'"),
        ({"grades": [GRADES[0] | {"against": "random"}]}, "has both"),
        ({"grades": [GRADES[0] | {"to": "50%"}]}, "with 'beats' has no 'to'"),
        ({"grades": [GRADES[1] | {"max_deals": 5}]}, "with 'against' has no 'max_deals'"),
        ({"grades": [GRADES[1] | {"from": "90%"}]}, "'from' is not below 'to'"),
        ({"grades": [GRADES[1] | {"to": 0.45}]}, "with no % sign"),
        ({"late": LATE | {"per_day": "110%"}}, "from 0% to 100%"),
        ({"late": LATE | {"grace": 15}}, "with no unit"),
        ({"adjustments": "none.csv"}, "create it with the line: id,points,excused_days,reason"),
    ],
)
def test_a_mistake_in_the_config_names_its_line(course, keys, said):
    course.write("roster.csv", ROSTER)
    course.configure(bots=["random", "examiner.py"], **keys)
    assert re.search(rf"league.yaml:\d+: .*{said}", course.run(status=2).stderr)
