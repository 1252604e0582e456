"""The `arena serve` command, which runs a contest's website."""

from typing import Annotated

import typer

from arena.cli import tell
from arena.cli.commands import ORGANISERS
from arena.cli.options import Config, Out, Workers

AUDIENCE = ORGANISERS


def command(
    config: Config,
    out: Out = None,
    host: Annotated[
        str,
        typer.Option(
            metavar="ADDRESS",
            help="The address to listen on. Use 0.0.0.0 to let other machines connect.",
        ),
    ] = "127.0.0.1",
    port: Annotated[
        int,
        typer.Option(
            min=0, max=65_535, metavar="N", help="The port to listen on. 0 picks a free port."
        ),
    ] = 8000,
    url: Annotated[
        str | None,
        typer.Option(
            metavar="BASE",
            help="The site's public address, including any path, if it is behind a proxy.",
        ),
    ] = None,
    workers: Workers = None,
    cluster: Annotated[
        str | None,
        typer.Option(
            metavar="ADDRESS", help="Play the matches on the Dask cluster whose scheduler is here."
        ),
    ] = None,
) -> None:
    """Run a contest's website, with uploads, a live ladder and the final."""
    from arena.config import read_config
    from arena.contest.opening import check_safe, open_contest
    from arena.contest.setup import SiteSetup, results_folder
    from arena.contest.urls import site_url
    from arena.web import server

    league, url = read_config(config), url and site_url(url, "--url")
    setup = SiteSetup(league, results_folder(league, out), workers, cluster)
    with server.listen(host, port) as listener:
        check_safe(setup, loopback=server.is_loopback(listener) and not url)
        with open_contest(setup, tell) as contest:
            server.serve(contest, listener, url, tell)
