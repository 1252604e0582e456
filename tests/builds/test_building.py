"""Building once, whose fault a failure is, and what each is told."""

import json
import os
import re
import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from arena.hosting.builds import cache
from arena.hosting.builds.messages import BuildFailed
from arena.hosting.missing import MissingRuntime
from arena.hosting.runtimes import find_runtime
from tests.builds.entries import (
    C_BOT,
    add_script,
    add_starter,
    build,
    each_language,
    keep_only_on_the_path,
    needs,
    verdict,
)
from tests.classroom.course import table
from tests.league.loopback import Cluster
from tests.submissions.classes import zipped
from tests.support import Outcome, arena, bot_source, needs_sandbox

pytestmark = [
    pytest.mark.skipif(sys.platform == "win32", reason="these builds are shell scripts"),
    pytest.mark.usefixtures("short_checks"),
]
STAMP = "date +%s%N > stamp"


def wrap_gcc(folder, monkeypatch, version, then=None):
    """Put a `gcc` first on the PATH that has this version, and runs `then` or the real one."""
    folder.mkdir(exist_ok=True)
    then = then or f'exec {shutil.which("gcc", path=os.defpath)} "$@"'
    script = f'#!/bin/sh\n[ "$1" = --version ] && exec echo gcc {version}\n{then}\n'
    (folder / "gcc").write_text(script)
    (folder / "gcc").chmod(0o755)
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)


def check(contest, entry, status=1):
    config = contest.configure(["random"]).config
    return verdict(
        arena("check", contest.bots / entry, "--config", config, "--json", status=status)
    )


def test_the_same_source_is_built_once_whoever_asks(contest, empty_cache):
    entries = [add_script(contest, name, f"{STAMP}; sleep 0.2") for name in ("ann", "bo")]

    def stamp(entry):
        return (build(entry).folder / "stamp").read_text()

    with ThreadPoolExecutor(2) as both:
        (first,) = set(both.map(stamp, entries))
    assert stamp(entries[0]) == first
    contest.add("ann/data", "more")
    assert stamp(entries[0]) != first == stamp(entries[1])
    assert empty_cache.stat().st_mode & 0o777 == 0o700


@needs_sandbox
def test_an_unconfined_build_is_never_used_by_a_confined_league(contest):
    entry = add_script(contest, "entry", STAMP)
    assert build(entry, confined=False).folder != build(entry, confined=True).folder


@needs("gcc")
def test_a_new_toolchain_builds_again_but_keeps_the_version(contest, tmp_path, monkeypatch):
    entry = contest.add("mine.c", C_BOT)
    contest.configure(matches=4)
    runs, folders = [], set()
    for version, seconds in (("1", 120), ("2.0", 60)):
        wrap_gcc(tmp_path / "tools", monkeypatch, version)
        runs.append(contest.configure(matches=4, limits={"build_seconds": seconds}).play())
        folders.add(build(entry).folder)
    toolchains = [e.toolchain for run in runs for e in run.manifest.entrants if e.name == "mine"]
    assert toolchains == ["gcc 1", "gcc 2.0"] and len(folders) == 2
    assert runs[1].manifest.reused == len(runs[0].matches) and not runs[0].faults()
    assert runs[1].manifest.versions["mine"] == 1


@needs("gcc")
def test_verify_builds_from_the_source_alone(contest, tmp_path, monkeypatch):
    contest.add("mine.c", C_BOT)
    contest.configure(matches=6).play()
    assert not any(path.name == "bot" for path in contest.results.rglob("*"))
    elsewhere = shutil.move(contest.results, tmp_path / "elsewhere")
    shutil.rmtree(contest.folder)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "empty"))
    assert "played 12 of 12 matches exactly" in arena("verify", elsewhere, "--bots").stdout

    # This compiler works, but not for this bot. That is not called a difference in its moves.
    picky = f'grep -q fgets ./*.c && exit 1; exec {shutil.which("gcc")} "$@"'
    wrap_gcc(tmp_path / "tools", monkeypatch, "0.1", picky)
    said = arena("verify", elsewhere, "--bots", status=1).stdout
    assert "does not build with gcc 0.1" in said and "played 4 of 4 matches" in said
    assert said.splitlines()[-1].startswith("Not verified: 1 bot")


@needs("gcc")
def test_the_compiler_of_each_games_bot_is_recorded(contest, tmp_path, monkeypatch):
    files = {"bot.py": bot_source(game="pikopiko"), "other.c": C_BOT}
    (contest.bots / "mine.zip").write_bytes(zipped(files))
    wrap_gcc(tmp_path / "tools", monkeypatch, "1")
    divisions = [{"game": game, "matches_per_bot": 2} for game in ("pikopiko", "perudo")]
    run = contest.configure(["random", "bots/*"], divisions=divisions).play()
    [mine] = (each for each in run.manifest.entrants if each.name == "mine")
    assert [bool(part.build) for part in mine.plugin.parts] == [False, True]
    assert mine.toolchain == "gcc 1"

    picky = f'grep -q fgets ./*.c && exit 1; exec {shutil.which("gcc", path=os.defpath)} "$@"'
    wrap_gcc(tmp_path / "tools", monkeypatch, "0.1", picky)
    said = arena("verify", contest.results, "--bots", status=1).stdout
    assert "It was built with gcc 1, and does not build with gcc 0.1" in " ".join(said.split())


def test_the_time_limit_holds_whatever_is_cached(contest, empty_cache):
    entry = add_script(contest, "slow", "sleep 0.6")
    build(entry)
    assert (
        "took more than 0.3 s"
        in contest.configure(limits={"build_seconds": 0.3}, matches=2).play().excluded["slow"]
    )


def test_verify_allows_for_a_slower_machine(contest, empty_cache, monkeypatch):
    add_script(contest, "entry", 'sleep "${SLOWNESS:-0}"')  # which an unconfined build can see
    contest.configure(matches=2, sandbox="off", limits={"build_seconds": 1}).play()
    shutil.rmtree(empty_cache)
    monkeypatch.setattr("arena.league.protection.why_no_sandbox", lambda: "this is a test")
    said = arena("verify", contest.results, "--bots", env={"SLOWNESS": "1.2"}).stdout
    assert "played 6 of 6 matches" in said


@pytest.mark.parametrize(
    ("name", "is_the_machines"),
    [
        ("a.out", False),
        ("SH", False),
        ("g+++", False),
        ("javca", False),
        ("zig9", True),
        ("gxc", True),
    ],
)
def test_a_mistyped_program_is_the_authors_problem(contest, name, is_the_machines):
    contest.add("entry/bot.yaml", f"games: perudo\ncommand: {name}\n")
    report, problem = check(contest, "entry")
    assert f"'{name}'" in problem["message"] and (name in report["needs"]) == is_the_machines


CRASHES = {
    "java": (
        "Integer.parseInt(null);",
        r"NumberFormat.* at Bot.act\(Bot.java:9",
    ),
    "rust": ("let _ = view.dice[99];", r"panicked at .*bot.rs:26"),
    "cpp": ("*(volatile int*)nullptr = 1;", "SIGSEGV. Look for an index"),
}


@pytest.mark.slow
@pytest.mark.parametrize("language", each_language()[:3])
def test_a_crash_is_summed_up_by_its_error(contest, language):
    code, said = CRASHES[language]
    add_starter(
        contest, language, "perudo", "entry", lambda s: re.sub(r"( act\(.*\n)", rf"\1{code}", s)
    )
    assert re.search(said, contest.configure(matches=2).play().excluded["entry"])


def test_the_cache_drops_what_is_old_or_does_not_fit(contest, empty_cache, monkeypatch):
    monkeypatch.setattr(cache, "_ROOM", 2500)
    hours_unused = {"fits": 2, "too much": 3, "last month": 31 * 24, "in use": 0.5}
    for name, hours in hours_unused.items():
        (empty_cache / name).mkdir(parents=True)
        (empty_cache / name / "file").write_bytes(bytes(0 if name == "last month" else 1000))
        os.utime(empty_cache / name, (then := time.time() - 3600 * hours, then))
    new = build(add_script(contest, "entry", "")).folder
    kept = {path.name for path in empty_cache.iterdir() if path.is_dir()}
    assert kept == {new.parent.name, "in use", "fits"}


def test_a_cache_that_cannot_be_written_is_the_organisers_problem(contest, monkeypatch):
    add_script(contest, "entry", "")
    monkeypatch.setenv("XDG_CACHE_HOME", str(contest.configure().config))
    assert "set XDG_CACHE_HOME" in " ".join(contest.run(status=1).stderr.split())


@pytest.mark.slow
@pytest.mark.parametrize("language", each_language())
def test_a_compilers_error_names_the_authors_file_and_line(contest, language):
    folder = add_starter(
        contest, language, "perudo", edit=lambda source: "\n\n) PRIVATE\n" + source
    )
    report, problem = check(contest, folder.name)
    (main,) = (path.name for path in folder.glob("[Bb]ot.*") if path.suffix != ".yaml")
    assert problem["message"].startswith(f"It does not build. {main}:3:")
    assert "PRIVATE" in problem["output"] and "arena-host" not in json.dumps(report)
    assert (report["outcome"], report["needs"]) == ("excluded", "")


@needs("g++")
def test_an_error_inside_a_template_names_the_line_that_uses_it(contest):
    source = (
        "// arena: perudo\n#include <utility>\nconst int a = 1;\nvoid f() { std::exchange(a, 2); }"
    )
    with pytest.raises(BuildFailed, match=r"build\. mine\.cpp:4: error: "):
        build(contest.add("mine.cpp", source))


@needs("gcc")
def test_a_compilers_error_is_private(contest):
    contest.add("ann.c", "// arena: perudo\n#error PRIVATE\n")
    said = contest.configure(matches=2).run().stderr
    assert "ann.c:2:2: error: #error PRIVATE" in " ".join(said.split())
    for name in ("report.json", "report.md", "report.html"):
        text = (contest.results / name).read_text(encoding="utf-8")
        assert "It does not build." in text and "PRIVATE" not in text


def test_odd_names_stop_nobody_else(contest):
    long = "x" * 300
    contest.add("a/bot.yaml", f"games: perudo\nbuild: [sh, -c, ':']\ncommand: ./{long}\n")
    contest.add("b/bot.yaml", f"games: perudo\ncommand: {long}\n")
    contest.add("c.java", f"// arena: perudo\npublic class {'é' * 150} {{ void main() {{}} }}")
    contest.add("d/\udcff.js", "// arena: perudo\n)")
    add_script(contest, "e", "cd ..; rm -r entry; : > entry; exit 0")
    add_script(contest, "fine", "mkdir folder.py")
    outcome = contest.configure(matches=2).play()
    assert sorted(outcome.excluded) == [*"abcde"] and not outcome.faults()


def test_a_build_must_make_what_the_command_starts(contest):
    with pytest.raises(BuildFailed, match=r"did not make '\./bot'"):
        build(add_script(contest, "entry", "exit 0"))


@pytest.mark.parametrize(
    ("file", "install"),
    [("a.cpp", "build-essential"), ("a.rs", "rustup"), ("a.java", "jdk"), ("a.js", "nodejs")],
)
def test_a_missing_toolchain_says_what_to_install(contest, tmp_path, monkeypatch, file, install):
    contest.add(file, "// arena: perudo\nclass A { static void main() {} }")
    keep_only_on_the_path(monkeypatch, tmp_path / "tools")
    report, problem = check(contest, file)
    assert install in report["needs"] and problem["message"] == report["needs"]
    assert "this machine lacks what it needs" in report["summary"]


@needs("gcc")
def test_a_broken_toolchain_gives_no_mark_and_blames_nobody(contest, tmp_path, monkeypatch):
    entry = contest.add("ann.c", C_BOT)
    wrap_gcc(tmp_path / "tools", monkeypatch, "9", "echo 'fatal error: no cc1' >&2; exit 1")
    contest.configure(matches=2, grades=[{"name": "pass", "beats": "random"}]).run()
    (out,) = Outcome(contest.results).manifest.excluded
    assert out.kind == "toolchain" and "Install GCC" in out.public and "no cc1" in out.reason
    (row,) = table((contest.results / "gradebook.csv").read_text("utf-8"))
    assert row["points"] == "" and "Install GCC" in row["note"]
    graded = arena("grade", entry, "--config", contest.config, "--json", status=1)
    assert graded.stdout == "" and "cannot be graded here" in graded.stderr


@needs("make")
def test_a_compiler_that_a_makefile_misses_is_the_organisers_too(contest, tmp_path, monkeypatch):
    keep_only_on_the_path(monkeypatch, tmp_path / "tools", "make")
    contest.add("entry/bot.yaml", "games: perudo\nbuild: make\ncommand: ./bot\n")
    contest.add("entry/bot.rs", "fn main() {}")
    contest.add("entry/Makefile", "bot:\n\tPATH=. rustc bot.rs\n")
    with pytest.raises(MissingRuntime, match="rustup"):
        build(contest.bots / "entry")
    contest.add("entry/Makefile", "bot:\n\tfalse\n")  # the author's own mistake
    with pytest.raises(BuildFailed):
        build(contest.bots / "entry")


def test_only_known_programs_are_asked_for_a_version(contest, tmp_path, monkeypatch):
    (tmp_path / "tools").mkdir()
    (tool := tmp_path / "tools" / "publish").write_text(f"#!/bin/sh\n: > {tmp_path}/$1\n")
    tool.chmod(0o755)
    monkeypatch.setenv("PATH", str(tool.parent), prepend=os.pathsep)
    contest.add("entry/bot.yaml", "games: perudo\nbuild: publish\ncommand: ./bot\n")
    with pytest.raises(BuildFailed):
        build(contest.bots / "entry")
    assert not (tmp_path / "--version").exists()


@needs("rustc")
def test_rust_is_found_where_rustup_puts_it(contest, tmp_path, monkeypatch):
    sysroot = Path(find_runtime("rustc")).parent.parent
    (proxy := tmp_path / "home/.cargo/bin/rustc").parent.mkdir(parents=True)
    # Like rustup's, this stand-in would obey a file in the folder that it is run from.
    proxy.write_text(f"#!/bin/sh\n[ -e rust-toolchain.toml ] || echo {sysroot}\n")
    proxy.chmod(0o755)
    keep_only_on_the_path(monkeypatch, tmp_path / "tools")
    monkeypatch.delenv("CARGO_HOME")
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.chdir(contest.add("rust-toolchain.toml", "").parent)
    assert (build(contest.add("a.rs", "// arena: perudo\nfn main() {}")).folder / "bot").exists()


@needs("make", "gcc")
def test_a_makefile_builds_and_runs_its_own_tools(contest):
    files = {
        "bot.yaml": "games: perudo\nbuild: [make, -j2]\ncommand: [./bot]\n",
        "Makefile": "bot: bot.o\r\nbot.o: table.h\r\ntable.h: maker\r\n\t./maker > table.h\r\n",
        "maker.c": '#include <stdio.h>\nint main(void) { puts("int made;"); }',
        "bot.c": '#include "table.h"\n' + C_BOT,
        "bot": "MZ\0 as built at home",
        "bot.o": "stale",
    }
    for name, text in files.items():
        contest.add(f"entry/{name}", text)
    report, _ = check(contest, "entry", status=0)
    assert "Make" in report["steps"][0]["summary"] and report["matches"]


@pytest.mark.slow
@needs("cargo")
def test_a_cargo_project_builds_unless_it_needs_the_network(contest):
    add_starter(contest, "rust", "perudo", "entry/src")
    (contest.bots / "entry/src/bot.yaml").unlink()
    (contest.bots / "entry/src/bot.rs").rename(contest.bots / "entry/src/main.rs")
    manifest = "games: perudo\nbuild: cargo build --release\ncommand: target/release/mine\n"
    package = '[package]\nname = "mine"\nversion = "0.1.0"\nedition = "2021"\n'
    contest.add("entry/bot.yaml", manifest)
    contest.add("entry/build.rs", "fn main() {}")
    contest.add("entry/Cargo.toml", package)
    assert check(contest, "entry", status=0)[0]["matches"]
    contest.add("entry/Cargo.toml", package + '[dependencies]\nrand = "0.8"\n')
    assert "no network" in check(contest, "entry")[1]["message"]


@pytest.mark.skipif(sys.platform != "linux", reason="what is foreign depends on the system")
@pytest.mark.parametrize(
    ("header", "system"),
    [
        (b"MZ\x90\0", "Windows"),
        (b"\xcf\xfa\xed\xfe\x0c\0\0\1", "macOS"),
        (b"\x7fELF\2\1\1".ljust(18, b"\0") + b"\x15\0", "another kind of processor"),  # PowerPC
    ],
)
@pytest.mark.parametrize("command", ["./bot.exe", "bot.exe"])
def test_a_binary_for_another_system_is_asked_for_its_source(contest, header, system, command):
    contest.add("entry/bot.yaml", f"games: perudo\ncommand: {command}\n")
    (contest.bots / "entry/bot.exe").write_bytes(header.ljust(200, b"\0"))
    report, problem = check(contest, "entry")
    assert report["steps"][0]["status"] == "failed" and not report["needs"]
    assert f"compiled for {system}" in problem["message"]
    assert "Hand in the source" in problem["message"]


@needs("gcc")
def test_a_program_that_does_not_repeat_itself_is_told_of_the_seed(contest):
    pick = 'for (int n = getpid() % 997 + rand(); n % 3 && strstr(move, "},{"); n /= 3)'
    source = C_BOT.replace("<string.h>", "<string.h>\n#include <stdlib.h>\n#include <unistd.h>")
    contest.add(
        "mine.c", source.replace("printf", f"{pick} move = strchr(move + 1, '{{');\nprintf")
    )
    _, problem = check(contest, "mine.c", status=0)
    assert "request's `seed`" in problem["cure"] and "self" not in problem["cure"]


@needs("gcc")
def test_the_other_commands_build_too(contest, empty_cache):
    entry = contest.add("mine.c", C_BOT)
    contest.configure(matches=2, grades=[{"name": "pass", "beats": "steady"}])
    compared = arena("compare", "steady", entry, "--seed", 1, "--json")
    assert json.loads(compared.stdout)["verdict"] == "better"
    shutil.rmtree(empty_cache)
    assert "Elo behind steady" in arena("grade", entry, "--config", contest.config).stdout
    match = next(m for m in contest.configure(matches=2).play().matches if "mine" in m.bots)
    shutil.rmtree(empty_cache)
    for bot in ("mine", entry):
        assert (
            "exactly as stored" in arena("replay", contest.results, match.id, "--debug", bot).stdout
        )


@pytest.mark.slow
@needs_sandbox
@needs("gcc")
def test_a_dask_worker_builds_for_itself(contest, tmp_path, empty_cache):
    contest.add("mine.c", C_BOT)
    contest.add("broken.c", "// arena: perudo\n#error no\n")
    with closing(Cluster(tmp_path)) as cluster:
        cluster.add_worker("one", f"import os; os.environ['XDG_CACHE_HOME'] = '{tmp_path}/theirs'")
        remote = contest.configure(matches=20).play(cluster=cluster.address)
    assert [*tmp_path.glob("theirs/*/builds/*/entry/bot")] and not empty_cache.exists()
    assert "broken.c:2" in remote.excluded["broken"] and not remote.faults()
    assert remote.record() == contest.play(tmp_path / "local").record()
