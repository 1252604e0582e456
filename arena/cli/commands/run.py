from typing import Annotated

import typer

from arena.cli import tell
from arena.cli.commands import ORGANISERS
from arena.cli.options import Config, Out, Workers, check_seed
from arena.errors import ArenaError

AUDIENCE = ORGANISERS


def command(
    config: Config,
    out: Out = None,
    workers: Workers = None,
    seed: Annotated[
        str | None, typer.Option(metavar="S", help="Use this seed, not the config's.")
    ] = None,
    fresh: Annotated[
        bool, typer.Option("--fresh", help="Set the stored matches aside, and start again.")
    ] = False,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Play on this Dask scheduler's workers.")
    ] = None,
    round: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Keep this run as a round. The same name replaces it."),
    ] = None,
) -> None:
    """Play what the store lacks, print the rankings, and write the reports."""
    from arena.cli.admission import print_admission
    from arena.config import read_config
    from arena.contest import results_folder, run_and_report
    from arena.league.run import Options

    check_seed(seed, otherwise="a secret seed")
    league = read_config(config)
    folder = results_folder(league, out)
    options = Options(
        workers, seed, fresh, cluster, progress=True, say=tell, admitted=print_admission
    )
    summary = run_and_report(league, folder, options, round)

    from arena.reports.terminal import print_summary

    print_summary(summary)
    tell(f"The full report is {folder / 'report.html'}")
    if league.roster or league.grades:
        tell(f"For you alone: {folder / 'gradebook.csv'}")
    if not summary.scheduled:
        raise ArenaError("No match could be rated: too few bots were admitted.")
