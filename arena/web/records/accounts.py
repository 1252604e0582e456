"""Contestants and their tokens, of which only hashes are kept."""

import hashlib
import secrets
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from arena import house
from arena.errors import UsageError
from arena.text import shorten
from arena.web.records.database import Database

LONGEST_NAME = 60
_COLUMNS = "id, name, disqualified"


class Account(NamedTuple):
    id: int
    name: str
    disqualified: str | None = None
    """The organiser's reason, which may be empty."""

    @property
    def is_organiser(self) -> bool:
        return self.id == 0


ORGANISER = Account(0, "Organiser")


def folded(name: str) -> str:
    """Equal for names that differ only in case, spacing or the form of their letters."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def usable_name(typed: str, taken: Iterable[str]) -> str:
    """The name as it will be shown. `taken` are the names of the config's own bots."""
    name = " ".join(unicodedata.normalize("NFC", typed).split())
    if not (name.isprintable() and any(map(str.isalnum, name)) and len(name) <= LONGEST_NAME):
        raise UsageError(
            f"{shorten(name, 70)!r} cannot be a name. Use up to {LONGEST_NAME} visible "
            "characters, with a letter or a digit among them."
        )
    if folded(name) in map(folded, (*taken, *house.NAMES, ORGANISER.name)):
        raise UsageError(f"The name {name!r} belongs to the organiser's side. Choose another.")
    return name


def _hash(token: str) -> bytes:
    """A token is 192 random bits, so a slow or salted hash would add nothing."""
    return hashlib.sha256(token.encode(errors="replace")).digest()


class Accounts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def _where(self, condition: str, *values: object) -> list[Account]:
        query = f"SELECT {_COLUMNS} FROM accounts WHERE {condition} ORDER BY folded"
        return list(map(Account._make, self._database.run(query, *values)))

    def contestants(self) -> list[Account]:
        return self._where("id > 0")

    def contestant(self, id: int) -> Account | None:
        return next(iter(self._where("id > 0 AND id = ?", id)), None)

    def named(self, name: str) -> Account | None:
        return next(iter(self._where("folded = ?", folded(name))), None)

    def with_token(self, token: str) -> Account | None:
        found = self._where("id = (SELECT account FROM tokens WHERE hash = ?)", _hash(token))
        return next(iter(found), None)

    def add(self, name: str) -> Account:
        query = "INSERT INTO accounts (name, folded) VALUES (?, ?)"
        with self._database.transaction():
            self._database.run(query, name, folded(name))
            return self._where("folded = ?", folded(name))[0]

    def new_token(self, account: Account, *, replace: bool = False) -> str:
        """Its earlier tokens go on working, unless they are replaced."""
        token = secrets.token_hex(24)
        with self._database.transaction():
            if replace:
                self._database.run("DELETE FROM tokens WHERE account = ?", account.id)
            self._database.run("INSERT INTO tokens VALUES (?, ?)", _hash(token), account.id)
        return token

    def disqualify(self, account: Account, reason: str | None) -> None:
        """None reinstates it."""
        self._database.run("UPDATE accounts SET disqualified = ? WHERE id = ?", reason, account.id)
