"""The `arena compare` command, which finds the stronger of two bots."""

import secrets
import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from arena.cli import INTERRUPTED, tell
from arena.cli.commands import CONTESTANTS
from arena.cli.options import Division, LeagueConfig, Luck, Players, Rules, Workers, check_seed
from arena.errors import UsageError

AUDIENCE = CONTESTANTS
_LEAST_MARGIN, _MOST_MARGIN = 0.1, 1000


def command(
    new: Annotated[
        str, typer.Argument(help="The bot to test: a name or a path.", show_default=False)
    ],
    old: Annotated[
        str, typer.Argument(help="The bot to beat: a name or a path.", show_default=False)
    ],
    game: Annotated[
        str | None,
        typer.Option(metavar="G", help="The game to play. Needed if the bots share more than one."),
    ] = None,
    players: Players = None,
    field: Annotated[
        list[str] | None,
        typer.Option(
            metavar="BOT",
            help="A bot for the other seats, at a table of more than two. "
            "Repeat the option for more bots.",
            show_default="steady",
        ),
    ] = None,
    rules: Rules = None,
    new_params: Annotated[
        list[str] | None,
        typer.Option(metavar="K=V,...", help="Parameters for NEW.", show_default=False),
    ] = None,
    old_params: Annotated[
        list[str] | None,
        typer.Option(metavar="K=V,...", help="Parameters for OLD.", show_default=False),
    ] = None,
    margin: Annotated[
        float,
        typer.Option(metavar="ELO", help="Bots closer than this many Elo may be called equal."),
    ] = 10,
    max_deals: Annotated[
        int,
        typer.Option(
            min=1,
            metavar="N",
            help="Stop after this many deals. A deal is one set of dice, played from every seat.",
        ),
    ] = 20_000,
    seed: Annotated[
        str | None,
        typer.Option(
            metavar="S",
            help="The seed for the dice. Reuse it to get the same dice.",
            show_default="random",
        ),
    ] = None,
    luck: Luck = "raw",
    workers: Workers = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
    config: LeagueConfig = None,
    division: Division = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Keep the matches in this folder, for `arena replay`."),
    ] = None,
) -> None:
    """Play two bots against each other until it is clear which is stronger.

    The verdict says whether NEW is better than OLD, worse, or equal to within
    --margin. It is undecided if play stops before that is clear.
    """
    if not _LEAST_MARGIN <= margin <= _MOST_MARGIN:
        raise UsageError(f"--margin must be from {_LEAST_MARGIN} to {_MOST_MARGIN} Elo.")
    check_seed(seed, otherwise="a fresh seed")
    seed = seed or str(secrets.randbits(63))

    from tqdm import tqdm

    from arena.config import read_config
    from arena.formats.compare import Comparison
    from arena.hosting.pool import HostPool
    from arena.kit.compare import words
    from arena.kit.compare.matchup import MatchupArguments, prepare
    from arena.kit.compare.run import comparisons, keeping
    from arena.kit.compare.settings import read_params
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
        read_config(config) if config else None,
        division,
    )
    conditions = request.conditions(tell)
    say = tell if as_json else typer.echo
    result, interrupted = Comparison(), False
    with keeping(out) as (store, kept):
        with HostPool(store) as pool:
            matchup = prepare(request, pool, conditions)
        test = SequentialTest(margin, max_deals, adjusted=luck == "adjusted")
        line = "{n:,} matches in {elapsed}{postfix}"
        try:
            say(words.opening(matchup, seed))
            with (
                tqdm(bar_format=line, disable=not sys.stderr.isatty(), leave=False) as bar,
                closing(comparisons(matchup, store, seed, test, workers, kept=kept)) as progress,
            ):
                for result in progress:
                    bar.n = result.matches
                    bar.set_postfix_str(words.lead(result.estimate))
        except KeyboardInterrupt:
            interrupted = True

    say("\n".join(words.conclusion(matchup, result, margin, interrupted=interrupted)))
    if forfeits := words.faults(matchup, result):
        say("\n".join(["", *forfeits]))
    if out and result.matches:
        say(words.where_kept(matchup, out))
    if as_json:
        print(words.as_json(result))
    if interrupted:
        raise typer.Exit(INTERRUPTED)
