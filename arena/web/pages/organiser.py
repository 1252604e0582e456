"""The organiser's page and its actions. Each action is recorded in the organiser's log."""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager

from flask import Blueprint, Response, abort, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from arena.config.times import moment
from arena.errors import UsageError
from arena.text import shorten
from arena.web import backup, hints, invitations
from arena.web.gradebook import gradebook_of
from arena.web.pages.access import CODE_SETTING, new_code, sign_in, signed_in, site, site_address
from arena.web.pages.entry import upload_of
from arena.web.pages.uploading import queue_places
from arena.web.records.accounts import ORGANISER, Account
from arena.web.records.uploads import active_among
from arena.web.site import HOLD_SETTING

routes = Blueprint("organiser", __name__, url_prefix="/organiser")
_LOW_DISK = 500 << 20


@routes.before_request
def _organiser_only() -> None:
    if not signed_in().is_organiser:
        abort(403, "This is for the organiser alone.")


@routes.errorhandler(UsageError)
def _mistake(error: UsageError) -> ResponseReturnValue:
    return render_template("refusal.html", status=400, title="Not done", message=str(error)), 400


@contextmanager
def _logged(action: str) -> Iterator[None]:
    """Run the block and log `action` in one transaction, and then wake the engine."""
    database = site().records.database
    with database.transaction():
        yield
        database.note(action)
    site().engine.wake()


def _back(section: str) -> ResponseReturnValue:
    return redirect(url_for("organiser.page", _anchor=section), 303)


def _contestant() -> Account:
    """Return the contestant whose id is the request's `of` parameter, or abort with 404."""
    return site().records.accounts.contestant(request.values.get("of", -1, int)) or abort(404)


@routes.get("")
def page() -> ResponseReturnValue:
    records = site().records
    uploads = records.uploads.by_name(disqualified_too=True)
    free = shutil.disk_usage(site().setup.site).free
    return render_template(
        "organiser.html",
        contestants=records.accounts.contestants(),
        uploads=uploads,
        active_among=active_among,
        queue=records.uploads.queue(),
        places=queue_places(),
        failed=[u for each in uploads.values() for u in each if u.status == "failed"],
        code=records.database.setting(CODE_SETTING),
        held=records.database.setting(HOLD_SETTING),
        final=site().final(held_too=True),
        ladder=site().board("ladder"),
        trouble=site().engine.trouble,
        free_mb=free >> 20 if free < _LOW_DISK else None,
        log=records.database.log(),
        address=site_address(),
    )


def _show_links(made: list[invitations.Invitation]) -> ResponseReturnValue:
    return render_template("links.html", invitations=made, csv=invitations.as_csv(made))


@routes.post("/invite")
def invite() -> ResponseReturnValue:
    names = [name for name in request.form.get("names", "").splitlines() if name.strip()]
    if "roster" in request.form or not names:
        names = invitations.roster_names(site().league)
    return _show_links(invitations.invite(site().records, names, site().own_bots, site_address()))


@routes.post("/replace")
def replace_link() -> ResponseReturnValue:
    account = ORGANISER if "own" in request.form else _contestant()
    made = invitations.invitation(site().records, account, site_address(), replace=True)
    if account.is_organiser:
        sign_in(made.token)
    return _show_links([made])


@routes.post("/code")
def replace_code() -> ResponseReturnValue:
    with _logged("Replaced the join code."):
        site().records.database.set(CODE_SETTING, new_code())
    return _back("invitations")


@routes.post("/deadline")
def move_deadline() -> ResponseReturnValue:
    clock, typed = site().records.clock, request.form.get("deadline", "").strip()
    if site().final():
        abort(409, "The final's results and dice are public, so the contest cannot open again.")
    try:
        at = time.time() if "now" in request.form else moment(typed, clock.zone).timestamp()
    except ValueError as error:
        raise UsageError(f"The deadline {shorten(str(error), 300)}") from None
    if at < time.time() and "now" not in request.form and typed:
        raise UsageError(f"{clock.written(at)} is past. To end the contest, use Close now.")
    with _logged(f"Moved the deadline to {clock.written(at)}."):
        clock.move(at)
    return _back("deadline")


@routes.post("/hold")
def hold() -> ResponseReturnValue:
    """Hold the final's results back from the public, or release them."""
    held = "hold" in request.form
    if held and site().final():
        abort(409, "The final's results are public already.")
    with _logged("Held the final's results back." if held else "Let the final's results be seen."):
        site().records.database.set(HOLD_SETTING, "yes" if held else "")
    return _back("deadline")


@routes.post("/disqualify")
def disqualify() -> ResponseReturnValue:
    account, reason = _contestant(), shorten(request.form.get("reason", "").strip(), 300)
    with _logged(f"Disqualified {account.name}. {reason}".strip()):
        site().records.accounts.disqualify(account, reason)
    return _back("contestants")


@routes.post("/reinstate")
def reinstate() -> ResponseReturnValue:
    account = _contestant()
    with _logged(f"Reinstated {account.name}."):
        site().records.accounts.disqualify(account, None)
    return _back("contestants")


@routes.post("/check")
def check_again() -> ResponseReturnValue:
    """Put a rejected upload, or one that the server failed to check, back in the queue."""
    upload = upload_of(_contestant(), request.values.get("version", type=int))
    if upload.status not in ("failed", "rejected"):
        abort(409, "Only a version that was rejected, or whose check failed, can be checked again.")
    with _logged(f"Had version {upload.number} of {upload.name} checked again."):
        site().records.uploads.mark(upload, "queued", None)
    site().checks.wake()
    return _back("queue")


@routes.get("/gradebook.csv")
def gradebook() -> ResponseReturnValue:
    if not (shown := site().latest(held_too=True)):
        abort(404, "There is no gradebook yet. It comes with the first results.")
    text = gradebook_of(site().setup, site().records, shown.board)
    return Response(text, mimetype="text/csv", headers=_as_file("gradebook.csv"))


@routes.get("/copying")
def copying() -> ResponseReturnValue:
    """Show the hints of copying, and ask the engine for new hints if they are out of date."""
    records, known = site().records, hints.read_hints(site().setup)
    field = hints.field_of(site().setup, records.uploads.by_name())
    if looking := known.answers != field:
        records.database.set(hints.ASKED_SETTING, field)
        site().engine.wake()
    accounts = {each.name: each.id for each in records.accounts.contestants()}
    return render_template("copying.html", hints=known.found, looking=looking, accounts=accounts)


@routes.get("/report.html")
def report() -> ResponseReturnValue:
    path = site().setup.folder / "report.html"
    if not site().final(held_too=True) or not path.is_file():
        abort(404, "The report comes with the final.")
    return Response(path.read_bytes(), headers=_as_file("report.html"))


def _as_file(name: str) -> dict[str, str]:
    return {"Content-Disposition": f"attachment; filename={name}"}


@routes.get("/everything.zip")
def send_everything() -> ResponseReturnValue:
    """Send a backup of the whole contest as a zip."""
    packed = backup.everything(site().setup, site().records)
    return send_file(packed, as_attachment=True, download_name=f"{site().league.name}.zip")
