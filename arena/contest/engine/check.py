"""The child process that runs `arena check` on one upload, and prints the report as JSON.

It is never given the contest's seed.
"""

import os
import re
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import msgspec

import arena
from arena.config.league import League
from arena.contest.records.uploads import Upload
from arena.errors import ArenaError
from arena.hosting.builds import cache
from arena.hosting.builds.supervisor import LONGEST_BY_THE_CLOCK
from arena.hosting.children import work_from_parent
from arena.hosting.watch import sleep_allowance
from arena.kit.check.report import Report
from arena.kit.check.verdict import check
from arena.store.database import SUBMISSIONS_NAME

SECONDS = 60
_BUSY_MACHINE = 5  # how many times longer than the bot's own time a check may take


def league_for(league: League, upload: Upload) -> League:
    """Return a copy of the league for checking one upload: only that bot, and no seed or text."""
    return replace(league, path=Path("this contest"), text="", seed=None, bots=(upload.as_entry(),))


def longest(league: League) -> float:
    """Return the seconds by the clock after which an upload's check is killed as stuck."""
    limits = league.limits
    a_table = limits.match_seconds + sleep_allowance(limits.move_seconds) + limits.startup_seconds
    play = SECONDS + 4 * limits.startup_seconds + (len(league.divisions) + 1) * a_table
    return _BUSY_MACHINE * play + len(league.games) * LONGEST_BY_THE_CLOCK * limits.build_seconds


def without_our_paths(report: Report, upload: Path) -> Report:
    """Cut the server's folders from the paths in a report, which the contestant will read."""
    roots = [upload.parent, cache.root(), Path(arena.__file__).parents[1], *map(Path, sys.path)]
    spellings = {str(each) for root in roots if root.name for each in (root, root.resolve())}
    folders = [re.escape(each) for each in sorted(spellings, key=len, reverse=True)]
    # The frozen copy, and the bot's own temporary folder, are inside temporary folders of ours.
    temporary = re.escape(os.path.realpath(tempfile.gettempdir()))
    folders.append(rf"{temporary}/arena[^/\s]*(/{SUBMISSIONS_NAME})?")
    ours = re.compile(rf"(?<![\w.-])({'|'.join(folders)})/([0-9a-f]{{32}}/)?")

    def cut(value: object) -> object:
        if isinstance(value, dict):
            return {key: cut(each) for key, each in value.items()}
        if isinstance(value, list):
            return list(map(cut, value))
        return ours.sub("", value) if isinstance(value, str) else value

    return msgspec.convert(cut(msgspec.to_builtins(report)), Report)


def main() -> None:
    """Check the bot in the league that the parent sent, print the report, and exit."""
    league = work_from_parent()
    try:
        report = check((bot := league.bots[0]).name, league, SECONDS, lambda _: None, upload=True)
        print(without_our_paths(report, Path(bot.use)).as_json(), flush=True)
    except (ArenaError, OSError) as error:
        print(f"An upload could not be checked: {error}", file=sys.stderr, flush=True)
    os._exit(0)
