"""The organiser's machine and its Python are never held against a bot."""

import ctypes
import os
import sqlite3
import sys
from pathlib import PureWindowsPath

import psutil
import pytest

from arena.store.database import sqlite_uri
from tests.hosting.both import assert_excluded, assert_plays
from tests.support import arena_process, bot_source, needs_sandbox


@pytest.fixture
def unusual(tmp_path, monkeypatch):
    """Has every Python that Arena starts from now on run some lines first."""

    def make(code):
        wrapper = tmp_path / "python"
        (tmp_path / "first").mkdir()
        (tmp_path / "first/sitecustomize.py").write_text(
            f"import sys\nsys.executable = {str(wrapper)!r}\n{code}"
        )
        wrapper.write_text(f'#!/bin/sh\nPYTHONPATH={tmp_path}/first exec {sys.executable} "$@"\n')
        wrapper.chmod(0o755)
        monkeypatch.setattr("tests.support.ARENA", [wrapper, "-P", "-m", "arena"])

    return make


def run_and_check(contest, status=0, **config):
    """What each of the two commands says."""
    entry = contest.add("entry.py", bot_source(top="import numpy"))
    contest.configure(["steady", "bots"], 2, **config)
    done = contest.run_as_process("--workers", 1, status=status), arena_process(
        "check", entry, "--config", contest.config, "--seconds", 5, status=status
    )  # fmt: skip
    return [" ".join((each.stdout + each.stderr).split()) for each in done]


@needs_sandbox
def test_a_python_without_memfd_or_seals_plays(contest, monkeypatch):
    import fcntl

    for module in (os, fcntl):
        for name in dir(module):
            if name.startswith(("memfd_", "MFD_", "F_SEAL_", "F_ADD_SEALS")):
                monkeypatch.delattr(module, name)
    contest.add("entry.py", bot_source())
    assert_plays(contest, "entry.py", sandbox="required")


IGNORED_RULES = """
import landlockpy
allow = landlockpy.Ruleset.allow_path
landlockpy.Ruleset.allow_path = lambda rules, path, rights: {} or allow(rules, path, rights)
"""
REFUSED_CALL = """
import errno, seccompy
calls = seccompy.Filter()
calls.errno({!r}, errno.EPERM)
calls.load()
"""


@pytest.mark.slow
@needs_sandbox
@pytest.mark.parametrize(
    ("machine", "words"),
    [
        (IGNORED_RULES.format("'lib' in str(path)"), "Landlock does not work on the file system"),
        (REFUSED_CALL.format("landlock_create_ruleset"), "this machine refuses Landlock"),
        (REFUSED_CALL.format("landlock_restrict_self"), "this machine refuses Landlock"),
    ],
    ids=["libraries on a shared drive", "a container", "a container that lets it ask"],
)
def test_a_sandbox_that_does_not_work_is_no_sandbox(contest, unusual, machine, words):
    unusual(machine)
    for said in run_and_check(contest):
        assert f"No sandbox: {words}" in said and "excluded" not in said
    assert words in contest.configure(sandbox="required").run_as_process(status=1).stderr


@pytest.mark.slow
@needs_sandbox
def test_entries_where_rules_do_not_take_are_the_machines_problem(contest, unusual):
    unusual(IGNORED_RULES.format("__import__('os').path.exists(f'{path}/entry.py')"))
    for said in run_and_check(contest, status=1):
        assert "Landlock does not work on the file system" in said and "excluded" not in said


@needs_sandbox
def test_memory_is_read_past_a_long_list_of_groups(tmp_path, monkeypatch):
    from arena.hosting.linux import procfs

    groups = " ".join(str(1_000_000_000 + n) for n in range(400))
    status = f"Name:\tbot\nState:\tS\nGroups:\t{groups}\nVmHWM:\t 2048 kB\nThreads:\t3\n"
    (tmp_path / "status").write_text(status)
    read = procfs.read
    monkeypatch.setattr(procfs, "read", lambda _: read(tmp_path / "status"))
    assert procfs.status(os.getpid()) == (b"S", 2 << 20, 3)


@needs_sandbox
def test_memory_is_limited_for_a_user_in_400_groups(contest):
    if os.geteuid():
        pytest.skip("only root can join groups")
    before = os.getgroups()
    contest.add("entry.py", bot_source(top="kept = b'x' * (100 << 20)"))
    os.setgroups(range(1_000_000_000, 1_000_000_400))
    try:
        assert_excluded(contest, "more than 64 MB", "entry.py", limits={"memory_mb": 64})
    finally:
        os.setgroups(before)


def test_a_network_drive_has_a_uri_that_sqlite_takes(tmp_path):
    share = PureWindowsPath(r"\\server\share\my results\matches.sqlite")
    assert sqlite_uri(share) == "file:////server/share/my%20results/matches.sqlite"
    assert sqlite_uri(PureWindowsPath(r"C:\a#1\m.sqlite")) == "file:///C:/a%231/m.sqlite"
    if sys.platform == "linux":  # where //tmp/x, with its first folder for a server, is /tmp/x
        sqlite3.connect(sqlite_uri(PureWindowsPath(f"/{tmp_path}/m.sqlite")), uri=True).close()
        assert (tmp_path / "m.sqlite").exists()


def test_a_spawned_host_has_what_windows_needs(contest, portable_hosts):
    top = """
        import ntpath
        assert os.path.samefile(ntpath.expanduser("~"), os.getcwd())
        assert os.environ["USERNAME"] == "bot"
        assert os.environ["TEMP"] == os.environ["TMP"] and not os.listdir(os.environ["TEMP"])
    """
    contest.add("entry.py", bot_source(top=top))
    assert not contest.configure(["steady", "bots"], 2, sandbox="off").play().excluded


@pytest.mark.slow
def test_a_blocked_bot_is_seen_where_all_are_called_running(contest, portable_hosts, monkeypatch):
    monkeypatch.setattr("arena.runner.qualifier._MOST_STRIKES", 0)  # each strike is a wait
    monkeypatch.setattr(psutil.Process, "status", lambda _: psutil.STATUS_RUNNING)
    monkeypatch.setattr("arena.hosting.portable._STATUS_IS_TELLING", False)
    contest.add("entry.py", bot_source("time.sleep(99)"))
    contest.configure(matches=2, sandbox="off", limits={"move_seconds": 0.05})
    assert "slept or waited for more than 0.6 s" in contest.play().excluded["entry"]


@needs_sandbox
def test_the_filters_numbers_are_libseccomps():
    import seccompy

    from arena.hosting.linux import syscalls

    try:
        number_of = ctypes.CDLL("libseccomp.so.2").seccomp_syscall_resolve_name
    except OSError:
        pytest.skip("needs libseccomp")
    lists = syscalls._HARMLESS, syscalls._WITH_CONDITIONS, syscalls._PRETENDED, syscalls._ABSENT
    lists += syscalls._FOR_A_BUILD, syscalls._PRETENDED_FOR_A_BUILD, *syscalls._MODE_ARGUMENT
    for name in filter(syscalls._exists, " ".join(lists).split()):
        assert seccompy.syscall_nr(name) == number_of(name.encode()), name
