"""Signing in by personal link, joining with a code, and the session cookie."""

import hashlib
import hmac
import re
import secrets
import threading
import time
from collections import deque

from flask import (
    Blueprint,
    Flask,
    abort,
    current_app,
    flash,
    g,
    redirect,
    render_template,
    request,
    session,
    url_for,
)
from flask.sessions import SecureCookieSessionInterface
from flask.typing import ResponseReturnValue

from arena.contest.records.accounts import Account, folded, usable_name
from arena.contest.records.rounds import Round, Timetable
from arena.errors import UsageError
from arena.web.site import Site

routes = Blueprint("access", __name__)
CODE_SETTING = "join code"
_CODE_LETTERS = "ABCDEFGHJKMNPQRSTVWXYZ23456789"  # no look-alikes, such as O and 0
_MOST_CONTESTANTS = 5000


def site() -> Site:
    """Return the contest that the current Flask application serves."""
    found: Site = current_app.extensions["site"]
    return found


def timetable() -> Timetable:
    """Return the contest's rounds, read once for each request so that a page is of one moment."""
    if "timetable" not in g:
        g.timetable = site().records.rounds.now()
    rounds: Timetable = g.timetable
    return rounds


def round_asked_for() -> Round:
    """Return the round that the request names, or else the current one. Abort if there is none."""
    name = request.values.get("round")
    try:
        return timetable().named(name) if name else timetable().current
    except UsageError as error:
        abort(404, str(error))


def site_address() -> str:
    """Return the site's base URL as contestants reach it, without a final slash."""
    return site().public_url or request.url_root.rstrip("/")


def visitor() -> Account | None:
    """Return the account that is signed in for this request, or None.

    The session holds the token itself, so replacing a link signs out everyone who used it.
    """
    if "visitor" not in g:
        token = session.get("token")
        g.visitor = token and site().records.accounts.with_token(token)
    found: Account | None = g.visitor
    return found


def signed_in() -> Account:
    """Return the signed-in account, or abort the request with a redirect to the sign-in page."""
    if not visitor() and request.method == "POST":
        flash(
            "What you sent was not saved, since you are not signed in. Sign in and send it again."
        )
    return visitor() or abort(redirect(url_for("access.enter")))


def sign_in(token: str) -> None:
    session["token"], session.permanent = token, True


class _Sessions(SecureCookieSessionInterface):
    def get_cookie_path(self, app: Flask) -> str:
        return request.script_root or "/"

    def get_cookie_secure(self, app: Flask) -> bool:
        return request.is_secure


def keep_sessions(app: Flask, site: Site) -> None:
    """Set up the app's session cookie and throttle, creating a cookie key and join code if new."""
    database = site.records.database
    key = database.setting("cookie key") or database.set("cookie key", secrets.token_hex(32))
    if not database.setting(CODE_SETTING):
        database.set(CODE_SETTING, new_code())
    app.session_interface = _Sessions()
    app.extensions["guesses"] = SignInThrottle()
    app.config.update(
        SECRET_KEY=key,
        # Each contest has its own cookie name, because a browser shares cookies between all the
        # ports of one machine.
        SESSION_COOKIE_NAME=f"arena-{hashlib.sha256(key.encode()).hexdigest()[:8]}",
        SESSION_COOKIE_SAMESITE="Lax",
    )


def new_code() -> str:
    """Return a random join code, such as ABCDE-23456."""
    return "-".join("".join(secrets.choice(_CODE_LETTERS) for _ in range(5)) for _ in range(2))


class SignInThrottle:
    """Slows down guessing of the join code, without locking anyone out.

    After many wrong codes from one IP address, each further try from that address waits a second.
    """

    FREE, WITHIN_SECONDS = 10, 300
    WAIT_SECONDS, MOST_WAITING = 1.0, 6

    def __init__(self) -> None:
        self._wrong: deque[tuple[float, str | None]] = deque(maxlen=10_000)
        self._waiting = threading.BoundedSemaphore(self.MOST_WAITING)

    def is_right(self, typed: str, code: str) -> bool:
        """Return whether the typed join code is right, ignoring case and punctuation.

        If the visitor's address is throttled, wait first, or abort with 429 if too many are
        waiting.
        """
        since, address = time.monotonic() - self.WITHIN_SECONDS, request.remote_addr
        if sum(at > since and by == address for at, by in list(self._wrong)) >= self.FREE:
            if not self._waiting.acquire(blocking=False):  # the pages need the other threads
                abort(429, "Many codes are being tried from your network. Try again in a moment.")
            time.sleep(self.WAIT_SECONDS)
            self._waiting.release()
        given, due = (re.sub(r"[\W_]", "", text).upper().encode() for text in (typed, code))
        if not (right := secrets.compare_digest(given, due)):
            self._wrong.append((time.monotonic(), address))
        return right


def _form(problem: str = "", status: int = 200) -> ResponseReturnValue:
    return render_template("enter.html", problem=problem), status


@routes.get("/enter")
def enter() -> ResponseReturnValue:
    return _form()


@routes.post("/enter")
def enter_by_link() -> ResponseReturnValue:
    """Sign in with the token from a personal link, or with the whole link pasted in."""
    token = request.form.get("token", "").rpartition("#")[2].strip()
    if not (account := site().records.accounts.with_token(token)):
        return _form("That link does not work. It may have been replaced: ask the organiser.", 403)
    sign_in(token)
    return redirect(url_for("organiser.page" if account.is_organiser else "entry.page"), 303)


def _token_for_joining(name: str) -> str:
    """Return the token that this browser gets by joining under a name.

    It follows from the browser's own secret, so that a form which is sent twice signs in twice.
    """
    secret = f"{session['csrf_token']} {folded(name)}".encode()
    return hmac.new(current_app.config["SECRET_KEY"].encode(), secret, "sha256").hexdigest()[:48]


@routes.post("/join")
def join() -> ResponseReturnValue:
    """Create an account for a visitor who has the join code, and sign them in."""
    records, typed = site().records, request.form.get("name", "")
    if you := visitor():
        if folded(typed) == folded(you.name):  # the form was sent again
            return redirect(url_for("entry.page"), 303)
        return _form("To join under another name, sign out first.", 409)
    if site().league.contest.joining != "code" or not timetable().open:
        return _form("This contest cannot be joined with a code now.", 403)
    code = records.database.setting(CODE_SETTING)
    if not current_app.extensions["guesses"].is_right(request.form.get("code", ""), code):
        return _form("That is not the join code.", 403)
    try:
        name = usable_name(typed, site().contest.own_bots)
    except UsageError as error:
        return _form(str(error), 400)
    token = _token_for_joining(name)
    with site().contest.changing():
        namesake = records.accounts.resembling(name)
        if namesake and namesake != records.accounts.with_token(token):
            return _form(
                f"{namesake.name} has already joined. If that is you, open your personal link. "
                "If not, choose another name.",
                409,
            )
        if not namesake:
            if len(records.accounts.contestants()) >= _MOST_CONTESTANTS:
                return _form("This contest is full.", 403)
            # The token is spoken for if this browser made an account that has been renamed since.
            token = "" if records.accounts.with_token(token) else token
            token = records.accounts.new_token(records.accounts.add(name), token=token)
    sign_in(token)
    return redirect(url_for("entry.page"), 303)


@routes.post("/leave")
def leave() -> ResponseReturnValue:
    session.clear()
    return redirect(url_for("start.page"), 303)
