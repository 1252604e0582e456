"""Inviting contestants, each with a personal link."""

from collections.abc import Iterable
from typing import NamedTuple

from arena.classroom.register import roster_of
from arena.classroom.roster import Student
from arena.config.league import League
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


def roster_names(league: League) -> list[str]:
    """Return the name that each student on the roster plays under: their alias, or their name.

    Raise UsageError if there is no roster, or if two students would have the same name.
    """
    if league.roster is None:
        raise UsageError("Nobody to invite. List some names, or add a `roster` to the config.")
    students, lines = roster_of(league), dict[str, int]()
    for student in students:
        first = lines.setdefault(folded(student.alias or student.name), student.line)
        if first != student.line:
            raise UsageError(
                f"{league.roster.path}:{student.line}: {student.name} would play under the same "
                f"name as line {first}. Give one of them an `alias`."
            )
    return [student.alias or student.name for student in students]


def invite(
    contest: Contest, names: Iterable[str], url: str, *, replace: bool = False
) -> list[Invitation]:
    """Create a personal link for each name, and an account for each name that is new.

    If any name is unusable, nobody is invited. An existing contestant gets another link to the same
    entry. With no names, the whole roster is invited: a student who has an account, under whatever
    name, gets a link to that.
    """
    records, names = contest.records, list(names)
    with contest.changing():
        if not names:
            register = contest.people.register()
            rows = zip(register.roster, roster_names(contest.league), strict=True)
            names = [register.entry_of.get(s) or _account_for(contest, s, n) for s, n in rows]
        usable = {folded(name): usable_name(name, contest.own_bots) for name in names}
        accounts = (records.accounts.named(n) or records.accounts.add(n) for n in usable.values())
        return [invitation(records, account, url, replace=replace) for account in accounts]


def _account_for(contest: Contest, student: Student, name: str) -> str:
    """Make an account for a student who has none, record that it is theirs, and return its name."""
    accounts, name = contest.records.accounts, usable_name(name, contest.own_bots)
    if accounts.named(name):
        raise UsageError(
            f"The account {name} is not tied to the student of that name, on line {student.line} "
            "of the roster. On the organiser's page, tie it to them, rename it or remove it."
        )
    contest.people.record(accounts.add(name), [student])
    return name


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
