"""A process that gives one upload `arena check`'s verdict, as JSON. It is told no seed."""

import os
import sys
from dataclasses import replace
from pathlib import Path

from arena.config.league import BotChoice, League
from arena.copying import why_forbidden
from arena.errors import ArenaError
from arena.kit.check.loading import temporary_store
from arena.kit.check.report import Report
from arena.kit.check.verdict import check
from arena.submissions import gather
from arena.web.children import work_from_server

SECONDS = 60


def league_for(league: League, name: str, path: Path) -> League:
    bots = (BotChoice(str(path.resolve()), "", name),)
    return replace(league, path=Path("this contest"), text="", seed=None, bots=bots)


def _verdict(league: League) -> Report:
    name = league.bots[0].name or ""
    report = check(name, league, SECONDS, lambda _: None)
    if report.ok and league.house_code == "forbidden":
        with temporary_store() as store:
            why = why_forbidden(league, gather(league, store).entrants[0], store)
        if why:
            report.ok, report.outcome, report.summary = False, "excluded", why
    return report


def main() -> None:
    league = work_from_server()
    try:
        print(_verdict(league).as_json(), flush=True)
    except (ArenaError, OSError) as error:
        print(f"An upload could not be checked: {error}", file=sys.stderr, flush=True)
    os._exit(0)
