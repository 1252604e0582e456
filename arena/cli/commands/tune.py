"""The `arena tune` command, which searches for a bot's strongest parameters."""

from pathlib import Path
from typing import Annotated

import typer

from arena.cli import INTERRUPTED, tell
from arena.cli.commands import CONTESTANTS
from arena.cli.options import Division, LeagueConfig, Luck, Players, Rules, Workers, check_seed
from arena.text import printable

AUDIENCE = CONTESTANTS


def command(
    bot: Annotated[str, typer.Argument(help="A bot's name or path.", show_default=False)],
    param: Annotated[
        list[str],
        typer.Option(
            metavar="K=VALUES",
            help="A parameter and the values to try: a range (limit=0.2:0.6, or "
            "rate=0.001:1:log), whole numbers (depth=1:8) or choices (mode=a,b). "
            "Repeat the option for each parameter.",
            show_default=False,
        ),
    ],
    against: Annotated[
        list[str] | None,
        typer.Option(
            metavar="BOT",
            help="An opponent to tune against. Repeat the option for more opponents.",
            show_default="the untuned bot",
        ),
    ] = None,
    matches: Annotated[
        int,
        typer.Option(
            min=200,
            max=10**7,
            metavar="N",
            help="The most matches to play, including the final test of the winner.",
        ),
    ] = 20_000,
    start: Annotated[
        list[str] | None,
        typer.Option(
            metavar="K=V,...",
            help="The untuned bot's parameters, which the search tries to beat.",
            show_default="its defaults",
        ),
    ] = None,
    game: Annotated[
        str | None,
        typer.Option(metavar="G", help="The game to play. Needed if the bot plays more than one."),
    ] = None,
    players: Players = None,
    field: Annotated[
        list[str] | None,
        typer.Option(
            metavar="BOT",
            help="A bot for the other seats, at a table of more than two. "
            "Repeat the option for more bots.",
            show_default="the opponents given, or steady",
        ),
    ] = None,
    rules: Rules = None,
    seed: Annotated[
        str | None,
        typer.Option(
            metavar="S",
            help="The seed for the dice and the search. Reuse it to get the same result.",
            show_default="random",
        ),
    ] = None,
    luck: Luck = "raw",
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="The folder for the page of plots, and for an unfinished search.",
            show_default="results/tune-<bot>",
        ),
    ] = None,
    workers: Workers = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
    config: LeagueConfig = None,
    division: Division = None,
) -> None:
    """Search for a bot's strongest parameters.

    The best candidate then plays the untuned bot on fresh dice, and only that
    result is reported as the gain. After Ctrl-C, the same command resumes.
    """
    check_seed(seed, otherwise="a fresh seed")

    from arena.kit.compare.settings import read_params
    from arena.lab.extra import require
    from arena.lab.tuning.space import read_space

    require("optuna", "arena tune needs Optuna")
    space, params = read_space(param), read_params("--start", start or ())

    from arena.config import read_config
    from arena.files.names import folder_name
    from arena.hosting.pool import HostPool
    from arena.kit.check.loading import temporary_submissions
    from arena.kit.compare.matchup import MatchupArguments
    from arena.lab.tuning import words
    from arena.lab.tuning.page import write_page
    from arena.lab.tuning.run import tune
    from arena.lab.tuning.setup import set_up

    say = tell if as_json else typer.echo

    def began(seed: str, resumed: bool) -> None:
        say("\n".join(words.opening(setup, seed) + ["Resuming the interrupted search."] * resumed))

    request = MatchupArguments(
        bot,
        bot,
        params,
        params,
        game,
        players,
        field or (),
        rules,
        read_config(config) if config else None,
        division,
    )
    conditions = request.conditions(tell)
    with temporary_submissions() as store:
        with HostPool(store) as pool:
            setup = set_up(
                request, against or (), space, pool, conditions, adjusted=luck == "adjusted"
            )
        out = out or Path("results", folder_name(f"tune-{setup.name}"))
        try:
            tuned = tune(setup, store, out, matches, seed, workers, began)
        except KeyboardInterrupt:
            tell("Interrupted. Run the same command to resume.")
            raise typer.Exit(INTERRUPTED) from None
    say("\n".join(words.conclusion(tuned)))
    if as_json:
        print(words.as_json(tuned))
    write_page(tuned, page := out / "tuning.html")
    say(printable(f"Plots: {page}"))
