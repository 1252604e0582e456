"""The `arena seed` command, which prints the hash of a league's secret seed, or reveals it."""

from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli import tell
from arena.cli.commands import ORGANISERS
from arena.cli.options import Config, Out
from arena.errors import UsageError
from arena.text import printable

if TYPE_CHECKING:
    from arena.contest.setup import SiteSetup

AUDIENCE = ORGANISERS


def command(
    config: Config,
    out: Out = None,
    reveal: Annotated[
        bool, typer.Option("--reveal", help="Print the seed itself, and let reports show it.")
    ] = False,
    round: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="The round of a served contest whose seed you want.",
            show_default="the current round, or the last",
        ),
    ] = None,
) -> None:
    """Print the hash of a league's secret seed, to publish before the deadline.

    The seed decides all of the dice. Once you reveal it, anyone can use the
    hash to check that it was not changed.
    """
    from arena.config import read_config
    from arena.contest.running import rewrite
    from arena.contest.setup import SiteSetup, is_kept_by_a_site, is_served, results_folder
    from arena.league import secret
    from arena.match.seeds import seed_hash
    from arena.store.database import STORE_NAME
    from arena.store.writer import locked, open_writer

    league = read_config(config)
    folder = results_folder(league, out)
    if round is not None or is_served(folder) or is_kept_by_a_site(folder):
        return _of_a_round(SiteSetup(league, folder), round, reveal)
    if league.seed is not None:
        print(printable(league.seed) if reveal else seed_hash(league.seed))
        tell(f"{config} sets `seed`, so the seed is no secret. For a contest, remove `seed`.")
        return None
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
            rewrite(folder)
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
    return None


def _of_a_round(setup: "SiteSetup", name: str | None, reveal: bool) -> None:
    """Print the hash of the seed of a served contest's round, or reveal that seed."""
    from arena.contest.engine.first_round import keep_results_folder
    from arena.contest.opening import visit_contest
    from arena.contest.organising import Organiser
    from arena.contest.setup import is_served

    listed = [each.name.casefold() for each in setup.league.contest.rounds]
    if (
        name is not None
        and not is_served(setup.folder)
        and (reveal or name.casefold() not in listed)
    ):
        raise UsageError(
            f"{setup.folder} has no served contest with a round {name!r}. If it is elsewhere, use "
            "--out. A league of `arena run` has one seed for all its rounds, so leave out --round."
        )
    contest = visit_contest(setup, tell)
    rounds = contest.records.rounds.now()
    round = rounds.current if name is None else rounds.named(name)
    if reveal and round.secret:
        Organiser(contest).reveal(round)
        keep_results_folder(contest)
    print(printable(round.seed) if reveal else round.seed_hash)
    if not round.secret:
        tell(f"The seed of {round.name} is from the config's `seed`, so it is no secret.")
    elif reveal or round.revealed:
        tell(f"The seed of {round.name} is revealed. Its SHA-256 hash is {round.seed_hash}.")
        tell("No bot that is handed in from now on can play in that round.")
    else:
        tell(f"This is the SHA-256 hash of the seed of {round.name}, which stays secret.")
