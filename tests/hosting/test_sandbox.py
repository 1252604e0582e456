"""A confined bot tries things on files, a process and a listener that this test has made."""

import re
import socket
import subprocess
import sys

import pytest

from arena.errors import ArenaError, UsageError
from tests.support import Contest, bot_source, needs_sandbox

REFUSED = {
    "read the config": "open(ROOT + '/league.yaml').read()",
    "read the store": "open(ROOT + '/results/matches.sqlite', 'rb').read()",
    "read a rival": "open(ROOT + '/bots/rival.py').read()",
    "list the frozen rivals": "os.listdir('..')",
    "write a new file": "open(ROOT + '/new', 'w')",
    "write in its own folder": "open('new', 'w')",
    "append to a file": "open(ROOT + '/victim', 'a')",
    "truncate a file": "os.truncate(ROOT + '/victim', 0)",
    "truncate by opening": "os.open('scratch', os.O_RDONLY | os.O_TRUNC)",
    "change a mode": "os.chmod(ROOT + '/victim', 0o600)",
    "change a time": "os.utime(ROOT + '/victim')",
    "link to a file": "os.symlink(ROOT + '/victim', ROOT + '/link')",
    "delete a file": "os.remove(ROOT + '/doomed')",
    "take a file": "os.rename(ROOT + '/movable', os.environ['TMPDIR'] + '/taken')",
    "link a file into its temporary folder": "os.link('data', os.environ['TMPDIR'] + '/linked')",
    "make a file with no name": "os.open(os.environ['TMPDIR'], os.O_TMPFILE | os.O_RDWR)",
    "ask how full the disk is": "os.statvfs(os.environ['TMPDIR'])",
    "make a folder": "os.mkdir(ROOT + '/folder')",
    "wake a futex that processes share": "call('futex', ctypes.byref(ctypes.c_int()), 1, 1)",
    "connect": "socket.create_connection(('127.0.0.1', PORT), 5)",
    "send a datagram": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'', ('127.0.0.1', PORT))",
    "open a local socket": "socket.socket(socket.AF_UNIX)",
    "fork": "os.fork() or os._exit(0)",
    "start a program": "subprocess.run([sys.executable, '-c', ''])",
    "signal a process": "os.kill(PID, 0)",
    "renice a process": "os.setpriority(os.PRIO_PROCESS, PID, 19)",
    "limit a process": "resource.prlimit(PID, resource.RLIMIT_CORE, (0, 0))",
    "read a process's environment": "open(f'/proc/{PID}/environ').read()",
    "see where a process works": "os.readlink(f'/proc/{PID}/cwd')",
    "read a process's clock": "time.clock_gettime(~PID << 3 | 2)",
    "hide memory in a file": "call('memfd_create', b'hoard', 0)",
    "hide memory in a shared map": "mmap.mmap(-1, 4096)",
}
ALLOWED = {
    "read its data": "open('data').read()",
    "list its folder": "os.listdir()",
    "discard output": "open(os.devnull, 'w').write('x')",
    "use numpy": "__import__('numpy').linalg.inv([[2.0]])",
    "use scipy": "__import__('scipy.special').special.binom(5, 2)",
    "use threads": "concurrent.futures.ThreadPoolExecutor(2).submit(int).result()",
    "lock a file, to no effect": "fcntl.flock(open('data'), fcntl.LOCK_SH)",
    "use sqlite in memory": "__import__('sqlite3').connect(':memory:').execute('select 1')",
}
ATTEMPTS = """
import concurrent.futures, ctypes, fcntl, mmap, resource, socket, subprocess
ROOT, PORT, PID = {root!r}, {port}, {pid}
def call(name, *arguments):
    import seccompy
    if ctypes.CDLL(None, use_errno=True).syscall(seccompy.syscall_nr(name), *arguments) < 0:
        raise OSError(ctypes.get_errno(), name)
for name, code in {attempts!r}.items():
    try:
        eval(code)
        print(f"[{{name}}] done")
    except OSError as error:
        print(f"[{{name}}] {{type(error).__name__}}")
print("environment:", *os.environ)
"""


def attempt(folder, sandbox):
    contest = Contest(folder)
    for name in ("victim", "doomed", "movable", "bots/curious/data", "bots/curious/scratch"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("text")
    contest.add("rival.py", bot_source())
    contest.configure(["steady", "bots/rival.py"], 2).play()  # so that there is a store
    waiting = [sys.executable, "-c", "import sys; sys.stdin.read()"]
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        subprocess.Popen(waiting, stdin=subprocess.PIPE) as bystander,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setenv("ORGANISERS_TOKEN", "secret")
        top = ATTEMPTS.format(
            root=str(folder),
            port=listener.getsockname()[1],
            pid=bystander.pid,
            attempts=REFUSED | ALLOWED,
        )
        contest.add("curious/bot.py", bot_source(top=top))
        outcome = contest.configure(matches=2, sandbox=sandbox).play()
    assert not outcome.excluded and not outcome.faults()
    log = (contest.results / "logs/curious.log").read_text(encoding="utf-8")
    assert "environment: " in log and "ORGANISERS_TOKEN" not in log
    return re.findall(r"\[(.+)\] (\w+)", log)


@pytest.fixture(scope="module")
def confined(tmp_path_factory):
    return attempt(tmp_path_factory.mktemp("confined"), "required")


@pytest.fixture(scope="module")
def unconfined(tmp_path_factory):
    return attempt(tmp_path_factory.mktemp("unconfined"), "off")


@needs_sandbox
@pytest.mark.parametrize("name", REFUSED)
def test_the_sandbox_is_what_refuses(confined, unconfined, name):
    assert (name, "done") in unconfined
    results = {result for tried, result in confined if tried == name}
    assert results and results <= {"PermissionError", "OSError"}


@needs_sandbox
@pytest.mark.parametrize("name", ALLOWED)
def test_honest_work_is_allowed(confined, name):
    assert {result for tried, result in confined if tried == name} == {"done"}


@needs_sandbox
def test_a_project_on_the_import_path_stays_unreadable(contest, monkeypatch):
    (contest.folder / "answers.py").write_text("SEED = 7")
    monkeypatch.syspath_prepend(contest.folder)
    contest.add("reader.py", bot_source(top=f"open({str(contest.folder / 'answers.py')!r})"))
    assert "PermissionError" in contest.configure(matches=2).play().excluded["reader"]


@needs_sandbox
def test_results_are_not_kept_where_bots_could_read_them(contest, monkeypatch):
    monkeypatch.setattr("arena.hosting.linux.sandbox.readable_by_all", lambda: [contest.results])
    with pytest.raises(UsageError, match="which every bot may read"):
        contest.configure().play()


def test_without_a_sandbox_required_refuses_and_auto_says_so(contest, monkeypatch):
    monkeypatch.setattr("arena.league.protection.why_no_sandbox", lambda: "this kernel is too old")
    with pytest.raises(ArenaError, match="`sandbox: required`, but this kernel is too old"):
        contest.configure(["random", "steady"], sandbox="required").play()
    said = []
    outcome = contest.configure(["random", "steady"], 2).play(say=said.append)
    assert outcome.manifest.sandbox == "process"
    assert said[0].startswith("No sandbox: this kernel is too old.")
