"""The `arena replay` command, which shows, debugs or reviews one stored match."""

from pathlib import Path
from typing import Annotated

import typer

from arena.cli import tell
from arena.cli.commands import READERS
from arena.cli.options import Results
from arena.errors import UsageError

AUDIENCE = READERS


def command(
    folder: Results,
    match_id: Annotated[
        str,
        typer.Argument(
            metavar="MATCH",
            help="The match's id, or its first characters. `arena matches` lists the ids.",
            show_default=False,
        ),
    ],
    debug: Annotated[
        str | None,
        typer.Option(
            metavar="BOT",
            help="Run this bot on the positions that its seat faced. A Python bot runs in this "
            "process with no sandbox, so breakpoints work.",
        ),
    ] = None,
    review: Annotated[
        str | None,
        typer.Option(metavar="BOT", help="Have the coach list this bot's costliest moves."),
    ] = None,
    seat: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            help="The seat for --debug or --review, counting from 0. "
            "Needed if BOT fits several seats.",
        ),
    ] = None,
    html: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Write the replay to this HTML file instead of printing it."
        ),
    ] = None,
) -> None:
    """Show a stored match move by move, debug a bot in it, or review a bot's moves."""
    from arena.kit.check.loading import temporary_submissions
    from arena.kit.replay import debug as debugger
    from arena.kit.replay.seats import Seats
    from arena.kit.shell import show
    from arena.reports.replay import print_replay, write_replay_page
    from arena.store.archive import open_archive

    if seat is not None and debug is None and review is None:
        raise UsageError("--seat says where a bot sits. Add --debug BOT or --review BOT.")
    if html and html.exists() and (html.is_dir() or html.suffix.lower() not in (".html", ".htm")):
        raise UsageError(
            f"{html} exists and is not an HTML file. Give --html a name such as match.html."
        )
    with temporary_submissions() as scratch:
        with open_archive(folder) as archive:
            match = archive.find(match_id)
            seats = Seats(archive, match, scratch)
        if html:
            write_replay_page(match, html)
            tell(f"The replay is {html}")
        elif debug is None and review is None:
            print_replay(match)
        if review is not None:
            from arena.house import coach

            show(coach.review(match.game, match.steps(), seats.seat_of(review, seat), match.bots))
        if debug is not None:
            number = seats.seat_of(debug, seat)
            debugger.debug(seats, match, debug, number, archive.manifest.limits, tell)
