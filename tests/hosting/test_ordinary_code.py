"""Python that works at home works in the sandbox, as a plugin and as a program."""

import sys
from pathlib import Path

import pytest

from tests.hosting.both import PROGRAM, add_program, assert_plays
from tests.support import bot_source, needs_sandbox

pytestmark = needs_sandbox

THREADS = """
import asyncio, getpass, multiprocessing, multiprocessing.pool, pathlib, socket
async def both():
    return await asyncio.gather(asyncio.sleep(0, 1), asyncio.to_thread(abs, -2))
assert asyncio.run(both()) == [1, 2]
with multiprocessing.pool.ThreadPool(2) as pool:
    assert pool.map(abs, [-1, -2]) == [1, 2]
    lock, recursive = multiprocessing.Lock(), multiprocessing.RLock()
    with lock, recursive, recursive:
        assert not lock.acquire(False) and not pool.apply(recursive.acquire, [True, 0.001])
    assert pool.apply(recursive.acquire, [False])
    event = multiprocessing.Event()
    pool.apply_async(event.set)
    assert event.wait(60)
near, far = socket.socketpair()
near.sendall(b"x")
assert far.recv(1) == b"x"
assert getpass.getuser() == "bot" and pathlib.Path.home().is_dir()
"""
FILES = """
import fcntl, mmap, os, pathlib, resource, shelve, shutil, sqlite3, tempfile
with tempfile.TemporaryFile() as file:
    file.truncate(4096)
    mmap.mmap(file.fileno(), 4096)[:2] = b"ab"
    fcntl.flock(file, fcntl.LOCK_EX)
    os.fsync(file.fileno())
    assert file.read(2) == b"ab"
with tempfile.TemporaryDirectory() as name:
    os.makedirs(f"{name}/a/b")
    pathlib.Path(name, "one").write_text("text")
    shutil.copyfile(f"{name}/one", f"{name}/a/b/two")
    os.replace(f"{name}/a/b/two", f"{name}/a/b/three")
    assert pathlib.Path(name, "a/b/three").read_text() == "text"
    shutil.copytree(f"{name}/a", f"{name}/copy")
    assert pathlib.Path(shutil.copy2(f"{name}/one", f"{name}/copy")).read_text() == "text"
    with shelve.open(f"{name}/shelf") as shelf:
        shelf["key"] = 7
    with sqlite3.connect(f"{name}/cache.db") as cache:
        cache.execute("create table t as select 7")
    assert sqlite3.connect(f"{name}/cache.db").execute("select * from t").fetchall() == [(7,)]
assert not os.path.exists(name)
limits = resource.getrlimit(resource.RLIMIT_NOFILE)
resource.setrlimit(resource.RLIMIT_STACK, (1 << 28, -1))
resource.setrlimit(resource.RLIMIT_NOFILE, (9999, 9999))
assert resource.getrlimit(resource.RLIMIT_NOFILE) == limits
assert __import__("platform").platform()
# Where numba and its like keep a cache when they cannot write beside the source.
os.makedirs(os.environ["XDG_CACHE_HOME"] + "/numba")
"""


@pytest.mark.parametrize("code", [THREADS, FILES], ids=["threads", "files"])
def test_a_plugin_plays(contest, code):
    contest.add("entry.py", bot_source(top=code))
    assert not [step for step in assert_plays(contest, "entry.py").steps if step.problems]


def test_a_program_plays(contest, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    add_program(contest, "python3 -u main.py", {"main.py": PROGRAM.format(top=THREADS + FILES)})
    assert_plays(contest)
