"""The `arena export` command, which exports matches as JSON Lines, or moves as numpy arrays."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from arena.cli import tell
from arena.cli.commands import READERS
from arena.cli.options import Results, Round
from arena.errors import UsageError
from arena.text import counted

AUDIENCE = READERS


def command(
    folder: Results,
    round: Round = None,
    decisions: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE.npz",
            help="Write training data to this file instead, with one row for each move.",
        ),
    ] = None,
    division: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="With --decisions, export only this division."),
    ] = None,
) -> None:
    """Print every match of the latest run as JSON Lines, in schedule order."""
    if decisions is not None:
        _write_decisions(folder, round, division, decisions)
    elif division is not None:
        raise UsageError(
            "--division works only with --decisions. "
            "Add --decisions FILE.npz, or remove --division."
        )
    else:
        _print_matches(folder, round)


def _print_matches(folder: Path, round: str | None) -> None:
    from arena.store.archive import open_archive

    with open_archive(folder, round) as archive:
        for match in archive.matches():
            sys.stdout.write(match.json_line())
    sys.stdout.flush()


def _write_decisions(folder: Path, round: str | None, division: str | None, path: Path) -> None:
    if path.suffix.lower() != ".npz":
        raise UsageError(f"--decisions needs a file name that ends in .npz, not '{path}'.")

    from arena.lab.decisions import Decisions
    from arena.league.progress import progress_bar
    from arena.store.archive import open_archive

    with open_archive(folder, round) as archive:
        decisions = Decisions(archive, division)
        with progress_bar("Writing", "moves", decisions.count) as bar:
            decisions.write(path, bar.update)
    tell(f"Wrote {counted(decisions.count, 'move')} to {path}.")
    if len(decisions.divisions) > 1:
        tell(
            f"The file mixes {len(decisions.divisions)} divisions, with the shorter rows padded "
            "with zeros. To export only one, name it, as in "
            f"--division {decisions.divisions[0].name}."
        )
