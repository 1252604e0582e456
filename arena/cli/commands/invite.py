"""The `arena invite` command, which makes sign-in links for a contest's site."""

from typing import Annotated

import typer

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
    from arena.contest import results_folder
    from arena.errors import ArenaError, UsageError
    from arena.web import invitations
    from arena.web.records import Records
    from arena.web.records.accounts import ORGANISER
    from arena.web.setup import SiteSetup
    from arena.web.site import own_bots
    from arena.web.urls import site_url

    if organiser and names:
        raise UsageError(
            "--organiser takes no names. Invite contestants in a separate `arena invite`."
        )
    league = read_config(config)
    setup = SiteSetup(league, results_folder(league, out))
    names = [] if organiser else names or invitations.roster_names(league)
    taken, records = own_bots(setup), Records(setup)
    served = records.database.setting(invitations.URL_SETTING) or "http://127.0.0.1:8000"
    url = site_url(url, "--url") if url else served
    try:
        if organiser:
            made = [invitations.invitation(records, ORGANISER, url, replace=replace)]
        else:
            made = invitations.invite(records, names, taken, url, replace=replace)
    except sqlite3.Error as error:
        raise ArenaError(f"Cannot write to {records.database.path}: {error}.") from None
    print(invitations.as_csv(made), end="")
