"""Arguments that several commands take."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from arena.errors import UsageError

Config = Annotated[Path, typer.Argument(help="The league's YAML file.", show_default=False)]
Results = Annotated[
    Path, typer.Argument(metavar="DIR", help="A results folder.", show_default=False)
]
Out = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="The results folder.", show_default="results/<name>"),
]
Round = Annotated[
    str | None, typer.Option(metavar="NAME", help="That round, and not the latest run.")
]
Workers = Annotated[
    int | None,
    typer.Option(min=1, max=256, metavar="N", help="Cores to use.", show_default="all"),
]
Players = Annotated[
    int | None, typer.Option(metavar="N", help="Seats at the table.", show_default="2")
]
Rules = Annotated[str | None, typer.Option(metavar="R", help="A preset, or options as K=V,...")]
Luck = Annotated[
    Literal["raw", "adjusted"],
    typer.Option(help="adjusted: take the dice's luck out, so that fewer matches tell as much."),
]


def check_seed(seed: str | None, *, otherwise: str) -> None:
    if seed is not None and not (seed.strip() and seed.isprintable()):
        raise UsageError(f"--seed needs a number or some text. Leave it out for {otherwise}.")
