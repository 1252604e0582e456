"""Arguments that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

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
