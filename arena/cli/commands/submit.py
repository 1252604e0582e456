from typing import Annotated

import typer

from arena.cli import tell
from arena.cli.commands import CONTESTANTS
from arena.errors import UsageError
from arena.text import printable

AUDIENCE = CONTESTANTS


def command(
    bot: Annotated[
        str, typer.Argument(help="A file, notebook, zip or folder.", show_default=False)
    ],
    to: Annotated[
        str, typer.Option(metavar="URL", help="The contest's address.", show_default=False)
    ],
    token: Annotated[
        str,
        typer.Option("--token", metavar="TOKEN", envvar="ARENA_TOKEN", help="From My entry."),
    ] = "",
) -> None:
    """Upload a bot to a served contest, and wait for its verdict."""
    from arena.web.client import Client, packed
    from arena.web.urls import site_url

    # People also paste their whole link, as either.
    to, _, in_link = to.partition("/enter#")
    token = (token or in_link).rpartition("#")[2].strip()
    if not (token.isascii() and token.isalnum()):
        raise UsageError("Give --token or set ARENA_TOKEN, to the token on the page My entry.")
    client = Client(site_url(to, "--to"), token)
    number = client.upload(*packed(bot))
    version = client.verdict(number, tell)
    print(printable(version.get("check") or version["reason"] or "", lines=True))
    print(f"Version {number} is {version['status']}.")
    raise typer.Exit(0 if version["status"] == "accepted" else 1)
