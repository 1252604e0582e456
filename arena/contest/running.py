"""Running a league from start to finish: play it, save it as a round if asked, write reports."""

import importlib
import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from arena.classroom.adjustments import adjusted
from arena.classroom.enrolling import enrol
from arena.classroom.hints import find_hints
from arena.classroom.register import roster_of
from arena.classroom.roster import Roster
from arena.classroom.similar import write_similar
from arena.config.league import League
from arena.contest.setup import is_kept_by_a_site, is_served
from arena.errors import UsageError
from arena.files.names import folder_name
from arena.league.run import Options, Run
from arena.runner.qualifier import Qualification
from arena.runner.workers import Executor
from arena.store.archive import Archive, open_archive
from arena.store.database import ROUNDS_NAME
from arena.store.records import Manifest, Round
from arena.store.students import Enrolment, write_students
from arena.store.writer import locked, open_writer
from arena.submissions import Field

if TYPE_CHECKING:
    from arena.reports import Summary


def run_and_report(
    league: League, folder: Path, options: Options, round: str | None = None
) -> "Summary":
    """Play a league of the config's bots in `folder`, write its reports, and return their summary.

    With `round`, the run is also saved under that name. On Ctrl-C the reports are still written,
    marked incomplete if matches remain, and KeyboardInterrupt is then raised again.
    """
    if is_served(folder) or is_kept_by_a_site(folder):
        raise UsageError(
            f"{folder} belongs to a served contest, whose results only `arena serve` may change. "
            f"To play this config as a league, choose another folder: --out {folder.name}-trial"
        )
    if round is not None and round != (usable := folder_name(round, "round")):
        raise UsageError(
            f"The round {round!r} cannot name a folder on every system. Try {usable!r}."
        )
    students: list[Enrolment] | None = None

    def gathered(field: Field) -> None:
        nonlocal students
        students = students_in(league, roster_of(league), field, round, options.say)

    def report() -> "Summary":
        write_students(folder, students)
        return rewrite(folder)

    hinting = with_hints(league, folder, options, lambda: students or ())
    run = Run(league, folder, replace(hinting, gathered=gathered))
    with locked(folder):
        # Imported while the bots play, so that Ctrl-C does not have to wait for numpy and scipy.
        importer = threading.Thread(target=_import_reports)
        importer.start()
        try:
            run.play()
            importer.join()
            if round is not None:
                write_students(folder / ROUNDS_NAME / round, students)
                keep_round(folder, round, options.say)
            return report()
        except KeyboardInterrupt:
            importer.join()
            if run.number and report().complete:
                options.say(f"Interrupted, but every match is played. The reports are in {folder}.")
                if round is not None:
                    options.say("Run the same command again to be sure that the round is kept.")
                raise
            marked = f" The reports in {folder} are marked incomplete." if run.number else ""
            options.say(f"Interrupted.{marked} Run the same command again to go on from here.")
            raise


def students_in(
    league: League,
    roster: Roster | None,
    field: Field,
    round: str | None,
    say: Callable[[str], None],
) -> list[Enrolment] | None:
    """Return a league's students with their entries, lateness and adjustments, if it has any."""
    if (students := enrol(league, roster, field.sources, say)) is None:
        return None
    return adjusted(students, roster or (), league, round, league.full_marks)


def with_hints(
    league: League,
    folder: Path,
    options: Options,
    students: Callable[[], Iterable[Enrolment]] = tuple,
) -> Options:
    """Return the options of a run that looks for hints of copying, once it has been played.

    There is no hint about two entries whose `students` are in one team.
    """

    def played(manifest: Manifest, executor: Executor, tried: Mapping[str, Qualification]) -> None:
        teams = {each.bot: each.team for each in students() if each.team}
        found = find_hints(league, folder, manifest, executor, tried, options.say)
        hints = [h for h in found if h.bot not in teams or teams[h.bot] != teams.get(h.other)]
        write_similar(folder, hints, options.say)

    return replace(options, played=played)


def rewrite(folder: Path, round: str | None = None) -> "Summary":
    """Write the reports and the gradebook of a results folder's latest run, or of a saved round."""
    from arena.reports import summarise

    with open_archive(folder, round) as archive:
        write_all(archive, summary := summarise(archive))
    return summary


def write_all(archive: Archive, summary: "Summary") -> None:
    """Write a run's shared reports, and the organiser's gradebook."""
    from arena.classroom.gradebook import write_gradebook
    from arena.reports.files import reports_folder, write_formats

    write_formats(summary, reports_folder(archive))
    write_gradebook(archive, summary)


def keep_round(folder: Path, name: str, say: Callable[[str], None]) -> None:
    """Save the latest run as a named round. If that replaces a round, rewrite its reports."""
    from arena.reports import report_data, summarise

    with open_archive(folder) as archive:
        rankings = report_data(summarise(archive))["divisions"]
        replaced = any(kept.is_called(name) for kept in archive.history)
    assert archive.run_number
    with open_writer(folder) as store:
        store.keep_round(Round(name, archive.run_number, rankings))
    if replaced:
        say(f"This run replaces the round {name}.")
    if replaced and (folder / ROUNDS_NAME / name).is_dir():
        rewrite(folder, name)


def _import_reports() -> None:
    for module in ("arena.reports.division", "arena.reports.html"):
        importlib.import_module(module)
