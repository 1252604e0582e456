"""What a build can reach, and the limits that docs/sandbox.md states.

Every misbehaving build goes only a little too far, and ends by itself if nothing stops it.
"""

import socket
import subprocess
import sys

import psutil
import pytest

from arena.hosting.builds.messages import BuildFailed
from arena.hosting.portable_build import PlainTree
from tests.builds.entries import add_script, build, needs, processes_in
from tests.support import ARENA, Contest, needs_sandbox, wait_until

pytestmark = needs_sandbox

HOG = "perl -e '$n = {} << 20; vec($kept, $n - 1, 8) = 1; sleep {}'"
SLEEPERS = "for n in $(seq {}); do sleep {} & done; wait"
TOO_FAR = {
    "processes": (SLEEPERS.format(260, 5), "more than 256 processes"),
    "orphans": (
        "for n in $(seq 260); do (setsid sleep 5 &); done; sleep 1",
        "more than 256 processes",
    ),
    "memory": (HOG.format(1030, 0), "more than 1,024 MB of memory"),
    "memory of two": (f"{HOG.format(520, 5)} & {HOG.format(520, 5)}", "more than 1,024 MB"),
    "disk": ("truncate -s 128M a; truncate -s 129M $TMPDIR/b", "more than 256 MB"),
    "deleted files": (
        "exec 3>a 4>b; truncate -s 128M a; rm a; truncate -s 129M b; rm b; sleep 5",
        "more than 256 MB",
    ),
    "files": ("seq 10001 | xargs touch", "10,000 files"),
    "depth": ("mkdir -p " + "d/" * 360, "too deeply"),
    "output": ("head -c 1048577 /dev/zero", "printed more than 1 MB"),
}
WITHIN = {
    "processes": SLEEPERS.format(250, 0.5),
    "memory": HOG.format(980, 0),
    "disk": "truncate -s 255M $TMPDIR/a",
    "output": "head -c 1048576 /dev/zero",
}


@pytest.fixture(scope="module")
def league(tmp_path_factory):
    """One league with every build that goes too far, or nearly so."""
    contest = Contest(tmp_path_factory.mktemp("limits"))
    for name, (script, _) in TOO_FAR.items():
        add_script(contest, name, script)
    for name, script in WITHIN.items():
        add_script(contest, f"less {name}", script)
    add_script(contest, "daemon", "setsid sleep 20 &")
    (scratch := contest.folder / "scratch").mkdir()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("tempfile.tempdir", str(scratch))
        return contest.configure(matches=2).play(), scratch


@pytest.mark.slow
@needs("perl")
@pytest.mark.parametrize("name", TOO_FAR)
def test_a_build_that_passes_a_limit_is_refused(league, name):
    assert TOO_FAR[name][1] in league[0].excluded[name]


@pytest.mark.slow
@needs("perl")
def test_the_league_goes_on_and_nothing_is_left(league):
    outcome, scratch = league
    played = {bot for match in outcome.matches for bot in match.bots}
    assert played == {"random", "steady", "daemon", *(f"less {name}" for name in WITHIN)}
    assert outcome.manifest.finished and not outcome.faults()
    assert processes_in(scratch) == [] and [*scratch.iterdir()] == []


SPIN = "perl -e '1 while (times)[0] < {}'"


@needs("perl")
@pytest.mark.parametrize(
    "script",
    ["sleep 3", SPIN.format(3), f"for n in $(seq 12); do ({SPIN.format(0.05)} &) | cat; done"],
    ids=["asleep", "busy", "in orphans"],
)
def test_time_is_counted_however_it_is_spent(contest, scratch, script):
    with pytest.raises(BuildFailed, match=r"took more than 0\.5 s"):
        build(add_script(contest, "slow", script), build_seconds=0.5)
    assert processes_in(scratch) == []


@pytest.mark.parametrize("tree", ["linux", "portable"])
def test_without_a_sandbox_the_limits_still_hold(contest, scratch, monkeypatch, tree):
    if tree == "portable":
        monkeypatch.setattr("arena.hosting.builds.supervisor.process_tree", lambda: PlainTree)
    with pytest.raises(BuildFailed, match=r"took more than 0\.3 s"):
        slow = add_script(contest, "slow", "setsid sleep 5 & sleep 5")
        build(slow, confined=False, build_seconds=0.3)
    wait_until(lambda: not processes_in(scratch))
    assert (build(add_script(contest, tree, f": {tree}"), confined=False).folder / "bot").exists()


@needs("perl")
def test_a_build_reaches_nothing_of_the_organisers(contest, monkeypatch):
    contest.configure()
    rival = contest.add("rival.py", "# a rival's code")
    before = rival.stat()
    monkeypatch.setenv("A_SECRET", "1")
    listener = socket.create_server(("127.0.0.1", 0))
    connect = f"IO::Socket::INET->new(q(127.0.0.1:{listener.getsockname()[1]})) or die"
    with listener, subprocess.Popen(["sleep", "60"]) as bystander:
        forbidden = [
            f"cat {contest.config}",
            f"cat {rival}",
            f"ls {contest.bots}",
            f"echo >> {rival}",
            f"truncate -s 0 {rival}",
            f"mv {rival} . && mv rival.py {rival}",
            f"ln {rival} hard",
            f"ln -s {rival} soft",
            f"cat /proc/{bystander.pid}/environ",
            f"kill {bystander.pid}",
            f"perl -MIO::Socket::INET -e '{connect}'",
            "printenv A_SECRET",
        ]
        lines = [f"if ({line}); then echo {at} >> reached; fi" for at, line in enumerate(forbidden)]
        lines += [f"chmod 0 {rival}", f"chmod 777 {rival}", f"touch -c {rival} || true"]
        try:
            entry = add_script(contest, "spy", "\n".join([": > reached", *lines]))
            assert (build(entry).folder / "reached").read_text() == ""
            assert bystander.poll() is None
        finally:
            bystander.kill()
        assert (rival.stat().st_mode, rival.stat().st_ctime) == (before.st_mode, before.st_ctime)
        # Without the sandbox most of these work, so the test can fail.
        assert (build(entry, confined=False).folder / "reached").read_text().count("\n") >= 8


@pytest.mark.parametrize(
    ("name", "source"),
    [
        pytest.param("a.c", '#include "{}"', marks=needs("gcc")),
        pytest.param("b.c", '__asm__(".incbin \\"{}\\""); int main() {{}}', marks=needs("gcc")),
        pytest.param("c.rs", 'fn main() {{ include_str!("{}"); }}', marks=needs("rustc")),
    ],
)
def test_a_compiler_cannot_include_the_seed(contest, name, source):
    contest.configure(seed="a-seed-to-keep")
    contest.add(name, "// arena: perudo\n" + source.format(contest.config))
    outcome = contest.configure(seed="a-seed-to-keep", matches=2).play()
    assert "does not build" in outcome.excluded[name[0]] and len(outcome.matches) == 2
    log = (contest.results / "logs" / f"{name[0]}.log").read_text(encoding="utf-8")
    assert "league.yaml" in log and "a-seed-to-keep" not in log


def test_what_a_build_leaves_is_the_owners_alone(contest):
    script = "umask 0; mkdir open; : > open/file; umask 777; : > locked; umask 22"
    folder = build(add_script(contest, "modes", script)).folder
    assert {path.stat().st_mode & 0o7777 for path in [folder, *folder.rglob("*")]} == {0o700}


def test_an_abandoned_build_leaves_nothing(contest, scratch):
    def waited():
        if processes_in(scratch):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        build(add_script(contest, "slow", "sleep 20 & sleep 20"), waited)
    assert processes_in(scratch) == [] and [*scratch.iterdir()] == []


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can promise this")
@pytest.mark.parametrize("victims", ["arena", "arena and the supervisor"])
def test_a_build_ends_when_arena_is_killed(contest, scratch, victims):
    add_script(contest, "slow", "setsid sleep 200 & sleep 200")
    command = [*ARENA, "run", contest.configure().config, "--workers", "1"]
    with psutil.Popen([*command, "--out", contest.results]) as run:
        wait_until(lambda: len(processes_in(scratch)) >= 3)
        builds = processes_in(scratch)
        (supervisor,) = (p for p in run.children() if "supervisor" in " ".join(p.cmdline()))
        run.suspend()
        if "supervisor" in victims:
            supervisor.kill()
        run.kill()
    try:
        wait_until(lambda: not processes_in(scratch))
    finally:
        for each in filter(psutil.Process.is_running, builds):
            each.kill()
    if "supervisor" not in victims:
        wait_until(lambda: not [*scratch.iterdir()])
