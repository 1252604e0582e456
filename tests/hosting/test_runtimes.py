"""Programs start with the organiser's runtimes, however installed, and within the limits."""

import os
import shutil
import subprocess
import venv

import pytest

from arena.hosting.protocols import ProcessUsage
from arena.hosting.watch import HostLost, Watchdog
from arena.match import Limits
from tests.hosting.both import PROGRAM, add_program, assert_excluded, assert_plays
from tests.support import needs_node, needs_sandbox

needs_java = pytest.mark.skipif(
    not shutil.which("javac") and not os.environ.get("CI"), reason="needs a Java development kit"
)
MAIN = PROGRAM.format(top="import only_here")


@pytest.fixture
def environment(tmp_path, monkeypatch):
    """A virtual environment first on the PATH, with a library of its own."""
    venv.create(tmp_path / "venv", symlinks=True)
    (next(tmp_path.glob("venv/lib/*/site-packages")) / "only_here.py").touch()
    monkeypatch.setenv("PATH", str(tmp_path / "venv/bin"), prepend=":")
    return tmp_path / "venv"


@needs_sandbox
@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("python3 -u main.py", {"main.py": MAIN}),
        ("./main.py", {"main.py": f"#!/usr/bin/env python3\n{MAIN}"}),
        ("sh run.sh", {"run.sh": "exec python3 main.py\n", "main.py": MAIN}),
    ],
    ids=["named", "by its first line", "by a start script"],
)
def test_a_virtual_environment_is_used(contest, environment, command, files):
    add_program(contest, command, files)
    assert_plays(contest)


@needs_sandbox
def test_a_version_manager_is_seen_through(contest, environment, tmp_path, monkeypatch):
    (tmp_path / "manager").mkdir()
    (tmp_path / "manager/version").write_text(str(environment))
    shim = tmp_path / "manager/python3"
    shim.write_text('#!/bin/sh\nexec "$(cat "$(dirname "$0")/version")/bin/python3" "$@"\n')
    shim.chmod(0o755)
    monkeypatch.setenv("PATH", str(shim.parent), prepend=":")
    add_program(contest, "python3 -u main.py", {"main.py": MAIN})
    assert_plays(contest)


@needs_sandbox
def test_a_program_cannot_choose_what_it_may_read(contest, environment, tmp_path):
    private = [tmp_path / "other/lib/secret", environment / "notes", contest.config]
    for path in private:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    reads = f"""
for path in {[*map(str, private)]}:
    try:
        sys.exit("read " + open(path).name)
    except PermissionError:
        pass
"""
    files = {
        "bin/run": f"#!/bin/sh\nexec python3 main.py\nexec {private[0]} \n",
        "pyvenv.cfg": f"home = {tmp_path}/other/bin\n",
        "main.py": PROGRAM.format(top=reads),
    }
    add_program(contest, "./bin/run", files)
    assert_plays(contest)


@needs_sandbox
@pytest.mark.parametrize("shell", ["sh", "bash"])
def test_a_script_that_forks_is_told_to_exec(contest, shell):
    add_program(contest, f"{shell} run.sh", {"run.sh": "cat\nexit 3\n"})
    assert_excluded(contest, "put `exec` before it")


JAVA = """
import java.io.*;
import java.nio.file.*;
public class Bot {
    static byte[] garbage;
    public static void main(String[] arguments) throws Exception {
        Path copy = Files.createTempFile("copy", ".txt");
        Files.writeString(copy, Files.readString(Path.of("key.txt")));
        String key = Files.readAllLines(copy).get(0);
        Files.delete(copy);
        if (Files.list(Path.of(".")).count() < 3) System.exit(1);
        var input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null;) {
            if (!line.contains(key)) continue;
            for (int i = 0; i < 400; i++) garbage = new byte[100_000];
            int start = line.indexOf('{', line.indexOf(key));
            System.out.println(line.substring(start, line.indexOf('}', start) + 1));
        }
    }
}
"""


@pytest.mark.slow
@needs_java
@pytest.mark.parametrize("command", ["java Bot.java", "java Bot"])
def test_java_uses_files_and_makes_garbage_within_its_memory(contest, command):
    add_program(contest, command, {"Bot.java": JAVA, "key.txt": "legal_actions"})
    if command == "java Bot":
        subprocess.run(["javac", contest.bots / "entry/Bot.java"], check=True)
    assert_plays(contest, limits={"memory_mb": 256})
    assert "Picked up" not in (contest.results / "logs/entry.log").read_text(encoding="utf-8")


@pytest.mark.slow
@needs_node
def test_node_is_told_the_limit_and_a_full_heap_is_a_memory_fault(contest):
    script = """
        if (require("v8").getHeapStatistics().heap_size_limit > 128 << 20) process.exit(1);
        for (const kept = [];;) kept.push(new Array(1e5).fill(0.5));
    """
    add_program(contest, "node bot.js", {"bot.js": script})
    assert_excluded(contest, "more than 128 MB of memory", limits={"memory_mb": 128})


@needs_sandbox
def test_a_silent_program_is_not_given_the_time_to_start(contest, monkeypatch):
    monkeypatch.setattr("arena.hosting.watch.sleep_allowance", lambda _: 0.05)
    add_program(contest, "sh run.sh", {"run.sh": "while read -r line; do :; done\n"})
    limits = {"move_seconds": 0.02, "startup_seconds": 600}
    assert_excluded(contest, "It read a request, and then slept", limits=limits)


class Steady:
    """A process that looks the same whenever it is sampled, and uses no CPU time."""

    def __init__(self, usage):
        self.usage, self.marker, self.cpu = lambda: usage, lambda: 0, lambda: 0


@pytest.mark.parametrize(
    ("usage", "seconds", "words"),
    [
        (ProcessUsage(0, 1, runnable=False, has_read=True), 2.5, "more than 2.5 s"),
        (ProcessUsage(0, 1, runnable=False), 10.5, "more than 10.5 s while starting"),
        (ProcessUsage(0, 1, runnable=True), 330, "no answer in 330 s by the clock"),
    ],
    ids=["silent", "not yet reading", "looks awake"],
)
def test_a_wait_ends_when_its_message_says(monkeypatch, usage, seconds, words):
    now = 0
    monkeypatch.setattr("arena.hosting.watch.time.monotonic", lambda: now)
    watch = Watchdog(Steady(usage), Limits(), [], starting=True)
    with pytest.raises(HostLost, match=words):
        while now < 1000:
            now += 1 / 32
            watch.look()
    assert now == pytest.approx(seconds, abs=0.05)
