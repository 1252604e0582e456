"""arena tune"""

from pathlib import Path
from typing import Annotated

import typer

from arena.cli import INTERRUPTED, tell
from arena.cli.commands import CONTESTANTS
from arena.cli.options import Luck, Players, Rules, Workers, check_seed
from arena.text import printable

AUDIENCE = CONTESTANTS


def command(
    bot: Annotated[str, typer.Argument(help="A bot's name or path.", show_default=False)],
    param: Annotated[
        list[str],
        typer.Option(
            metavar="K=VALUES",
            help="A range (limit=0.2:0.6, or rate=0.001:1:log), whole numbers (depth=1:8) "
            "or choices (mode=a,b). Repeat it.",
            show_default=False,
        ),
    ],
    against: Annotated[
        list[str] | None,
        typer.Option(metavar="BOT", help="An opponent. Repeat it.", show_default="itself, untuned"),
    ] = None,
    matches: Annotated[
        int,
        typer.Option(min=200, max=10**7, metavar="N", help="The most to play, retest included."),
    ] = 20_000,
    start: Annotated[
        list[str] | None,
        typer.Option(metavar="K=V,...", help="The params to beat.", show_default="its defaults"),
    ] = None,
    game: Annotated[
        str | None, typer.Option(metavar="G", help="Needed if it plays more than one game.")
    ] = None,
    players: Players = None,
    field: Annotated[
        list[str] | None,
        typer.Option(
            metavar="BOT",
            help="Fills the other seats. Repeat it.",
            show_default="the opponents given, or steady",
        ),
    ] = None,
    rules: Rules = None,
    seed: Annotated[
        str | None, typer.Option(metavar="S", help="Fixes the result.", show_default="a fresh one")
    ] = None,
    luck: Luck = "raw",
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="For the page.", show_default="results/tune-<bot>"),
    ] = None,
    workers: Workers = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
) -> None:
    """Search a bot's params, and test the best against its defaults on fresh dice."""
    check_seed(seed, otherwise="a fresh seed")

    from arena.kit.compare.settings import read_params
    from arena.lab.extra import require
    from arena.lab.tuning.space import read_space

    require("optuna", "arena tune needs Optuna")
    space, params = read_space(param), read_params("--start", start or ())

    from arena.files.names import folder_name
    from arena.hosting.pool import Conditions, HostPool
    from arena.kit.check.loading import temporary_store
    from arena.kit.compare.matchup import MatchupArguments
    from arena.lab.tuning import words
    from arena.lab.tuning.page import write_page
    from arena.lab.tuning.run import tune
    from arena.lab.tuning.setup import set_up
    from arena.league.protection import choose_confinement
    from arena.match import Limits

    say = tell if as_json else typer.echo

    def began(seed: str, resumed: bool) -> None:
        say("\n".join(words.opening(setup, seed) + ["Going on from where it stopped."] * resumed))

    request = MatchupArguments(bot, bot, params, params, game, players, field or (), rules)
    conditions = Conditions(Limits(), choose_confinement("auto", tell))
    with temporary_store() as store:
        with HostPool(store) as pool:
            setup = set_up(
                request, against or (), space, pool, conditions, adjusted=luck == "adjusted"
            )
        out = out or Path("results", folder_name(f"tune-{setup.name}"))
        try:
            tuned = tune(setup, store, out, matches, seed, workers, began)
        except KeyboardInterrupt:
            tell("Interrupted. The same command goes on from here.")
            raise typer.Exit(INTERRUPTED) from None
    say("\n".join(words.conclusion(tuned)))
    if as_json:
        print(words.as_json(tuned))
    write_page(tuned, page := out / "tuning.html")
    say(printable(f"Plots: {page}"))
