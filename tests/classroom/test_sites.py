"""From each course site's download to the marks that the site takes back.

In every class, Ann and Bo are Team Red, whose bot earns 10 of 10. Cy's earns 2. Di's earns 10, but
is late: 26 hours make two days begun, which leaves 8. Ed hands in nothing.
"""

import re
from html import unescape

import pytest

from tests.classroom import site_rules
from tests.classroom.course import HALF, STRONG, WEAK, table

pytestmark = pytest.mark.no_hosts

LATE_BOT = STRONG + "# by Di\n"
WORKSHEET = """\
Identifier,"Full name","ID number",Status,Group,Grade,"Maximum Grade","Grade can be changed",\
"Last modified (submission)","Last modified (grade)","Feedback comments"
"Participant 21","Ann Lee",00701,"Submitted for grading","Team Red",,100.00,Yes,-,-,
"Participant 22","Bo Chen",00702,"Submitted for grading","Team Red",,100.00,Yes,-,-,
"Participant 12","Cy Diaz",00703,"Submitted for grading","Team Blue",,100.00,Yes,-,-,"Good  start,
Cy."
"Participant 24","Di Fox",00704,"Submitted for grading - 1 day 2 hours late",Green,,100.00,Yes,-,-,
"Participant 25","Ed Gee",00705,"No submission - Overdue by: 3 days",Gold,,100.00,Yes,-,-,
"""
MOODLE = {
    "Team Red_12_assignsubmission_file/bot.py": STRONG,
    "Team Blue_13_assignsubmission_file/bot.py": HALF,
    "Green_21_assignsubmission_file/bot.py": LATE_BOT,
}
GRADEBOOK = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (70),Dice bot (77),Current Score,team
,,,,,,Manual Posting,,
    Points Possible,,,,,5.00,20.00,(read only),
"Lee, Ann",5001,00701,alee,A,4,,80,Team Red
"Chen, Bo",5002,00702,bchen,A,3,,60,Team Red
"Diaz, Cy",5003,00703,cdiaz,A,,,,
"Fox, Di",5004,00704,dfox,B,,,,
"Gee, Ed",5005,00705,egee,B,,,,
"Student, Test",9999,,,A,,,,
"""
CANVAS = {
    "teamred_5001_880001_bot.py": STRONG,
    "diazcy_5003_880002_essay.pdf": "%PDF",
    "diazcy_5003_880003_bot.py": HALF,
    "foxdi_LATE_5004_880004_bot.py": LATE_BOT,
}


def text_of(page):
    return " ".join(unescape(re.sub(r"(?s)<(style|script).*?</\1>|<[^>]*>", " ", page)).split())


def test_moodle(course):
    said = course.take(MOODLE, WORKSHEET).stdout
    assert "Team Red is the entry of Ann Lee and Bo Chen." in said and "Late: Green." in said
    course.run()
    assert course.gradebook("bot", "pass", "strength", "team", "late_days", "points") == {
        "Ann Lee": ("Team Red", "yes", "4", "Team Red", "0", "10"),
        "Bo Chen": ("Team Red", "yes", "4", "Team Red", "0", "10"),
        "Cy Diaz": ("Team Blue", "no", "2", "Team Blue", "0", "2"),
        "Di Fox": ("Green", "yes", "4", "Green", "2", "8"),
        "Ed Gee": ("", "no", "0", "Gold", "", "0"),
    }
    assert "5 marks out of 100, to upload to Moodle" in course.marks().stdout
    assert site_rules.moodle_grades(course.grades_csv, 100) == {
        21: 100,
        22: 100,
        12: 20,
        24: 80,
        25: 0,
    }
    without_grades = [row | {"Grade": ""} for row in table(course.grades_csv)]
    assert without_grades == table(WORKSHEET)
    pages = site_rules.moodle_feedback(course.feedback, numbers={12, 13, 21, 14})  # the groups'
    marks = {n: re.search(r"team's mark .*?(\S+) of 10", text_of(p))[1] for n, p in pages.items()}
    assert marks == {12: "10", 13: "2", 21: "8"}


def test_canvas(course):
    course.take(CANVAS, GRADEBOOK)
    assert course.entries == ["Cy Diaz", "Di Fox", "Team Red"]
    course.run()
    assert 'says only "late"' in course.gradebook("note")["Di Fox"][0]
    assert "--column: 'Quiz', 'Dice bot'" in course.marks(status=2).stderr
    assert "no feedback for Ed Gee" in course.marks("--column", "dice bot").stdout
    assert site_rules.canvas_grades(course.grades_csv) == {
        77: {5001: 20, 5002: 20, 5003: 4, 5004: 18, 5005: 0}  # "late" is one day here
    }
    texts = site_rules.canvas_feedback(
        course.feedback, {5001: {880001}, 5003: {880003}, 5004: {880004}}
    )
    assert "The team's mark: 10 of 10" in texts[5001] and "Mark: 2 of 10" in texts[5003]
    assert "Lateness: -1\n" in texts[5004] and "Mark: 9 of 10" in texts[5004]
    assert "<" not in texts[5004]


def test_blackboard(course):
    def attempt(user, name, time, files):
        start = f"Dice_bot_{user}_attempt_2027-03-{time}"
        receipt = f"Name: {name}\nAssignment: Dice_bot\nCurrent Grade: Needs Grading\n"
        return {f"{start}.txt": receipt} | {f"{start}_{n}": text for n, text in files.items()}

    files = attempt("Team Red", "Team Red", "01-18-14-59", {"bot.py": STRONG})
    files |= attempt("c_diaz", "Cy Diaz (c_diaz)", "01-09-00-00", {"bot.py": WEAK, "helper.py": ""})
    files |= attempt(
        "c_diaz", "Cy Diaz (c_diaz)", "01-10-15-00", {"new.py": "import helper\n" + HALF}
    )
    files |= attempt("dfox", "Di Fox (dfox)", "02-20-00-00", {"bot.py": LATE_BOT})
    roster = """\
Last Name|First Name|Username|Student ID|Last Access|Total [Total Pts: up to 50 Score] !40|\
Dice bot [Total Pts: 50 Score] !41|Team
Lee|Ann|alee|00701|2027-03-01|||Team Red
Chen|Bo|bchen|00702|2027-03-01|||Team Red
Diaz|Cy|c_diaz|00703|2027-03-01||Needs Grading|
Fox|Di|dfox|00704|2027-03-01|||
Gee|Ed|egee|00705||||
"""
    course.take(files, roster.replace("|", "\t").replace("!", "|").encode("utf-16"))
    assert course.entries == ["Cy Diaz", "Di Fox", "Team Red"]
    course.run()
    assert "Lateness cost points for Di Fox (2 days)." in course.marks().stdout
    assert site_rules.blackboard_grades(course.grades_csv) == {
        41: {"alee": 50, "bchen": 50, "c_diaz": 10, "dfox": 40, "egee": 0}
    }
    assert "Mark 0 of 10" in text_of(course.feedback["Ed Gee.html"])


def test_brightspace(course):
    files = {
        "index.html": "<table>",
        "77-9001 - Team Red - Bo Chen - Mar 1, 2027 915 AM/bot.py": WEAK,
        "77-9001 - Team Red - Ann Lee - Mar 1, 2027 1215 PM/bot.py": STRONG,
        "40103-9001 - Cy Diaz - Feb 28, 2027 1159 PM - bot.py": HALF,
        "40103-9001 - Cy Diaz - Mar 1, 2027 1201 AM - essay.pdf": "%PDF",
        "40104-9001 - dfox - Di Fox - 2 March 2027 2000/bot.py": LATE_BOT,
    }
    roster = """\
OrgDefinedId,Username,Last Name,First Name,team,\
Dice bot Points Grade <Numeric MaxPoints:15 Weight:10>,\
Adjusted Final Grade Numerator,End-of-Line Indicator
#00701,#alee,Lee,Ann,Team Red,,,#
#00702,#bchen,Chen,Bo,Team Red,,,#
#00703,#cdiaz,Diaz,Cy,,,,#
#00704,#dfox,Fox,Di,,,,#
#00705,#egee,Gee,Ed,,,,#
"""
    course.take(files, roster)
    course.run()
    course.marks()
    assert site_rules.brightspace_grades(course.grades_csv) == {
        "Dice bot": {"00701": 15, "00702": 15, "00703": 3, "00704": 12, "00705": 0}
    }


def gradescope(*submissions):
    """A download of these (time, bot, people) submissions."""
    files, index = {}, "---\n"
    for number, (time, bot, people) in enumerate(submissions, 310000001):
        index += f"submission_{number}:\n  :submitters:\n"
        index += "".join(
            f"  - :name: {n}\n    :sid: '{id}'\n    :email: {id}@x.example\n" for id, n in people
        )
        index += f"  :created_at: {time}\n  :results:\n    output: !binary |-\n      /w==\n"
        files[f"assignment_5_export/submission_{number}/bot.py"] = bot
        files[f"assignment_5_export/submission_{number}/metadata.yml"] = index
    return files | {"assignment_5_export/submission_metadata.yml": index}


ANN, BO, CY, DI = (
    ("00701", "Ann Lee"),
    ("00702", "Bo Chen"),
    ("00703", "Cy Diaz"),
    ("00704", "Di Fox"),
)
GRADESCOPE_ROSTER = """\
First Name,Last Name,SID,Email,Role
Ann,Lee,00701,00701@x.example,Student
Bo,Chen,00702,00702@x.example,Student
Cy,Diaz,00703,00703@x.example,Student
Di,Fox,00704,00704@x.example,Student
=Ed,Gee,00705,00705@x.example,Student
Flo,Ho,,flo@x.example,Instructor
Gus,Ito,,gus@x.example,TA
"""


def test_gradescope(course):
    files = gradescope(
        ("2027-03-01 17:10:00.861687000 Z", STRONG, [BO, ANN]),
        ("2027-03-01 08:59:00.000000000 -08:00", HALF, [CY]),
        ("2027-03-02 11:00:00.000000000 -08:00", LATE_BOT, [DI]),
        ("2027-02-01 11:00:00.000000000 -08:00", HALF, [("", "Flo Ho")]),
    )
    files = {name: text.replace(" @x.", " flo@x.") for name, text in files.items()}
    assert "Left out the work of Flo Ho" in course.take(files, GRADESCOPE_ROSTER).stdout
    assert course.entries == ["Ann Lee and Bo Chen", "Cy Diaz", "Di Fox"]
    assert not list(course.folder.glob("bots/*/metadata.yml"))
    course.write(
        "adjustments.csv", "id,points,excused_days,reason\n702,7.5,,Absent from the viva\n"
    )
    course.configure(adjustments="adjustments.csv")
    course.run()
    course.marks()
    assert course.grades_csv.splitlines() == [
        "id,name,points",
        "00701,Ann Lee,10",
        "00702,Bo Chen,7.5",
        "00703,Cy Diaz,2",
        "00704,Di Fox,8",
        "00705,'=Ed Gee,0",
    ]
    pages = course.feedback
    assert len(pages) == 5
    for name, page in pages.items():
        assert not re.search(r"0070\d|x\.example|by Di", page)
        assert ("viva" in page, "7.5 of 10" in page) == (name == "Bo Chen.html",) * 2
    course.arena("report", course.results, "--feedback")
    assert "viva" not in (course.results / "feedback/Ann Lee and Bo Chen.html").read_text("utf-8")


def test_a_french_worksheet_with_namesakes(course):
    worksheet = """\
Identifiant,"Nom complet",Statut,Note,"Note maximale","Dernière modification (note)",\
"Texte en ligne","Feedback par commentaires"
Participant1001,"Sam Park","Remis pour évaluation",,"20,00",-,=1+1,- à revoir
Participant1002,"Sam Park","Remis pour évaluation - 2 jours 1 heure en retard",,"20,00",-,,
"""
    files = {f"Sam Park_{n}_assignsubmission_file/bot.py": STRONG for n in (1001, 1002)}
    assert "account" not in course.take(files, worksheet).stdout
    course.run()
    course.marks()
    headings = "Identifiant", "Note", "Dernière modification (note)"
    assert site_rules.moodle_grades(course.grades_csv, 20, headings) == {1001: 20, 1002: 14}
    first = table(course.grades_csv)[0]
    assert first["Texte en ligne"] == "'=1+1" and "Feedback par commentaires" not in first
    pages = site_rules.moodle_feedback(course.feedback, {1001, 1002})
    assert "Mark 7 of 10" in text_of(pages[1002]) and "Mark 10 of 10" in text_of(pages[1001])


def test_what_the_site_already_says_is_not_overwritten_with_a_zero(course):
    worksheet = """\
Identifier,Full name,Status,Grade,Maximum Grade,Grade can be changed,Last modified (grade)
Participant 1,Ann Lee,Submitted for grading - Graded,3.00,10.00,Yes,-
Participant 2,Bo Chen,No submission - Graded,8.50,10.00,Yes,-
Participant 3,Cy Diaz,No submission - Extension granted until: 15 March 2027,,10.00,Yes,-
Participant 4,Di Fox,Submitted for grading,,10.00,Yes,-
Participant 5,Ed Gee,No submission,,10.00,No,-
"""
    course.take({"Ann Lee_1_assignsubmission_file/a.py": STRONG}, worksheet)
    course.run()
    done = course.marks()
    assert [row["Grade"] for row in table(course.grades_csv)] == ["10.00", "8.50", "", "", "0.00"]
    assert "Left 3 marks blank" in done.stdout
    assert "replaces marks that Moodle has for Ann Lee." in done.stderr
    assert "Moodle will skip Ed Gee" in done.stderr

    course.take(CANVAS, GRADEBOOK.replace("cdiaz,A,,", "cdiaz,A,,EX"))
    course.run()
    assert (
        "Cy Diaz (00703): Canvas has them as excused" in course.marks("--column", "Dice bot").stdout
    )
    assert table(course.grades_csv)[3]["Dice bot (77)"] == "EX"


@pytest.mark.parametrize("by_group", [False, True])
def test_another_assignments_worksheet_gets_no_marks(course, by_group):
    other = WORKSHEET.replace("Participant ", "Participant 9")
    if by_group:
        course.take(MOODLE, WORKSHEET)
        course.write("roster.csv", other)
    else:
        course.take({"Di Fox_24_assignsubmission_file/a.py": STRONG}, other.replace("Group", "Lab"))
    assert "worksheet of another assignment" in course.run().stderr
    course.marks()
    assert site_rules.moodle_grades(course.grades_csv, 100) == {}


def test_anonymous_marking(course):
    worksheet = 'Identifier,Status,Grade,"Maximum Grade","Last modified (grade)"\n' + "".join(
        f"Participant {number},Submitted for grading,,10.00,-\n"
        for number in (881001, 881002, 881003)
    )
    worksheet = worksheet.replace("3,Submitted for grading", "3,No submission")
    bots = {881001: HALF, 881002: STRONG}
    course.take({f"Participant_{n}_assignsubmission_file/a.py": bots[n] for n in bots}, worksheet)
    assert not re.search(r"\d{3}", "".join(course.entries))
    course.run()
    course.marks()
    assert site_rules.moodle_grades(course.grades_csv, 10) == {881001: 2, 881002: 10, 881003: 0}


@pytest.mark.parametrize(
    ("roster", "options", "said"),
    [
        (GRADEBOOK, ["--column", "Dice bto"], "Did you mean 'Dice bot'"),
        (GRADEBOOK.replace("20.00", "0.00"), ["--column", "Dice bot"], "roster.csv:3: .*maximum"),
        (WORKSHEET.replace("100.00", '"fail,pass"'), [], "roster.csv:2: .*mark it in points"),
        (WORKSHEET.replace(",Grade,", ",Arvosana,"), [], "'Arvosana'.*--column"),
        ("Last Name,First Name,Username,Student ID\nLee,Ann,alee,1\n", [], "--column TITLE"),
    ],
    ids=["title", "zero", "scale", "language", "none"],
)
def test_a_column_that_cannot_be_filled_is_refused(course, roster, options, said):
    course.write("roster.csv", roster)
    course.configure(bots=["random", "examiner.py"])
    course.run()
    assert re.search(said, course.marks(*options, status=2).stderr)
    assert not (course.results / "marks").exists()
