"""The public results: the ladder or the final, each bot's page, and replays."""

import dataclasses
import threading
from collections.abc import Callable
from typing import Any
from urllib.parse import urlencode

from flask import Blueprint, Response, abort, render_template, request
from flask.typing import ResponseReturnValue
from markupsafe import Markup
from werkzeug.exceptions import NotFound

from arena.contest.records.accounts import Account
from arena.contest.results import Results
from arena.match import Fault
from arena.reports.figures import percent
from arena.reports.history import history
from arena.reports.steps import outcome, viewer_data
from arena.standings.rounds import RoundRanking, on_one_scale
from arena.store.match import StoredMatch
from arena.web.pages import selection
from arena.web.pages.access import round_asked_for, site, timetable, visitor
from arena.web.pages.selection import Selection

routes = Blueprint("results", __name__)
_MOST_IN_HEAT_MAP = 10
_RENDERING = threading.Lock()


@routes.after_request
def unless_unchanged(response: Response) -> Response:
    """Add an ETag to a response, and make it a 304 if the browser already has that page.

    Browsers poll these pages every few seconds, and usually nothing has changed.
    """
    if response.status_code == 200:
        response.headers["Cache-Control"] = "private, no-cache"
        response.add_etag()
        response.make_conditional(request)
    return response


def division_number(shown: Selection) -> int:
    """Return the index of the division that the request names, or else 0."""
    names = [division.name for division in shown.board.summary.divisions]
    asked = request.args.get("division")
    return names.index(asked) if asked in names else 0


def cached_part(
    shown: Selection, template: str, which: object, more: Callable[[], Any] = dict
) -> Markup:
    """Render the part of a page that shows results, or return it from their cache.

    All visitors share the cache, so the template must not depend on who is asking. `more` returns
    extra template variables, and is called only when rendering.
    """
    cache, key = shown.results.cache, (template, which, *(r.edition for r in timetable()))
    if key not in cache:
        context = {"shown": shown, "board": shown.board, "summary": shown.board.summary}
        with _RENDERING:  # a new board's first readers would otherwise all do the same work
            if key not in cache:
                cache[key] = render_template(template, which=which, **context, **more())
    return Markup(cache[key])


@routes.get("/ladder")
def ladder() -> ResponseReturnValue:
    shown = selection.selection()
    part = shown and _standings(shown, division_number(shown))
    editions = site().records.editions.of(shown.round) if shown and shown.edition else []
    return render_template("ladder.html", shown=shown, part=part, editions=editions)


def _standings(shown: Selection, number: int) -> Markup:
    def for_the_plots() -> dict[str, object]:
        ids = {bot: f"bot-{row}" for row, bot in enumerate(shown.results.lines[number], 1)}
        division = shown.board.summary.divisions[number]
        heats = shown.board.lineups[division.name] if division.cup else ()
        tables = {"\n".join(line.bots): line.id for line in heats}  # for the bracket's links
        return {
            "ids": ids, "history": history, "most_in_heat_map": _MOST_IN_HEAT_MAP, "tables": tables,
        }  # fmt: skip

    return cached_part(shown, "standings.html", number, for_the_plots)


def over_the_rounds(names: dict[str, int]) -> list[RoundRanking]:
    """Return the published rounds' rankings on one scale, with the accounts under these names."""
    by_id = {id: name for name, id in names.items()}
    return on_one_scale(site().contest.results.rankings(timetable(), by_id))


@routes.get("/bot")
def bot() -> ResponseReturnValue:
    shown, name = selection.selection(), request.args.get("name", "")
    if not shown or not any(name in lines for lines in shown.results.lines):
        abort(404, "No bot of that name is ranked at the moment.")

    def more() -> dict[str, object]:
        ladder, lines = site().contest.results.ladder(), shown.results.lines
        is_same = ladder and ladder.board.accounts.get(name) == shown.board.accounts.get(name)
        return {
            "history": ladder.board.history.get(name, {}) if ladder and is_same else {},
            "rounds": over_the_rounds(shown.board.accounts) if len(timetable()) > 1 else [],
            "lines": lines,
            "opponents": [_opponents(shown, number, name) for number in range(len(lines))],
        }

    part = cached_part(shown, "bot_record.html", name, more)
    return render_template("bot.html", shown=shown, name=name, part=part)


def _opponents(shown: Selection, number: int, name: str) -> list[tuple[str, str, int, str]]:
    """Return (name, the bot's score, matches, replay link) for each opponent in a division."""
    if not (line := shown.results.lines[number].get(name)):
        return []
    own = shown.results.tables[number].get(name, [])
    tables = {bot: each.id for each in reversed(own) for bot in each.bots}
    replays = f"{request.script_root}/replay/{shown.board.kind}"  # url_for is slow in bulk
    query = f"?{urlencode(shown.query)}".rstrip("?")
    return [
        (other, percent(met.score, 0), met.matches, f"{replays}/{tables[other]}/1{query}")
        for other, met in line.meetings.items()
        if other in tables
    ]


@routes.get("/replay/<kind>/<int:table>/<int:number>")
def replay(kind: str, table: int, number: int) -> ResponseReturnValue:
    """Show the replay viewer for match `number` of the line-up whose id is `table`."""
    # A link that names no round is from when the contest had only its first.
    round = round_asked_for() if request.args.get("round") else timetable()[0]
    shown = selection.ladder() if kind == "ladder" else selection.final_of(round, held_too=True)
    if not shown or shown.board.kind != kind:
        abort(404)
    match, count = match_at(shown.results, table, number)
    return render_template(
        "watch.html", shown=shown, match=match, outcome=outcome(match), table=table,
        number=number, count=count, replays=[viewer_data(match)],
    )  # fmt: skip


def match_at(results: Results, table: int, number: int) -> tuple[StoredMatch, int]:
    """Return one stored match of a line-up, and how many matches that line-up has played.

    `table` is the line-up's id, and `number` counts from 1. The details of faults that the visitor
    may not see are removed.
    """
    for division in results.board.manifest.divisions:
        for line in results.board.lineups[division.name]:
            count = len(line.deals) * division.players
            if line.id == table and 1 <= number <= count:
                deal, rotation = divmod(number - 1, division.players)
                with results.archive() as archive:
                    if rows := archive.rows_of_deal(line, line.deals[deal]):
                        match = archive.match(division, line, rows[rotation])
                        return as_seen_by(visitor(), match, results), count
    raise NotFound("That match is not among the results. One of its bots may have been replaced.")


def as_seen_by(account: Account | None, match: StoredMatch, results: Results) -> StoredMatch:
    """Return the match without the details of other bots' faults. The organiser sees them all."""

    def shown(fault: Fault) -> Fault:
        owner = results.board.accounts.get(match.bots[fault.seat])
        if account and (account.is_organiser or account.id == owner):
            return fault
        return Fault(fault.seat, fault.kind, fault.at, "")

    return dataclasses.replace(match, faults=tuple(map(shown, match.faults)))
