"""From a class's download to one entry for each student, and back to the roster."""

import os
import sys
import tracemalloc
import zipfile
from pathlib import Path

import pytest

from arena.classroom.importing import import_work
from arena.classroom.register import Register
from arena.classroom.roster import read_roster
from arena.errors import UsageError
from tests.submissions.classes import SOURCES, write_class, zipped
from tests.support import arena, bot_source

BOTS = Path("bots")
HOOK = "def arena_bots(): ... # "


def roster_of(text):
    Path("roster.csv").write_text(text, encoding="utf-8")
    return read_roster(Path("roster.csv"))


def take(contest, files, roster=()):
    contest.write({"download.zip": zipped(files)})
    return import_work([Path("download.zip")], BOTS, roster)


def ids_by_entry(contest, roster, *bots):
    found = Register.of_files(roster, contest.gather(*bots).sources, Path("configs"))
    return {name: student.id for student, name in found.entry_of.items()}


def code(name):
    return (BOTS / name / "bot.py").read_text().removeprefix(HOOK)


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("as_zip", [True, False])
def test_a_class_over_two_weeks(contest, source, as_zip):
    names = {}
    for week in (1, 2):
        download = write_class(Path("downloads"), source, week, as_zip=as_zip)
        roster = read_roster(download.roster)
        assert [(s.id, s.name) for s in roster] == [(p.id, p.name) for p in download.pupils]
        outcome = import_work([download.path], BOTS, roster)
        field = contest.gather()
        register = Register.of_files(roster, field.sources, Path("configs"))
        entries = {student.id: name for student, name in register.entry_of.items()}
        entrants = {each.name: each for each in field.entrants}
        assert len(field.sources) == len(entries) == (9 if week == 1 else 10)
        assert field.notes == ()
        shown = [*field.sources.values(), *(out.reason for out in field.excluded)]
        for pupil in download.pupils:
            name = entries.get(pupil.id)
            assert (name is None) == (pupil.habit == "missing")
            assert (name in entrants) == (pupil.habit not in ("missing", "no bot"))
            if name in entrants:
                assert name.startswith(pupil.name)
                assert names.setdefault(pupil.id, name) == name
                frozen = contest.frozen(entrants[name])
                assert f"{pupil.mark} week {week} latest" in frozen["bot.py"]
                assert ("helper.py" in frozen) == (pupil.habit == "helper")
                shown += [name, *frozen, *frozen.values()]
        assert [secret for secret in download.secrets if secret in "\n".join(shown)] == []
        late = [p.name for p in download.pupils if p.habit == "late" and source != "classroom"]
        assert [each.name for each in outcome.entries if each.late] == late
        assert outcome.missing == [(p.name, None) for p in download.pupils if p.habit == "missing"]
    again = import_work([download.path], BOTS, roster)
    assert {each.change for each in again.entries} == {"unchanged"}
    assert len(list(BOTS.glob(".arena-import/replaced/*/*/*"))) == 9


def test_the_command_and_then_a_league(contest):
    download = write_class(Path(), "canvas")
    said = arena("import", download.path, "--roster", download.roster).stdout
    assert "Late: Ann Lee.\nMissing: Bo Lee.\nImported 9 entries" in said
    assert "Took 'bot-2.py', not 'bot.py', since it was uploaded last" in said
    assert "Dev Lee will be excluded" in said
    rows = [row for row in arena("bots").stdout.splitlines() if "house" not in row][1:]
    assert [row.split("  ")[0] for row in rows if "perudo" not in row] == ["Cy Lee", "Dev Lee"]
    assert len(rows) == 9


@pytest.mark.parametrize("source", SOURCES)
def test_a_download_left_among_the_bots(contest, source):
    write_class(Path(), source).path.rename("bad.zip")
    contest.write({"bots/bad.zip": Path("bad.zip").read_bytes()})
    assert "arena import" in contest.reason()
    assert len(import_work([BOTS / "bad.zip"], BOTS).entries) == 9


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        (["Ann Lee_1001_assignsubmission_file_/bot.py"], ["Ann Lee"]),
        (["w/Participant_1001_assignsubmission_file_a.py"], ["Participant"]),
        (["s1234567 Ann_1001_assignsubmission_file/a.py"], ["Ann"]),
        (["leeann_12345_678901_bot.py", "leeann_LATE_12345_678902_12_345_x.py"], ["leeann"]),
        (["LATE_anon_aB3xY_678901_bot.py", "anon_Qr5tZ_678902_bot.py"], ["Student", "Student (2)"]),
        (["hw-ann/a.py", "hw-mary-jo2003/src/bot.py"], ["ann", "mary-jo2003"]),
        (["hw-submissions/hw-ann-lee/a.py", "hw-submissions/hw-ann-k/a.py"], ["ann-k", "ann-lee"]),
        (["hw-submissions/hw-ann/a.py"], ["ann"]),
        (["Ann.py", "Bo 0042.py", "cy@school.example.py", "list.csv"], ["Ann", "Bo", "Student"]),
        (
            ["steady.py", "bot.py.py", "CON.py"],
            ["CON (student)", "bot py (student)", "steady (student)"],
        ),
    ],
)
def test_names_without_a_roster(contest, paths, names):
    take(contest, {path: HOOK + path for path in paths})
    assert [each.name for each in contest.gather().entrants] == names


def test_sources_that_are_one_student_each(contest):
    contest.write({"hw-ann/main.py": HOOK, "hw-ann/util.py": "", "hw-bo/src/a.py": HOOK})
    contest.write({"mail/Cy.zip": zipped({"project/bot.py": HOOK}), "mail/Di.py": HOOK})
    outcome = import_work([*Path().glob("hw-*"), *Path("mail").iterdir()], BOTS)
    assert [each.name for each in outcome.entries] == ["Cy", "Di", "ann", "bo"]


def test_namesakes_are_never_guessed(contest):
    files = {f"Sam Park_{n}_assignsubmission_file/bot.py": f"{HOOK}{n}" for n in (1001, 1002)}
    roster = roster_of("id,name\n07,Sam Park\n08,Sam Park\n")
    outcome = take(contest, files, roster)
    assert "put 1001 in the student's `account` column" in outcome.entries[0].remarks[0]
    assert ids_by_entry(contest, roster) == {}
    roster = roster_of("id,name,account\n07,Sam Park,1002\n08,Sam Park,1001\n")
    assert {code(n): id for n, id in ids_by_entry(contest, roster).items()} == {
        "1001": "08",
        "1002": "07",
    }
    assert {each.change for each in take(contest, files, roster).entries} == {"unchanged"}


def test_namesakes_that_moodle_numbers_anew_keep_their_entries(contest):
    def week(first, told):
        numbers = first, first + 1
        files = {f"Sam Park_{n}_assignsubmission_file/bot.py": f"{HOOK}{n}" for n in numbers}
        roster = roster_of(f"id,name,account\n07,Sam Park,{told}\n08,Sam Park,{told + 1}\n")
        take(contest, files, roster)
        return ids_by_entry(contest, roster)

    before = week(1001, told=1001)
    week(2001, told=1001)
    assert week(2001, told=2001) == before
    assert {code(name): id for name, id in before.items()} == {"2001": "07", "2002": "08"}
    assert len(contest.gather().sources) == 2


def test_one_of_two_namesakes_hands_in(contest):
    roster = roster_of("id,name\n07,Sam Park\n08,Sam Park\n")
    take(contest, {"Sam Park_1001_assignsubmission_file/bot.py": HOOK}, roster)
    contest.write({"bots/Sam Park.py": ""})
    assert ids_by_entry(contest, roster) == {}


def test_a_number_alone_gives_no_work_to_another_student(contest):
    roster = roster_of("id,name\n17,Bo Lee\n3,Ann Lee\n18,Cy Khan\n")
    files = ["Ann Lee_17_assignsubmission_file/a.py", "A Guest_18_assignsubmission_file/a.py"]
    take(contest, dict.fromkeys(files, HOOK), roster)
    assert ids_by_entry(contest, roster) == {"Ann Lee": "3"}


def test_aliases_and_a_roster_that_comes_later(contest):
    files = {"mullerzoe_501_7001_a.py": HOOK + "z", "leeann_502_7002_a.py": HOOK + "a"}
    take(contest, files)
    roster = roster_of("id,name,alias\n01,Zoë Müller,Dice Queen\n02,Ann Lee,\n")
    assert ids_by_entry(contest, roster) == {"mullerzoe": "01", "leeann": "02"}
    take(contest, files, roster)
    assert ids_by_entry(contest, roster) == {"Dice Queen": "01", "Ann Lee": "02"}
    assert len(contest.gather().sources) == 2


def test_entries_added_by_hand(contest):
    rows = "01,Zoë Müller,,\n02,Ann Lee,annie,\n03,Bo Khan,,Shark\n04,Cy Li,,\n05,Di Wu,,\n"
    roster = roster_of(f"id,name,account,alias\n{rows}06,Steady,,\n07,Eva Roy,,\n")
    names = ["mueller_zoe.py", "annie.py", "shark.rar", "04.py", "Eva.py", "Zoe Muller.txt.py"]
    contest.write({f"bots/{name}": name for name in names} | {"x.py": ""})
    bots = ("../bots/*", "steady", {"use": "../x.py", "name": "Di Wu"})
    expected = {"mueller_zoe": "01", "annie": "02", "shark": "03", "04": "04", "Di Wu": "05"}
    assert ids_by_entry(contest, roster, *bots) == expected


def test_importing_again_destroys_nothing(contest):
    roster = roster_of("id,name\n1,Ann Lee\n2,Bo Khan\n")
    contest.write({"bots/ann_lee.py": "by hand", "bots/teacher.py": "mine"})
    work = {"Ann Lee_5_assignsubmission_file/a.py": HOOK + "first"}
    take(contest, work | {"Bo Khan_6_assignsubmission_file/a.py": HOOK}, roster)
    outcome = take(contest, {"Ann Lee_9_assignsubmission_file/a.py": HOOK + "second"}, roster)
    assert outcome.missing == [("Bo Khan", "Bo Khan")]
    assert list(contest.gather().sources) == ["Ann Lee", "Bo Khan", "teacher"]
    assert code("Ann Lee") == "second"
    kept = {path.read_text() for path in BOTS.glob(".arena-import/replaced/**/*.py")}
    assert kept == {"by hand", HOOK + "first"}


def test_a_starter_called_bot_py_is_passed_over(contest):
    files = {f"hw-{name}/bot.py": HOOK + "given" for name in "abcd"}
    outcome = take(contest, files | {f"hw-{name}/mine.py": HOOK + name for name in "abc"})
    assert [code(name) for name in "abcd"] == ["a", "b", "c", "given"]
    assert "may be the unchanged starter" in outcome.entries[3].remarks[0]


def test_canvas_keeps_numbered_files_that_the_code_opens(contest):
    files = {"bot.py": HOOK + "open('w-1.txt'), open('w-2.txt')", "w-1.txt": "", "w-2.txt": ""}
    take(contest, {f"ann_11_70{n}_{name}": files[name] for n, name in enumerate(files)})
    assert contest.frozen(contest.only()) == files


def test_one_unfit_entry_stops_no_other_and_no_code_runs(contest):
    ran = Path("ran").absolute()
    files = {
        "Ann_1_assignsubmission_file/bot.py": bot_source(top=f"open({str(ran)!r}, 'w')"),
        "Bo_2_assignsubmission_file/../../out.py": "",
        "Cy_3_assignsubmission_file/work.zip": "damaged",
        "Di_4_assignsubmission_onlinetext/onlinetext.html": "",
    }
    take(contest, files)
    field = contest.gather()
    assert [each.name for each in field.entrants] == ["Ann"]
    for out, said in zip(field.excluded, ["leads out", "readable zip", "No file"], strict=True):
        assert said in out.reason
    assert not ran.exists()
    assert not list(Path().rglob("out.py"))


@pytest.mark.skipif(sys.platform == "win32", reason="needs links")
def test_a_link_to_a_classmate_is_not_followed(contest):
    contest.write({"class/ann/bot.py": HOOK, "class/bo/notes.txt": ""})
    os.symlink("../ann/bot.py", "class/bo/bot.py")  # noqa: PTH211
    Path("class/cy").symlink_to("ann")
    outcome = import_work([Path("class")], BOTS)
    assert [bool(each.reason) for each in outcome.entries] == [False, True, True]


def test_a_download_is_read_one_student_at_a_time(contest):
    with zipfile.ZipFile("big.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for number in range(20):
            archive.writestr(f"hw-a{number}/bot.py", HOOK)
            archive.writestr(f"hw-a{number}/weights.bin", bytes(1 << 20))
    tracemalloc.start()
    try:
        assert len(import_work([Path("big.zip")], BOTS).entries) == 20
        assert tracemalloc.get_traced_memory()[1] < 10 << 20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("source", "said"),
    [("no.zip", "no file or folder"), ("a.zip", "not a readable zip"), (".", "--into")],
)
def test_the_organisers_mistakes(contest, source, said):
    contest.write({"a.zip": "damaged"})
    with pytest.raises(UsageError, match=said):
        import_work([Path(source)], BOTS)
    assert not BOTS.exists()


def test_a_files_own_name_cannot_pass_for_a_classmates(contest):
    roster = roster_of("Student,ID,SIS Login ID\nAnn Lee,501,a\nBo Khan,502,b\n")
    take(contest, {"leeann_501_7001_Bo Khan_502_assignsubmission_file_bot.py": HOOK}, roster)
    assert ids_by_entry(contest, roster) == {"Ann Lee": "501"}


def test_a_roster_that_is_numbered_anew(contest):
    files = {"Ann Lee_1_assignsubmission_file/a.py": HOOK}
    take(contest, files, roster_of("id,name\n5,Ann Lee\n6,Bo Khan\n"))
    assert ids_by_entry(contest, roster_of("id,name\n6,Ann Lee\n5,Bo Khan\n")) == {"Ann Lee": "6"}


def test_of_two_downloads_the_later_counts(contest):
    for number in (1, 2):
        work = {f"Ann Lee_{number}_assignsubmission_file/a.py": f"{HOOK}{number}"}
        contest.write({f"{number}.zip": zipped(work)})
    (entry,) = import_work([Path("1.zip"), Path("2.zip")], BOTS).entries
    assert (entry.change, code("Ann Lee")) == ("new", "2")


def test_a_stray_bot_py_makes_no_project_of_a_class(contest):
    take(contest, {"hw-ann/a.py": HOOK, "hw-bo/a.py": HOOK, "bot.py": HOOK})
    assert {"ann", "bo"} < set(contest.gather().sources)


def test_a_missing_hook_is_pointed_out_at_once(contest):
    outcome = take(contest, {"Ann_1_assignsubmission_file/a.py": "class Mine: ..."})
    assert outcome.entries[0].remarks == ["'a.py' seems to have no arena_bots() hook."]
