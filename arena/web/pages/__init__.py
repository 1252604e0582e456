"""The Flask application: its routes, templates, headers and error pages."""

import hashlib
import sqlite3
from datetime import timedelta
from importlib.resources import files

import jinja2
from flask import Flask, Response, abort, jsonify, render_template, request
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import CSRFError, CSRFProtect  # type: ignore[import-untyped]
from werkzeug.exceptions import HTTPException

from arena.contest.served import NotAllowed
from arena.errors import UsageError
from arena.reports import charts, pages
from arena.reports.history import progress
from arena.reports.scale import elo_scale
from arena.submissions.layout import ENTRY_SUFFIXES
from arena.web.pages import (
    access,
    api,
    contestants,
    entry,
    learn,
    organiser,
    projector,
    results,
    start,
    uploading,
    words,
)
from arena.web.site import Site

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; style-src-attr 'unsafe-inline'; "
    "img-src data:; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_ASSETS = {
    "site.css": (
        *(f"reports/{name}.css" for name in ("base", "report", "plots", "bots", "viewer")),
        *("reports/bracket.css", "web/site.css", "reports/show.css", "web/projector.css"),
    ),
    "site.js": ("web/site.js", "web/live.js", "reports/plots.js"),
    "viewer.js": ("reports/felt.js", "reports/viewer.js"),
    "projector.js": ("reports/felt.js", "reports/show.js", "web/projector.js"),
}
_WORDS_FOR = {
    404: "There is no page at this address. It may have been removed.",
    413: uploading.TOO_LARGE,
    500: "Something went wrong on the server. Try again, and tell the organiser if it goes on.",
}


def make_app(site: Site) -> Flask:
    app = Flask(__name__, static_folder=None, template_folder=None)
    app.extensions["site"] = site
    app.config.update(
        MAX_CONTENT_LENGTH=uploading.MOST_REQUEST_BYTES,
        PERMANENT_SESSION_LIFETIME=timedelta(days=180),
        SESSION_REFRESH_EACH_REQUEST=False,
        WTF_CSRF_TIME_LIMIT=None,  # a page may be left open until the last minute
        WTF_CSRF_SSL_STRICT=False,  # strict mode needs a Referer, and these pages send none
    )
    app.json.sort_keys = False  # type: ignore[attr-defined]
    access.keep_sessions(app, site)
    _set_up_templates(app, site)
    _serve_assets(app)
    for part in (access, start, learn, results, projector, entry, organiser, contestants, api):
        app.register_blueprint(part.routes)
    app.before_request(uploading.refuse_a_lost_body)  # first, since CSRF reads the body
    CSRFProtect(app).exempt(api.routes)  # the API reads no cookie, so needs no CSRF token
    app.after_request(_with_headers)
    app.register_error_handler(HTTPException, _refusal)
    app.register_error_handler(UsageError, _mistake)
    for failure in (OSError, sqlite3.OperationalError):
        app.register_error_handler(failure, _not_stored)
    return app


def _set_up_templates(app: Flask, site: Site) -> None:
    """Configure Jinja like the reports' environment, so that their macros work here too."""
    reports = pages.environment()
    alike = "finalize", "undefined", "trim_blocks", "lstrip_blocks"
    loaders = [jinja2.PackageLoader(package) for package in ("arena.web", "arena.reports")]
    app.jinja_options = {name: getattr(reports, name) for name in alike}
    app.jinja_options["loader"] = jinja2.ChoiceLoader(loaders)
    app.jinja_env.filters.update(reports.filters)
    app.jinja_env.globals.update(reports.globals, charts=charts, elo_scale=elo_scale, words=words)
    app.jinja_env.globals.update(
        progress=progress, entry_suffixes=",".join(filter(None, (*ENTRY_SUFFIXES, ".json")))
    )
    app.jinja_env.globals.update(
        league=site.league,
        written=site.records.rounds.written,
        extension_of=site.contest.extension_of,
        site_address=access.site_address,
        timetable=access.timetable,
        visitor=access.visitor,
    )


def _serve_assets(app: Flask) -> None:
    def read(path: str) -> bytes:
        package, name = path.split("/")
        return (files(f"arena.{package}") / "assets" / name).read_bytes()

    assets = {name: b"\n".join(map(read, paths)) for name, paths in _ASSETS.items()}
    app.jinja_env.globals["assets"] = hashlib.sha256(b"".join(assets.values())).hexdigest()[:12]

    @app.get("/assets/<name>")
    def asset(name: str) -> Response:
        kind = "text/css" if name.endswith(".css") else "text/javascript"
        headers = {"Cache-Control": "max-age=31536000, immutable"}
        return Response(assets.get(name) or abort(404), mimetype=kind, headers=headers)


def _with_headers(response: Response) -> Response:
    response.headers.setdefault("Content-Security-Policy", _POLICY)
    response.headers.setdefault("Cache-Control", "no-store")
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "no-referrer"
    return response


def _refusal(error: HTTPException) -> ResponseReturnValue:
    """Turn an HTTP error into an error page, or JSON for the API, in the site's own words."""
    status, message = error.code or 500, error.description or ""
    if isinstance(error, CSRFError):
        message = "That form was out of date. Go back, load the page again, and send it once more."
    elif message == type(error).description:
        message = _WORDS_FOR.get(status, message)
    headers = [header for header in error.get_headers() if header[0] != "Content-Type"]
    return _error_page(status, error.name, message), status, headers


def _mistake(error: UsageError) -> ResponseReturnValue:
    """Answer a request that the contest refuses: 409 if only its state is against it, or 400."""
    status = 409 if isinstance(error, NotAllowed) else 400
    # A visitor must not learn the server's paths, or what is on the roster.
    is_theirs = request.path.startswith("/organiser") or status == 409
    return _error_page(status, "Not done", str(error) if is_theirs else _WORDS_FOR[500]), status


def _not_stored(error: Exception) -> ResponseReturnValue:
    """Answer 503 to a request that failed on a disk or database error."""
    why = getattr(error, "strerror", None) or error
    message = (
        f"The server cannot use its disk ({why}), so this was not done. "
        "Tell the organiser, and try again."
    )
    return _error_page(503, "Not done", message), 503


def _error_page(status: int, title: str, message: str) -> Response | str:
    if request.path.startswith("/api/"):
        return jsonify(error=message)
    return render_template("refusal.html", status=status, title=title, message=message)
