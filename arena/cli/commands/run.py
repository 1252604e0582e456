"""The `arena run` command, which plays a league and writes its reports."""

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
        str | None,
        typer.Option(metavar="S", help="Use this seed for the dice instead of the config's."),
    ] = None,
    fresh: Annotated[
        bool,
        typer.Option(
            "--fresh", help="Start the league again. The old matches are kept in a renamed file."
        ),
    ] = False,
    cluster: Annotated[
        str | None,
        typer.Option(
            metavar="ADDRESS", help="Play the matches on the Dask cluster whose scheduler is here."
        ),
    ] = None,
    round: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="Save this run as a named round, replacing any round of that name."
        ),
    ] = None,
) -> None:
    """Play a league, print the rankings, and write the reports.

    Matches that are already stored are not played again. So the same command
    resumes an interrupted league, or adds the matches of new and changed bots.
    """
    from arena.cli.admission import print_admission
    from arena.config import read_config
    from arena.contest.running import run_and_report
    from arena.contest.setup import results_folder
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
    if summary.finished_cups:
        tell(f"The show, for a projector: {folder / 'show.html'}")
    if league.roster or league.grades:
        tell(f"The gradebook, for you alone: {folder / 'gradebook.csv'}")
    if not summary.scheduled:
        raise ArenaError("No match could be rated: too few bots were admitted.")
