"""The `arena matches` command, which lists a league's stored matches."""

from collections.abc import Collection
from contextlib import ExitStack
from itertools import islice
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli import tell
from arena.cli.commands import READERS
from arena.cli.options import Results, Round
from arena.errors import UsageError
from arena.text import did_you_mean, listing, printable

if TYPE_CHECKING:
    from arena.store.archive import Archive
    from arena.store.records import Grade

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
    grade: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="List the matches behind this grade of BOT instead."),
    ] = None,
) -> None:
    """List stored matches with their ids, to choose one for `arena replay`."""
    from arena.contest.setup import EDITIONS_NAME, is_served, pointing_to_editions
    from arena.reports.figures import ordinal
    from arena.store.archive import open_archive

    wanted = bots or []
    if lost and not wanted:
        raise UsageError(f"--lost needs a bot: arena matches {folder} BOT --lost")
    with ExitStack() as stack:
        with pointing_to_editions(folder):
            archive = stack.enter_context(open_archive(folder, round))
        if is_served(folder) and (later := folder / EDITIONS_NAME / "round-2").exists():
            tell(f"These are the first round's matches. The other rounds are in {later.parent}.")
        if grade is None:
            _check_rated(archive, wanted)
            matches = archive.matches(holding=wanted)
        else:
            matches = archive.matches_behind(_grade_of(archive, wanted, grade))
        fitting = (m for m in matches if not lost or m.places[m.bots.index(wanted[0])] > 1)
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
        narrower = ", or name an opponent too" * (len(wanted) < 2 and grade is None)
        tell(f"There are more: raise --most{narrower}.")


def _check_rated(archive: "Archive", bots: list[str]) -> None:
    """Raise UsageError unless each of these bots is rated in some division."""
    known = {name for d in archive.manifest.divisions for name in archive.manifest.rated(d)}
    for name in (name for name in bots if name not in known):
        cure = _choose(name, known)
        if any(out.bot == name for out in archive.manifest.excluded):
            cure = " It was excluded: `arena check` shows its faults."
        if archive.history and archive.round is None:
            cure += " If it played in an earlier round, add --round NAME."
        raise UsageError(f"No rated bot in {archive.folder} is called {name!r}.{cure}")


def _grade_of(archive: "Archive", bots: list[str], name: str) -> "Grade":
    """Find one bot's grade and say what it rests on. Raise UsageError if there is no such grade."""
    from arena.reports.marks import why

    run, folder = archive.manifest, archive.folder
    if len(bots) != 1:
        raise UsageError(f"--grade needs one bot: arena matches {folder} BOT --grade NAME")
    if name.casefold() not in map(str.casefold, run.grade_names):
        cure = _choose(name, run.grade_names) if run.grade_names else " Its config has no `grades`."
        raise UsageError(f"{folder} has no grade called {name!r}.{cure}")
    if (bot := bots[0]) not in run.contestants():
        raise UsageError(
            f"No entry in {folder} is called {bot!r}.{_choose(bot, run.contestants())}"
        )
    grade = next(
        (g for g in run.grades if (g.bot, g.name.casefold()) == (bot, name.casefold())), None
    )
    if grade is None:
        raise UsageError("The run was interrupted before this grade. Run the league again.")
    tell(f"{bot}, {grade.name}: {why(grade, run)}")
    if grade.matches and not grade.played:
        tell(
            "An earlier Arena decided this grade, and kept no matches. "
            "`arena run --fresh` plays everything again, and keeps them."
        )
    return grade


def _choose(typed: str, known: Collection[str]) -> str:
    return did_you_mean(typed, known) or f" Choose from {listing(sorted(known), 'or')}."
