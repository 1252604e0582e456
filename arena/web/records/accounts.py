"""Contestants' accounts and their sign-in tokens. Only the hashes of tokens are stored."""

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
    """One contestant or team on the site, or the organiser."""

    id: int
    name: str
    disqualified: str | None = None
    """The organiser's reason for disqualifying it, which may be empty. None if it is not."""

    @property
    def is_organiser(self) -> bool:
        return self.id == 0


ORGANISER = Account(0, "Organiser")


def folded(name: str) -> str:
    """Return a name normalised for comparison, ignoring case, spacing and Unicode variants."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def usable_name(typed: str, taken: Iterable[str]) -> str:
    """Return a typed name tidied for display, or raise UsageError if it is invalid or reserved.

    `taken` holds the names of the bots that the config itself enters.
    """
    name = " ".join(unicodedata.normalize("NFC", typed).split())
    if not (name.isprintable() and any(map(str.isalnum, name)) and len(name) <= LONGEST_NAME):
        raise UsageError(
            f"{shorten(name, 70)!r} cannot be a name. Use up to {LONGEST_NAME} visible "
            "characters, with a letter or a digit among them."
        )
    if folded(name) in map(folded, (*house.NAMES, ORGANISER.name)):
        raise UsageError(
            f"{name!r} is reserved for a house bot or the organiser. Choose another name."
        )
    if folded(name) in map(folded, taken):
        raise UsageError(
            f"{name!r} is already an entry in the config's `bots`. "
            "Choose another name, or have the organiser remove that entry."
        )
    return name


def _hash(token: str) -> bytes:
    """Return a token's SHA-256. With 192 random bits, a token needs no slow or salted hash."""
    return hashlib.sha256(token.encode(errors="replace")).digest()


class Accounts:
    """The database's accounts, and the tokens that sign in to them."""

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
        """Create and return a sign-in token. The account's older tokens work unless `replace`."""
        token = secrets.token_hex(24)
        with self._database.transaction():
            if replace:
                self._database.run("DELETE FROM tokens WHERE account = ?", account.id)
            self._database.run("INSERT INTO tokens VALUES (?, ?)", _hash(token), account.id)
        return token

    def disqualify(self, account: Account, reason: str | None) -> None:
        """Disqualify an account for this reason, or reinstate it if `reason` is None."""
        self._database.run("UPDATE accounts SET disqualified = ? WHERE id = ?", reason, account.id)
