"""Running small leagues in tests."""

import io
import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import textwrap
import time
import warnings
from contextlib import chdir, closing, suppress
from pathlib import Path
from unittest import mock

import pytest
import yaml

from arena import cli
from arena.config import read_config
from arena.errors import ArenaError
from arena.hosting.process import why_no_sandbox
from arena.league.run import Options, Run
from arena.store.archive import open_archive
from arena.store.database import connect_to_read
from arena.store.writer import locked
from tests.launchers import forgetting_bots

ROOT = Path(__file__).parent.parent
ARENA = [sys.executable, "-P", "-m", "arena"]

needs_sandbox = pytest.mark.skipif(
    bool(why_no_sandbox()) and not (os.environ.get("CI") and sys.platform == "linux"),
    reason="no kernel sandbox here",
)
needs_node = pytest.mark.skipif(
    not shutil.which("node") and not os.environ.get("CI"), reason="needs Node.js"
)


def arena(*arguments, cwd=".", status=0, input="", env=None):
    """Call the `arena` command in this process, and check its exit status.

    `input` is what the user types, and `env` has any variables to add to the environment.
    """
    command = ["arena", *map(str, arguments)]
    streams = {
        name: io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline="")
        for name, text in {"stdin": input, "stdout": "", "stderr": ""}.items()
    }
    on_sigterm = signal.getsignal(signal.SIGTERM)
    with (
        chdir(cwd),
        mock.patch.multiple(sys, argv=command, **streams),
        mock.patch.dict(os.environ, env or {}),
        warnings.catch_warnings(),
        forgetting_bots(),
        pytest.raises(SystemExit) as ended,
    ):
        try:
            cli.main()
        finally:
            signal.signal(signal.SIGTERM, on_sigterm)
    printed = (streams[name].detach().getvalue().decode() for name in ("stdout", "stderr"))
    return _checked(subprocess.CompletedProcess(command, ended.value.code or 0, *printed), status)


def arena_process(*arguments, status=0, **more):
    """Run the command as a process of its own, which costs a second more than `arena`."""
    command = [*ARENA, *map(str, arguments)]
    return _checked(subprocess.run(command, capture_output=True, encoding="utf-8", **more), status)


def _checked(done, status):
    assert done.returncode == status, done.stdout + done.stderr
    assert "Traceback (most recent call last)" not in done.stderr
    return done


def wait_until(condition):
    """Wait until the condition is true, and return its value. A failure ends after two minutes."""
    deadline = time.monotonic() + 120
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return value


def bot_source(act="", top="", more="", game="perudo"):
    """A plugin whose `act` runs the given lines, and then plays at random."""

    def indented(code, depth):
        return textwrap.indent(textwrap.dedent(code).strip("\n"), " " * depth)

    return f"""\
import os, sys, time
from arena import Bot, hookimpl
from arena.games import perudo, pikopiko
{indented(top, 0)}
class Entry(Bot):
    game = {game!r}
    def act(self, view):
{indented(act, 8)}
        return self.rng.choice(view.legal_actions)
{indented(more, 4)}
@hookimpl
def arena_bots():
    return [Entry]
"""


class Contest:
    """A folder with a config, bots and results."""

    def __init__(self, folder):
        self.folder = folder
        self.bots = folder / "bots"
        self.bots.mkdir(parents=True)
        self.config = folder / "league.yaml"
        self.results = folder / "results"

    def add(self, name, source):
        path = self.bots / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(source, encoding="utf-8")
        return path

    def configure(self, bots=("random", "steady", "bots/*"), matches=40, division=(), **keys):
        divisions = [{"game": "perudo", "matches_per_bot": matches, **dict(division)}]
        config = {"seed": 7, "bots": list(bots), "divisions": divisions} | keys
        given = {key: value for key, value in config.items() if value is not None}
        self.config.write_text(yaml.safe_dump(given), encoding="utf-8")
        return self

    def play(self, out=None, workers=1, **options):
        """Play in this process, without writing reports."""
        out = out or self.results
        with locked(out):
            Run(read_config(self.config), out, Options(workers, **options)).play()
        return Outcome(out)

    def run(self, *arguments, **more):
        return arena("run", self.config, "--out", self.results, *arguments, **more)

    def run_as_process(self, *arguments, **more):
        return arena_process("run", self.config, "--out", self.results, *arguments, **more)

    def stored(self):
        """How many matches are in the store, even while a run writes to it."""
        path = self.results / "matches.sqlite"
        with suppress(sqlite3.Error, ArenaError), closing(connect_to_read(path)) as store:
            return store.execute("SELECT count(*) FROM matches").fetchone()[0]
        return 0

    def report(self):
        return json.loads((self.results / "report.json").read_text(encoding="utf-8"))


class Outcome:
    def __init__(self, folder):
        with open_archive(folder) as archive:
            self.manifest = archive.manifest
            self.matches = list(archive.matches())
        self.excluded = {out.bot: out.reason for out in self.manifest.excluded}

    def faults(self):
        """Each as (bot, fault, match)."""
        return [(m.bots[fault.seat], fault, m) for m in self.matches for fault in m.faults]

    def record(self, without=None):
        """What happened in each match, by id."""
        return {
            m.id: (m.bots, m.moves, m.places, [(f.seat, f.kind) for f in m.faults])
            for m in self.matches
            if without not in m.bots
        }
