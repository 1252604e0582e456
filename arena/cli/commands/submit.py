"""The `arena submit` command, which uploads a bot to a contest's site."""

from typing import Annotated

import typer

from arena.cli import tell
from arena.cli.commands import CONTESTANTS
from arena.errors import UsageError
from arena.text import printable

AUDIENCE = CONTESTANTS


def command(
    bot: Annotated[
        str,
        typer.Argument(
            help="The bot to upload: a file, notebook, zip or folder.", show_default=False
        ),
    ],
    to: Annotated[
        str,
        typer.Option(metavar="URL", help="The address of the contest's site.", show_default=False),
    ],
    token: Annotated[
        str,
        typer.Option(
            "--token",
            metavar="TOKEN",
            envvar="ARENA_TOKEN",
            help="Your token, from the site's 'My entry' page.",
        ),
    ] = "",
) -> None:
    """Upload a bot to a contest's site, and wait to hear whether it is accepted."""
    from arena.contest.urls import site_url
    from arena.web.client import Client, packed

    # People also paste their whole sign-in link, as either --to or --token.
    to, _, in_link = to.partition("/enter#")
    token = (token or in_link).rpartition("#")[2].strip()
    if not (token.isascii() and token.isalnum()):
        raise UsageError(
            "The token is missing or malformed. Copy it from the site's 'My entry' page, "
            "and pass it as --token or set ARENA_TOKEN."
        )
    client = Client(site_url(to, "--to"), token)
    number = client.upload(*packed(bot))
    version = client.verdict(number, tell)
    print(printable(version.get("check") or version["reason"] or "", lines=True))
    print(f"Version {number} is {version['status']}.")
    raise typer.Exit(0 if version["status"] == "accepted" else 1)
