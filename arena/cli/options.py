"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from arena.errors import UsageError

Config = Annotated[Path, typer.Argument(help="The league's YAML file.", show_default=False)]
Results = Annotated[
    Path, typer.Argument(metavar="DIR", help="A league's results folder.", show_default=False)
]
Out = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="The league's results folder.", show_default="results/<name>"),
]
Round = Annotated[
    str | None, typer.Option(metavar="NAME", help="Use this saved round instead of the latest run.")
]
Workers = Annotated[
    int | None,
    typer.Option(
        min=1, max=256, metavar="N", help="How many CPU cores to use.", show_default="all"
    ),
]
Players = Annotated[
    int | None,
    typer.Option(metavar="N", help="The number of seats at the table.", show_default="2"),
]
Rules = Annotated[
    str | None,
    typer.Option(metavar="R", help="The game's rules: a preset's name, or options as K=V,..."),
]
LeagueConfig = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE", help="Play at a table of this league's YAML file, under its limits."
    ),
]
Division = Annotated[
    str | None,
    typer.Option(
        metavar="NAME", help="The division of --config to play at. Needed if several would fit."
    ),
]
Luck = Annotated[
    Literal["raw", "adjusted"],
    typer.Option(
        help="Score matches as they ended (raw), or correct for the luck of the dice (adjusted), "
        "which needs fewer matches."
    ),
]


def check_seed(seed: str | None, *, otherwise: str) -> None:
    """Raise UsageError if --seed is blank or unprintable.

    `otherwise` tells the user what is used when --seed is left out, such as "a fresh seed".
    """
    if seed is not None and not (seed.strip() and seed.isprintable()):
        raise UsageError(f"--seed needs a number or some text. Leave it out for {otherwise}.")
