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
        str, typer.Option(metavar="ADDRESS", help="Listen here. 0.0.0.0 lets other machines in.")
    ] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(min=0, max=65_535, metavar="N", help="0 takes any that is free.")
    ] = 8000,
    url: Annotated[
        str | None,
        typer.Option(metavar="BASE", help="The site's address at your proxy, with any path."),
    ] = None,
    workers: Workers = None,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Play on this Dask scheduler's workers.")
    ] = None,
) -> None:
    """Run a contest's site: uploads, a live ladder, and the final."""
    from arena.config import read_config
    from arena.contest import results_folder
    from arena.web.server import serve
    from arena.web.setup import SiteSetup
    from arena.web.urls import site_url

    league = read_config(config)
    setup = SiteSetup(league, results_folder(league, out), workers, cluster)
    serve(setup, host, port, url and site_url(url, "--url"), tell)
