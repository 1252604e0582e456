import json
import os
import re

import psutil
import pytest

from tests.support import ARENA, arena, bot_source

QUICK = ("--rules", "dice=1", "--workers", "1")


def test_json_is_alone_and_the_printed_seed_gives_it_again(contest):
    act = "if self.timid: return view.legal_actions[0]"
    contest.add("x.py", bot_source(act, more="def __init__(self, timid=0): self.timid = timid"))
    call = ("compare", "x", "x", "--old-params", "timid=1", "--max-deals", 100, "--json", *QUICK)
    first = arena(*call, cwd=contest.folder)
    result = json.loads(first.stdout)
    assert list(result) == ["verdict", "elo", "low", "high", "matches"]
    assert result["low"] < result["elo"] < result["high"]
    assert "x against x(timid=1)" in first.stderr
    assert "\r" not in first.stderr
    assert " matches in 00:" not in first.stderr
    seed = re.search(r"Seed (\d+)\.", first.stderr)[1]
    assert arena(*call, "--seed", seed, cwd=contest.folder).stdout == first.stdout


@pytest.mark.parametrize("margin", ["0", "nan"])
def test_a_senseless_margin_is_refused(margin):
    assert "--margin" in arena("compare", "steady", "random", "--margin", margin, status=2).stderr


def test_ctrl_c_on_a_terminal_says_how_things_stood_and_leaves_nothing(tmp_path):
    pexpect = pytest.importorskip("pexpect")
    call = "compare random random --game perudo --margin 0.1 --workers 2"
    terminal = pexpect.spawn(
        ARENA[0],
        [*ARENA[1:], *call.split()],
        env=os.environ | {"TMPDIR": str(tmp_path)},
        encoding="utf-8",
        timeout=120,
    )
    try:
        terminal.expect(r"[1-9]\d* matches in ")
        started = psutil.Process(terminal.pid).children(recursive=True)
        terminal.sendintr()
        terminal.expect(pexpect.EOF)
        assert terminal.wait() == 130
    finally:
        terminal.close(force=True)
    assert "Interrupted. This is how the new random stood" in terminal.before
    assert "Its lead is +0.0 Elo" in terminal.before
    assert "Traceback" not in terminal.before
    assert started
    assert not [process for process in psutil.wait_procs(started, 5)[1] if _runs(process)]
    assert not list(tmp_path.iterdir())


def _runs(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
