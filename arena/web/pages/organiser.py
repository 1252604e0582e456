"""The organiser's page, its downloads, and the forms that act on the contest and its rounds."""

import shutil
import time
from urllib.parse import quote

from flask import Blueprint, Response, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from arena.config.times import moment
from arena.contest import backup, hints
from arena.contest.records.uploads import active_among
from arena.errors import UsageError
from arena.files.names import folder_name
from arena.text import shorten
from arena.web.pages import selection
from arena.web.pages.access import (
    CODE_SETTING,
    new_code,
    round_asked_for,
    signed_in,
    site,
    site_address,
    timetable,
)
from arena.web.pages.entry import readable_register, rounds_barred_from
from arena.web.pages.uploading import queue_places

routes = Blueprint("organiser", __name__, url_prefix="/organiser")
_LOW_DISK = 500 << 20
_LINES_OF_LOG = 1000


@routes.before_request
def organiser_only() -> None:
    if not signed_in().is_organiser:
        abort(403, "This is for the organiser alone.")


def back(section: str) -> ResponseReturnValue:
    return redirect(url_for("organiser.page", _anchor=section), 303)


def typed_deadline() -> float:
    """Return the time to come in the form's `deadline`, or the present if the form has `now`."""
    if "now" in request.form:
        return time.time()
    rounds = site().records.rounds
    try:
        at = moment(request.form.get("deadline", ""), rounds.zone, abbreviated=True).timestamp()
    except ValueError as error:
        raise UsageError(f"The deadline {shorten(str(error), 300)}") from None
    if at < time.time():
        raise UsageError(
            f"{rounds.written(at)} is past. Give a later time, or use the button to end now."
        )
    return at


@routes.get("")
def page() -> ResponseReturnValue:
    contest, records = site().contest, site().records
    uploads = records.uploads.by_name(disqualified_too=True)
    free = shutil.disk_usage(contest.setup.site).free
    return render_template(
        "organiser.html",
        contestants=records.accounts.contestants(),
        uploads=uploads,
        active_among=active_among,
        excluded=[name for name, upload in records.uploads.active().items() if upload.reason],
        barred=rounds_barred_from(),
        queue=records.uploads.queue(),
        places=queue_places(),
        failed=[u for each in uploads.values() for u in each if u.status == "failed"],
        register=readable_register(),
        awaited={r.position: len(records.editions.field(r)[1]) for r in timetable().awaited},
        extensions=[
            (round, id, until)
            for round in timetable()
            for id, until in records.rounds.extensions(round).items()
            if until > time.time()
        ],
        code=records.database.setting(CODE_SETTING),
        ladder=contest.results.ladder(),
        status=site().engine.status,
        warnings=contest.warnings,
        free_mb=free >> 20 if free < _LOW_DISK else None,
        log=records.database.log(_LINES_OF_LOG),
        address=site_address(),
    )


@routes.post("/code")
def replace_code() -> ResponseReturnValue:
    with site().contest.changing("Replaced the join code."):
        site().records.database.set(CODE_SETTING, new_code())
    return back("invitations")


@routes.post("/deadline")
def move_deadline() -> ResponseReturnValue:
    round, ladder = round_asked_for(), request.form.get("ladder")
    if round.edition:
        abort(409, f"The results of {round.name} are public, so it cannot open again. Add a round.")
    if "now" in request.form and round.is_over:
        return back("deadline")
    at = typed_deadline()
    site().records.rounds.check_move(round, at)
    thaws = site().records.rounds.would_thaw(round, at)
    displaced = timetable().open if round.is_over else None
    if not ladder and (thaws or displaced):
        page = render_template("moving.html", round=round, at=at, thaws=thaws, displaced=displaced)
        return page, 409
    site().organiser.move_deadline(round, at, keep_frozen=ladder == "frozen")
    return back("deadline")


@routes.post("/hold")
def hold() -> ResponseReturnValue:
    """Hold a round's results back from the public, or release them."""
    site().organiser.hold(round_asked_for(), "hold" in request.form)
    return back("deadline")


@routes.post("/rounds")
def add_round() -> ResponseReturnValue:
    freeze = site().league.contest.freeze_seconds
    site().organiser.add_round(request.form.get("name", ""), typed_deadline(), freeze)
    return back("rounds")


@routes.post("/rounds/remove")
def remove_round() -> ResponseReturnValue:
    site().organiser.remove_round(round_asked_for())
    return back("rounds")


@routes.get("/gradebook.csv")
def gradebook() -> ResponseReturnValue:
    if not (shown := selection.selection(held_too=True)):
        abort(404, "There is no gradebook yet. It comes with the first results.")
    people = site().contest.people
    people.write_gradebooks()  # the roster may have been edited
    text = people.gradebook(shown.round, shown.results)
    which = (
        f"-{folder_name(shown.round.name)}" * (len(timetable()) > 1) if shown.edition else "-ladder"
    )
    return Response(text, mimetype="text/csv", headers=_as_file(f"gradebook{which}.csv"))


@routes.get("/copying")
def copying() -> ResponseReturnValue:
    """Show the hints of copying, and ask the engine for new hints if they are out of date."""
    records, setup = site().records, site().contest.setup
    known, field = hints.read_hints(setup), hints.field_of(setup, records.uploads.active())
    if looking := known.answers != field:
        records.database.set(hints.ASKED_SETTING, field)
        site().engine.wake()
    accounts = {each.name: each.id for each in records.accounts.contestants()}
    return render_template("copying.html", hints=known.found, looking=looking, accounts=accounts)


@routes.get("/report.html")
def report() -> ResponseReturnValue:
    if not (shown := selection.final_of(round_asked_for(), held_too=True)):
        abort(404, "The report comes with the final.")
    page = (shown.results.folder / "report.html").read_bytes()
    return Response(page, headers=_as_file("report.html"))


def _as_file(name: str) -> dict[str, str]:
    plain = quote(name, safe="")
    parameter = f"filename={name}" if plain == name else f"filename*=UTF-8''{plain}"
    return {"Content-Disposition": f"attachment; {parameter}"}


@routes.get("/everything.zip")
def send_everything() -> ResponseReturnValue:
    """Send a backup of the whole contest as a zip, while it is being made."""
    headers = _as_file(f"{site().league.name}.zip")
    return Response(backup.everything(site().contest), mimetype="application/zip", headers=headers)
