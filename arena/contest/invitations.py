"""Inviting contestants, each with a personal link."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from arena.classroom.register import Register, roster_of
from arena.classroom.roster import Student
from arena.config.league import League
from arena.contest.adopting import adopt, imported_entries
from arena.contest.records import Records
from arena.contest.records.accounts import Account, folded, usable_name
from arena.contest.served import Contest
from arena.contest.urls import link
from arena.errors import UsageError
from arena.reports.data import spreadsheet

URL_SETTING = "url"


class Invitation(NamedTuple):
    """A contestant's name, with a new sign-in token and the personal link that holds it."""

    name: str
    token: str
    link: str


def check_roster(league: League) -> None:
    """Raise UsageError if there is no roster, or two of its accounts would have the same name."""
    if (roster := roster_of(league)) is None:
        raise UsageError("Nobody to invite. List some names, or add a `roster` to the config.")
    firsts: dict[str, Student] = {}
    for student in roster:
        first = firsts.setdefault(folded(_account_name(student)), student)
        if first is not student and not (student.team and student.team == first.team):
            raise UsageError(
                f"{roster.sheet.path}:{student.line}: {student.name} would play under the same "
                f"name as line {first.line}. Give one of them an `alias`."
            )


def _account_name(student: Student) -> str:
    return student.team or student.alias or student.name


def invite(
    contest: Contest, names: Iterable[str], url: str, *, replace: bool = False
) -> list[Invitation]:
    """Create a personal link for each name, and an account for each name that is new.

    If any name is unusable, nobody is invited. An existing contestant gets another link to the same
    entry. With no names, the whole roster is invited: a student who has an account, under whatever
    name, gets a link to that. Each member of a team gets a link of their own to its one account.
    """
    names = list(names)
    if not names:
        check_roster(contest.league)
    with contest.changing():
        finder = _AccountFinder(contest, needs_roster=not names)
        wanted = map(finder.by_name, names) if names else map(finder.of, finder.register.roster)
        asking: dict[Account, list[Student]] = {}
        for account, student in wanted:
            asking.setdefault(account, []).extend([student] if student else [])
        members, made = _readable(contest).members, []
        for account, students in asking.items():
            team = members.get(account.name, [])
            holders = (team if replace else [*dict.fromkeys(students)]) if len(team) > 1 else []
            made += _links_to(contest.records, account, holders, url, replace=replace)
        return made


def replace_links(contest: Contest, account: Account, url: str) -> list[Invitation]:
    """Revoke an account's links, and make a new one for it or for each member of its team."""
    team = _readable(contest).members.get(account.name, [])
    return _links_to(contest.records, account, team if len(team) > 1 else [], url, replace=True)


class _AccountFinder:
    """Finds the account of a student or a name, and makes it if there is none."""

    def __init__(self, contest: Contest, *, needs_roster: bool) -> None:
        self._contest, self._accounts = contest, contest.records.accounts
        self.register = contest.people.register() if needs_roster else _readable(contest)
        self._entry_of = dict(self.register.entry_of)
        self._imported = imported_entries(contest)
        self._files = Register.of_files(
            self.register.roster, self._imported, contest.league.path.parent
        )

    def by_name(self, typed: str) -> tuple[Account, Student | None]:
        """Return the account for a typed name, and the student if it names a member of a team."""
        if account := self._accounts.named(typed):
            return account, None
        students = [s for s in self.register.roster if folded(s.name) == folded(typed)]
        if len(students) == 1 and (students[0].team or students[0] in self._files.entry_of):
            return self.of(students[0])
        entry = next((name for name in self._imported if folded(name) == folded(typed)), None)
        return self._add(entry or typed, self._files.members.get(entry or "", ())), None

    def of(self, student: Student) -> tuple[Account, Student]:
        """Return a student's account, which may be their team's, along with the student."""
        mates = self.register.teams.members.get(student.team, [student])
        names = (self._entry_of[each] for each in (student, *mates) if each in self._entry_of)
        if (name := next(names, None)) and (account := self._accounts.named(name)):
            if student not in self._entry_of:  # they joined the team after it got its account
                self._tie(account, [*(s for s, n in self._entry_of.items() if n == name), student])
            return account, student
        entry = self._files.entry_of.get(student)
        if self._accounts.named(name := entry or _account_name(student)):
            raise UsageError(
                f"The account {name} is not tied to the student of that name, on line "
                f"{student.line} of the roster. On the organiser's page, tie it to them, rename it "
                "or remove it."
            )
        members = self._files.members[entry] if entry else mates
        return self._add(name, [each for each in members if each not in self._entry_of]), student

    def _add(self, name: str, members: Sequence[Student]) -> Account:
        """Make an account for these students, and hand in the imported entry of its name."""
        taken = (
            each for each in self._contest.own_bots if each != name or name not in self._imported
        )
        account = self._accounts.add(usable_name(name, taken))
        if members:
            self._tie(account, members)
        if name in self._imported:
            adopt(self._contest, account, name)
        return account

    def _tie(self, account: Account, members: Sequence[Student]) -> None:
        self._contest.people.record(account, members)
        self._entry_of |= dict.fromkeys(members, account.name)


def _readable(contest: Contest) -> Register:
    """Return the contest's register, or an empty one if the roster has a mistake just now."""
    try:
        return contest.people.register()
    except UsageError:
        return Register((), ())


def _links_to(
    records: Records, account: Account, holders: Sequence[Student], url: str, *, replace: bool
) -> list[Invitation]:
    """Create a link to one account under each holder's name, or with none under the account's."""
    names = [each.name for each in holders] or [account.name]
    return [
        invitation(records, account, url, replace=replace and not at)._replace(name=name)
        for at, name in enumerate(names)
    ]


def invitation(records: Records, account: Account, url: str, *, replace: bool) -> Invitation:
    """Create a new link for an account and log that. With `replace`, revoke its older links."""
    with records.database.transaction():
        token = records.accounts.new_token(account, replace=replace)
        records.database.note(
            f"{'Replaced the links of' if replace else 'Invited'} {account.name}."
        )
    return Invitation(account.name, token, link(url, token))


def as_csv(invitations: Iterable[Invitation]) -> str:
    return spreadsheet(Invitation._fields, invitations)
