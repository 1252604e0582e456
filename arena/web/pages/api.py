"""The site's JSON API. Callers authenticate with a bearer token, and never with a cookie."""

from datetime import UTC, datetime

from flask import Blueprint, Response, abort, g, json, jsonify, request
from flask.typing import ResponseReturnValue
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Unauthorized

from arena.contest.records.accounts import Account
from arena.contest.records.rounds import Round
from arena.reports import report_data
from arena.web.pages.access import site, timetable
from arena.web.pages.organiser import send_everything
from arena.web.pages.own_matches import send_matches
from arena.web.pages.selection import selection
from arena.web.pages.uploading import UploadProgress, progress_of, take_upload

routes = Blueprint("api", __name__, url_prefix="/api")


def _caller() -> Account:
    """Return the account that the request's bearer token belongs to, or raise a 401 error."""
    given = request.authorization
    token = given.token if given and given.type == "bearer" else None
    if account := token and site().records.accounts.with_token(token):
        return account
    raise Unauthorized(
        "That token is not valid for this contest. Yours is the part of your personal link "
        "after the #, and is also on the page My entry.",
        www_authenticate=WWWAuthenticate("bearer"),
    )


@routes.get("/rounds")
def rounds() -> ResponseReturnValue:
    return jsonify(list(map(_round, timetable())))


def _round(round: Round) -> dict[str, object]:
    deadline = round.deadline and datetime.fromtimestamp(int(round.deadline), UTC).isoformat()
    return {
        "name": round.name,
        "deadline": deadline,
        "state": round.state,
        "edition": round.edition,
        "seed_hash": round.seed_hash,
    }


@routes.get("/leaderboard")
def leaderboard() -> ResponseReturnValue:
    g.visitor = None  # the API reads no cookie, so it never gives held results
    if not (shown := selection()):
        nobody = [{"name": division.name, "ranking": []} for division in site().league.divisions]
        return jsonify(divisions=nobody, final=False, settled=False)
    board, cache = shown.board, shown.results.cache
    if "json" not in cache:
        divisions = [
            {"name": each["name"], "ranking": each["ranking"]}
            for each in report_data(board.summary)["divisions"]
        ]
        for line in (line for division in divisions for line in division["ranking"]):
            del line["source"]
        final, settled = board.kind == "final", board.summary.complete
        cache["json"] = json.dumps({"divisions": divisions, "final": final, "settled": settled})
    return Response(cache["json"], mimetype="application/json")


@routes.post("/versions")
def upload() -> ResponseReturnValue:
    return jsonify(version=take_upload(_caller()), status="queued"), 202


@routes.get("/versions")
def versions() -> ResponseReturnValue:
    return jsonify(list(map(_version, progress_of(_caller()))))


def _version(progress: UploadProgress) -> dict[str, object]:
    report = site().records.uploads.report(progress.upload)
    return {
        "version": progress.upload.number,
        "status": progress.status,
        "reason": progress.upload.reason,
        "active": progress.active,
        "place": progress.place,
        "check": report and report.as_text(),
    }


@routes.get("/matches")
def matches() -> ResponseReturnValue:
    if (account := _caller()).is_organiser:
        abort(403, "The organiser has no entry. Use a contestant's token, or `arena export`.")
    return send_matches(account)


@routes.get("/everything.zip")
def everything() -> ResponseReturnValue:
    if not _caller().is_organiser:
        abort(403, "This is for the organiser alone.")
    return send_everything()
