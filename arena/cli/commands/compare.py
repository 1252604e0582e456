import secrets
import sys
from contextlib import closing
from typing import Annotated

import typer

from arena.cli import INTERRUPTED, tell
from arena.cli.commands import CONTESTANTS
from arena.cli.options import Luck, Players, Rules, Workers, check_seed
from arena.errors import UsageError

AUDIENCE = CONTESTANTS
_LEAST_MARGIN, _MOST_MARGIN = 0.1, 1000

Side = Annotated[str, typer.Argument(help="A bot's name or path.", show_default=False)]
Params = Annotated[
    list[str] | None,
    typer.Option(metavar="K=V,...", help="That side's parameters.", show_default=False),
]


def command(
    new: Side,
    old: Side,
    game: Annotated[
        str | None, typer.Option(metavar="G", help="Needed if they share more than one game.")
    ] = None,
    players: Players = None,
    field: Annotated[
        list[str] | None,
        typer.Option(
            metavar="BOT", help="Fills the other seats. Repeat it.", show_default="steady"
        ),
    ] = None,
    rules: Rules = None,
    new_params: Params = None,
    old_params: Params = None,
    margin: Annotated[
        float, typer.Option(metavar="ELO", help="A smaller gap may be called equal.")
    ] = 10,
    max_deals: Annotated[
        int, typer.Option(min=1, metavar="N", help="Stop after this many deals.")
    ] = 20_000,
    seed: Annotated[
        str | None, typer.Option(metavar="S", help="Fixes the dice.", show_default="a fresh one")
    ] = None,
    luck: Luck = "raw",
    workers: Workers = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
) -> None:
    """Play two bots until it is clear which is stronger."""
    if not _LEAST_MARGIN <= margin <= _MOST_MARGIN:
        raise UsageError(f"--margin must be from {_LEAST_MARGIN} to {_MOST_MARGIN} Elo.")
    check_seed(seed, otherwise="a fresh seed")
    seed = seed or str(secrets.randbits(63))

    from tqdm import tqdm

    from arena.formats.compare import Comparison
    from arena.hosting.pool import Conditions, HostPool
    from arena.kit.check.loading import temporary_store
    from arena.kit.compare import words
    from arena.kit.compare.matchup import MatchupArguments, prepare
    from arena.kit.compare.run import comparisons
    from arena.kit.compare.settings import read_params
    from arena.league.protection import choose_confinement
    from arena.match import Limits
    from arena.rating import SequentialTest

    request = MatchupArguments(
        new,
        old,
        read_params("--new-params", new_params or ()),
        read_params("--old-params", old_params or ()),
        game,
        players,
        field or (),
        rules,
    )
    conditions = Conditions(Limits(), choose_confinement("auto", tell))
    say = tell if as_json else typer.echo
    result, interrupted = Comparison(), False
    with temporary_store() as store:
        with HostPool(store) as pool:
            matchup = prepare(request, pool, conditions)
        test = SequentialTest(margin, max_deals, adjusted=luck == "adjusted")
        line = "{n:,} matches in {elapsed}{postfix}"
        try:
            say(words.opening(matchup, seed))
            with (
                tqdm(bar_format=line, disable=not sys.stderr.isatty(), leave=False) as bar,
                closing(comparisons(matchup, store, seed, test, workers)) as progress,
            ):
                for result in progress:
                    bar.n = result.matches
                    bar.set_postfix_str(words.lead(result.estimate))
        except KeyboardInterrupt:
            interrupted = True

    say("\n".join(words.conclusion(matchup, result, margin, interrupted=interrupted)))
    if forfeits := words.faults(matchup, result):
        say("\n".join(["", *forfeits]))
    if as_json:
        print(words.as_json(result))
    if interrupted:
        raise typer.Exit(INTERRUPTED)
