import re
import sys

import psutil
import pytest

from tests.support import ARENA, ROOT, arena, bot_source

PROMPT = "Your move: "
needs_a_terminal = pytest.mark.skipif(sys.platform == "win32", reason="pexpect needs a pty")


@pytest.fixture
def terminal(tmp_path):
    import pexpect

    children = []

    def start(*arguments):
        command = [*ARENA[1:], "play", *arguments]
        children.append(
            pexpect.spawn(ARENA[0], command, cwd=tmp_path, encoding="utf-8", timeout=90)
        )
        children[-1].delaybeforesend = None
        return children[-1]

    yield start
    for child in children:
        child.close(force=True)


def play(*arguments, typed="", **more):
    return arena("play", *arguments, "--seed", 1, input=typed, **more)


@needs_a_terminal
@pytest.mark.parametrize(("game", "rivals"), [("perudo", 2), ("pikopiko", 1)])
def test_a_match_is_played_to_its_end_in_a_terminal(terminal, game, rivals):
    child = terminal(game, *["--against", "steady"] * rivals, "--seed", "1", "--seat", "1")
    moves = 0
    while child.expect_exact([PROMPT, "For the same dice again"]) == 0:
        child.sendline("?")
        child.expect_exact(PROMPT)
        child.sendline(child.before.replace(":", ",").split(",")[-1].strip().upper())
        moves += 1
    ending = child.before
    child.read()
    assert child.wait() == 0
    assert moves >= 5
    assert re.search(r"You (win|came)", ending)
    assert len(re.findall(r"^\d\w\w  (Human|steady)", ending, re.M)) == rivals + 1


@needs_a_terminal
@pytest.mark.parametrize(("key", "status"), [("c", 130), ("d", 0)])
def test_a_control_key_leaves_cleanly_with_no_process_left(terminal, key, status):
    child = terminal("perudo", "--against", "steady", "--against", "random")
    child.expect_exact(PROMPT)
    hosts = psutil.Process(child.pid).children(recursive=True)
    assert len(hosts) >= 2
    child.sendcontrol(key)
    said = child.read()
    assert child.wait() == status
    assert "You left the match." in said and "Traceback" not in said
    left = psutil.wait_procs(hosts, timeout=5)[1]
    assert [host for host in left if host.status() != psutil.STATUS_ZOMBIE] == []


def test_a_slip_of_the_fingers_costs_nothing():
    said = play("perudo", typed="\nwhat\x1b[2J\nc\n9 9\n11 2\n 2 Threes \n").stdout
    assert r"'what\x1b[2j' is not a move" in said and "\x1b" not in said
    assert "'9 9' is not a move" in said
    assert "The opener must bid." in said and "exceed the 10 dice" in said
    assert re.findall("Human bids.*", said) == ["Human bids 2 threes."]


def test_neither_a_cup_nor_a_bots_output_is_shown_before_its_time(tmp_path):
    (tmp_path / "talker.py").write_text(bot_source("print('secret')"), encoding="utf-8")
    (tmp_path / "faulty.py").write_text(bot_source("raise KeyError('secret')"), encoding="utf-8")
    rivals = "--against", "faulty.py", "--against", "talker.py"
    done = play("perudo", *rivals, "--seat", 2, cwd=tmp_path)
    assert "faulty forfeits: error." in done.stdout
    assert "secret" not in done.stdout + done.stderr
    assert len(re.findall(r"\d \d \d \d \d", done.stdout.split("Cups up")[0])) <= 1


@pytest.mark.parametrize(("act", "words"), [("return 3", "illegal move"), ("os._exit(1)", "crash")])
def test_a_bot_that_faults_forfeits(tmp_path, act, words):
    (tmp_path / "bad.py").write_text(bot_source(act), encoding="utf-8")
    said = play("perudo", "--against", "bad.py", "--seat", 1, cwd=tmp_path).stdout
    assert f"bad forfeits: {words}." in said and "You win!" in said


@pytest.mark.skipif(sys.platform != "linux", reason="the sandbox exists only on Linux")
def test_bots_are_confined(tmp_path):
    target = tmp_path / "written"
    (tmp_path / "bad.py").write_text(bot_source(f"open({str(target)!r}, 'w')"), encoding="utf-8")
    said = play("perudo", "--against", "bad.py", "--seat", 1, cwd=tmp_path).stdout
    assert "PermissionError" in said and not target.exists()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["perudo", "--seat", 2], "Choose 0 to 1"),
        (["perudo", *["--against", "random"] * 6], "takes 2 to 6 players"),
        (["pikopiko", "--against", ROOT / "bots" / "doubter.py"], "plays perudo, not pikopiko"),
    ],
)
def test_a_wrong_table_is_refused(arguments, words):
    assert words in play(*arguments, status=2).stderr
