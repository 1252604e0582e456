"""The `arena bots` command, which lists the bots that Arena can find."""

import json
from pathlib import Path
from typing import Annotated

import typer

from arena.cli import tell
from arena.cli.commands import ORGANISERS
from arena.text import printable

AUDIENCE = ORGANISERS
_WIDEST_COLUMN = 40


def command(
    config: Annotated[
        Path | None,
        typer.Argument(
            help="List the bots of this league's YAML file. "
            "Leave it out to list the house bots, installed bots and ./bots.",
            show_default=False,
        ),
    ] = None,
) -> None:
    """List the bots that Arena finds, with their games and where each came from."""
    from arena.config import read_config
    from arena.copying import forbidden
    from arena.hosting.pool import Conditions
    from arena.kit.check.loading import temporary_submissions
    from arena.league.protection import choose_confinement
    from arena.match import Limits
    from arena.runner.executors import open_executor
    from arena.runner.qualifier import Qualification, Trial
    from arena.runner.workers import all_cores
    from arena.submissions import available, gather

    league = read_config(config) if config else None
    confined = choose_confinement(league.sandbox if league else "auto", tell)
    conditions = Conditions(league.limits if league else Limits(), confined)
    with temporary_submissions() as store:
        field = gather(league, store) if league else available(store)
        barred = forbidden(league, field.entrants, store) if league else {}
        workers = min(all_cores(), 1 + len(field.entrants) // 16)  # a worker is slow to start
        with open_executor(store, workers) as executor:
            listed = executor.run(Trial(entrant, (), conditions) for entrant in field.entrants)
            verdicts = {each.bot: each for each in listed if isinstance(each, Qualification)}

    rows = []
    for entrant in field.entrants:
        params = f" with {json.dumps(entrant.params, ensure_ascii=False)}" if entrant.params else ""
        games = ", ".join(sorted(verdicts[entrant.name].games)) or "(does not load)"
        rows.append((entrant.name, games, entrant.source + params))
    rows += [(out.bot, "(cannot be read)", "") for out in field.excluded]
    print_table([("Bot", "Games", "From"), *sorted(rows)])

    failures = barred | {name: each.failure for name, each in verdicts.items() if each.failure}
    reasons = {out.bot: out.reason for out in field.excluded}
    reasons |= {name: failure.private for name, failure in failures.items()}
    for name, reason in sorted(reasons.items()):
        tell(printable(f"{name}: {reason}"))
    for note in field.notes:
        tell(f"Note: {note}")


def print_table(rows: list[tuple[str, str, str]]) -> None:
    """Print the rows in aligned columns, never wrapped, so a row can be searched and copied."""
    from rich.cells import cell_len

    safe = [[printable(cell) for cell in row] for row in rows]
    widths = [min(max(map(cell_len, column)), _WIDEST_COLUMN) for column in zip(*safe, strict=True)]
    for row in safe:
        cells = (c + " " * (width - cell_len(c)) for c, width in zip(row, widths, strict=True))
        print("  ".join(cells).rstrip())
