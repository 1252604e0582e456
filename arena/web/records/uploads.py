"""The records of uploads: every version handed in, the check queue, and which is active."""

import re
import shutil
import tempfile
import time
from pathlib import Path
from typing import IO, Literal, NamedTuple

import msgspec

from arena.files.writing import atomic_file, sync_folder
from arena.kit.check.report import Report
from arena.text import printable, shorten
from arena.web.records.accounts import Account
from arena.web.records.database import Database

DAY = 86_400
Status = Literal["queued", "accepted", "rejected", "failed"]
"""The state of an upload's check. `failed` means the server could not check it: not its fault."""
_SELECT = """
    SELECT account, name, number, filename, path, received, chosen, status, reason
    FROM uploads JOIN accounts ON id = account
"""


class Upload(NamedTuple):
    """One version of a bot that a contestant uploaded, and the state of its check."""

    account: int
    name: str
    """The contestant's name, which is also the bot's."""
    number: int
    filename: str
    """The file name that the contestant sent. It is only displayed, and never used as a path."""
    path: Path
    received: float
    chosen: float
    """When the version was uploaded, or last made active by its owner.

    Of a contestant's accepted versions, the one chosen most recently is active.
    """
    status: Status
    reason: str | None

    @property
    def key(self) -> tuple[int, int]:
        return self.account, self.number


class QuotaSpent(Exception):
    """A contestant has used all their uploads for 24 hours. `until` is when one is free again."""

    def __init__(self, until: float) -> None:
        self.until = until


def active_among(uploads: list[Upload]) -> Upload | None:
    """Return a contestant's active version: the accepted upload chosen most recently, or None."""
    accepted = (upload for upload in uploads if upload.status == "accepted")
    return max(accepted, key=lambda upload: upload.chosen, default=None)


def counted_today(uploads: list[Upload]) -> list[Upload]:
    """Return the uploads of the last 24 hours that count against the daily quota."""
    return [u for u in uploads if u.status != "failed" and u.received > time.time() - DAY]


class Uploads:
    """The uploaded files on disk, and their records and check reports in the database."""

    def __init__(self, database: Database, folder: Path) -> None:
        self._database, self._folder = database, folder

    def _where(self, condition: str, *values: object) -> list[Upload]:
        rows = self._database.run(f"{_SELECT} WHERE {condition} ORDER BY number", *values)
        return [Upload._make((*row[:4], self._folder / row[4], *row[5:])) for row in rows]

    def of(self, account: Account) -> list[Upload]:
        """Return an account's uploads, oldest first."""
        return self._where("account = ?", account.id)

    def by_name(self, *, disqualified_too: bool = False) -> dict[str, list[Upload]]:
        """Return each contestant's uploads, oldest first, keyed by the contestant's name."""
        found: dict[str, list[Upload]] = {}
        for upload in self._where("? OR disqualified IS NULL", disqualified_too):
            found.setdefault(upload.name, []).append(upload)
        return found

    def queue(self) -> list[Upload]:
        """Return the uploads that await a verdict, with everyone's first before anyone's second."""
        waiting = self._where("status = 'queued'")
        firsts = {upload.account: upload.number for upload in reversed(waiting)}
        return sorted(waiting, key=lambda u: (u.number - firsts[u.account], u.received))

    def add(self, account: Account, filename: str, file: IO[bytes], quota: int) -> int:
        """Save and queue an upload, and return its version number once it is safely on disk.

        Raise QuotaSpent if the account has already made `quota` uploads in the last 24 hours.
        """
        received = time.time()
        filename = shorten(printable(re.split(r"[/\\]", filename)[-1]), 100)
        ending = re.search(r"\.[a-z0-9]{1,10}$", filename.lower())
        name = f"bot{ending[0] if ending else ''}"
        self._within(quota, account)
        self._folder.mkdir(exist_ok=True)
        draft = Path(tempfile.mkdtemp(prefix=".draft-", dir=self._folder))
        try:
            with atomic_file(draft / name, durable=True) as copy:
                shutil.copyfileobj(file, copy)
            with self._database.transaction():
                number = 1 + len(self._within(quota, account))
                folder = self._folder / f"{account.id}-{number}"
                shutil.rmtree(folder, ignore_errors=True)  # left by an interrupted upload
                draft.rename(folder)
                sync_folder(self._folder)
                self._database.run(
                    "INSERT INTO uploads VALUES (?, ?, ?, ?, ?, ?, 'queued', NULL)",
                    *(account.id, number, filename, f"{folder.name}/{name}", received, received),
                )
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        return number

    def _within(self, quota: int, account: Account) -> list[Upload]:
        """Return the account's uploads, or raise QuotaSpent if it has no upload left today."""
        uploads = self.of(account)
        if len(today := counted_today(uploads)) >= quota:
            raise QuotaSpent(today[-quota].received + DAY)
        return uploads

    def discard_drafts(self) -> None:
        """Delete the temporary folders that interrupted uploads have left behind."""
        for draft in self._folder.glob(".draft-*"):
            shutil.rmtree(draft, ignore_errors=True)

    def choose(self, upload: Upload) -> None:
        """Make an accepted upload its contestant's active version."""
        query = "UPDATE uploads SET chosen = ? WHERE (account, number) = (?, ?)"
        self._database.run(query, time.time(), *upload.key)

    def mark(
        self, upload: Upload, status: Status, reason: str | None, report: Report | None = None
    ) -> None:
        """Set an upload's status and reason, and replace or remove its check report."""
        run = self._database.run
        with self._database.transaction():
            query = "UPDATE uploads SET status = ?, reason = ? WHERE (account, number) = (?, ?)"
            run(query, status, reason, *upload.key)
            run("DELETE FROM checks WHERE (account, number) = (?, ?)", *upload.key)
            if report:
                run("INSERT INTO checks VALUES (?, ?, ?)", *upload.key, report.as_json())

    def report(self, upload: Upload) -> Report | None:
        query = "SELECT report FROM checks WHERE (account, number) = (?, ?)"
        rows = self._database.run(query, *upload.key)
        return msgspec.json.decode(rows[0][0], type=Report) if rows else None
