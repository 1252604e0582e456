"""Inviting contestants, each with a personal link."""

from collections.abc import Iterable
from typing import NamedTuple

from arena.config.league import League
from arena.errors import UsageError
from arena.reports.data import spreadsheet
from arena.submissions.students import read_roster
from arena.web.records import Records
from arena.web.records.accounts import Account, folded, usable_name
from arena.web.urls import link

URL_SETTING = "url"


class Invitation(NamedTuple):
    name: str
    token: str
    link: str


def roster_names(league: League) -> list[str]:
    """Each student's alias, or else their name."""
    if league.roster is None:
        raise UsageError("Give some names, or add a `roster` to the config.")
    students, lines = read_roster(league.roster.path), dict[str, int]()
    for student in students:
        first = lines.setdefault(folded(student.alias or student.name), student.line)
        if first != student.line:
            raise UsageError(
                f"{league.roster.path}:{student.line}: {student.name} would play under the same "
                f"name as line {first}. Give one of them an `alias`."
            )
    return [student.alias or student.name for student in students]


def invite(
    records: Records, names: Iterable[str], taken: Iterable[str], url: str, *, replace: bool = False
) -> list[Invitation]:
    """All of them, or none. A name that is known gets one more link to the same entry."""
    taken = list(taken)
    usable = {folded(name): usable_name(name, taken) for name in names}
    with records.database.transaction():
        accounts = (records.accounts.named(n) or records.accounts.add(n) for n in usable.values())
        return [invitation(records, account, url, replace=replace) for account in accounts]


def invitation(records: Records, account: Account, url: str, *, replace: bool) -> Invitation:
    with records.database.transaction():
        token = records.accounts.new_token(account, replace=replace)
        records.database.note(
            f"{'Replaced the links of' if replace else 'Invited'} {account.name}."
        )
    return Invitation(account.name, token, link(url, token))


def as_csv(invitations: Iterable[Invitation]) -> str:
    return spreadsheet(Invitation._fields, invitations)
