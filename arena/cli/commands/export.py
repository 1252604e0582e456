"""arena export"""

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
        typer.Option(metavar="FILE.npz", help="Instead, write one row a move, to learn from."),
    ] = None,
    division: Annotated[
        str | None, typer.Option(metavar="NAME", help="With --decisions: only this division.")
    ] = None,
) -> None:
    """Print every match of the latest run as JSON Lines, in schedule order."""
    if decisions is not None:
        _write_decisions(folder, round, division, decisions)
    elif division is not None:
        raise UsageError("--division goes with --decisions FILE.npz. Add that, or leave it out.")
    else:
        _print_matches(folder, round)


def _print_matches(folder: Path, round: str | None) -> None:
    import json

    from arena.store.archive import open_archive

    # ASCII with escapes, so that no name can steer a terminal or depend on its encoding.
    encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
    with open_archive(folder, round) as archive:
        for match in archive.matches():
            sys.stdout.write(encode(match.exported()) + "\n")
    sys.stdout.flush()


def _write_decisions(folder: Path, round: str | None, division: str | None, path: Path) -> None:
    if path.suffix.lower() != ".npz":
        raise UsageError(f"--decisions writes numpy's .npz, so end the name in that, not '{path}'.")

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
            f"It mixes {len(decisions.divisions)} divisions, with the shorter rows padded by "
            f"zeros. To learn one, add --division {decisions.divisions[0].name} or the like."
        )
