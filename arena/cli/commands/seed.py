"""The `arena seed` command, which prints the hash of a league's secret seed, or reveals it."""

from typing import Annotated

import typer

from arena.cli import tell
from arena.cli.commands import ORGANISERS
from arena.cli.options import Config, Out
from arena.errors import UsageError
from arena.text import printable

AUDIENCE = ORGANISERS


def command(
    config: Config,
    out: Out = None,
    reveal: Annotated[
        bool, typer.Option("--reveal", help="Print the seed itself, and let reports show it.")
    ] = False,
) -> None:
    """Print the hash of a league's secret seed, to publish before the deadline.

    The seed decides all of the dice. Once you reveal it, anyone can use the
    hash to check that it was not changed.
    """
    from arena.config import read_config
    from arena.contest import results_folder
    from arena.league import secret
    from arena.match.seeds import seed_hash
    from arena.store.database import STORE_NAME
    from arena.store.writer import locked, open_writer

    league = read_config(config)
    folder = results_folder(league, out)
    if league.seed is not None:
        print(printable(league.seed) if reveal else seed_hash(league.seed))
        tell(f"{config} sets `seed`, so the seed is no secret. For a contest, remove `seed`.")
        return
    if reveal and not (folder / STORE_NAME).exists():
        raise UsageError(
            f"{folder} has no seed to reveal. If the results are elsewhere, use --out."
        )

    with locked(folder):
        with open_writer(folder) as store:
            is_new = store.meta("secret") is None
            seed, played = store.secret_seed(), store.run() is not None
            if reveal:
                secret.reveal(store, seed, league, folder)
            spent = store.is_revealed(seed)
        print(seed if reveal else seed_hash(seed))
        if reveal and played:
            from arena.reports import write_reports

            write_reports(folder)
    if is_new:
        tell(
            f"Drew a new secret seed for {folder.absolute()}. If you wanted an earlier seed, "
            "run this command from the same folder as before, with the same --out."
        )
    if spent:
        tell(f"The seed is revealed. Its SHA-256 hash is {seed_hash(seed)}.")
        tell("A new or changed bot now needs `arena run --fresh`, which draws a new seed.")
    else:
        tell(f"Publish this SHA-256 hash. The seed stays secret in {folder / STORE_NAME}.")
