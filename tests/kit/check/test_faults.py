"""What a check says of a faulty bot, beside what a real league then does with it."""

import pytest

from tests.support import bot_source

TWO_TABLES = [
    {"game": "perudo", "matches_per_bot": 12},
    {"game": "perudo", "players": 3, "matches_per_bot": 12},
]


@pytest.mark.parametrize(
    ("source", "outcome", "failed_step"),
    [
        (bot_source(), "accepted", None),
        ("def broken(:", "excluded", 0),
        (bot_source(more="def __init__(self, needed): pass"), "excluded", 0),
        (bot_source("return 'pass'"), "excluded", 1),
        (bot_source("if view.seat == 1: raise KeyError"), "forfeits", 1),
        (bot_source(more="def finish(self, places): raise KeyError"), "excluded", 1),
    ],
    ids=["sound", "syntax", "parameters", "illegal", "one seat", "finish"],
)
def test_a_league_does_what_the_check_said(contest, checked, source, outcome, failed_step):
    report = checked(source, matches=12)
    league = contest.play()
    faulted = any(bot == "entry" for bot, _, _ in league.faults())
    really = "excluded" if "entry" in league.excluded else "forfeits" if faulted else "accepted"
    assert report.outcome == really == outcome
    assert report.ok == (outcome == "accepted")
    assert ("would be excluded" in report.summary) == (outcome == "excluded")
    failed = [number for number, step in enumerate(report.steps) if step.status == "failed"]
    assert failed == ([] if failed_step is None else [failed_step])


def test_exclusion_from_one_division_names_it(contest, checked):
    report = checked(bot_source("assert len(view.dice_counts) == 2"), divisions=TWO_TABLES)
    assert [out.division for out in contest.play().manifest.excluded] == ["perudo-3p"]
    assert "excluded from perudo-3p:" in report.summary
    assert "perudo-2p" not in report.summary


def test_a_fault_shows_the_line_the_position_and_that_match_s_output(checked):
    act = """
        print("cup", *view.dice, "\\x1b[2J")
        if view.total_dice == 7: raise ValueError("seven\\x1b[2J")
    """
    report = checked(bot_source(act))
    [problem] = report.steps[1].problems
    assert "ValueError in entry.py, line 9: seven" in problem.message
    assert 'raise ValueError("seven' in problem.traceback
    assert "Dice in play: 7" in problem.position
    cup = problem.position.rpartition("Own cup: ")[2]
    assert problem.output.endswith(f"cup {cup} \x1b[2J")
    assert "\x1b" not in report.as_text() + report.as_json()


def test_a_bot_that_hangs_is_shown_where(checked):
    report = checked(bot_source("while True: pass"), limits={"move_seconds": 0.03})
    assert report.outcome == "excluded"
    [problem] = report.steps[2].problems
    assert "more than 0.03 s" in problem.message
    assert "entry.py, line 8" in problem.message
    assert report.used["move_seconds"] is None


def test_crashes_in_some_matches_are_counted_towards_strikes(checked):
    source = bot_source("if view.seat: os._exit(3)")
    report = checked(source, matches=1000)
    assert report.outcome == "forfeits"
    assert "exited with status 3" in report.steps[1].problems[0].message
    assert "More than 25 strikes" in report.summary
    assert "at this rate, perudo-2p" in report.summary


def test_too_much_memory_fails_the_step_for_limits(checked):
    source = bot_source("HOARD.append(b'x' * (60 << 20))", top="HOARD = []")
    report = checked(source, limits={"memory_mb": 50, "move_seconds": 9})
    assert not report.ok
    assert "more than 50 MB" in report.steps[2].problems[0].message


def test_time_and_memory_are_measured_and_a_narrow_margin_is_a_warning(checked):
    top = """
        BALLAST = b"x" * (100 << 20)
        def spin(seconds):
            end = time.process_time() + seconds
            while time.process_time() < end: pass
        spin(0.1)
        FIRST = [0.25]
    """
    source = bot_source("if FIRST and not view.seat: spin(FIRST.pop())", top=top)
    report = checked(source, limits={"move_seconds": 0.49})
    assert report.ok
    assert report.used["startup_seconds"] >= 0.1
    assert report.used["match_seconds"] >= report.used["move_seconds"] >= 0.25
    assert 100 < report.used["memory_mb"] < 200
    assert report.steps[2].status == "warning"
    assert "slowest move" in report.steps[2].problems[0].message


def test_a_slow_bot_is_seen_to_finish_at_every_table_however_short_the_check(checked):
    tables = [{"game": "perudo", "players": n, "rules": {"dice": 1}} for n in (2, 3)]
    report = checked(bot_source("time.sleep(0.1)"), seconds=0.001, divisions=tables)
    assert (report.ok, report.matches) == (True, 2)
    assert report.used["match_seconds"] is not None
    assert "had time for only 2 matches" in report.notes[-1]


def test_a_bot_that_would_be_too_slow_late_in_a_match_is_not_accepted_unseen(checked):
    source = bot_source("time.sleep(0.1)", game="pikopiko")
    limits, tables = {"move_seconds": 0.05}, [{"game": "pikopiko", "players": n} for n in (2, 3)]
    report = checked(source, seconds=0.001, divisions=tables, limits=limits)
    assert (report.ok, report.matches) == (False, 1)
    assert "slept or waited" in report.steps[2].problems[0].message
    assert "stopped before 1 more table" in report.summary
    assert "--seconds" not in report.as_text()
