import os
import subprocess
import sys
from datetime import UTC, datetime

import pytest

LEAGUE = "bots: [random]\ndivisions: [perudo]\ncontest:\n  "


@pytest.mark.parametrize(
    "written",
    [
        "2027-03-01 18:00 Europe/Berlin",
        "2027-03-01T17:00:00Z",
        "2027/3/1, 6:00 pm europe/berlin",
        "2027-03-01 12:00 America/New York",
        "2027-03-01 22:30 UTC+05:30",
    ],
)
def test_a_deadline_as_people_write_it(read, written):
    deadline = read(f"{LEAGUE}deadline: {written}").contest.deadline
    assert deadline == datetime(2027, 3, 1, 17, tzinfo=UTC)


def test_midnight_may_end_a_day(read):
    deadline = read(f"{LEAGUE}deadline: 2027-02-28 24:00 UTC").contest.deadline
    assert deadline == datetime(2027, 3, 1, tzinfo=UTC)


@pytest.mark.parametrize(("written", "seconds"), [("1 h", 3600), ("90min", 5400), ("0", 0)])
def test_a_freeze_has_a_unit(read, written, seconds):
    assert read(f"{LEAGUE}freeze: {written}").contest.freeze_seconds == seconds


@pytest.mark.parametrize(
    ("line", "cure"),
    [
        ("deadline: 01/03/2027 18:00", "the year first"),
        ("deadline: 2027-03-01", "and a time"),
        ("deadline: 2027-02-30 18:00 UTC", "day is out of range|must be in range"),
        ("deadline: 2027-03-01 18:00 Europe/Berln", "Did you mean 'Europe/Berlin'"),
        ("deadline: 2027-07-01 18:00 EST", "unknown time zone"),
        ("deadline: 2027-10-31 02:30 Europe/Berlin", "when the clocks change"),
        ("freeze: 1", "no unit"),
    ],
)
def test_an_unclear_time_is_refused_with_its_cure(refusal, line, cure):
    said = refusal(LEAGUE + line)
    assert said.startswith("league.yaml:4:") and any(each in said for each in cure.split("|"))


def test_a_zone_is_known_on_a_machine_without_zone_files():
    code = "from arena.config.times import moment; print(moment('2027-07-01 18:00 Europe/Berlin'))"
    without = os.environ | {"PYTHONTZPATH": ""}
    printed = subprocess.check_output([sys.executable, "-c", code], env=without, text=True)
    assert printed.strip() == "2027-07-01 18:00:00+02:00"


def test_rounds_take_the_contests_freeze_unless_they_have_their_own(read):
    rounds = "{name: a, deadline: 2027-03-01 18:00}, {name: b, deadline: 2027-4-1 9:00, freeze: 0}"
    contest = read(f"{LEAGUE}freeze: 1 h\n  rounds: [{rounds}]").contest
    assert [(each.name, each.deadline, each.freeze_seconds) for each in contest.rounds] == [
        ("a", datetime(2027, 3, 1, 18), 3600),
        ("b", datetime(2027, 4, 1, 9), 0),
    ]
    assert [each.name for each in read(LEAGUE).contest.rounds] == ["final"]


@pytest.mark.parametrize(
    ("second", "cure"),
    [
        ("  - {name: A, deadline: 2027-04-01 18:00}", "Rename one"),
        ("  - {name: b, deadline: 2027-03-01 18:00}", "oldest first"),
        ("  - {name: b}", "has no 'deadline'"),
        ("  - {name: b, deadline: 2027-04-01 18:00, joining: code}", "under 'contest'"),
        ("deadline: 2027-04-01 18:00", "first of the rounds"),
    ],
)
def test_a_mistake_in_the_rounds_names_its_line(refusal, second, cure):
    said = refusal(f"{LEAGUE}rounds:\n    - {{name: a, deadline: 2027-03-01 18:00}}\n  {second}")
    assert said.startswith("league.yaml:6:") and cure in said
