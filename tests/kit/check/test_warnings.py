"""What a league allows, or allows only without a sandbox, but a contestant should know."""

import pytest

from tests.support import bot_source

PICK = "return view.legal_actions[{} % len(view.legal_actions)]"


@pytest.mark.parametrize(
    ("top", "number", "cure"),
    [
        ("import random; R = random.Random()", "R.getrandbits(20)", "unseeded generator"),
        ("", "time.time_ns() // 1000", "unseeded generator"),
        ("import random; R = random.Random(1)", "R.getrandbits(20)", "depends on other matches"),
        ("import itertools; N = itertools.count()", "next(N)", "depends on other matches"),
    ],
    ids=["unseeded", "clock", "shared generator", "counter"],
)
def test_a_bot_that_does_not_repeat_itself_is_told_why(checked, top, number, cure):
    report = checked(bot_source(PICK.format(number), top=top))
    assert report.ok
    assert report.steps[3].status == "warning"
    problem = report.steps[3].problems[0]
    assert cure in problem.cure
    assert "Own cup" in problem.position


def test_the_global_generator_a_cache_and_state_on_self_are_all_repeatable(checked):
    act = "self.seen += 1\n" + PICK.format("(self.seen + square(random.randrange(9)))")
    top = "import functools, random\nsquare = functools.cache(lambda n: n * n)"
    report = checked(bot_source(act, top=top, more="seen = 0"))
    assert [step.status for step in report.steps] == ["passed"] * 5


def test_without_a_sandbox_what_it_would_refuse_is_pointed_out(checked, tmp_path):
    (tmp_path / "notes.txt").write_text("mine", encoding="utf-8")
    act = f"""
        if not DONE:
            DONE.append(print("chatter " * 50_000))
            open({str(tmp_path / "out.txt")!r}, "w").close()
            open({str(tmp_path / "notes.txt")!r}).close()
            socket.socket().close()
            subprocess.run([sys.executable, "-S", "-c", ""])
    """
    report = checked(bot_source(act, top="import socket, subprocess; DONE = []"), sandbox="off")
    assert report.ok
    assert [problem.message.partition(", which")[0] for problem in report.steps[4].problems] == [
        "It writes a file (entry.py, line 10)",
        "It reads a file outside its folder (entry.py, line 11)",
        "It opens a socket (entry.py, line 12)",
        "It starts a process (entry.py, line 13)",
    ]
