"""A league from its config to its reports."""

import importlib
import threading
from pathlib import Path
from typing import TYPE_CHECKING

from arena.config.league import League
from arena.league.run import Options, Run
from arena.store.writer import locked

if TYPE_CHECKING:
    from arena.reports import Summary


def results_folder(league: League, out: Path | None) -> Path:
    return out or Path("results", league.name)


def run_and_report(league: League, folder: Path, options: Options) -> "Summary":
    """Ctrl-C still writes the reports, marked incomplete, and is then raised again."""
    run = Run(league, folder, options)
    with locked(folder):
        # Imported while the bots play, so that Ctrl-C does not have to wait for numpy and scipy.
        importer = threading.Thread(target=_import_reports)
        importer.start()
        try:
            run.play()
            importer.join()
            return _write_reports(folder)
        except KeyboardInterrupt:
            importer.join()
            if run.recorded and _write_reports(folder).complete:
                options.say(f"Interrupted, but every match is played. The reports are in {folder}.")
                raise
            marked = f" The reports in {folder} are marked incomplete." if run.recorded else ""
            options.say(f"Interrupted.{marked} Run the same command again to go on from here.")
            raise


def _import_reports() -> None:
    for module in ("arena.reports.division", "arena.reports.html"):
        importlib.import_module(module)


def _write_reports(folder: Path) -> "Summary":
    from arena.reports import write_reports

    return write_reports(folder)
