"""The projector: the live ladder with recent matches, or the show of a round's results."""

from dataclasses import replace
from typing import Any

from flask import Blueprint, Response, json, render_template, request
from flask.typing import ResponseReturnValue

from arena.contest.results import Results
from arena.house.commentary import Interest
from arena.reports.cup import match_points_of
from arena.reports.model import DivisionSummary
from arena.reports.show.cup import CupScenes
from arena.reports.show.timeline import Timeline
from arena.standings import Standings
from arena.store.records import Lineup
from arena.web.pages import selection
from arena.web.pages.access import site_address
from arena.web.pages.results import cached_part, division_number, match_at, unless_unchanged

routes = Blueprint("projector", __name__, url_prefix="/projector")
routes.after_request(unless_unchanged)
_MATCHES_TO_CHOOSE_FROM = 20
_TABLES_IN_TURN = 3


@routes.get("")
def page() -> ResponseReturnValue:
    """Show the projector. With `have`, leave out the show if the browser has that one already."""
    shown, key, part = selection.selection(held_too=True), None, None
    if shown and shown.edition:
        key = f"{shown.round.position}-{shown.edition.number}-{shown.edition.made}"
        if request.args.get("have") != key:
            part = cached_part(shown, "ceremony.html", None, lambda: _ceremony(shown.results))
    elif shown:
        part = cached_part(shown, "projected.html", division_number(shown))
    return render_template(
        "projector.html", shown=shown, key=key, part=part, address=site_address()
    )


def _ceremony(results: Results) -> dict[str, Any]:
    """Return the template's variables for a show of each league, each cup and the overall winner.

    The leagues come first, since a cup's seeds give their league away.
    """
    summary, timeline, cups = results.board.summary, Timeline(), []
    leagues = [division for division in summary.leagues if division.ranking]
    for number, division in enumerate(leagues):
        timeline.add_ranking(f"league-{number}", division)
        if not summary.finished_cups:
            _add_top_table(timeline, results, division)
    with results.archive() as archive:
        for division in summary.finished_cups:
            assert division.cup
            standings = Standings.of(archive, archive.manifest.division(division.name))
            matches = match_points_of(division.cup, standings)  # a board keeps no matches
            cups.append(CupScenes(timeline, replace(division, featured=matches)))
    timeline.add_ending(summary)
    return {"timeline": timeline, "leagues": leagues, "cups": cups}


def _top_tables(results: Results, division: DivisionSummary) -> list[Lineup]:
    """Return the few played line-ups whose bots rank highest in a division, the highest first."""
    places = {line.bot: place for place, line in enumerate(division.ranking)}
    lineups = results.board.lineups[division.name]
    rated = (line for line in lineups if line.deals and places.keys() >= set(line.bots))
    return sorted(rated, key=lambda x: sorted(map(places.__getitem__, x.bots)))[:_TABLES_IN_TURN]


def _add_top_table(timeline: Timeline, results: Results, division: DivisionSummary) -> None:
    """Add a match between a league's leaders: if possible, a faultless one that the best won."""
    for top in _top_tables(results, division)[:1]:
        count = min(len(top.deals) * len(top.bots), _MATCHES_TO_CHOOSE_FROM)
        matches = [match_at(results, top.id, number + 1)[0] for number in range(count)]
        best = next(line.bot for line in division.ranking if line.bot in top.bots)
        match = min(matches, key=lambda m: (bool(m.faults), m.places[m.bots.index(best)]))
        timeline.add_match(match, ("The top table", division.name), Interest.MINOR, 1.25)


@routes.get("/match")
def recent_match() -> ResponseReturnValue:
    """Send the frames of one of the latest ladder matches between leaders. `turn` says which."""
    timeline, cache, key = Timeline(), {}, None
    if shown := selection.ladder():
        division = shown.board.summary.divisions[division_number(shown)]
        turn = request.args.get("turn", 0, type=int) % (_TABLES_IN_TURN * _MATCHES_TO_CHOOSE_FROM)
        cache, key = shown.results.cache, ("match", division.name, turn)
        if key not in cache and (tables := _top_tables(shown.results, division)):
            back, table = divmod(turn, len(tables))
            count = len(tables[table].deals) * division.players
            match = match_at(shown.results, tables[table].id, count - back % count)[0]
            timeline.add_match(match, ("From the ladder", division.name), Interest.MINOR, 1.25)
    return Response(cache.setdefault(key, json.dumps(timeline.data())), mimetype="application/json")
