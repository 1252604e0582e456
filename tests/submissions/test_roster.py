"""The roster, as people and sites save it."""

import pytest

from arena.classroom.roster import read_roster
from arena.errors import UsageError
from tests.classroom.test_marks import workbook

PLAIN = "id,name\n007,Zoë Müller\n010,Ann Lee\n"


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "roster.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return [(student.id, student.name) for student in read_roster(path)]

    return read


@pytest.mark.parametrize(
    "content",
    [
        PLAIN.encode("utf-8-sig"),
        f"```csv\n{PLAIN}```",
        PLAIN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        ("sep=;\n" + PLAIN.replace(",", ";")).encode("cp1252"),
        PLAIN.replace("\n", "\r").encode("mac_roman"),
        'Class 7a,,\n,,\n Name , Student ID ,\nZoe\u0308  Müller,\'007,\n,,\nAnn\xa0Lee,="010",\n',
        '"First name","Last name","ID number","Email address"\n'
        "Zoë,Müller,007,z@x.example\nAnn,Lee,010,",
        "Vorname;Name;Matrikelnummer\nZoë;Müller;007\nAnn;Lee;010",
        "Student,ID,SIS User ID,Quiz (1)\n,,,Manual Posting\n    Points Possible,,,5\n"
        '"Müller, Zoë",51,007,\n"Lee, Ann",52,010,4\n"Student, Test",99,,',
        "Username,First Name,Last Name,Student ID,role\nt,Tea,Cher,1,teacher\n"
        "zm,Zoë,Müller,007,student\nal,Ann,Lee,010,",
        "OrgDefinedId,Last Name,First Name,End-of-Line Indicator\n"
        "#007,Müller,Zoë,#\n#010,Lee,Ann,#",
        pytest.param(
            workbook(["id", "name"], [7, "Zoë Müller"], [], ["010", "Ann Lee"]), id="xlsx"
        ),
        '"identifier","github_username","github_id","name"\n'
        '"007","zm","1","Zoë Müller"\n"010","al","2","Ann Lee"',
    ],
)
def test_every_spelling_reads_alike(read, content):
    assert read(content) == [("007", "Zoë Müller"), ("010", "Ann Lee")]


def test_rosters_with_no_id_column(read):
    assert read("First name,Surname,ID number,Email address\nA,B,,a@x.example") == [
        ("a@x.example", "A B")
    ]
    classroom = "identifier,github_username,github_id,name\nAnn Lee,al,1,xX_al\n007,,,"
    assert read(classroom) == [("Ann Lee", "Ann Lee"), ("007", "007")]


def test_a_row_may_have_only_a_username(read):
    assert read("username,first_name,last_name,role\nal,,,student\nt,,,ta") == [("al", "al")]
    assert read("username\nal\nbo") == [("al", "al"), ("bo", "bo")]


def test_a_roster_with_no_known_id_column_says_what_it_saw(tmp_path):
    (path := tmp_path / "roster.csv").write_text("Tunnus,Name,Status\n007,Ann Lee,")
    assert "no id or account column among 'Tunnus', 'Name', 'Status'" in read_roster(path).warning
    path.write_text("first name,last name\nAnn,Lee")
    assert not read_roster(path).warning


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("007,Ann Lee\n", ":1: no row names the columns"),
        ("", ":1: no row names the columns"),
        ("Tunnus,Nimi\n007,Ann Lee\n", "Arena saw 'Tunnus', 'Nimi'"),
        pytest.param(workbook(["id", "name"], [12345678901234567, "A"]), "rounded", id="long id"),
        ("id,name\n", "lists no students"),
        (PLAIN + "007,Bo\n", ":4: the id '007' is also on line 2"),
        (PLAIN + "011,\n", ":4: this row has no name"),
        (PLAIN + "011,Khan, Bo\n", ":4: this row has more cells"),
        (PLAIN + '011,"Bo\n012,Cy\n', ":4: a cell has a line break"),
        (PLAIN + "1.23E+11,Bo\n", ":4: a spreadsheet has rounded"),
        ("name\nAnn\nAnn\n", "Give each an id"),
        ("id,name,name\n1,A,B\n", "two columns"),
        ("id,name,alias\n1,Ann Lee,\n2,Bo,ann lee\n", ":3: the alias 'ann lee' is also on line 2"),
        ("id,name,alias\n1234,Ann,bot 1234\n", "holds an id"),
        (b"PK\x03\x04", "as CSV"),
        (PLAIN.encode("utf-16")[:-1], "it is damaged"),
        ((PLAIN + "011,Łukasz\n").encode("utf-16-le"), ":4: .* unreadable letter"),
        pytest.param("id,name\n" + "1,A\n" * 5001, "5,000", id="too long"),
    ],
)
def test_an_unclear_roster_is_refused(read, content, said):
    with pytest.raises(UsageError, match=said):
        read(content)


@pytest.mark.parametrize("word", ["Participant ", "Teilnehmer/in", "Teilnehmer/innen"])
def test_moodles_number_is_read_after_any_word_for_a_participant(tmp_path, word):
    path = tmp_path / "roster.csv"
    path.write_text(f"Identifier,Full name\n{word}17,Ann Lee\n", encoding="utf-8")
    (student,) = read_roster(path)
    assert ("moodle", "17") in student.keys
