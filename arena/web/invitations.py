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
    """Create a personal link for each name, and an account for each name that is new.

    If any name is unusable, nobody is invited. An existing contestant gets another link to the same
    entry. `taken` holds the names of the config's own bots.
    """
    taken = list(taken)
    usable = {folded(name): usable_name(name, taken) for name in names}
    with records.database.transaction():
        accounts = (records.accounts.named(n) or records.accounts.add(n) for n in usable.values())
        return [invitation(records, account, url, replace=replace) for account in accounts]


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
