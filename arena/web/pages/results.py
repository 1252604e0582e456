"""The public results: the ladder or the final, each bot's page, replays, and the projector."""

import dataclasses
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager
from itertools import islice
from typing import Any

from flask import Blueprint, Response, abort, render_template, request
from flask.typing import ResponseReturnValue
from markupsafe import Markup
from werkzeug.exceptions import NotFound

from arena.match import Fault
from arena.reports.figures import percent
from arena.reports.history import history
from arena.reports.steps import outcome, viewer_data
from arena.store.archive import Archive
from arena.store.match import StoredMatch
from arena.web.board import Board, open_board
from arena.web.pages.access import site, site_address, visitor
from arena.web.site import CachedBoard

routes = Blueprint("results", __name__)
_MATCHES_TO_CHOOSE_FROM = 20
_MOST_IN_HEAT_MAP = 10
_RENDERING = threading.Lock()


@routes.after_request
def _unless_unchanged(response: Response) -> Response:
    """Add an ETag to a response, and make it a 304 if the browser already has that page.

    Browsers poll these pages every few seconds, and usually nothing has changed.
    """
    if response.status_code == 200:
        response.headers["Cache-Control"] = "private, no-cache"
        response.add_etag()
        response.make_conditional(request)
    return response


def archive_of(board: Board) -> AbstractContextManager[Archive]:
    """Open the stored matches that a snapshot of results is based on, as a context manager."""
    return open_board(site().setup, board.kind, board.manifest, board.lineups)


def _board() -> CachedBoard | None:
    """Return the contest's latest results that this visitor may see.

    Only the organiser sees the final's results while they are held back.
    """
    account = visitor()
    return site().latest(held_too=bool(account and account.is_organiser))


def _division_number(shown: CachedBoard) -> int:
    names = [division.name for division in shown.board.summary.divisions]
    asked = request.args.get("division")
    return names.index(asked) if asked in names else 0


def _part(
    shown: CachedBoard, template: str, which: object, more: Callable[[], Any] = dict
) -> Markup:
    """Render the part of a page that shows results, or return it from the cache.

    Each snapshot of results caches its parts by template and `which`. All visitors share the cache,
    so the template must not depend on who is asking. `more` returns extra template variables, and
    is called only when rendering.
    """
    if (template, which) not in shown.pages:
        context = {"board": shown.board, "summary": shown.board.summary, "which": which}
        with _RENDERING:  # a new board's first readers would otherwise all do the same work
            if (template, which) not in shown.pages:
                page = render_template(template, lines=shown.lines, **context, **more())
                shown.pages[template, which] = page
    return Markup(shown.pages[template, which])


@routes.get("/ladder")
def ladder() -> ResponseReturnValue:
    shown = _board()
    part = shown and _standings(shown, _division_number(shown))
    return render_template("ladder.html", board=shown and shown.board, part=part)


def _standings(shown: CachedBoard, number: int) -> Markup:
    def for_the_plots() -> dict[str, object]:
        ids = {bot: f"bot-{row}" for row, bot in enumerate(shown.lines[number], 1)}
        return {"ids": ids, "history": history, "most_in_heat_map": _MOST_IN_HEAT_MAP}

    return _part(shown, "standings.html", number, for_the_plots)


@routes.get("/bot")
def bot() -> ResponseReturnValue:
    shown, name = _board(), request.args.get("name", "")
    if not shown or not any(name in lines for lines in shown.lines):
        abort(404, "No bot of that name is ranked at the moment.")

    def more() -> dict[str, object]:
        ladder = site().board("ladder")
        past = ladder.board.history.get(name, {}) if ladder else {}
        opponents = [_opponents(shown, number, name) for number in range(len(shown.lines))]
        return {"history": past, "opponents": opponents}

    part = _part(shown, "bot_record.html", name, more)
    return render_template("bot.html", board=shown.board, name=name, part=part)


def _opponents(shown: CachedBoard, number: int, name: str) -> list[tuple[str, str, int, str]]:
    """Return (name, the bot's score, matches, replay link) for each opponent in a division."""
    if not (line := shown.lines[number].get(name)):
        return []
    tables = {bot: x.id for x in reversed(shown.tables[number].get(name, [])) for bot in x.bots}
    replays = f"{request.script_root}/replay/{shown.board.kind}"  # url_for is slow in bulk
    return [
        (other, percent(met.score, 0), met.matches, f"{replays}/{tables[other]}/1")
        for other, met in line.meetings.items()
    ]


@routes.get("/replay/<kind>/<int:table>/<int:number>")
def replay(kind: str, table: int, number: int) -> ResponseReturnValue:
    """Show the replay viewer for match `number` of the group of bots whose id is `table`."""
    shown = site().board("ladder") if kind == "ladder" else _board()
    if not shown or shown.board.kind != kind:
        abort(404)
    match, count = _match(shown.board, table, number)
    return render_template(
        "watch.html", board=shown.board, match=match, outcome=outcome(match), table=table,
        number=number, count=count, replays=[viewer_data(match)],
    )  # fmt: skip


def _match(board: Board, table: int, number: int) -> tuple[StoredMatch, int]:
    """Return one stored match of a group of bots, and how many matches that group has played.

    `table` is the group's id, and `number` counts from 1. The details of faults that the visitor
    may not see are removed.
    """
    for division in board.manifest.divisions:
        for line in board.lineups[division.name]:
            count = len(line.deals) * division.players
            if line.id == table and 1 <= number <= count:
                deal, rotation = divmod(number - 1, division.players)
                with archive_of(board) as archive:
                    if rows := archive.rows_of_deal(line, line.deals[deal]):
                        return _discreet(archive.match(division, line, rows[rotation])), count
    raise NotFound("That match is not among the results. One of its bots may have been replaced.")


def _discreet(match: StoredMatch) -> StoredMatch:
    """Return the match without the details of other bots' faults. The organiser sees them all."""
    account = visitor()

    def shown(fault: Fault) -> Fault:
        if account and (account.is_organiser or account.name == match.bots[fault.seat]):
            return fault
        return Fault(fault.seat, fault.kind, fault.at, "")

    return dataclasses.replace(match, faults=tuple(map(shown, match.faults)))


@routes.get("/projector")
def projector() -> ResponseReturnValue:
    shown, replays = _board(), []
    part = shown and _part(shown, "projected.html", _division_number(shown))
    if shown and shown.board.kind == "final":
        replays = _top_table(shown, _division_number(shown))
    board, address = shown and shown.board, site_address()
    return render_template(
        "projector.html", board=board, part=part, replays=replays, address=address
    )


def _top_table(shown: CachedBoard, number: int) -> list[dict[str, Any]]:
    """Return replay data for one match between a division's top-ranked bots, or an empty list.

    If possible, the match has no fault and the best of those bots won it.
    """
    places = {bot: place for place, bot in enumerate(shown.lines[number])}
    lineups = shown.board.lineups[shown.board.summary.divisions[number].name]
    rated = (line for line in lineups if places.keys() >= set(line.bots))
    if not (top := min(rated, key=lambda x: sorted(map(places.__getitem__, x.bots)), default=None)):
        return []
    numbers = islice(range(1, len(top.deals) * len(top.bots) + 1), _MATCHES_TO_CHOOSE_FROM)
    matches = [_match(shown.board, top.id, each)[0] for each in numbers]
    best = min(top.bots, key=places.__getitem__)
    match = min(matches, key=lambda m: (bool(m.faults), m.places[m.bots.index(best)]))
    faults = tuple(Fault(f.seat, f.kind, f.at, "") for f in match.faults)  # details are private
    return [viewer_data(dataclasses.replace(match, faults=faults))]
