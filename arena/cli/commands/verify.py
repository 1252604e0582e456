"""The `arena verify` command, which checks that a league's stored results are genuine."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import chain
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli import tell
from arena.cli.commands import READERS
from arena.cli.options import Results, Round, Workers
from arena.text import counted, printable

if TYPE_CHECKING:
    from arena.store.archive import Archive

AUDIENCE = READERS
_MOST_SHOWN = 20
_OTHER_COMPILER = "Another compiler can change its moves, and so can an unseeded generator."


def command(
    folder: Results,
    bots: Annotated[
        bool,
        typer.Option(
            "--bots",
            help="Also run the saved copies of the bots, to check that they make the same moves.",
        ),
    ] = False,
    workers: Workers = None,
    round: Round = None,
) -> None:
    """Check a league's results by replaying every stored match from its seed and moves.

    No bot runs unless you add --bots. The exit status is 1 if anything does not
    check out.
    """
    from arena.contest.setup import pointing_to_editions
    from arena.store.archive import open_archive

    with pointing_to_editions(folder), open_archive(folder, round) as archive:
        total = sum(
            len(lineup.deals) * division.players
            for division in archive.manifest.divisions
            for lineup in archive.lineups(division)
        )
        sound = _referee_again(archive, total, workers)
        graded = sum(grade.matches for grade in archive.manifest.grades if grade.played)
        sound &= _check_grades(archive, graded)
        if bots:
            sound &= _play_again(archive, total + graded, workers)
    raise typer.Exit(0 if sound else 1)


def _referee_again(archive: "Archive", total: int, workers: int | None) -> bool:
    """Replay the stored moves under the rules, print any problems, and return True if none."""
    from arena.league.progress import progress_bar
    from arena.league.verify import problems_in, wrong_luck
    from arena.runner.executors import open_executor

    with (
        open_executor(archive.submissions, workers) as executor,
        progress_bar("Refereeing", "matches", total) as bar,
    ):
        problems = chain(problems_in(archive, bar.update), wrong_luck(archive, executor))
        found = _show(problems, bar.write)
    matches = counted(bar.done, "match", "matches")
    if found:
        print(f"Not verified: {counted(found, 'problem')} in {matches}.")
    else:
        print(f"Verified {matches}: every move is legal, and every place follows from the moves.")
        adjusted = any(division.luck for division in archive.manifest.divisions)
        luck = " So does the stored luck of each deal." if adjusted else ""
        print(f"The stored schedule agrees with the config and the seed.{luck}")
    if bar.done > total:
        print(
            f"{bar.done - total:,} of them are not rated, since they include a bot that struck out."
        )
    if not archive.manifest.finished:
        print("The run was not finished, so some of its matches have yet to be played.")
    return not found


def _show(problems: Iterable[str], write: Callable[[str], None]) -> int:
    """Print the first few problems, and return how many there are in all."""
    found = 0
    for found, problem in enumerate(problems, 1):
        if found <= _MOST_SHOWN:
            write(printable(problem))
    return found


def _check_grades(archive: "Archive", total: int) -> bool:
    """Replay the matches behind the grades, print any problems, and return True if none."""
    from arena.league.progress import progress_bar
    from arena.league.verify import problems_in_grades

    grades = archive.manifest.grades
    if unkept := sum(bool(grade.matches and not grade.played) for grade in grades):
        print(
            f"An earlier Arena kept no matches for {counted(unkept, 'grade')}, so none is checked."
        )
    if not total:
        return True
    with progress_bar("Refereeing grades", "matches", total) as bar:
        found = _show(problems_in_grades(archive, bar.update), bar.write)
    matches = counted(bar.done, "match", "matches")
    behind = f"{matches} behind {counted(sum(bool(each.played) for each in grades), 'grade')}"
    if found:
        print(f"Not verified: {counted(found, 'problem')} in the {behind}.")
    else:
        print(f"Verified the {behind}: every move is legal, and every grade follows from them.")
    return not found


def _play_again(archive: "Archive", total: int, workers: int | None) -> bool:
    """Run the bots on their stored matches, and print where their moves now differ.

    Return True if every bot ran and nothing differs, apart from where a limit was hit.
    """
    from arena.league.progress import progress_bar
    from arena.league.protection import choose_confinement
    from arena.league.rematch import ChangedMove, cannot_play_again, cannot_run_here, departures
    from arena.runner.executors import open_executor

    # Use the sandbox even if the league did not, since the folder may have come from a stranger.
    confined = choose_confinement("auto", tell)
    by_bot: dict[tuple[str, bool], list[ChangedMove]] = defaultdict(list)
    with (
        open_executor(archive.submissions, workers) as executor,
        progress_bar("Playing again", "matches", total) as bar,
    ):
        stranded = cannot_run_here(archive, executor, confined)
        for departure in departures(archive, executor, confined, bar.update, stranded):
            by_bot[departure.bot, departure.timing].append(departure)

    for entrant in archive.manifest.entrants:
        if cannot_play_again(archive, entrant):
            print(printable(f"{entrant.name} did not play again: that version of it is not here."))
    for bot, why in sorted(stranded.items()):
        print(printable(f"{bot} could not play again here, so it is not checked. {why}"))
    for (bot, timing), found in sorted(by_bot.items()):
        first = min(found)
        did = "met a time or memory limit at another point" if timing else "moves differently"
        where = f"{counted(len(found), 'match', 'matches')}, as at move {first.move}"
        print(printable(f"{bot} {did} in {where} of match {first.match_id}."))
    for entrant in archive.manifest.entrants:
        if (entrant.name, False) in by_bot and entrant.toolchain:
            print(
                printable(f"{entrant.name} was built with {entrant.toolchain}. {_OTHER_COMPILER}")
            )
    alike = bar.done - sum(map(len, by_bot.values()))
    print(
        f"The bots played {alike:,} of {counted(bar.done, 'match', 'matches')} exactly as stored."
    )
    if stranded:
        print(f"Not verified: {counted(len(stranded), 'bot')} could not play again here.")
    return not stranded and all(timing for _, timing in by_bot)
