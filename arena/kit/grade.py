"""Grading one entry by a league's config, without storing its matches."""

import secrets
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from arena.config.league import League
from arena.errors import ArenaError, UsageError
from arena.hosting.pool import Conditions
from arena.kit.check.loading import temporary_submissions
from arena.kit.check.setting import entries_here, find_in
from arena.league.admission import admit
from arena.league.grading import check_examiners, grades_due, house_examiners
from arena.league.inputs import RunInputs
from arena.league.progress import progress_bar
from arena.league.protection import choose_confinement
from arena.league.qualifying import Qualifying
from arena.plugins.entrant import Exclusion
from arena.reports.marks import Mark, out_of, rounded, task, why
from arena.runner.executors import open_executor
from arena.runner.workers import all_cores
from arena.store.students import Enrolment
from arena.store.writer import in_memory_store
from arena.submissions import Field, Rejected
from arena.text import printable

_MOST_WORKERS = 2  # an autograder's container may see many cores, and have little memory
_OTHER_DICE = (
    "The league's seed is secret, so these matches had other dice. A result near a boundary may "
    "differ from the league's."
)


def grade(use: str, league: League, say: Callable[[str], None]) -> Mark:
    """Qualify and grade one entry just as a run of the league would, and return its mark."""
    if not league.grades:
        raise UsageError(f"{league.path} has no `grades`. Ask the organiser for the config.")
    conditions = Conditions(league.limits, choose_confinement(league.sandbox, say))
    seed = secrets.token_hex(16) if league.seed is None else league.seed
    with (
        temporary_submissions() as submissions,
        in_memory_store() as store,
        open_executor(submissions, min(all_cores(), _MOST_WORKERS)) as executor,
    ):
        name, field = _field(use, league, submissions)
        bots = field.entrants + house_examiners(league, field, submissions, ())
        qualifying = Qualifying(league, submissions, conditions, None)
        tried = {result.bot: result for result in qualifying.qualify(bots, None, executor)}
        check_examiners(league, tried)
        failure = tried[name].failure if name in tried else None
        if failure and failure.kind == "toolchain":  # no points would be the wrong answer
            raise ArenaError(f"{name} cannot be graded here. {failure.private}")
        inputs = RunInputs(seed, False, conditions, store.add_versions(bots))
        run = admit(league.divisions, field, tried).manifest(league, inputs)
        with progress_bar("Grading", "grades", len(league.grades)) as bar:
            for each in grades_due(league.grades, [name], store, run, tried, executor):
                run = msgspec.structs.replace(run, grades=(*run.grades, each))
                bar.update()
    return Mark(run, Enrolment("", name, name, remark=_OTHER_DICE * (league.seed is None)))


def _field(use: str, league: League, submissions: Path) -> tuple[str, Field]:
    """Return the entry's name, and a field of it and of the config's bots that grades name."""
    here, examiners = entries_here(league, submissions), {each.beats for each in league.grades}
    field = here.without({*here.names} - examiners)
    try:
        bot, _ = find_in(here, use, league, submissions)
    except Rejected as rejected:
        out = Exclusion(rejected.bot, None, rejected.reason)
        return out.bot, replace(field, excluded=(*field.excluded, out))
    if bot.name in field.names:
        bot = msgspec.structs.replace(bot, name=f"your {bot.name}")
    return bot.name, replace(field, entrants=(*field.entrants, bot))


def results_json(mark: Mark) -> dict[str, Any]:
    """Return a mark as Gradescope's results.json. An undecided grade counts for no points there."""
    run, tests = mark.run, []
    for name, points in mark.earned.items():
        undecided = "Undecided, so the organiser will decide it. " * (points is None)
        given = mark.grades[name]
        tests.append(
            {
                "name": name,
                "score": float(rounded(points or 0)),
                "max_score": run.worth(name).points,
                "status": "passed" if points == run.worth(name).points else "failed",
                "output": f"{task(given, run)}: {undecided}{why(given, run)}",
            }
        )
    output = [f"{out_of(mark.subtotal, run.full_marks)} points. {mark.student.remark}".strip()]
    output += [out.reason for out in run.excluded if out.bot == mark.student.bot]
    return {
        "score": float(rounded(mark.subtotal)),
        "output": printable("\n\n".join(output), lines=True),
        "output_format": "text",  # so that a bot's error is not shown as HTML
        "test_output_format": "text",
        "tests": tests,
        "leaderboard": [
            {"name": f"{name} (% won)", "value": float(rounded(100 * (each.share or 0)))}
            for name, each in mark.grades.items()
            if run.worth(name).shares
        ],
    }
