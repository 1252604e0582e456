"""Running a league from start to finish: play it, save it as a round if asked, write reports."""

import importlib
import threading
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from arena.config.league import League
from arena.copying import Hint
from arena.errors import UsageError
from arena.files.names import folder_name
from arena.league.run import Options, Run
from arena.store.archive import open_archive
from arena.store.records import Round, to_json
from arena.store.students import STUDENTS_NAME
from arena.store.writer import locked, open_writer

if TYPE_CHECKING:
    from arena.reports import Summary


def results_folder(league: League, out: Path | None) -> Path:
    """Return the folder for a league's results: `out` if given, or else results/NAME."""
    return out or Path("results", league.name)


def run_and_report(
    league: League, folder: Path, options: Options, round: str | None = None
) -> "Summary":
    """Play a league in `folder`, write its reports, and return their summary.

    With `round`, the run is also saved under that name. On Ctrl-C the reports are still written,
    marked incomplete if matches remain, and KeyboardInterrupt is then raised again.
    """
    if round is not None and round != (usable := folder_name(round, "round")):
        raise UsageError(
            f"The round {round!r} cannot name a folder on every system. Try {usable!r}."
        )

    def write_hints(hints: list[Hint]) -> None:
        importer.join()
        from arena.reports.similar import write_similar

        write_similar(folder, hints, options.say)

    run = Run(league, folder, replace(options, hinted=write_hints))
    with locked(folder):
        # Imported while the bots play, so that Ctrl-C does not have to wait for numpy and scipy.
        importer = threading.Thread(target=_import_reports)
        importer.start()
        try:
            run.play()
            importer.join()
            if round is not None:
                _keep_round(folder, round, run, options.say)
            return _write_reports(folder, run)
        except KeyboardInterrupt:
            importer.join()
            if run.number and _write_reports(folder, run).complete:
                options.say(f"Interrupted, but every match is played. The reports are in {folder}.")
                if round is not None:
                    options.say("Run the same command again to be sure that the round is kept.")
                raise
            marked = f" The reports in {folder} are marked incomplete." if run.number else ""
            options.say(f"Interrupted.{marked} Run the same command again to go on from here.")
            raise


def _keep_round(folder: Path, name: str, run: Run, say: Callable[[str], None]) -> None:
    """Save the run as a named round. If that replaces a round, rewrite any reports it has."""
    from arena.reports import report_data, summarise
    from arena.reports.files import ROUNDS_NAME, write_all

    with open_archive(folder) as archive:
        rankings = report_data(summarise(archive))["divisions"]
        replaced = any(kept.is_called(name) for kept in archive.history)
    assert run.number
    with open_writer(folder) as store:
        store.keep_round(Round(name, run.number, rankings))
    if replaced:
        say(f"This run replaces the round {name}.")
    if replaced and (folder / ROUNDS_NAME / name).is_dir():
        with open_archive(folder, name) as archive:
            write_all(archive, summarise(archive))


def _import_reports() -> None:
    for module in ("arena.reports.division", "arena.reports.html"):
        importlib.import_module(module)


def _write_reports(folder: Path, run: Run) -> "Summary":
    from arena.files.writing import write_text
    from arena.reports import write_reports

    if run.students is None:
        (folder / STUDENTS_NAME).unlink(missing_ok=True)
    else:
        write_text(folder / STUDENTS_NAME, to_json(run.students), private=True)
    return write_reports(folder)
