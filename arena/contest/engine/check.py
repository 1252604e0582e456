"""The child process that runs `arena check` on one upload, and prints the report as JSON.

It is never given the contest's seed.
"""

import os
import sys
from dataclasses import replace
from pathlib import Path

from arena.config.league import BotChoice, League
from arena.errors import ArenaError
from arena.hosting.children import work_from_parent
from arena.kit.check.verdict import check

SECONDS = 60


def league_for(league: League, name: str, path: Path) -> League:
    """Return a copy of the league for checking one upload: only that bot, and no seed or text."""
    bots = (BotChoice(str(path.resolve()), "", name),)
    return replace(league, path=Path("this contest"), text="", seed=None, bots=bots)


def main() -> None:
    """Check the bot in the league that the parent sent, print the report, and exit."""
    league = work_from_parent()
    try:
        print(check(league.bots[0].name, league, SECONDS, lambda _: None).as_json(), flush=True)
    except (ArenaError, OSError) as error:
        print(f"An upload could not be checked: {error}", file=sys.stderr, flush=True)
    os._exit(0)
