"""Sending a contestant their own ladder matches, for the page and for the API."""

import tempfile
import threading

from flask import Response, abort, send_file

from arena.contest.records.accounts import Account
from arena.web.pages.access import site
from arena.web.pages.results import as_seen_by

_EXPORTING = threading.BoundedSemaphore(2)


def send_matches(account: Account) -> Response:
    """Send the matches behind an account's place on the ladder, as `arena export` prints them.

    They are those of the ladder's board, so a freeze holds for them too.
    """
    # Every match is replayed for its events, so leave most threads free for other pages.
    if not _EXPORTING.acquire(timeout=5):
        abort(429, "Many are downloading their matches. Try again in a moment.")
    # Through a file, so that a slow download holds neither a thread nor the store.
    lines = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    try:
        results = site().contest.results.ladder()
        if results and (name := results.name_of(account)):
            with results.archive() as archive:
                for match in archive.matches(holding=[name]):
                    lines.write(as_seen_by(account, match, results).json_line().encode())
    finally:
        _EXPORTING.release()
    lines.seek(0)
    sent = send_file(
        lines, "application/x-ndjson", as_attachment=True, download_name="matches.jsonl"
    )
    sent.headers["Cache-Control"] = "no-store"
    return sent
