"""Group work, and the other things in a download that decide whose an entry is."""

import json
import tracemalloc

import pytest

from arena.classroom import entries
from tests.classroom import site_rules
from tests.classroom.course import HALF, STRONG
from tests.classroom.test_sites import (
    ANN,
    BO,
    CANVAS,
    CY,
    GRADEBOOK,
    GRADESCOPE_ROSTER,
    MOODLE,
    WORKSHEET,
    gradescope,
)
from tests.submissions.classes import notebook, zipped

pytestmark = pytest.mark.no_hosts

TEAMS = "id,name,team\n1,Ann Lee,Team Red\n2,Bo Chen,team red\n3,Cy Diaz,\n"
IN_TIME = "2027-03-01 10:00:00 Z"


def bots(course):
    course.run()
    return {name: bot for name, (bot,) in course.gradebook("bot").items()}


def test_a_groups_number_is_no_participants_even_with_no_group_column(course):
    worksheet = WORKSHEET.replace("Group", "Colour").replace("Cy Diaz", "Fred Diaz")
    assert "If this is a group" in course.take(MOODLE, worksheet).stdout
    assert set(bots(course).values()) == {""}
    assert "Left 5 marks blank" in course.marks().stdout
    assert site_rules.moodle_grades(course.grades_csv, 100) == {}


def test_a_canvas_group_whose_members_are_unknown(course):
    said = course.take(CANVAS, GRADEBOOK.replace(",team", ",colour")).stdout
    assert "teamred: This is a group's work" in said and "Add a `team` column" in said
    course.run()
    assert course.gradebook("team", "points")["Ann Lee"] == ("teamred", "10")
    assert "Bo Chen (00702) and Ed Gee" in course.marks("--column", "Dice bot").stdout
    assert site_rules.canvas_grades(course.grades_csv)[77].keys() == {5001, 5003, 5004}

    course.take(CANVAS, GRADEBOOK)
    assert course.entries == ["Cy Diaz", "Di Fox", "Team Red"]
    assert bots(course)["Bo Chen"] == "Team Red"


@pytest.mark.parametrize(
    "names",
    [
        [
            "Team Red-Ann Lee_5_assignsubmission_file_/",
            "Team Red-Bo Chen_6_assignsubmission_file_/",
        ],
        ["Ann Lee_5_assignsubmission_file/", "Bo Chen_6_assignsubmission_file/"],
        ["leeann_5_7001_", "chenbo_LATE_6_7002_"],
        ["Ann Lee/", "Bo Chen/"],
    ],
)
def test_copies_of_a_teams_work_are_one_entrant_and_no_hint(course, names):
    said = course.take({f"{name}bot.py": STRONG for name in names}, TEAMS).stdout
    assert course.entries == ["Team Red"] and "different" not in said
    course.run()
    assert course.gradebook("points") == {"Ann Lee": ("10",), "Bo Chen": ("10",), "Cy Diaz": ("0",)}
    assert "Team Red" not in (course.results / "similar.csv").read_text()


def test_of_differing_copies_the_last_usable_counts_and_that_is_said(course):
    files = {"leeann_5_7001_bot.py": HALF, "chenbo_6_7002_bot.py": STRONG, "xi_7_7003_a.pdf": ""}
    assert "Took that of chenbo" in course.take(files, TEAMS + "4,Xi,Team Red\n").stdout
    assert (course.folder / "bots/Team Red/bot.py").read_text() == STRONG


def test_teams_that_the_roster_names_only_after_the_import(course):
    course.write("download.zip", zipped(MOODLE))
    course.arena("import", "download.zip")
    course.write("roster.csv", WORKSHEET)
    course.run()
    assert [points for (points,) in course.gradebook("points").values()] == [
        "10",
        "10",
        "2",
        "8",
        "0",
    ]


def test_entries_added_by_hand(course):
    course.write(
        "roster.csv", TEAMS + "4,Di Fox,Blue\n5,Ed Gee,Blue\n6,Flo Ho,Gold\n7,Gus Ito,Gold\n"
    )
    for name in ("team_red", "Di Fox", "Flo Ho", "Gus Ito"):
        course.write(f"bots/{name}.py", STRONG)
    assert "members of Gold have different entries" in course.run().stderr
    assert [bot for (bot,) in course.gradebook("bot").values()] == [
        *("team_red", "team_red", "", "Di Fox", "Di Fox", "Flo Ho", "Gus Ito")
    ]
    hints = (course.results / "similar.csv").read_text()
    assert "Di Fox" in hints and "Flo Ho,Gus Ito" not in hints and "Gus Ito,Flo Ho" not in hints


def test_people_who_change_teams_leave_no_entry_behind(course):
    course.take(gradescope(*((IN_TIME, HALF, [who]) for who in (ANN, BO, CY))), GRADESCOPE_ROSTER)
    course.take(gradescope((IN_TIME, STRONG, [ANN, BO]), (IN_TIME, HALF, [CY])))
    assert course.entries == ["Ann Lee and Bo Chen", "Cy Diaz"]
    course.take(gradescope((IN_TIME, STRONG, [ANN, CY])))
    assert list(bots(course).values())[:3] == [
        *("Ann Lee and Cy Diaz", "Ann Lee and Bo Chen", "Ann Lee and Cy Diaz")
    ]
    assert len(list(course.folder.glob("bots/.arena-import/replaced/*/*/*"))) == 3


def test_moodles_number_is_not_taken_for_a_teachers_own_id(course):
    files = {"Bob Chen_2_assignsubmission_file/bot.py": STRONG}
    assert (
        "Not on the roster" in course.take(files, "id,name\n002,Wei Chen\n003,Robert Chen\n").stdout
    )
    course.take(files, "id,name,account\n002,Wei Chen,\n003,Robert Chen,2\n")
    assert bots(course) == {"Wei Chen": "", "Robert Chen": "Robert Chen"}


def test_a_canvas_group_that_the_roster_later_gives_another_name(course):
    course.take(CANVAS, GRADEBOOK.replace(",team", ",colour"))
    course.write("roster.csv", GRADEBOOK.replace("Team Red", "The Reds"))
    course.run()
    marks = course.gradebook("team", "points")
    assert (marks["Bo Chen"], marks["Ed Gee"]) == (("The Reds", "10"), ("", "0"))


def test_a_tutors_group_is_no_team(course):
    roster = "id,name,group\n1,Ann Lee,Monday\n2,Bo Chen,Monday\n"
    course.take({"Ann Lee.py": STRONG, "Bo Chen.py": HALF}, roster)
    assert bots(course) == {"Ann Lee": "Ann Lee", "Bo Chen": "Bo Chen"}


def test_blackboard_with_no_receipts_and_no_roster(course):
    start = "Dice bot_{}_attempt_2027-03-01-10-{}-00_{}".format
    files = {start("alee", 15, "bot.py"): HALF, start("alee", 45, "bot.py"): STRONG}
    files |= {start("b_chen", 15, "bot.py"): "import helper\n" + HALF}
    files |= {start("b_chen", 15, "helper.py"): "", start("cdiaz", 15, "bot.py"): HALF}
    course.write("download.zip", zipped(files))
    course.arena("import", "download.zip")
    assert course.entries == ["alee", "b_chen", "cdiaz"]
    assert (course.folder / "bots/alee/bot.py").read_text() == STRONG
    assert (course.folder / "bots/b_chen/helper.py").exists()


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({f"hw~{n}~2027~bot.py": STRONG for n in "xyz"}, "does not know this layout"),
        ({f"work/{n}/bot.py": STRONG for n in "xyz"}, "does not know this layout"),
        ({"1-2 - Ann Lee - 1 mars 2027 10 h 15/bot.py": STRONG}, "language to English"),
        ({"submission_1/bot.py": STRONG, "submission_metadata.yml": "- ["}, "Export the"),
    ],
)
def test_a_download_that_cannot_be_understood_changes_nothing(course, files, said):
    assert said in course.take(files, TEAMS, status=2).stderr
    assert not (course.folder / "bots").exists()


def test_canvas_gives_a_ninth_upload_a_uuid(course):
    files = {"leeann_5_7001_bot-7.py": "import helper\n" + STRONG}
    files["leeann_5_7002_helper-0b6f3c1e-9d2a-4c55-8e01-77aa10c4d2f9.py"] = ""
    course.take(files, "id,name\n1,Ann Lee\n")
    course.run()
    assert course.gradebook("pass") == {"Ann Lee": ("yes",)}


def test_a_notebooks_outputs_are_never_parsed(course):
    outputs = '"outputs": [NaN,\n' + "{}," * 2_000_000 + "{}]"
    heavy = json.dumps(json.loads(notebook(STRONG))).replace('"outputs": []', outputs)
    course.write("download.zip", zipped({"Ann Lee_5_assignsubmission_file/a.ipynb": heavy}))
    tracemalloc.start()
    try:
        course.arena("import", "download.zip")
        assert tracemalloc.get_traced_memory()[1] < 5 * len(heavy)  # as objects they take 25 times
    finally:
        tracemalloc.stop()
    assert "class Entry" in (course.folder / "bots/Ann Lee/bot.py").read_text()


def test_no_failure_on_one_students_files_stops_the_import(course, monkeypatch):
    def failing(data):
        raise MemoryError

    monkeypatch.setattr(entries, "without_outputs", failing)
    files = {"leeann_5_7001_a.ipynb": "{}", "diazcy_6_7002_bot.py": STRONG}
    assert "Team Red will be excluded: Arena could not" in course.take(files, TEAMS).stdout
    assert course.entries == ["Cy Diaz", "Team Red"]
