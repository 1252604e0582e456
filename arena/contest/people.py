"""Who is behind each of a contest's accounts, and the gradebooks that follow from that."""

import contextlib
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import compress

from msgspec.structs import replace

from arena.classroom.adjustments import adjusted, read_adjustments
from arena.classroom.enrolling import NOTHING_NEW, enrolments
from arena.classroom.gradebook import gradebook, save_gradebook
from arena.classroom.people import labelled, with_namesakes
from arena.classroom.register import Entry, Register, roster_of
from arena.classroom.roster import Student
from arena.config.league import LateChoice
from arena.contest.board import Board
from arena.contest.records import Records
from arena.contest.records.accounts import Account, folded
from arena.contest.records.rounds import Round
from arena.contest.results import Results, ResultsReader
from arena.contest.setup import SiteSetup
from arena.errors import ArenaError
from arena.match.seeds import hashed
from arena.store.records import to_json
from arena.store.students import Enrolment, write_students


class People:
    """A contest's register, in which each account is an entry, and its gradebooks."""

    def __init__(self, setup: SiteSetup, records: Records, results: ResultsReader) -> None:
        self._setup, self._records, self._results = setup, records, results
        self._register = lru_cache(1)(_make_register)
        self._read = lru_cache(1)(self._read_roster)

    def register(self) -> Register:
        """Return the register as it stands. Raise UsageError if the roster cannot be read."""
        accounts = self._records.accounts
        recorded = accounts.people()
        entries = tuple(
            Entry(each.name, recorded.get(each.id), (labelled(each.name),), is_an_account=True)
            for each in sorted(accounts.contestants())
        )
        return self._register(entries, self._roster()[0])

    def _roster(self) -> tuple[tuple[Student, ...], set[Student]]:
        """Return the roster as its file now stands, and its students who have namesakes."""
        named = self._setup.league.roster
        return self._read(named and named.path.is_file() and named.path.stat().st_mtime_ns)

    def _read_roster(self, stamp: object) -> tuple[tuple[Student, ...], set[Student]]:
        roster = tuple(roster_of(self._setup.league) or ())
        return roster, set(compress(roster, with_namesakes(roster)))

    def record(self, account: Account, members: Sequence[Student]) -> None:
        """Record that exactly these students of the roster are behind an account."""
        people = [student.lasting(has_namesake=student in self._roster()[1]) for student in members]
        self._records.accounts.set_people(account, people)

    def keep_matches(self) -> None:
        """Record the match of each account that has uploaded, and is matched only by its name.

        Otherwise a later account with a more exact name would take over its student's grades.
        """
        accounts = self._records.accounts
        with contextlib.suppress(ArenaError):  # with no roster to read, nothing is matched
            members, recorded = self.register().members, accounts.people()
            for account in accounts.contestants():
                is_by_name = account.id not in recorded and account.name in members
                if is_by_name and self._records.uploads.of(account):
                    self.record(account, members[account.name])

    def students(self, round: Round, names: Mapping[str, int]) -> list[Enrolment]:
        """Return a row for each student, and then for each account that is no student's.

        `names` gives the account of each bot in the round's results, by the name that it has there.
        """
        register, records = self.register(), self._records
        accounts = {each.name: each.id for each in records.accounts.contestants()}
        playing = {id: name for name, id in names.items()}
        handed_in = {uploads[0].account: uploads for uploads in records.editions.handed_in(round)}
        rulings = records.accounts.rulings(round.position)
        opened = (round.position > 1 and records.rounds.now()[round.position - 2].cutoff) or 0

        def in_results(row: Enrolment) -> Enrolment:
            if row.bot is None:
                return row
            id, row = accounts[row.bot], replace(row, unclear=False)
            if id in playing:  # the site takes no late work, unless the organiser allows it
                is_new = any(each.received > opened for each in handed_in.get(id, ()))
                return replace(
                    row, bot=playing[id], late_days=0, remark="" if is_new else NOTHING_NEW
                )
            if row.bot in names:  # another account played under this name
                row = replace(row, bot=f"{row.bot} (account {id})")
            if (why := rulings.get(id)) is not None:
                return replace(row, absence=f"Disqualified by the organiser. {why}".strip())
            if any(each.status in ("accepted", "queued") for each in handed_in.get(id, ())):
                return replace(row, absence="It is not in these results yet.", unclear=True)
            return replace(row, absence=handed_in[id][0].reason or "") if id in handed_in else row

        strays = (Enrolment.of_entry(name) for name in sorted(register.strays, key=folded))
        idle = [name for name, id in accounts.items() if id not in playing]
        return [in_results(row) for row in (*enrolments(register, LateChoice(), idle), *strays)]

    def marked(self, round: Round, board: Board) -> list[Enrolment]:
        """Return the `students` of a round's results, with the adjustments as they now stand."""
        run, league = board.manifest, self._setup.league
        names = {bot: board.accounts[bot] for bot in board.accounts.keys() & run.contestants()}
        students = self.students(round, names)
        return adjusted(students, self._roster()[0], league, round.name, run.full_marks)

    def gradebook(self, round: Round, results: Results) -> str:
        """Return a round's gradebook as CSV text. From the ladder's results, it has no grades."""
        board, grades = results.board, self._setup.league.grades
        run = board.manifest
        if board.kind == "ladder":  # which may be frozen from before the config had these grades
            run = replace(run, grade_names=tuple(grade.name for grade in grades))
        return gradebook(run, board.summary, self.marked(round, board))

    def write_gradebooks(self) -> None:
        """Bring each round's gradebook.csv up to date with the register and its latest edition.

        A roster or an adjustments file that cannot be read leaves them as they are. Downloading a
        gradebook then shows the mistake.
        """
        records = self._records
        # The transaction stops the server and the engine from writing them out of order.
        with records.database.transaction(), contextlib.suppress(ArenaError):
            adjustments = read_adjustments(self._setup.league)
            for round in records.rounds.now():
                if edition := records.editions.latest(round):
                    names = {name: id for id, (name, _) in edition.entries.items()}
                    students = self.students(round, names)
                    folder = self._setup.gradebook_folder(round.position)
                    setting = f"gradebook of round {round.position}"
                    basis = hashed(edition.made, to_json(students), round.name, adjustments).hex()
                    if basis != records.database.setting(setting):
                        board = self._results.edition(edition).board
                        students = self.marked(round, board)
                        save_gradebook(folder, gradebook(board.manifest, board.summary, students))
                        write_students(folder, students)
                        records.database.set(setting, basis)


def _make_register(entries: Sequence[Entry], roster: Sequence[Student]) -> Register:
    """Match accounts to the roster. A student's exact name wins, and then the first to join."""
    exact = {folded(student.alias or student.name) for student in roster}
    return Register(roster, sorted(entries, key=lambda each: folded(each.name) not in exact))
