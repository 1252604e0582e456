"""Receiving an upload and reporting its status, shared by the upload form and the API."""

import io
import math
import os
import time
from dataclasses import dataclass
from typing import IO

from flask import abort, request
from werkzeug.exceptions import TooManyRequests

from arena.contest.records.accounts import Account
from arena.contest.records.uploads import QuotaSpent, Upload, active_among
from arena.contest.served import NotAllowed
from arena.submissions.files import MOST_BYTES
from arena.web.pages.access import site

MOST_REQUEST_BYTES = MOST_BYTES + (64 << 10)
TOO_LARGE = f"That is more than {MOST_BYTES >> 20} MB, which is the most that a bot may be."


@dataclass(frozen=True)
class UploadProgress:
    """An upload with its current status, as its contestant is shown it."""

    upload: Upload
    status: str
    """The status in the API's terms: queued, checking, accepted or rejected."""
    active: bool
    place: int | None
    """The upload's place in the check queue, counted from 1, or None if it is not waiting."""


class LostBody(io.BytesIO):
    """What the server gives in place of a request's body, if the disk had no room for it."""

    def __init__(self, failure: OSError) -> None:
        self.failure = failure


def refuse_a_lost_body() -> None:
    if isinstance(body := request.environ["wsgi.input"], LostBody):
        raise body.failure


def sent_file() -> tuple[str, IO[bytes]]:
    """Return the name and contents of the request's file, or abort if it has none or a huge one."""
    if code := request.form.get("code"):  # from the editor
        name = request.form.get("filename", "bot.py")
        return name, io.BytesIO(code.replace("\r\n", "\n").encode())
    file = request.files.get("file")
    if file is None or not file.filename:
        abort(
            400, "No file was sent. Send a source file, a notebook or a zip, in the field `file`."
        )
    if file.stream.seek(0, os.SEEK_END) > MOST_BYTES:
        abort(413)
    return file.filename, file.stream


def take_upload(account: Account) -> int:
    """Queue the request's file as the account's next version, and return the version number.

    Abort with an HTTP error if it is refused. An upload counts as sent now, when the whole request
    has arrived, so one that is still arriving at the deadline is late.
    """
    contest, at = site().contest, time.time()
    try:
        contest.check_upload(account, at)
        return contest.upload(account, *sent_file(), at)
    except NotAllowed as refusal:
        abort(403, str(refusal))
    except QuotaSpent as spent:
        wait = math.ceil(spent.until - at) if contest.round_after(account, spent) else None
        raise TooManyRequests(
            contest.when_to_upload_again(account, spent), retry_after=wait
        ) from None


def queue_places() -> dict[tuple[int, int], int | None]:
    """Return each queued upload's place in the queue by its key, or None if it is being checked."""
    keys, running = [upload.key for upload in site().records.uploads.queue()], site().checks.running
    waiting = [key for key in keys if key not in running]
    return dict.fromkeys(keys) | {key: place for place, key in enumerate(waiting, 1)}


def progress_of(account: Account) -> list[UploadProgress]:
    """Return the status of each of an account's uploads, oldest first."""
    uploads = site().records.uploads.of(account)
    places = queue_places() if any(upload.status == "queued" for upload in uploads) else {}
    active = active_among(uploads) if account.disqualified is None else None

    def status(upload: Upload) -> str:
        if upload.status == "queued" and places.get(upload.key, 0) is None:
            return "checking"
        return "rejected" if upload.status == "failed" else upload.status

    return [UploadProgress(u, status(u), u is active, places.get(u.key)) for u in uploads]
