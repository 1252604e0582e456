"""The `arena matches` command, which lists a league's stored matches."""

from itertools import islice
from typing import Annotated

import typer

from arena.cli import tell
from arena.cli.commands import READERS
from arena.cli.options import Results, Round
from arena.errors import UsageError
from arena.text import did_you_mean, listing, printable

AUDIENCE = READERS


def command(
    folder: Results,
    bots: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[BOT]...", help="List only matches that all of these bots played in."
        ),
    ] = None,
    lost: Annotated[
        bool, typer.Option("--lost", help="List only matches that the first BOT did not win.")
    ] = False,
    most: Annotated[
        int, typer.Option(min=1, metavar="N", help="List at most this many matches.")
    ] = 20,
    round: Round = None,
) -> None:
    """List stored matches with their ids, to choose one for `arena replay`."""
    from arena.reports.figures import ordinal
    from arena.store.archive import open_archive

    wanted = bots or []
    if lost and not wanted:
        raise UsageError(f"--lost needs a bot: arena matches {folder} BOT --lost")
    with open_archive(folder, round) as archive:
        known = {name for d in archive.manifest.divisions for name in archive.manifest.rated(d)}
        for name in wanted:
            if name not in known:
                cure = did_you_mean(name, known) or f" Choose from {listing(sorted(known), 'or')}."
                if any(out.bot == name for out in archive.manifest.excluded):
                    cure = " It was excluded: `arena check` shows its faults."
                if archive.history and round is None:
                    cure += " If it played in an earlier round, add --round NAME."
                raise UsageError(f"No rated bot in {folder} is called {name!r}.{cure}")
        fitting = (
            match
            for match in archive.matches(holding=wanted)
            if not lost or match.places[match.bots.index(wanted[0])] > 1
        )
        found = list(islice(fitting, most + 1))
    for match in found[:most]:
        faults = {fault.seat: f" ({fault.kind})" for fault in match.faults}
        result = ", ".join(
            f"{ordinal(place)} {match.bots[seat]}{faults.get(seat, '')}"
            for seat, place in sorted(enumerate(match.places), key=lambda each: each[1])
        )
        print(printable(f"{match.id}  {match.division.name}  {result}"))
    if not found:
        tell("There is no such match.")
    elif len(found) > most:
        tell(f"There are more: raise --most{', or name an opponent too' * (len(wanted) < 2)}.")
