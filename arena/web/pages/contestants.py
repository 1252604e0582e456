"""The organiser's forms that act on one contestant: links, names, deadlines and entries."""

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from arena.contest import invitations
from arena.contest.records.accounts import Account
from arena.text import printable, shorten
from arena.web.pages.access import round_asked_for, sign_in, signed_in, site, site_address
from arena.web.pages.entry import upload_of
from arena.web.pages.organiser import back, organiser_only, typed_deadline
from arena.web.pages.uploading import sent_file

routes = Blueprint("contestants", __name__, url_prefix="/organiser")
routes.before_request(organiser_only)


def _contestant() -> Account:
    """Return the contestant whose id is the request's `of` parameter, or abort with 404."""
    return site().records.accounts.contestant(request.values.get("of", -1, int)) or abort(404)


def _words(field: str) -> str:
    return shorten(printable(request.form.get(field, "").strip()), 300)


def _to_the_entry() -> ResponseReturnValue:
    return redirect(url_for("entry.page", of=_contestant().id), 303)


def _show_links(made: list[invitations.Invitation]) -> ResponseReturnValue:
    return render_template("links.html", invitations=made, csv=invitations.as_csv(made))


@routes.post("/invite")
def invite() -> ResponseReturnValue:
    names = [name for name in request.form.get("names", "").splitlines() if name.strip()]
    names = [] if "roster" in request.form else names
    return _show_links(invitations.invite(site().contest, names, site_address()))


@routes.post("/replace")
def replace_link() -> ResponseReturnValue:
    """Replace an account's links. A form that says how often that was done before works once."""
    with site().records.database.transaction():
        account = signed_in() if "own" in request.form else _contestant()
        if request.values.get("relinks", account.relinks, int) != account.relinks:
            abort(
                409,
                f"A new link for {account.name} has been made already, and it still works. It "
                "cannot be shown again. If it is lost, make another on the organiser's page.",
            )
        made = invitations.replace_links(site().contest, account, site_address())
    if account.is_organiser:
        sign_in(made[0].token)
    return _show_links(made)


@routes.post("/disqualify")
def disqualify() -> ResponseReturnValue:
    site().organiser.disqualify(_contestant(), _words("reason"), round_asked_for(), _words("note"))
    return back("contestants")


@routes.post("/reinstate")
def reinstate() -> ResponseReturnValue:
    site().organiser.disqualify(_contestant(), None, round_asked_for(), _words("note"))
    return back("contestants")


@routes.post("/check")
def check_again() -> ResponseReturnValue:
    site().organiser.check_again(upload_of(_contestant(), request.values.get("version", type=int)))
    return back("queue")


@routes.post("/extend")
def extend() -> ResponseReturnValue:
    site().organiser.extend(_contestant(), round_asked_for(), typed_deadline(), _words("note"))
    return _to_the_entry()


@routes.post("/hand-in")
def hand_in() -> ResponseReturnValue:
    site().organiser.hand_in(_contestant(), round_asked_for(), *sent_file(), _words("note"))
    return _to_the_entry()


@routes.post("/tie")
def tie() -> ResponseReturnValue:
    """Tie an account to the roster's row `student`, or with `untie` in its place, undo that."""
    row = request.form.get("untie") or request.form.get("student")
    roster = site().contest.people.register().roster
    if not (student := next((each for each in roster if f"{each.line} {each.name}" == row), None)):
        abort(409, "That student is not on the roster as it stands. Load the page again.")
    site().organiser.tie(_contestant(), student, tied="untie" not in request.form)
    return _to_the_entry()


@routes.post("/rename")
def rename() -> ResponseReturnValue:
    site().organiser.rename(_contestant(), request.form.get("name", ""))
    return _to_the_entry()


@routes.post("/remove")
def remove() -> ResponseReturnValue:
    site().organiser.remove(_contestant())
    return back("contestants")
