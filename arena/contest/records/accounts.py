"""Contestants' accounts and their sign-in tokens. Only the hashes of tokens are stored."""

import hashlib
import re
import secrets
import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import msgspec

from arena import house
from arena.classroom.people import Person
from arena.contest.records.database import Database
from arena.errors import UsageError
from arena.store.records import decode_names, to_json
from arena.text import shorten

LONGEST_NAME = 60
_INVISIBLE = re.compile(
    "[\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e"
    "\u2060-\u206f\u2800\u3164\ufe00-\ufe0f\ufeff\uffa0\U000e0000-\U000e0fff]"
)
"""Matches Unicode's default-ignorable characters and the blank of Braille, which draw nothing."""
_LATIN_TWINS = str.maketrans(
    "асеіјорѕхуАВСЕНІЈКМОРЅТХοΑΒΕΗΙΚΜΝΟΡΤΧΥΖ",  # noqa: RUF001 (Cyrillic, and then Greek)
    "aceijopsxyABCEHIJKMOPSTXoABEHIKMNOPTXYZ",
)
_ADOPTED = "adopted entries"
DISQUALIFIED = "(SELECT reason FROM rulings WHERE rulings.account = id ORDER BY round DESC LIMIT 1)"
"""SQL for why the account in a row of `accounts` is disqualified now. It is NULL if it is not."""


class Account(NamedTuple):
    """One contestant or team on the site, or the organiser."""

    id: int
    name: str
    disqualified: str | None = None
    """The organiser's reason for disqualifying it, which may be empty. None if it is not."""
    relinks: int = 0
    """How many times its links have been replaced."""

    @property
    def is_organiser(self) -> bool:
        return self.id == 0


ORGANISER = Account(0, "Organiser")


def folded(name: str) -> str:
    """Return a name normalised for comparison, ignoring case, spacing and Unicode variants."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def _looks(name: str) -> str:
    """Return a form that names share if they differ only in ways that nobody can see."""
    visible = _INVISIBLE.sub("", unicodedata.normalize("NFKD", name))
    return folded(visible.translate(_LATIN_TWINS))


def usable_name(typed: str, taken: Iterable[str]) -> str:
    """Return a typed name tidied for display, or raise UsageError if it is invalid or reserved.

    `taken` holds the names of the bots that the config itself enters.
    """
    name = " ".join(unicodedata.normalize("NFC", typed).split())
    if not (
        name.isprintable() and any(map(str.isalnum, _looks(name))) and len(name) <= LONGEST_NAME
    ):
        raise UsageError(
            f"{shorten(name, 70)!r} cannot be a name. Use up to {LONGEST_NAME} visible "
            "characters, with a letter or a digit among them."
        )
    if _looks(name) in map(_looks, (*house.NAMES, ORGANISER.name)):
        raise UsageError(
            f"{name!r} is reserved for a house bot or the organiser. Choose another name."
        )
    if _looks(name) in map(_looks, taken):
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
        query = f"SELECT id, name, {DISQUALIFIED}, relinks FROM accounts "
        query += f"WHERE folded NOT NULL AND {condition} ORDER BY folded"
        return list(map(Account._make, self._database.run(query, *values)))

    def contestants(self) -> list[Account]:
        return self._where("id > 0")

    def contestant(self, id: int) -> Account | None:
        """Return the contestant with this id, or None. An id too large for SQLite has none."""
        return next(iter(self._where("id = ?", id)), None) if 0 < id < 1 << 63 else None

    def named(self, name: str) -> Account | None:
        return next(iter(self._where("folded = ?", folded(name))), None)

    def resembling(self, name: str) -> Account | None:
        """Return the contestant who has this name, or one that looks just like it."""
        looks = _looks(name)
        return self.named(name) or next(
            (each for each in self.contestants() if _looks(each.name) == looks), None
        )

    def with_token(self, token: str) -> Account | None:
        found = self._where("id = (SELECT account FROM tokens WHERE hash = ?)", _hash(token))
        return next(iter(found), None)

    def add(self, name: str) -> Account:
        query = "INSERT INTO accounts (name, folded) VALUES (?, ?)"
        with self._database.transaction():
            self._database.run(query, name, folded(name))
            return self._where("folded = ?", folded(name))[0]

    def new_token(self, account: Account, *, replace: bool = False, token: str = "") -> str:
        """Store and return a sign-in token, by default a random one.

        The account's older tokens work unless `replace`.
        """
        token = token or secrets.token_hex(24)
        with self._database.transaction():
            if replace:
                self._database.run("DELETE FROM tokens WHERE account = ?", account.id)
                self._update(account, "relinks = relinks + 1")
            self._database.run("INSERT INTO tokens VALUES (?, ?)", _hash(token), account.id)
        return token

    def _update(self, account: Account, change: str, *values: object) -> None:
        self._database.run(f"UPDATE accounts SET {change} WHERE id = ?", *values, account.id)

    def rename(self, account: Account, name: str) -> None:
        self._update(account, "name = ?, folded = ?", name, folded(name))

    def remove(self, account: Account) -> None:
        """End an account, with its links and extensions, and free its name."""
        for table in ("tokens", "extensions"):
            self._database.run(f"DELETE FROM {table} WHERE account = ?", account.id)
        self._update(account, "folded = NULL, people = NULL")

    def people(self) -> dict[int, tuple[Person, ...]]:
        """Return the people behind each account that has a record of them, by its id."""
        rows = self._database.run("SELECT id, people FROM accounts WHERE people NOT NULL")
        return {id: msgspec.json.decode(text, type=tuple[Person, ...]) for id, text in rows}

    def set_people(self, account: Account, people: Sequence[Person]) -> None:
        self._update(account, "people = ?", to_json(people))

    def adopted(self) -> list[str]:
        """Return the names of the config's imported entries that have become accounts' versions."""
        return list(decode_names(self._database.setting(_ADOPTED) or "[]"))

    def adopt(self, entry: str) -> None:
        """Record that one of the config's imported entries has become an account's version."""
        self._database.set(_ADOPTED, to_json([*self.adopted(), entry]))

    def disqualify(self, account: Account, reason: str | None, round: int) -> None:
        """Disqualify an account from this round on, or with no `reason` reinstate it."""
        run = self._database.run
        run("DELETE FROM rulings WHERE account = ? AND round >= ?", account.id, round)
        run("INSERT INTO rulings VALUES (?, ?, ?)", account.id, round, reason)

    def rulings(self, round: int) -> dict[int, str | None]:
        """Return why each account is disqualified in a round, by id. None means reinstated."""
        query = "SELECT account, reason FROM rulings WHERE round <= ? ORDER BY round"
        return dict(self._database.run(query, round))

    def disqualified_in(self, rounds: int) -> dict[int, list[int]]:
        """Return in which of the first `rounds` each account is disqualified, by its id."""
        found: dict[int, list[int]] = {}
        for round in range(1, rounds + 1):
            for id in (id for id, why in self.rulings(round).items() if why is not None):
                found.setdefault(id, []).append(round)
        return found

    def absent(self) -> frozenset[int]:
        """Return the ids of the accounts that are removed, or disqualified now."""
        query = f"SELECT id FROM accounts WHERE folded IS NULL OR {DISQUALIFIED} NOT NULL"
        return frozenset(id for (id,) in self._database.run(query))
