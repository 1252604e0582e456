"""Taking an upload and telling how it stands, for the form and the API alike."""

import math
import os
import time
from dataclasses import dataclass

from flask import abort, request
from werkzeug.exceptions import TooManyRequests

from arena.submissions.files import MOST_BYTES
from arena.text import counted
from arena.web.pages.access import site
from arena.web.records.accounts import Account
from arena.web.records.uploads import QuotaSpent, Upload, active_among

MOST_REQUEST_BYTES = MOST_BYTES + (64 << 10)
TOO_LARGE = f"That is more than {MOST_BYTES >> 20} MB, which is the most that a bot may be."


@dataclass(frozen=True)
class UploadProgress:
    upload: Upload
    status: str
    """As the API has it."""
    active: bool
    place: int | None
    """In the queue, from 1."""


def why_no_changes(account: Account) -> str | None:
    if account.is_organiser:
        return "The organiser has no entry. To take part, invite yourself under another name."
    if account.disqualified is not None:
        return f"The organiser has disqualified this entry. {account.disqualified}".strip()
    if site().records.clock.phase == "closed":
        return "The deadline has passed."
    return None


def take_upload(account: Account) -> int:
    """Give its number. The request has arrived whole by now, so that is when it counts as sent."""
    records, quota = site().records, site().league.contest.uploads_per_day
    if why_not := why_no_changes(account):
        abort(403, why_not)
    file = request.files.get("file")
    if file is None or not file.filename:
        abort(400, "No file came. Send a .py file, a notebook or a zip, in the field `file`.")
    if file.stream.seek(0, os.SEEK_END) > MOST_BYTES:
        abort(413)
    file.stream.seek(0)
    try:
        number = records.uploads.add(account, file.filename, file.stream, quota)
    except QuotaSpent as spent:
        raise TooManyRequests(
            f"You have had your {counted(quota, 'upload')} in 24 hours. "
            f"The next may come at {records.clock.written(spent.until + 59)}.",
            retry_after=math.ceil(spent.until - time.time()),
        ) from None
    site().checks.wake()
    return number


def queue_places() -> dict[tuple[int, int], int | None]:
    """Each unchecked upload's place, or None if its check has begun."""
    keys, running = [upload.key for upload in site().records.uploads.queue()], site().checks.running
    waiting = [key for key in keys if key not in running]
    return dict.fromkeys(keys) | {key: place for place, key in enumerate(waiting, 1)}


def progress_of(account: Account) -> list[UploadProgress]:
    """Oldest first."""
    uploads = site().records.uploads.of(account)
    places = queue_places() if any(upload.status == "queued" for upload in uploads) else {}
    active = active_among(uploads) if account.disqualified is None else None

    def status(upload: Upload) -> str:
        if upload.status == "queued" and not places.get(upload.key):
            return "checking"
        return "rejected" if upload.status == "failed" else upload.status

    return [UploadProgress(u, status(u), u is active, places.get(u.key)) for u in uploads]
