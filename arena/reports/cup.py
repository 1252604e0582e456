"""Building the summary of a knockout: its bracket, the league's odds, and the matches to replay."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from arena.formats import Knockout, format_of
from arena.formats.heat import MOST_EXTRA_DEALS, Heat, points_for
from arena.formats.knockout import Stage
from arena.rating import Forecast, HeatRules
from arena.reports.cup_wording import PLAY_OFF
from arena.reports.model import Cup, DivisionSummary, Featured, HeatLine, HeatSummary, StageSummary
from arena.standings import Standings
from arena.store.records import Division

_Odds = Callable[[Heat], Sequence[float | None]]


def with_bracket(
    summary: DivisionSummary,
    standings: Standings,
    source: Standings | None,
    display_name: Callable[[str], str],
) -> DivisionSummary:
    """Add the bracket and its replays to a knockout's summary. `source` seeded the knockout."""
    division = standings.division
    odds_of = _odds_from(source, division)

    def heat_summary(heat: Heat, title: str) -> HeatSummary:
        points = heat.points_after(len(heat.scores))
        odds, struck = odds_of(heat), {at: match + 1 for at, match in heat.struck_out.items()}
        lines = tuple(
            HeatLine(
                display_name(bot), seed, points[at], at in heat.through, struck.get(at, 0), odds[at]
            )
            for at, (bot, seed) in enumerate(zip(heat.bots, heat.seeds, strict=True))
        )
        match_points, deciding = _turning_points(heat, division) if heat.order else ((), None)
        return HeatSummary(
            title, lines, heat.places, tuple(heat.order), tuple(heat.scores),
            match_ids=tuple(standings.match(heat.bots, row).id for row in heat.rows),
            match_points=match_points,
            deciding=deciding,
            by_seed=bool(heat.order and heat.scores) and heat.is_level,
        )  # fmt: skip

    stages = tuple(
        StageSummary(stage.name, tuple(map(heat_summary, stage.heats, _titles(stage))))
        for stage in Knockout(division).stages(standings)
    )
    champion = next((line.bot for line in summary.ranking if line.rank == 1), None)
    league = source.division if source else division
    rough = (league.players, league.rules) != (division.players, division.rules)
    cup = Cup(division.seeded_by or None, division.option("deals"), stages, champion, rough)
    return replace(summary, cup=cup, featured=match_points_of(cup, standings, display_name))


def _titles(stage: Stage) -> Iterator[str]:
    """Yield a title for each of a stage's heats, or "" for a bye."""
    if stage.heats[0].is_final:
        yield from (stage.name, PLAY_OFF)
        return
    played, number = sum(len(heat.bots) > 1 for heat in stage.heats), 0
    for heat in stage.heats:
        number += len(heat.bots) > 1
        if len(heat.bots) == 1:
            yield ""
        elif stage.name.endswith("finals"):
            yield stage.name.removesuffix("s") + f" {number}" * (played > 1)
        else:
            yield stage.name + f", heat {number}" * (played > 1)


def _odds_from(source: Standings | None, cup: Division) -> _Odds:
    """Return a function that gives the chance of each of a heat's bots, or None for each.

    Only a league of the same game can give odds.
    """
    if not (source and cup.seeds and source.division.game == cup.game):
        return _no_odds
    if not format_of(source.division).is_rated:
        return _no_odds
    forecast = Forecast(source.tally.evidence, source.ratings)

    def odds_of(heat: Heat) -> Sequence[float | None]:
        by_seed = sorted(heat.bots, key=cup.seeds.index)
        rules = HeatRules(heat.places, cup.option("deals"), MOST_EXTRA_DEALS, cup.score == "wins")
        numbers = [source.names.index(bot) for bot in by_seed]
        if len(numbers) == 1 or not (chances := forecast.chances(numbers, rules)):
            return _no_odds(heat)
        return [round(float(chances[by_seed.index(bot)]), 3) for bot in heat.bots]

    return odds_of


def _no_odds(heat: Heat) -> list[None]:
    return [None] * len(heat.bots)


def _turning_points(heat: Heat, division: Division) -> tuple[tuple[int, ...], int | None]:
    """Return the matches that could have settled who goes through, and the match that did.

    The show plays out the former. If it played only the latter, the room would learn that the
    leader wins every match that it sees.
    """
    seats, places, match_points, deciding = len(heat.bots), heat.places, [], None
    prizes = points_for(range(1, seats + 1), division.score)
    # The result that would most widen the gap between the last bot in and the first bot out.
    widest = [*reversed(prizes[:places]), *reversed(prizes[places:])]

    def certain(merits: Sequence[float], matches_left: int) -> set[int]:
        """Return the positions that go through if they can no longer be caught, or else none."""
        ranked = sorted(range(seats), key=lambda at: -merits[at])
        gap = merits[ranked[places - 1]] - merits[ranked[places]]
        return set(ranked[:places]) if gap > matches_left * prizes[0] else set()

    for match in range(len(heat.scores)):
        left = max(division.option("deals"), match // seats + 1) * seats - match - 1
        before = heat.merits(match)
        at_best = [a + b for a, b in zip(sorted(before, reverse=True), widest, strict=True)]
        was, now = certain(before, left + 1), certain(heat.merits(match + 1), left)
        if not was and (certain(at_best, left) or not left):
            match_points.append(deciding := match)
        elif now != was:  # as after a strike-out
            deciding = match
    return tuple(match_points), deciding


def match_points_of(
    cup: Cup, standings: Standings, display_name: Callable[[str], str] = str
) -> tuple[Featured, ...]:
    """Read the matches that could have decided each heat. A heat's last is the one that did."""
    found = []
    for heat in cup.heats:
        bots = tuple(standings.division.seeds[line.seed - 1] for line in heat.lines)
        rows = standings.all_rows(bots)
        for number in sorted({*heat.match_points, heat.deciding or 0}) if heat.order else ():
            match = standings.match(bots, rows[number])
            match = replace(match, bots=tuple(map(display_name, match.bots)))
            found.append(Featured(heat.title, "", match, heat=(heat.title, number)))
    return tuple(found)
