"""The records of uploads: every version handed in, the check queue, and which is active."""

import json
import math
import os
import re
import shutil
import tempfile
import time
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import IO, Literal, NamedTuple

import msgspec

from arena.config.league import BotChoice
from arena.contest.records.accounts import DISQUALIFIED, Account
from arena.contest.records.database import Database
from arena.files.names import folder_name
from arena.files.writing import atomic_file, sync_folder
from arena.kit.check.report import Report
from arena.plugins.languages import BY_SUFFIX
from arena.submissions.files import stem, suffix
from arena.text import counted, printable, shorten

DAY = 86_400
BYTES_A_DAY = 500 << 20
"""An account's allowance of disk: the most that it may upload in any 24 hours."""
Status = Literal["queued", "accepted", "rejected", "failed"]
"""The state of an upload's check. `failed` means the server could not check it: not its fault."""
_SELECT = """
    SELECT account, name, number, filename, path, chosen, size, received, status, reason
    FROM uploads JOIN accounts ON id = account
"""
_ONE = "(account, number) = (?, ?)"


class Upload(NamedTuple):
    """One version of a bot that a contestant uploaded, and the state of its check."""

    account: int
    name: str
    """The contestant's name, which is also the bot's."""
    number: int
    filename: str
    """The file name that the contestant sent. It is not safe to use as a path."""
    path: Path
    chosen: list[float]
    """The times at which the version was handed in, or made active again by its owner."""
    size: int
    received: float
    status: Status
    reason: str | None
    """Why it was rejected or, for an accepted version, why the ladder has excluded it."""

    @property
    def key(self) -> tuple[int, int]:
        return self.account, self.number

    def as_entry(self) -> BotChoice:
        """Return the BotChoice that enters this upload in a league, under its owner's name."""
        return BotChoice(str(self.path.resolve()), "", self.name, handed_in_as=self.filename)


class QuotaSpent(Exception):
    """A contestant has reached a `limit` for 24 hours. `until` is when the upload would fit."""

    def __init__(self, limit: str, until: float) -> None:
        self.limit, self.until = limit, until


def by_preference(uploads: Iterable[Upload], until: float = math.inf) -> list[Upload]:
    """Return the uploads that their owner chose by the time `until`, the latest choice first."""
    choices = sorted((at, u.number, u) for u in uploads for at in u.chosen if at <= until)
    return list({number: upload for _, number, upload in reversed(choices)}.values())


def active_among(uploads: Iterable[Upload]) -> Upload | None:
    """Return a contestant's active version: the accepted upload chosen most recently, or None."""
    return next((each for each in by_preference(uploads) if each.status == "accepted"), None)


def replaced_by(upload: Upload, uploads: Iterable[Upload]) -> Upload | None:
    """Return the contestant's version that was active when `upload` was handed in, or None."""
    earlier = (each for each in uploads if each.number < upload.number)
    return next(
        (u for u in by_preference(earlier, upload.chosen[0]) if u.status == "accepted"), None
    )


def counted_today(uploads: list[Upload]) -> list[Upload]:
    """Return the uploads of the last 24 hours that count against the daily quota."""
    return [u for u in uploads if u.status != "failed" and u.received > time.time() - DAY]


class Uploads:
    """The uploaded files on disk, and their records and check reports in the database."""

    def __init__(self, database: Database, folder: Path) -> None:
        self._database, self._folder = database, folder

    def _where(self, condition: str, *values: object) -> list[Upload]:
        rows = self._database.run(f"{_SELECT} WHERE {condition} ORDER BY number", *values)
        return [
            Upload._make((*row[:4], self._folder / row[4], json.loads(row[5]), *row[6:]))
            for row in rows
        ]

    def of(self, account: Account) -> list[Upload]:
        """Return an account's uploads, oldest first."""
        return self._where("account = ?", account.id)

    def by_name(self, *, disqualified_too: bool = False) -> dict[str, list[Upload]]:
        """Return each contestant's uploads, oldest first, keyed by the contestant's name."""
        found: dict[str, list[Upload]] = {}
        for upload in self._where(f"? OR {DISQUALIFIED} IS NULL", disqualified_too):
            found.setdefault(upload.name, []).append(upload)
        return found

    def active(self) -> dict[str, Upload]:
        """Return the active version of each contestant who has one and is not disqualified."""
        return {u.name: u for each in self.by_name().values() if (u := active_among(each))}

    def queue(self) -> list[Upload]:
        """Return the uploads that await a verdict, in the order in which contestants take turns.

        A contestant who has just had a verdict goes to the back. Once a deadline has passed, each
        one's newest upload comes first, since the final need not wait for the others if it passes.
        """
        run = self._database.run
        waiting = self._where(f"status = 'queued' AND {DISQUALIFIED} IS NULL")
        if run("SELECT 1 FROM rounds WHERE state = 'closed' AND no_final = ''"):
            waiting.reverse()
        last_verdict = dict(run("SELECT account, max(checked) FROM uploads GROUP BY account"))
        ahead, turns = Counter[int](), []
        for upload in waiting:
            since = max(upload.received, last_verdict[upload.account])
            turns.append((ahead[upload.account], since, upload))
            ahead[upload.account] += 1
        return [upload for *_, upload in sorted(turns)]

    def add(
        self, account: Account, filename: str, file: IO[bytes], chosen: float, quota: int | None
    ) -> int:
        """Save and queue an upload, and return its version number once it is safely on disk.

        It counts as handed in at the time `chosen`. Raise QuotaSpent if the account has already
        made `quota` uploads in the last 24 hours, or lacks the allowance. None waives both.
        """
        received, size = time.time(), file.seek(0, os.SEEK_END)
        file.seek(0)
        filename = shorten(printable(re.split(r"[/\\]", filename)[-1]), 100)
        ending = suffix(filename) if re.fullmatch(r"\.[a-z0-9]{1,10}", suffix(filename)) else ""
        # A compiler's errors must name the author's own file.
        name = (folder_name(stem(filename)[:50], "bot") if ending in BY_SUFFIX else "bot") + ending
        check_quota(self.of(account), size, quota)
        self._folder.mkdir(exist_ok=True)
        draft = Path(tempfile.mkdtemp(prefix=".draft-", dir=self._folder))
        try:
            with atomic_file(draft / name, durable=True) as copy:
                shutil.copyfileobj(file, copy)
            with self._database.transaction():
                check_quota(earlier := self.of(account), size, quota)
                number = 1 + len(earlier)
                folder = self._folder / f"{account.id}-{number}"
                shutil.rmtree(folder, ignore_errors=True)  # left by an interrupted upload
                draft.rename(folder)
                sync_folder(self._folder)
                self._database.run(
                    "INSERT INTO uploads VALUES (?, ?, ?, ?, ?, ?, ?, 'queued', NULL, 0)",
                    *(account.id, number, filename, f"{folder.name}/{name}", size, received),
                    json.dumps([chosen]),
                )
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        return number

    def forget(self, account: Account) -> None:
        """Delete the records of an account's uploads. `discard_files` then deletes the files."""
        for table in ("uploads", "checks"):
            self._database.run(f"DELETE FROM {table} WHERE account = ?", account.id)

    def discard_files(self, account: Account | None = None) -> None:
        """Delete a removed account's files, or by default what interrupted uploads left behind."""
        for folder in self._folder.glob(f"{account.id}-*" if account else ".draft-*"):
            shutil.rmtree(folder, ignore_errors=True)

    def choose(self, upload: Upload, at: float) -> None:
        """Make an accepted upload its contestant's active version, as of the time `at`."""
        chosen = json.dumps([*upload.chosen, at])
        self._database.run(f"UPDATE uploads SET chosen = ? WHERE {_ONE}", chosen, *upload.key)

    def mark(
        self, upload: Upload, status: Status, reason: str | None, report: Report | None = None
    ) -> None:
        """Set an upload's status and reason, and replace or remove its check report."""
        run = self._database.run
        with self._database.transaction():
            query = f"UPDATE uploads SET status = ?, reason = ?, checked = ? WHERE {_ONE}"
            run(query, status, reason, time.time(), *upload.key)
            run(f"DELETE FROM checks WHERE {_ONE}", *upload.key)
            if report:
                run("INSERT INTO checks VALUES (?, ?, ?)", *upload.key, report.as_json())

    def note_exclusion(self, upload: Upload, reason: str | None) -> None:
        """Record why the ladder has excluded an accepted upload, or with None that it has not."""
        with self._database.transaction():
            self._database.run(f"UPDATE uploads SET reason = ? WHERE {_ONE}", reason, *upload.key)
            what = f"is excluded. {reason}" if reason else "plays again."
            self._database.note(f"Version {upload.number} of {upload.name} {what}")

    def report(self, upload: Upload) -> Report | None:
        query = f"SELECT report FROM checks WHERE {_ONE}"
        rows = self._database.run(query, *upload.key)
        return msgspec.json.decode(rows[0][0], type=Report) if rows else None


def check_quota(uploads: list[Upload], size: int, quota: int | None) -> None:
    """Raise QuotaSpent if an account with these uploads may not add one of `size` bytes today."""
    if quota is None:
        return
    if len(today := counted_today(uploads)) >= quota:
        raise QuotaSpent(counted(quota, "upload"), today[-quota].received + DAY)
    # An upload that could not be checked still takes room on the disk.
    for upload in reversed([each for each in uploads if each.received > time.time() - DAY]):
        if (size := size + upload.size) > BYTES_A_DAY:
            raise QuotaSpent(f"{BYTES_A_DAY >> 20} MB of uploads", upload.received + DAY)
