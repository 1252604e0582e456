"""The `arena invite` command, which makes sign-in links for a contest's site."""

from typing import Annotated

import typer

from arena.cli import tell
from arena.cli.commands import ORGANISERS
from arena.cli.options import Config, Out

AUDIENCE = ORGANISERS


def command(
    config: Config,
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[NAME]...", help="The people or teams to invite.", show_default="the roster"
        ),
    ] = None,
    out: Out = None,
    url: Annotated[
        str | None,
        typer.Option(
            metavar="BASE",
            help="The site's address, which each link starts with.",
            show_default="where it was last served",
        ),
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Make these people's earlier links stop working.")
    ] = False,
    organiser: Annotated[
        bool, typer.Option("--organiser", help="Make a link for the organiser instead.")
    ] = False,
) -> None:
    """Create personal sign-in links for a contest's site, and print them as CSV."""
    import sqlite3

    from arena.config import read_config
    from arena.contest import invitations
    from arena.contest.opening import visit_contest
    from arena.contest.records.accounts import ORGANISER
    from arena.contest.setup import SiteSetup, results_folder
    from arena.contest.urls import site_url
    from arena.errors import ArenaError, UsageError

    if organiser and names:
        raise UsageError(
            "--organiser takes no names. Invite contestants in a separate `arena invite`."
        )
    league = read_config(config)
    setup = SiteSetup(league, results_folder(league, out))
    if not organiser and not names:
        invitations.check_roster(league)  # so that a mistake in it leaves no folder behind
    try:
        contest = visit_contest(setup, tell)
        served = contest.records.database.setting(invitations.URL_SETTING)
        url = site_url(url, "--url") if url else served or "http://127.0.0.1:8000"
        if organiser:
            made = [invitations.invitation(contest.records, ORGANISER, url, replace=replace)]
        else:
            made = invitations.invite(contest, names or (), url, replace=replace)
    except sqlite3.Error as error:
        raise ArenaError(f"Cannot write to the database in {setup.site}: {error}.") from None
    print(invitations.as_csv(made), end="")
