"""Writing the marks and the feedback that a teacher uploads to the course site."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from arena.classroom import filling, returning
from arena.classroom.adjustments import adjusted, read_adjustments
from arena.classroom.gradebook import write_gradebook
from arena.classroom.register import roster_of
from arena.classroom.roster import Roster
from arena.classroom.sheets import number_in
from arena.config.league import League
from arena.config.reader import league_of
from arena.contest.opening import visit_contest
from arena.contest.running import students_in
from arena.contest.setup import SiteSetup, is_kept_by_a_site, is_served
from arena.errors import UsageError
from arena.files.writing import write_text
from arena.reports import Summary, summarise
from arena.reports.data import spreadsheet
from arena.reports.files import reports_folder, students_of
from arena.reports.marks import Mark, rounded
from arena.store.archive import Archive, open_archive
from arena.store.database import STORE_NAME
from arena.store.students import Enrolment, write_students
from arena.store.writer import locked
from arena.submissions import gather
from arena.text import counted, listing, shorten

MARKS_NAME, GRADES_NAME, FEEDBACK_NAME = "marks", "grades.csv", "feedback.zip"
_Say = Callable[[str], None]


class Graded(NamedTuple):
    """One run's results, with its students as they are to be marked."""

    archive: Archive
    summary: Summary
    students: Sequence[Enrolment]
    round: str | None


class Outcome(NamedTuple):
    """What `write_marks` wrote."""

    site: str | None
    """The course site that takes grades.csv, or None if it is a plain table."""
    out_of: float
    marks: list[Mark]
    feedback_site: str | None
    """The course site that takes feedback.zip, or None if it holds pages to hand out."""
    without_feedback: list[str]
    round: str | None


def write_marks(
    league: League, folder: Path, round: str | None, column: str | None, say: _Say
) -> Outcome:
    """Write grades.csv and feedback.zip for a league's latest run, or for a round."""
    if is_kept_by_a_site(folder):
        raise UsageError(
            f"{folder} is part of a contest. Give the contest's own folder, and --round."
        )
    roster = roster_of(league)
    if is_served(folder):
        opened = _open_site_round(league, folder, round, say)
    else:
        opened = _open_league_run(league, roster, folder, round, say)
    with opened as (archive, summary, students, round):
        run = archive.manifest
        if not run.full_marks:
            raise UsageError(f"The run in {folder} has no points. Add `grades`, and play again.")
        form = filling.form_for(roster, column, run.full_marks) if roster else None
        if column and not form:
            say("--column is not used, since the roster is not a course site's own file.")
        if form and isinstance(form.target, str):
            say(f"The roster has no assignment, so the marks go in a new column, {form.target!r}.")
        _warn_of_other_rounds(league, round, [each.name for each in archive.rounds()], say)
        marked = _by_roster(roster, students)
        if roster and form:
            marked = _sparing_the_sites_marks(roster, form, marked)
        marks = [Mark(run, row) for _, row in marked]
        # A page for a student whose entry is in doubt would wrongly tell them that they have none.
        sure = [m for m, mark in zip(marked, marks, strict=True) if m[1].bot or not mark.doubt]
        site, files = _feedback_files(form, roster, sure)
        say("The coach is reviewing each student's matches.")
        returning.write_zip(folder / MARKS_NAME / FEEDBACK_NAME, files, archive, summary)
    if roster and form:
        pairs = zip(roster, marks, strict=True)
        shares = {s.line: m.points / run.full_marks for s, m in pairs if m.points is not None}
        text = filling.filled(roster, form, shares)
        _warn_of_the_sites_marks(roster, form, shares, say)
    else:
        rows = ((mark.student.id, mark.student.name, mark.cell) for mark in marks)
        text = spreadsheet(("id", "name", "points"), rows)
    write_text(folder / MARKS_NAME / GRADES_NAME, text, private=True)
    reached = {id(reader) for file in files for reader in file.readers}
    unreached = [row.name for _, row in marked if id(row) not in reached]
    out_of = form.most if form else run.full_marks
    return Outcome(form.site if form else None, out_of, marks, site, unreached, round)


@contextmanager
def _open_league_run(
    league: League, roster: Roster | None, folder: Path, round: str | None, say: _Say
) -> Iterator[Graded]:
    """Yield the results and the students to mark, from a league's latest run or a saved round.

    This also rewrites the run's gradebook with today's adjustments. A saved round keeps the entries
    and the lateness that it had, while the latest run follows the roster.
    """
    if not (folder / STORE_NAME).exists():
        raise UsageError(
            f"There are no results in {folder}. First play the league with `arena run`. If you "
            "have, run this command from the same folder as that, with the same --out."
        )
    with open_archive(folder, round) as archive, locked(folder):
        run, last = archive.manifest, archive.history[-1:]
        name = next((each.name for each in last if each.run == archive.run_number), None)
        if not run.finished:
            raise UsageError(f"The run in {folder} was interrupted. Finish it with `arena run`.")
        if round is None:
            students = _latest_students(league, roster, archive, name, say)
        elif students := students_of(archive):
            students = adjusted(students, roster or (), league, name, run.full_marks)
        if students is not None:
            write_students(reports_folder(archive), students)
        write_gradebook(archive, summary := summarise(archive))
        students = students or [Enrolment.of_entry(bot) for bot in run.contestants()]
        yield Graded(archive, summary, students, name)


def _latest_students(
    league: League, roster: Roster | None, archive: Archive, round: str | None, say: _Say
) -> list[Enrolment] | None:
    """Return the latest run's students. Raise UsageError if that run is out of date."""
    run, field = archive.manifest, gather(league, archive.submissions)

    def scheme(config: League) -> object:
        grades = [(g.name, g.division, g.beats, g.max_deals, g.worth) for g in config.grades]
        return grades, config.late

    now, then = (
        {each.name: each.fingerprint for each in entrants if each.plugin.kind != "house"}
        for entrants in (field.entrants, run.entrants)
    )
    names = {*now, *(out.bot for out in field.excluded)}
    changed = "The entries have" if (now, names) != (then, {*run.contestants()}) else ""
    if scheme(league) != scheme(league_of(league.path, run.config_text.encode())):
        changed = "The config's `grades` or `late` have"
    if changed:
        kept = (
            f" Give new work a new round's name, since `--round {round}` there would replace that "
            f"round. For the marks of {round} as it was played, add --round {round} here."
        )
        raise UsageError(
            f"{changed} changed since the last run, so first use `arena run`.{kept * bool(round)}"
        )
    return students_in(league, roster, field, round, say)


@contextmanager
def _open_site_round(league: League, folder: Path, name: str | None, say: _Say) -> Iterator[Graded]:
    """Yield the results and the students to mark, from a round of a served contest.

    The results are the round's latest edition. With no `name`, it is the last round that has one.
    """
    contest = visit_contest(SiteSetup(league, folder), say)
    rounds, editions = contest.records.rounds.now(), contest.records.editions
    played = [each for each in rounds if editions.latest(each)]
    round = rounds.named(name) if name is not None else played[-1] if played else rounds.current
    if not (edition := editions.latest(round)):
        raise UsageError(
            f"The final of {round.name} has not been played, so there are no marks yet. "
            "`arena serve` plays it after the deadline."
        )
    if editions.due(round):
        raise UsageError(
            f"A correction of {round.name} is still to be played. Let `arena serve` run."
        )
    if edition.published is None:
        say(f"The results of {round.name} are held back, and the feedback would give them away.")
    results = contest.results.edition(edition)
    students = contest.people.marked(round, results.board)
    contest.people.write_gradebooks()
    with results.archive() as archive:
        yield Graded(archive, results.board.summary, students, round.name)


def _by_roster(roster: Roster | None, students: Sequence[Enrolment]) -> returning.Marked:
    """Return the students to mark in the roster's order, each with what the run knows of them.

    A student who was not on the roster when the run was played gets a mark that is in doubt.
    """
    if roster is None:
        return [(None, row) for row in students]
    rows = {(row.id, row.name): row for row in students}
    doubt = "This round was played with no such id and name on the roster. Use that round's roster."
    stranger = Enrolment("", "", None, doubt=doubt)
    return [
        (s, rows.get((s.id, s.name)) or replace(stranger, id=s.id, name=s.name)) for s in roster
    ]


def _sparing_the_sites_marks(
    roster: Roster, form: filling.Form, marked: returning.Marked
) -> returning.Marked:
    """Put a mark in doubt if the site excuses the student, or has marked one who has no entry."""
    there, rows = filling.in_the_site(roster, form), []
    for student, (_, row) in zip(roster, marked, strict=True):
        cell = there.get(student.line, "0")
        if cell.upper() == "EX":
            row = replace(row, doubt=f"{form.site} has them as excused.")
        elif row.bot is None and number_in(cell):
            row = replace(row, doubt=row.doubt or f"They have no entry, but a mark in {form.site}.")
        rows.append((student, row))
    return rows


def _warn_of_the_sites_marks(
    roster: Roster, form: filling.Form, shares: Mapping[int, float], say: _Say
) -> None:
    """Say which marks the upload would change, and which Moodle will not take."""
    there, locked_lines = filling.in_the_site(roster, form), filling.locked_lines(roster)
    given = [student for student in roster if student.line in shares]
    replaceable = there.keys() - locked_lines
    changed = [
        each.name
        for each in given
        if each.line in replaceable
        and number_in(there[each.line]) != float(rounded(shares[each.line] * form.most))
    ]
    if changed:
        say(f"The upload replaces marks that {form.site} has for {shorten(listing(changed), 300)}.")
    if skipped := [each.name for each in given if each.line in locked_lines]:
        say(f"Moodle will skip {shorten(listing(skipped), 300)}, until you unlock their grades.")


def _feedback_files(
    form: filling.Form | None, roster: Roster | None, marked: returning.Marked
) -> tuple[str | None, list[returning.FeedbackFile]]:
    """Return the site that can take the feedback, or None, and the files to pack."""
    files: list[returning.FeedbackFile] = []
    if form and roster and form.site == "Moodle":
        files += returning.for_moodle(marked, by_group=roster.has("group"))
    elif form and form.site == "Canvas":
        files += returning.for_canvas(marked)
    return (form.site, files) if form and files else (None, [*returning.as_pages(marked)])


def _warn_of_other_rounds(league: League, round: str | None, known: list[str], say: _Say) -> None:
    """Point out adjustments for a round that has not been played, whose name may be mistyped."""
    names = [round or "", "", *known, *(each.name for each in league.contest.rounds)]
    folded = set(map(str.casefold, names))
    if odd := [row.round for row in read_adjustments(league) if row.round.casefold() not in folded]:
        which = shorten(listing(map(repr, dict.fromkeys(odd)), "or"), 200)
        say(f"Left out {counted(len(odd), 'adjustment')}, since there is no round {which} yet.")
