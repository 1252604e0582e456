"""The "My entry" page: a contestant's versions, verdicts and feedback. The organiser sees all."""

import threading
import time
from collections.abc import Iterator
from dataclasses import replace

from flask import Blueprint, Response, abort, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from arena.classroom.register import Register
from arena.contest.records.accounts import Account
from arena.contest.records.rounds import Round
from arena.contest.records.uploads import Upload, counted_today
from arena.errors import UsageError
from arena.files.decoding import decode
from arena.games.registry import find_game
from arena.plugins.languages import BY_SUFFIX
from arena.reports.feedback import render_feedback
from arena.reports.marks import Mark
from arena.store.students import Enrolment
from arena.submissions.files import MOST_BYTES
from arena.web.pages import selection, uploading
from arena.web.pages.access import signed_in, site, timetable
from arena.web.pages.own_matches import send_matches
from arena.web.starter_kit import CONFIG, starter_in_one_file

routes = Blueprint("entry", __name__, url_prefix="/entry")
_MOST_EDITED = 100_000  # so that the text fits in a form's field, however it is encoded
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
    owner, contest, now = _owner(), site().contest, time.time()
    shown, ladder = selection.selection(), contest.results.ladder()
    name = shown and shown.results.name_of(owner)
    versions = uploading.progress_of(owner)
    used = len(counted_today([each.upload for each in versions]))
    return render_template(
        "entry.html",
        owner=owner,
        own=owner == signed_in(),
        versions=versions,
        report=contest.records.uploads.report,
        closed=contest.why_no_changes(owner, now),
        extension=contest.extension_of(owner),
        uploads_left=max(0, contest.league.contest.uploads_per_day - used),
        spent=_why_quota_is_spent(owner),
        game=find_game,
        on_ladder=ladder and any(ladder.name_of(owner) in each for each in ladder.lines),
        shown=shown,
        name=name,
        lines=[lines.get(name or "") for lines in shown.results.lines] if shown else [],
        history=ladder.board.history.get(ladder.name_of(owner) or "", {}) if ladder else {},
        barred=rounds_barred_from().get(owner.id),
        played_in=list(_played_in(owner)),
        most_bytes=MOST_BYTES,
        too_large=uploading.TOO_LARGE,
        register=None if owner == signed_in() else readable_register(),
    )


def _played_in(owner: Account) -> Iterator[tuple[Round, str, int]]:
    """Yield (round, the bot's name there, its version) for each published round that has it."""
    for round in timetable():
        edition = site().records.editions.latest(round) if round.edition else None
        if edition and owner.id in edition.entries:
            yield round, *edition.entries[owner.id]


def rounds_barred_from() -> dict[int, list[str]]:
    """Return the names of the rounds in which each account is disqualified, by its id."""
    rounds = timetable()
    barred = site().records.accounts.disqualified_in(len(rounds))
    return {id: [rounds[position - 1].name for position in each] for id, each in barred.items()}


def readable_register() -> Register | UsageError:
    """Return the register for an organiser's page, or the error if the roster cannot be read."""
    try:
        return site().contest.people.register()
    except UsageError as error:
        return error


@routes.post("/upload")
def upload() -> ResponseReturnValue:
    uploading.take_upload(signed_in())
    return redirect(url_for("entry.page"), 303)


@routes.post("/activate")
def activate() -> ResponseReturnValue:
    """Make one of the contestant's accepted versions the version that plays."""
    account = signed_in()
    if why_not := site().contest.why_no_changes(account, time.time()):
        abort(403, why_not)
    chosen = upload_of(account, request.form.get("version", type=int))
    if chosen.status != "accepted":
        abort(409, "Only a version that was accepted can play.")
    site().contest.activate(account, chosen)
    return redirect(url_for("entry.page"), 303)


@routes.get("/versions/<int:number>")
def download(number: int) -> ResponseReturnValue:
    found = upload_of(_owner(), number)
    kind = "application/octet-stream"
    sent = send_file(found.path.resolve(), kind, as_attachment=True, download_name=found.filename)
    sent.headers["Cache-Control"] = "no-store"
    return sent


@routes.get("/matches.jsonl")
def matches() -> ResponseReturnValue:
    return send_matches(_owner())


@routes.get("/edit")
def editor() -> ResponseReturnValue:
    """Show a text box with the code of one of the visitor's versions, or else of the starter."""
    account, number = signed_in(), request.args.get("version", type=int)
    if number is None:
        filename, code, why = "bot.py", starter_in_one_file(site().league), None
    elif is_editable(found := upload_of(account, number)):
        filename, code, why = found.filename, decode(found.path.read_bytes()).text, found.reason
    else:
        abort(404, "Only a version that is one small source file can be edited here.")
    return render_template(
        "editor.html", number=number, filename=filename, code=code, most=_MOST_EDITED, why=why,
        refusal=site().contest.why_no_changes(account, time.time()) or _why_quota_is_spent(account),
    )  # fmt: skip


@routes.app_template_test("editable")
def is_editable(upload: Upload) -> bool:
    return upload.path.suffix in (".py", *BY_SUFFIX) and upload.size <= _MOST_EDITED


def _why_quota_is_spent(account: Account) -> str:
    spent = site().contest.quota_spent(account)
    return site().contest.when_to_upload_again(account, spent) if spent else ""


@routes.get("/feedback")
def feedback() -> ResponseReturnValue:
    owner, shown = _owner(), selection.selection()
    name = shown and shown.results.name_of(owner)
    if not shown or not name or name not in shown.board.manifest.versions:
        abort(404, "There is no feedback yet. It comes once a version has played.")
    summary = shown.board.summary
    # Without a folder, the page suggests no `arena replay` of matches that only the server has.
    summary = replace(summary, origin=summary.origin and replace(summary.origin, folder=""))
    # Feedback takes a second or two to render, so leave most threads free for other pages.
    if not _COACHING.acquire(timeout=2):
        abort(429, "The coach is busy. Load this page again in a moment.")
    try:
        with shown.results.archive() as archive:
            page = render_feedback(archive, summary, name, _mark_of(name, shown), CONFIG)
    finally:
        _COACHING.release()
    return Response(page, headers={"Content-Security-Policy": _FEEDBACK_POLICY})


def _mark_of(name: str, shown: selection.Selection) -> Mark | None:
    """Return the mark to show on the feedback page of the entry called `name`.

    Return None if the league has no grades, or if no student is marked for that entry.
    """
    if not shown.board.manifest.grades:
        return None
    try:
        students = site().contest.people.marked(shown.round, shown.board)
    except UsageError:  # its message may quote other students, and only the organiser can mend it
        students = [
            Enrolment("", name, name, doubt="The roster or the adjustments are unreadable.")
        ]
    members = [each for each in students if each.bot == name]
    return Mark.shared_by(shown.board.manifest, members) if members else None
