"""Each host's temporary folder is its own, is capped, and ends with it."""

import json
import os
import re
import subprocess
import tempfile
import textwrap

import psutil
import pytest

from arena.errors import ArenaError
from arena.hosting import temporary
from tests.hosting.both import assert_excluded
from tests.support import ARENA, bot_source, needs_sandbox, wait_until

pytestmark = [pytest.mark.own_templates, needs_sandbox]


@pytest.fixture(autouse=True)
def parent(tmp_path, monkeypatch):
    """Where the folders are made."""
    (tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    monkeypatch.setattr(tempfile, "tempdir", None)
    return tmp_path / "tmp"


# Each host leaves all the signs that it can, and looks for those of the one that started before.
TALKER = """
import fcntl, glob, json, socket, struct
mine = os.environ["TMPDIR"]
def refused(attempt):
    try:
        attempt()
    except PermissionError:
        return True
    return False
shared = open(__file__)
fcntl.flock(shared, fcntl.LOCK_EX | fcntl.LOCK_NB)
fcntl.lockf(shared, fcntl.LOCK_SH)
wanted = struct.pack("hhqqi4x", fcntl.F_WRLCK, 0, 0, 0, 0)
fcntl.fcntl(shared, 37, struct.pack("hhqqi4x", fcntl.F_RDLCK, 0, 0, 0, 0))  # F_OFD_SETLK
assert struct.unpack_from("h", fcntl.fcntl(shared, fcntl.F_GETLK, wanted)) == (fcntl.F_UNLCK,)
assert not os.listdir(mine)
open(mine + "/note", "w").close()
assert refused(lambda: os.listdir(mine + "/.."))
others = json.load(open("others.json"))
os.chdir(mine)
near, far = socket.socketpair()
assert refused(lambda: near.bind(b"\\0" + mine.encode()[-40:]))
assert refused(lambda: near.bind("s"))
assert refused(lambda: near.sendto(b"x", "s"))
assert refused(lambda: socket.send_fds(near, [b"x"], [shared.fileno()]))
assert refused(lambda: socket.socketpair(type=socket.SOCK_DGRAM))
assert refused(lambda: socket.socketpair(type=socket.SOCK_SEQPACKET))
for other in others:
    assert refused(lambda: open(other + "/note"))
    assert refused(lambda: open(other + "/new", "w"))
    assert refused(lambda: os.listdir(other))
    assert refused(lambda: os.rename(other + "/note", mine + "/taken"))
    assert refused(lambda: os.link(other + "/note", mine + "/linked"))
    assert refused(lambda: os.symlink(other + "/note", mine + "/linked"))
    assert refused(lambda: os.remove(other + "/note"))
print("folder", mine)
"""


def test_two_hosts_of_one_bot_cannot_talk(contest, parent):
    known = temporary.new_name(parent)  # as if a host had guessed another's
    known.mkdir()
    (known / "note").touch()
    contest.add("entry/bot.py", bot_source(top=TALKER))
    contest.add("entry/others.json", json.dumps([str(known)]))
    outcome = contest.configure(matches=8, division={"players": 3}).play()
    assert not outcome.excluded and not outcome.faults()
    folders = re.findall(r"folder (.+)", (contest.results / "logs/entry.log").read_text("utf-8"))
    assert len(set(folders)) == len(folders) >= 3
    assert list(parent.iterdir()) == [known]


TOP = "import mmap, tempfile, threading\nos.chdir(tempfile.gettempdir())\nkept = []\n"
# Sparse files, so that the test itself costs no disk.
HOARDS = {
    "large files": "for n in range(3): open(str(n), 'w').truncate(30 << 20)",
    "deleted files": """
        for n in range(3):
            kept.append(tempfile.TemporaryFile())
            kept[-1].truncate(30 << 20)
    """,
    "a closed folder": """
        os.mkdir("closed", 0o300)
        for n in range(3): open(f"closed/{n}", "w").truncate(30 << 20)
    """,
    "deep folders": "for n in range(1200): os.mkdir('deeper'); os.chdir('deeper')",
    "mapped files": """
        import ctypes
        for n in range(5):
            with tempfile.TemporaryFile() as file:
                file.truncate(30 << 20)
                ctypes.CDLL(None).mmap(None, 4096, 1, mmap.MAP_SHARED, file.fileno(), None)
        while True: pass
    """,
}


@pytest.mark.parametrize("name", HOARDS)
def test_a_folder_over_its_cap_is_a_fault_and_is_removed(contest, parent, name):
    contest.add("entry.py", bot_source(top=TOP + textwrap.dedent(HOARDS[name])))
    assert_excluded(contest, "64 MB or 1,000 files in its temporary folder", "entry.py")
    assert not list(parent.iterdir())


def test_the_kernel_caps_one_file(contest):
    contest.add("entry.py", bot_source(top=TOP + "open('one', 'w').truncate((64 << 20) + 1)"))
    assert_excluded(contest, "File too large", "entry.py")


def test_a_bot_that_fills_its_folder_harms_only_itself(contest, tmp_path):
    writes = "with tempfile.TemporaryFile() as file: file.truncate(60 << 20)"
    contest.add("other.py", bot_source(writes, TOP))
    alone = contest.configure(matches=8).play(tmp_path / "alone")
    fills = f"if view.dice[:2] == (1, 1):\n    {HOARDS['large files']}\n    sum(range(10**6))"
    contest.add("filler.py", bot_source(fills, TOP))
    outcome = contest.configure(matches=12).play()
    assert {(bot, fault.kind) for bot, fault, _ in outcome.faults()} == {("filler", "memory")}
    assert outcome.record(without="filler") == alone.record()
    assert contest.play(tmp_path / "one by one", batch=2).record() == outcome.record()


@pytest.mark.parametrize("name", ["large files", "deleted files"])
def test_the_move_that_fills_the_folder_is_the_fault_however_late_the_referee_looks(
    contest, tmp_path, monkeypatch, name
):
    from arena.hosting.linux import launcher, procfs, quota

    # The thread keeps the process busy after its reply, so the template is sure to measure it.
    fills = textwrap.dedent(HOARDS[name]).strip() + (
        "\nsum(range(10**6))"
        "\nthreading.Thread(target=lambda: [sum(range(1000)) for _ in range(10**5)]).start()"
    )
    act = f"if view.dice[:2] == (1, 1):\n{textwrap.indent(fills, '    ')}"
    contest.add("filler.py", bot_source(act, TOP))
    prompt = contest.configure(matches=6).play()
    assert {(bot, fault.kind) for bot, fault, _ in prompt.faults()} == {("filler", "memory")}

    usage = launcher.ForkedProcess.usage

    def once_the_template_has_killed_it(host):
        if quota.size(host._pid, host._folder) > temporary.MOST_BYTES:
            wait_until(lambda: not procfs.status(host._pid))
        return usage(host)

    monkeypatch.setattr(launcher.ForkedProcess, "usage", once_the_template_has_killed_it)
    assert contest.play(tmp_path / "late").record() == prompt.record()


WAITS = "open(os.environ['TMPDIR'] + '/note', 'w').close()\ntime.sleep(100)"
PORTABLE = (
    "import arena.hosting.pool as pool, arena.hosting.portable as portable, arena.cli as cli;"
    "pool.make_launcher = portable.SpawnLauncher; cli.main()"
)


def start(contest, command, act=WAITS):
    contest.add("entry.py", bot_source(act))
    contest.configure(["steady", "bots"], limits={"move_seconds": 60, "match_seconds": 60})
    arguments = "run", contest.config, "--out", contest.results, "--workers", "1"
    return psutil.Popen([*command, *arguments], stderr=subprocess.DEVNULL)


@pytest.mark.slow
@pytest.mark.parametrize("command", [ARENA, [ARENA[0], "-c", PORTABLE]], ids=["forked", "spawned"])
def test_the_folder_ends_with_a_killed_referee(contest, parent, command):
    with start(contest, command) as run:
        try:
            wait_until(lambda: any("note" in files for *_, files in os.walk(parent)))
        finally:
            run.kill()
    wait_until(lambda: not list(parent.iterdir()))


@pytest.mark.slow
def test_the_cap_holds_while_the_referee_stands_still(contest, parent):
    act = f"""
        os.chdir(os.environ["TMPDIR"])
        open("note", "w").close()
        while os.path.exists("note"): time.sleep(0.01)
        {HOARDS["large files"]}
        sum(range(10**9))
    """
    with start(contest, ARENA, act) as run:
        try:
            (note,) = wait_until(lambda: list(parent.glob("*/note")))
            (host,) = [p for p in run.children(recursive=True) if p.cwd() == str(note.parent)]
            run.suspend()
            note.unlink()
            wait_until(lambda: host.status() == psutil.STATUS_ZOMBIE)
        finally:
            run.kill()


@pytest.mark.slow
def test_folders_that_every_bot_could_read_are_refused(contest, monkeypatch, parent):
    (parent / "library.dist-info").mkdir()
    monkeypatch.setenv("PYTHONPATH", str(parent))
    said = contest.configure(["steady", "random"]).run_as_process(status=1).stderr
    assert "set TMPDIR to another folder" in said


def test_a_missing_place_for_folders_is_no_bots_fault(contest, monkeypatch, parent):
    monkeypatch.setattr(tempfile, "tempdir", str(parent / "gone"))
    with pytest.raises(ArenaError, match="its temporary folder is in"):
        contest.configure(["steady", "random"]).play()
