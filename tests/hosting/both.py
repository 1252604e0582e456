"""Trying an entry as `arena check` does and in a league, which must agree."""

import pytest

from arena.config import read_config
from arena.kit.check.verdict import check

# Plays the first legal move. Python, with room for lines before the loop.
PROGRAM = """\
import json, sys
{top}
for line in sys.stdin:
    if view := json.loads(line).get("view"):
        print(json.dumps(view["legal_actions"][0]), flush=True)
"""


def add_program(contest, command, files, name="entry"):
    contest.add(f"{name}/bot.yaml", f"games: [perudo]\ncommand: {command}\n")
    for file, text in files.items():
        contest.add(f"{name}/{file}", text).chmod(0o755)


def checked(contest, entry, matches=4):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("arena.kit.check.evidence.MATCHES_A_GAME", matches)
        return check(str(contest.bots / entry), read_config(contest.config), 60, lambda _: None)


def assert_plays(contest, entry="entry", **config):
    outcome = contest.configure(["steady", f"bots/{entry}"], 2, **config).play()
    assert not outcome.excluded
    assert len(outcome.matches) == 2 and not outcome.faults()
    report = checked(contest, entry)
    assert report.outcome == "accepted", report
    return report


def assert_excluded(contest, words, entry="entry", **config):
    outcome = contest.configure(["steady", "random", f"bots/{entry}"], 2, **config).play()
    assert words in outcome.excluded[entry.removesuffix(".py")]
    report = checked(contest, entry)
    assert report.outcome == "excluded"
    assert any(words in problem.message for step in report.steps for problem in step.problems)
