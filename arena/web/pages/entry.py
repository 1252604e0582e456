"""The "My entry" page: a contestant's versions, verdicts and feedback. The organiser sees all."""

import threading

from flask import Blueprint, Response, abort, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from arena.reports.feedback import render_feedback
from arena.submissions.files import MOST_BYTES
from arena.web.pages import uploading
from arena.web.pages.access import signed_in, site, site_address
from arena.web.pages.results import archive_of
from arena.web.records.accounts import Account
from arena.web.records.uploads import Upload, counted_today

routes = Blueprint("entry", __name__, url_prefix="/entry")
_COACHING = threading.BoundedSemaphore(3)
# The feedback page comes from `arena.reports`, and has its own content security policy that allows
# its script by hash. This header adds only the other restrictions.
_FEEDBACK_POLICY = "connect-src 'none'; form-action 'none'; base-uri 'none'; frame-ancestors 'none'"


def _owner() -> Account:
    """Return the contestant whose entry is requested, or abort if the visitor may not see it.

    This is the only place where access to an entry is decided.
    """
    account, asked = signed_in(), request.args.get("of", type=int)
    if not account.is_organiser:
        return account if asked in (None, account.id) else abort(403, "That is not your entry.")
    if asked is None:
        abort(redirect(url_for("organiser.page")))
    return site().records.accounts.contestant(asked) or abort(404)


def upload_of(owner: Account, number: int | None) -> Upload:
    """Return a contestant's upload by its version number, or abort with 404."""
    return next((u for u in site().records.uploads.of(owner) if u.number == number), None) or abort(
        404
    )


@routes.get("")
def page() -> ResponseReturnValue:
    owner, shown, ladder = _owner(), site().latest(), site().board("ladder")
    versions = uploading.progress_of(owner)
    used = len(counted_today([each.upload for each in versions]))
    return render_template(
        "entry.html",
        owner=owner,
        own=owner == signed_in(),
        versions=versions,
        report=site().records.uploads.report,
        closed=uploading.why_no_changes(owner),
        uploads_left=max(0, site().league.contest.uploads_per_day - used),
        board=shown and shown.board,
        lines=[lines.get(owner.name) for lines in shown.lines] if shown else [],
        history=ladder.board.history.get(owner.name, {}) if ladder else {},
        address=site_address(),
        most_bytes=MOST_BYTES,
        too_large=uploading.TOO_LARGE,
    )


@routes.post("/upload")
def upload() -> ResponseReturnValue:
    uploading.take_upload(signed_in())
    return redirect(url_for("entry.page"), 303)


@routes.post("/activate")
def activate() -> ResponseReturnValue:
    """Make one of the contestant's accepted versions the version that plays."""
    account = signed_in()
    if why_not := uploading.why_no_changes(account):
        abort(403, why_not)
    chosen = upload_of(account, request.form.get("version", type=int))
    if chosen.status != "accepted":
        abort(409, "Only a version that was accepted can play.")
    site().records.uploads.choose(chosen)
    site().engine.wake()
    return redirect(url_for("entry.page"), 303)


@routes.get("/versions/<int:number>")
def download(number: int) -> ResponseReturnValue:
    found = upload_of(_owner(), number)
    kind = "application/octet-stream"
    sent = send_file(found.path.resolve(), kind, as_attachment=True, download_name=found.filename)
    sent.headers["Cache-Control"] = "no-store"
    return sent


@routes.get("/feedback")
def feedback() -> ResponseReturnValue:
    owner, shown = _owner(), site().latest()
    if not shown or owner.name not in shown.board.manifest.versions:
        abort(404, "There is no feedback yet. It comes once a version has played.")
    # Feedback takes a second or two to render, so leave most threads free for other pages.
    if not _COACHING.acquire(timeout=2):
        abort(429, "The coach is busy. Load this page again in a moment.")
    try:
        with archive_of(shown.board) as archive:
            page = render_feedback(archive, shown.board.summary, owner.name)
    finally:
        _COACHING.release()
    return Response(page, headers={"Content-Security-Policy": _FEEDBACK_POLICY})
