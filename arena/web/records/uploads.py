"""Every version that was handed in, the queue, and each contestant's active version."""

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
"""`failed` means that it could not be checked, through no fault of its own."""
_SELECT = """
    SELECT account, name, number, filename, path, received, chosen, status, reason
    FROM uploads JOIN accounts ON id = account
"""


class Upload(NamedTuple):
    account: int
    name: str
    number: int
    filename: str
    """As it was sent, and only for showing."""
    path: Path
    received: float
    chosen: float
    """When it was handed in, or last gone back to. The latest accepted choice is active."""
    status: Status
    reason: str | None

    @property
    def key(self) -> tuple[int, int]:
        return self.account, self.number


class QuotaSpent(Exception):
    def __init__(self, until: float) -> None:
        self.until = until


def active_among(uploads: list[Upload]) -> Upload | None:
    accepted = (upload for upload in uploads if upload.status == "accepted")
    return max(accepted, key=lambda upload: upload.chosen, default=None)


def counted_today(uploads: list[Upload]) -> list[Upload]:
    return [u for u in uploads if u.status != "failed" and u.received > time.time() - DAY]


class Uploads:
    def __init__(self, database: Database, folder: Path) -> None:
        self._database, self._folder = database, folder

    def _where(self, condition: str, *values: object) -> list[Upload]:
        rows = self._database.run(f"{_SELECT} WHERE {condition} ORDER BY number", *values)
        return [Upload._make((*row[:4], self._folder / row[4], *row[5:])) for row in rows]

    def of(self, account: Account) -> list[Upload]:
        """Oldest first."""
        return self._where("account = ?", account.id)

    def by_name(self, *, disqualified_too: bool = False) -> dict[str, list[Upload]]:
        found: dict[str, list[Upload]] = {}
        for upload in self._where("? OR disqualified IS NULL", disqualified_too):
            found.setdefault(upload.name, []).append(upload)
        return found

    def queue(self) -> list[Upload]:
        """Everyone's first waiting upload comes before anyone's second."""
        waiting = self._where("status = 'queued'")
        firsts = {upload.account: upload.number for upload in reversed(waiting)}
        return sorted(waiting, key=lambda u: (u.number - firsts[u.account], u.received))

    def add(self, account: Account, filename: str, file: IO[bytes], quota: int) -> int:
        """Give its number, once the file and its record are both safe on the disk."""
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
                shutil.rmtree(folder, ignore_errors=True)  # from one that was never acknowledged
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
        uploads = self.of(account)
        if len(today := counted_today(uploads)) >= quota:
            raise QuotaSpent(today[-quota].received + DAY)
        return uploads

    def discard_drafts(self) -> None:
        for draft in self._folder.glob(".draft-*"):
            shutil.rmtree(draft, ignore_errors=True)

    def choose(self, upload: Upload) -> None:
        query = "UPDATE uploads SET chosen = ? WHERE (account, number) = (?, ?)"
        self._database.run(query, time.time(), *upload.key)

    def mark(
        self, upload: Upload, status: Status, reason: str | None, report: Report | None = None
    ) -> None:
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
