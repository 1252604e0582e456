"""Keeping a copy of the first round's latest edition in the contest's own results folder.

That is where `arena run` would leave a league, so scripts and the other commands look there.
"""

import shutil
from pathlib import Path

from arena.classroom.similar import SIMILAR_NAME
from arena.contest.served import Contest
from arena.files.writing import atomic_file
from arena.reports import write_reports
from arena.store.database import STORE_NAME, SUBMISSIONS_NAME, copy_database
from arena.store.writer import locked, open_writer

COPIED_SETTING = "copied to the results folder"
_SHARED = "report.json", "rankings.csv", "report.md", "report.html", "show.html"


def copy_results(source: Path, target: Path, store: str = STORE_NAME) -> None:
    """Copy a league's store, frozen code, logs and reports into another folder."""
    copy_database(source / store, target / STORE_NAME)
    for name in (SUBMISSIONS_NAME, "logs"):
        copy_folder(source / name, target / name)
    for name in (*_SHARED, SIMILAR_NAME):
        if (source / name).is_file():
            with atomic_file(target / name, private=name not in _SHARED) as copy:
                copy.write((source / name).read_bytes())


def copy_folder(source: Path, target: Path) -> None:
    if source.is_dir():
        shutil.copytree(source, target, dirs_exist_ok=True)


def keep_results_folder(contest: Contest) -> None:
    """Make sure that the results folder shows the first round's latest edition, if it has one."""
    if edition := contest.records.editions.latest(contest.records.rounds.now()[0]):
        show_in_results_folder(contest, edition.number, edition.made)


def show_in_results_folder(contest: Contest, number: int, made: float) -> None:
    """Copy one edition of the first round to the results folder, unless it is there.

    If the seed has been revealed since, the copy's reports show it. The edition's stay.
    """
    setup, database = contest.setup, contest.records.database
    round = contest.records.rounds.now()[0]
    if database.setting(COPIED_SETTING) == (mark := copy_mark(made, round.revealed)):
        return
    with locked(setup.folder):
        database.set(COPIED_SETTING, "")  # so that an interrupted copy is made again
        copy_results(setup.edition(1, number), setup.folder)
        if round.revealed and round.secret:
            with open_writer(setup.folder) as store:
                store.set_meta("revealed", round.seed)
            write_reports(setup.folder)
        database.set(COPIED_SETTING, mark)


def copy_mark(made: float, revealed: float | None) -> str:
    """Return the value of COPIED_SETTING that stands for an edition, before or after the reveal."""
    return f"{made} {bool(revealed)}"
