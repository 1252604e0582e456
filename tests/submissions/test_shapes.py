"""Submissions as they arrive: what is frozen, and what is excluded and why."""

import os
import random
import stat
import sys
import zipfile
from pathlib import Path

import pytest

from arena.submissions import files as limits

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs links, pipes and modes")
FOLDER = {"bot.py": "main", "lib/utils.py": "utils", "README.md": "read", "données.txt": "data"}
JUNK = [".DS_Store", "__pycache__/bot.pyc", "bot.py~", ".git/HEAD", "e/pyvenv.cfg", "e/lib/x.py"]


@pytest.fixture(params=["folder", "zip", "zip in a folder"])
def submit(request, contest):
    def submit(name, files):
        if request.param == "folder":
            contest.write({f"bots/{name}/{path}": content for path, content in files.items()})
        else:
            path = f"bots/{name}.zip" if request.param == "zip" else f"bots/{name}/upload.zip"
            contest.write({path: contest.zip(files)})

    return submit


@pytest.mark.parametrize("wrapping", ["", "./", "al/", "final/al/"])
def test_wrapping_and_junk_come_off(contest, submit, wrapping):
    files = {wrapping + name: text for name, text in (FOLDER | dict.fromkeys(JUNK, "")).items()}
    submit("al", files | {"__MACOSX/al/._bot.py": ""} | ({"essay.pdf": ""} if wrapping[2:] else {}))
    entrant = contest.only()
    assert (entrant.name, entrant.plugin.kind, entrant.plugin.target) == ("al", "folder", "")
    assert contest.frozen(entrant) == FOLDER


def test_a_lone_module_is_a_file(contest, submit):
    submit("al", {"work/mine.py": "code", "work/README.md": ""})
    entrant = contest.only()
    assert (entrant.name, entrant.plugin.kind, entrant.plugin.target) == ("al", "file", "mine.py")
    assert contest.frozen(entrant) == {"mine.py": "code"}


def test_zips_from_windows_and_macos(contest):
    data = contest.zip({"al\\Bot.py": "main", "al\\XXX.txt": "data"})
    contest.write({"bots/al.zip": data.replace(b"XXX", "e\u0301".encode())})
    assert contest.frozen(contest.only()) == {"bot.py": "main", "é.txt": "data"}


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"main.py": "", "utils.py": ""}, "no bot.py"),
        ({"main.py": "open('w.txt')", "w.txt": ""}, "Rename 'main.py' to bot.py"),
        ({"a/bot.py": "", "a/b.py": "", "c.js": "", "d/e.py": ""}, "no bot.py"),
        ({"work.ipynb": "{}"}, "notebook"),
        ({".DS_Store": ""}, "empty"),
        ({"bot.py": "", "d/" * 30 + "x": ""}, "too deep"),
        ({"bot.yaml": "games: [perudo]"}, "bot.yaml:1: the file has no 'command'"),
        ({"bot.yaml": "games: [chess]\ncommand: [a]"}, "bot.yaml:1: unknown game"),
        ({"bot.yaml": "games: [perudo]\ncomand: [a]"}, "bot.yaml:2: unknown key"),
        ({"bot.yaml": "games: [perudo]\ncommand: [a", "bot.py": ""}, "bot.yaml:2: this is not"),
        ({"bot.yaml": "games: [perudo]\ncommand: [/bin/sh]"}, "bare name"),
        ({"bot.yaml": "games: [perudo]\ncommand: [./../good.py]"}, "bare name"),
        ({"bot.yaml": "games: [perudo]\ncommand: [node bot.js]"}, "each word apart"),
        ({"bot.yaml": "games: [perudo]\ncommand: [./run]"}, "no file 'run'"),
        ({"bot.yaml": 'games: [perudo]\ncommand: [a, "\\0"]'}, "null character"),
        ({"bot.yaml": "#" * 20_000}, "16 KB"),
    ],
)
def test_unfit_contents(contest, submit, files, said):
    submit("bad", files)
    assert said in contest.reason()


@pytest.mark.parametrize(
    ("name", "said"),
    [("bad.ipynb", "notebook"), ("bad.rar", "Send a .zip"), ("bad.js", "not a plugin")],
)
def test_strays(contest, name, said):
    contest.write({f"bots/{name}": ""})
    assert said in contest.reason()


@pytest.mark.parametrize(
    ("members", "said"),
    [
        *(
            ([(path, "")], "leads out")
            for path in ["../x.py", "a/../../x.py", "/x.py", "..\\x.py", "C:x.py", ".git/../../x"]
        ),
        ([("bot.py", "again")], "has both"),
        ([("BOT.py", "")], "has both"),
        ([("bot.py/x", "")], "has both"),
        ([("x" * 300, "")], "too long"),
        ([(f"{number}", "") for number in range(5000)], "5,000 files"),
    ],
)
def test_unfit_zips(contest, members, said):
    contest.write({"bots/bad.zip": contest.zip([("bot.py", ""), *members])})
    assert said in contest.reason()
    assert not list(Path().rglob("x.py"))


def test_size_is_refused_before_anything_is_read(contest):
    data = bytearray(contest.zip({"bot.py": ""}))
    size_at = data.index(b"PK\x01\x02") + 24
    data[size_at : size_at + 4] = (limits.MOST_BYTES + 1).to_bytes(4, "little")
    contest.write({"bots/bad.zip": data})
    assert "100 MB" in contest.reason()
    Path("bots/bad.zip").rename("bots/bad.py")
    os.truncate("bots/bad.py", limits.MOST_BYTES + 1)
    assert "100 MB" in contest.reason()


def test_zips_that_are_not_opened(contest):
    data = bytearray(contest.zip({"bot.py": ""}))
    data[data.index(b"PK\x01\x02") + 8] |= 1
    contest.write({"bots/bad.zip": data})
    assert "password" in contest.reason()
    contest.write({"bots/bad.zip": contest.zip({"bot.py": ""}, compression=zipfile.ZIP_BZIP2)})
    assert "Deflate" in contest.reason()


def test_a_damaged_zip_never_stops_the_league(contest):
    rng = random.Random(3)
    sound = contest.zip(FOLDER)
    for number in range(300):
        data = bytearray(sound[: rng.choice([len(sound)] * 9 + [rng.randrange(1, len(sound))])])
        for _ in range(rng.randint(1, 4)):
            data[rng.randrange(len(data))] = rng.randrange(256)
        contest.write({f"bots/{number}.zip": data})
    field = contest.gather()
    assert len(field.entrants) + len(field.excluded) == 300
    assert min(len(field.entrants), len(field.excluded)) > 10


@posix
@pytest.mark.parametrize(
    ("link", "target", "said"),
    [
        ("bad/x", "../good.py", "leads out"),
        ("bad/x", "../../configs", "leads out"),
        ("bad/x", ".", "holds it"),
        ("bad/x", "x", "cannot be read"),
        ("bad/x", "missing", "cannot be read"),
        ("bad.py", "good.py", "is a link"),
        ("bad", "..", "is a link"),
    ],
)
def test_unfit_links(contest, link, target, said):
    contest.write({"bots/bad/bot.py" if "/" in link else "bots/README": ""})
    Path("bots", link).symlink_to(target)
    assert said in contest.reason()


@posix
def test_links_within_a_submission_become_copies(contest):
    contest.write({"bots/a/v2.py": "code"})
    Path("bots/a/bot.py").symlink_to("v2.py")
    modes = {"bot.py": stat.S_IFLNK}
    contest.write({"bots/b.zip": contest.zip({"v2.py": "code", "bot.py": "v2.py"}, modes)})
    contest.write({"bots/c.zip": contest.zip({"bot.py": "../a/v2.py"}, modes)})
    field = contest.gather()
    assert list(map(contest.frozen, field.entrants)) == [{"bot.py": "code", "v2.py": "code"}] * 2
    assert "leads out" in field.excluded[0].reason


@posix
@pytest.mark.parametrize("pipe", ["bad.py", "bad.zip", "bad/bot.py"])
def test_a_pipe_is_not_opened(contest, pipe):
    Path("bots", pipe).parent.mkdir(parents=True)
    os.mkfifo(Path("bots", pipe))
    assert "pipe" in contest.reason()


@pytest.mark.skipif(sys.platform == "win32" or os.geteuid() == 0, reason="root reads everything")
@pytest.mark.parametrize("locked", ["bots/bad", "bots/bad/bot.py"])
def test_an_unreadable_submission(contest, locked):
    contest.write({"bots/bad/bot.py": ""})
    Path(locked).chmod(0)
    assert "cannot be read" in contest.reason()
    Path(locked).chmod(0o700)


@pytest.mark.parametrize(
    "manifest",
    [
        b"games: [perudo]\ncommand: [node, bot.js, 010]\n",
        "Games:\tDudo\r\nCommand: node 'bot.js' 010\r\n".encode("utf-16"),
    ],
)
def test_a_program(contest, submit, manifest):
    submit("js", {"bot.yml": manifest, "bot.js": "", "bot.py": ""})
    plugin = contest.only().plugin
    assert (plugin.kind, plugin.games) == ("program", ("perudo",))
    assert plugin.command == ("node", "bot.js", "010")
    assert (contest.store / plugin.content / "bot.yaml").read_bytes() == manifest


def test_a_python_bot_may_keep_settings_in_bot_yaml(contest):
    contest.write({"bots/a/bot.py": "", "bots/a/bot.yaml": "limit: 0.5"})
    assert contest.only().plugin.kind == "folder"


@posix
def test_executables_stay_executable(contest):
    files = {"bot.yaml": "games: perudo\ncommand: .\\run", "run": "", "tool": "", "data": ""}
    contest.write({"bots/a.zip": contest.zip(files, {"tool": 0o104755})})
    plugin = contest.only().plugin
    modes = {path.name: path.stat().st_mode for path in (contest.store / plugin.content).iterdir()}
    assert plugin.command == ("./run",)
    assert {name for name, mode in modes.items() if mode & stat.S_IXUSR} == {"run", "tool"}
    assert not modes["tool"] & stat.S_ISUID
