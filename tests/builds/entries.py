"""Entries that need building, and ways to build them without playing a league."""

import json
import os
import shutil

import psutil
import pytest

from arena.games.registry import find_game
from arena.hosting.builds.building import built
from arena.hosting.process import why_no_sandbox
from arena.hosting.runtimes import find_runtime
from arena.kit.scaffold import find_language, starter_folder
from arena.match import Limits
from arena.submissions import resolve_bot

COMPILERS = {"cpp": "g++", "java": "javac", "rust": "rustc", "javascript": "node"}
GAMES = "perudo", "pikopiko"

# Each of these plays the first legal move.
SHELL_BOT = r"""#!/bin/sh
while read -r line; do
  rest=${line#*'"legal_actions":['}
  [ "$rest" = "$line" ] || echo "${rest%%\}*}}"
done
"""
C_BOT = r"""// arena: perudo
#include <stdio.h>
#include <string.h>
int main(void) {
    static char line[1 << 16];
    while (fgets(line, sizeof line, stdin)) {
        char *move = strstr(line, "\"legal_actions\":[");
        if (!move) continue;
        move = strchr(move, '{');
        printf("%.*s\n", (int)(strchr(move, '}') - move + 1), move);
        fflush(stdout);
    }
}
"""


def needs(*tools):
    missing = [tool for tool in tools if not find_runtime(tool)]
    return pytest.mark.skipif(bool(missing) and not os.environ.get("CI"), reason=f"needs {missing}")


def each_language():
    return [pytest.param(name, marks=needs(tool)) for name, tool in COMPILERS.items()]


def add_starter(contest, language, game, name=None, edit=lambda source: source):
    """Add a starter, with its main file passed through `edit`. Return its folder."""
    name, files = (
        name or f"{language}-{game}",
        starter_folder(find_game(game), find_language(language)),
    )
    for position, (file, text) in enumerate(files.items()):
        contest.add(f"{name}/{file}", text if position else edit(text))
    return contest.bots / name


def add_script(contest, name, script, **files):
    """Add an entry whose build runs these lines of shell, and then makes a bot that can play."""
    contest.add(f"{name}/bot.yaml", "games: perudo\nbuild: sh build.sh\ncommand: ./bot\n")
    contest.add(f"{name}/build.sh", f"set -e\n{script}\ncp source bot\nchmod +x bot\n")
    for file, text in {"source": SHELL_BOT, **files}.items():
        contest.add(f"{name}/{file}", text)
    return contest.bots / name


def build(path, waited=lambda: None, confined=None, **limits):
    store = path.parent.parent / "frozen" / "submissions"
    entrant = resolve_bot(str(path), store)
    confined = not why_no_sandbox() if confined is None else confined
    return built(entrant, store / entrant.plugin.content, Limits(**limits), confined, waited)


def processes_in(folder):
    """The live processes whose working folder is, or was, under this one."""
    found = psutil.process_iter(["cwd", "cmdline"])
    return [each for each in found if (each.info["cwd"] or "").startswith(str(folder))]


def keep_only_on_the_path(monkeypatch, folder, *tools):
    """Make these the only programs that Arena can find."""
    folder.mkdir(exist_ok=True)
    for tool in tools:
        (folder / tool).symlink_to(shutil.which(tool))
    monkeypatch.setenv("PATH", str(folder))
    monkeypatch.setenv("CARGO_HOME", str(folder))


def verdict(done):
    """The report of `arena check --json`, and its first problem."""
    report = json.loads(done.stdout)
    return report, next((p for step in report["steps"] for p in step["problems"]), None)
