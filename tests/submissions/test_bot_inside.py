"""The bot is found wherever it lies, in a notebook too, and what is found loads."""

import random
import struct
import sys
import zipfile
import zlib
from pathlib import Path

import pytest

from arena.submissions import resolve_bot
from arena.submissions.notebooks import read_notebook
from tests.submissions.classes import notebook, zipped
from tests.support import Contest, arena, bot_source

HOOK = "def arena_bots(): return LIMIT\n"
BESIDE = "assert open(os.path.join(os.path.dirname(__file__), {!r})).read() == 'data'"
TESTS = {"tests/test_it.py": "raise ValueError", "README.md": ""}
LAYOUTS = {
    "helper": {"main.py": bot_source(top="import util"), "util.py": ""},
    "data": {"my bot.v2.py": bot_source(top=BESIDE.format("w.txt")), "w.txt": "data"},
    "imported": {"me.py": bot_source(top="N = 1\nimport util"), "util.py": "from me import N"},
    "own-bot-py": {"main.py": bot_source(top="from bot import N"), "bot.py": "N = 1"},
    "src": {"src/bot.py": bot_source(top="import util"), "src/util.py": "", **TESTS},
    "src-by-name": {"src/bot.py": bot_source(top="from src import u"), "src/u.py": "", **TESTS},
    "data-above": {"src/a.py": bot_source(top=BESIDE.format("../d/w")), "d/w": "data", **TESTS},
    "package": {"p/__init__.py": bot_source(top="from . import a"), "p/a.py": "import p", **TESTS},
    "starter": {"a/mine.py": bot_source(top="import starter"), "a/starter.py": bot_source()},
    "notebook": {"a.ipynb": notebook(bot_source("util", "import util")), "util.py": ""},
    "written": {"a.ipynb": notebook("%%writefile bot.py\n" + bot_source(), "!arena check bot.py")},
    "zip-and-essay": {"work.zip": zipped({"a.py": bot_source()}), "essay.pdf": ""},
}


def test_every_layout_loads(contest):
    contest.write({f"bots/{name}.zip": zipped(files) for name, files in LAYOUTS.items()})
    arena("init", "bots/init")
    arena("new", "packaged", "--game", "perudo", "--package", cwd="bots")
    done = arena("bots")
    rows = [row.split() for row in done.stdout.splitlines()[1:] if "house" not in row]
    assert {name for name, *_ in rows} == {*LAYOUTS, "init", "packaged"}
    assert [row for row in rows if row[1] not in ("perudo", "pikopiko")] == [], done.stderr


@pytest.mark.parametrize(
    ("taken", "other", "why"),
    [
        ("bot.py", "bot (1).py", "called bot.py"),
        ("mine (10).py", "mine (9).py", "highest number"),
        ("a.py", "starter_bot.py", "a starter"),
        ("final.py", "v2.py", "called final"),
        ("a.py", "a.ipynb", "not a notebook"),
    ],
)
def test_it_says_which_of_two_it_took(contest, taken, other, why):
    rival = notebook(HOOK) if other.endswith("nb") else HOOK
    contest.write({"bots/al.zip": zipped({taken: HOOK + "# taken", other: rival, "u.py": ""})})
    field = contest.gather()
    frozen = contest.frozen(field.entrants[0])
    assert frozen["bot.py"] == HOOK + "# taken"
    (note,) = field.notes
    assert note.startswith(f"al: Took '{taken}', not '{other}', since ")
    assert why in note
    said = []
    resolve_bot("al", contest.store, say=said.append)
    assert said == [note]


def limit_of(*cells):
    """Run what the notebook becomes, as its host would."""
    names = {}
    exec(read_notebook("a.ipynb", notebook(*cells).encode())["a.ipynb"].data, names)
    return names["arena_bots"]()


TRIALS = [
    "%matplotlib inline\nimport not_installed as plt\nplt.plot([LIMIT])",
    "!pip install dice-arena \\\n  numpy\nfiles = !ls",
    "pip install dice-arena",
    "%load_ext x\n" * 60,
    "%%bash\nLIMIT=0",
    "%%timeit\nLIMIT = 0",
    "arena_bots?",
    "import seaborn as sns\nsns.barplot(t)",
    "from google.colab import drive\ndrive.mount('/content')",
    "from arena import play_match\nfor i in range(9):\n    print(play_match('x', [LIMIT]))",
    "def trial():\n    return play_match('x', [LIMIT])\nwins = trial()",
    "assert arena_bots() is None",
    "name = input()\nprint(LIMIT, name)",
    "this is not Python (",
    "await something()",
]


@pytest.mark.parametrize(
    "cells",
    [
        ["LIMIT = 1", "LIMIT += 2"],
        ["LIMIT = (7\n% 4)"],
        ["LIMIT = len('''\n!\n''')"],
        ["!ls\n" * 9 + "LIMIT = (7\n% 4)"],
        [
            "with open('no/such', 'w') as f: pass",
            "import io\nwith io.StringIO('3') as f:\n LIMIT = int(f.read())",
        ],
        ["%%time\nLIMIT = 3"],
        ["if True:\n    %time LIMIT = 3\n    !ls"],
        ["  a = 1; b = 2\n  LIMIT = a + b"],
        ["LIMIT = (", "LIMIT = 3"],
        ["t = []", "for i in range(3):\n    t.append(i)", "LIMIT = len(t)"],
        ["t = {}\ndef fill():\n    t[1] = 3", "fill()", "LIMIT = t[1]"],
        ["def fill(table):\n    table[1] = 3\nt = {}", "fill(t)", "LIMIT = t[1]"],
        ["def init():\n    global LIMIT\n    LIMIT = 3", "init()"],
        ["class A:\n    n = 1", "A.n = 3", "LIMIT = A.n"],
        ["n = 3\nclass A:\n    n = n", "LIMIT = A.n"],
        ["t = [[]]", "for row in t:\n    row.append(3)", "LIMIT = t[0][0]"],
        ["t = []\ndef add(f):\n    t.append(f)", "@add\ndef f(): return 3", "LIMIT = t[0]()"],
        ["LIMIT = 3", "from __future__ import annotations"],
    ],
)
def test_a_notebook_keeps_what_its_bot_needs_and_no_trials(cells):
    rng = random.Random(str(cells))
    cells = [*cells, HOOK]
    for trial in TRIALS:
        cells.insert(rng.randint(0, len(cells)), trial)
    assert limit_of(*cells) == 3


def test_running_a_notebook_again_changes_no_fingerprint(contest):
    contest.write({"bots/a.ipynb": notebook(HOOK)})
    first = contest.only()
    contest.write({"bots/a.ipynb": notebook(HOOK, "print(1)", metadata={"kernel": "other"})})
    assert contest.only() == first
    assert resolve_bot("a", contest.store).fingerprint == first.fingerprint


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (notebook("x = 1", "x = 2\nLIMIT = = 3", HOOK), "cell 2, line 2"),
        (notebook("def arena_bots(:"), "cell 1, line 1"),
        (notebook("x = 1"), "no hook"),
        (notebook("x = 1\n" * 2001), "2,000 statements"),
        (notebook("LIMIT = " + "-" * 50_000 + "1", HOOK), "cell 1, too deep"),
        *((text, "not a readable") for text in ("[]", '{"cells": [1]}', "[" * 100_000)),
    ],
    ids=lambda value: value[:20],
)
def test_unfit_notebooks(contest, content, said):
    contest.write({"bots/bad.ipynb": content})
    assert said in contest.reason()


@pytest.mark.parametrize(("stale", "name"), [(False, "веса.txt"), (True, "XXXX.txt")])
def test_a_zips_unicode_path_is_read_on_every_python(contest, stale, name):
    field = struct.pack("<BL", 1, zlib.crc32(b"XXXX.txt") + stale) + "веса.txt".encode()
    member = zipfile.ZipInfo("XXXX.txt")
    member.extra = struct.pack("<HH", 0x7075, len(field)) + field
    contest.write({"bots/a.zip": zipped({"bot.py": "", member: ""})})
    assert set(contest.frozen(contest.only())) == {"bot.py", name}


ANSWER = """\
while read -r line; do
  case "$line" in *'"view"'*)
    moves=${line#*\\"legal_actions\\":[}
    printf '%s}\\n' "${moves%%\\}*}";;
  esac
done
"""
PROGRAMS = {
    "crlf": ("./run.sh", {"run.sh": "#!/bin/sh\n" + ANSWER}),
    "bom": ("./run.sh", {"run.sh": "\ufeff#!/bin/sh\n" + ANSWER}),
    "bare": (".\\run.sh", {"run.sh": ANSWER}),
    "harmless": ("sh a.sh", {"a.sh": '# start\nexec sh b.sh "$@"\n', "b.sh": ANSWER}),
    "by-sh": ("sh bin\\run.sh", {"bin/run.sh": ANSWER}),
    "chain": ("./run", {"run": "#!/bin/sh\nexec ./bin/b\n", "bin/b": "#!/bin/sh\n" + ANSWER}),
    "sourced": ("sh run.sh", {"run.sh": ". ./lib.sh\n", "lib.sh": ANSWER}),
}


@pytest.mark.skipif(sys.platform == "win32", reason="needs a shell")
def test_programs_packed_on_windows_play(tmp_path):
    league = Contest(tmp_path)
    for name, (command, files) in PROGRAMS.items():
        files = files | {"bot.yaml": f"games: perudo\ncommand: {command}\n"}
        crlf = {path: text.replace("\n", "\r\n") for path, text in files.items()}
        Path(league.bots, f"{name}.zip").write_bytes(zipped(crlf))
    gauntlet = {"format": "gauntlet", "opponents": ["random"]}
    outcome = league.configure(["random", "bots/*"], matches=2, division=gauntlet).play()
    assert (outcome.excluded, outcome.faults()) == ({}, [])
    assert {bot for match in outcome.matches for bot in match.bots} == {"random", *PROGRAMS}


def test_a_file_for_an_interpreter_keeps_its_bytes(contest):
    script = b"#!/usr/bin/env node\r\n"
    files = {"bot.yaml": "games: perudo\ncommand: ./run.sh", "bot.js": script}
    contest.write({"bots/a.zip": zipped(files | {"run.sh": "#!/bin/sh\nexec node ./bot.js\n"})})
    assert (contest.store / contest.only().plugin.content / "bot.js").read_bytes() == script


def test_a_script_that_starts_as_it_is_keeps_its_bytes(contest):
    script = b'#!/bin/sh\r\nexec node bot.js "$@"\r\n'
    contest.write({"bots/a/bot.yaml": "games: perudo\ncommand: sh run.sh", "bots/a/run.sh": script})
    assert (contest.store / contest.only().plugin.content / "run.sh").read_bytes() == script


def test_a_leagues_note_shows_no_id(contest):
    contest.write({"bots/al.zip": zipped({"s123456.py": HOOK, "al@x.example.py": HOOK})})
    (note,) = contest.gather().notes
    assert "123456" not in note
    assert "@" not in note
