"""Sentences and figures that explain a cup, shared by every report format and by the show."""

from collections.abc import Iterator, Sequence

from arena.formats.bracket import FINAL
from arena.formats.heat import MOST_EXTRA_DEALS
from arena.reports.model import Cup, DivisionSummary, HeatLine, HeatSummary, StageSummary
from arena.text import counted, listing

PLAY_OFF = "Play-off for third"
_UPSET = 0.2
"""How much worse a bot's odds must be than those of a bot that it put out, to count as an upset."""


def points(figure: float) -> str:
    """Format a bot's points in a heat, writing half a point as a fraction: 5.5 gives "5½"."""
    return f"{int(figure) or ''}½" if figure % 1 else str(int(figure))


def score(figures: Sequence[float]) -> str:
    """Format several bots' points as one score, such as "5½–4½"."""
    return "–".join(map(points, figures))


def odds(chance: float | None) -> str:
    """Format a chance as a whole percentage that never claims certainty, or as "" for None."""
    if chance is None:
        return ""
    return "<1%" if chance < 0.01 else ">99%" if chance > 0.99 else f"{chance:.0%}"


def upset_by(heat: HeatSummary) -> HeatLine | None:
    """Return the line of the outsider that went through in place of a clear favourite, if any."""
    if not heat.order or heat.lines[0].odds is None:
        return None
    outsider = min((line for line in heat.lines if line.through), key=lambda x: x.odds or 0)
    favourite = max(line.odds or 0 for line in heat.lines if not line.through)
    return outsider if round(favourite - (outsider.odds or 0), 3) >= _UPSET else None


def remarks(cup: Cup, heat: HeatSummary) -> Iterator[str]:
    """Yield a sentence for each unusual thing about a heat's result."""
    if not heat.order:
        yield "Not finished."
        return
    if struck := [line.bot for line in heat.lines if line.struck_out]:
        yield f"{listing(struck)} struck out."
    if extra := len(heat.scores) // len(heat.lines) - cup.deals:
        deals = counted(extra, "extra deal")
        yield f"Level after {deals}, so it went by seed." if heat.by_seed else f"It took {deals}."
    if outsider := upset_by(heat):
        yield f"An upset: the league gave {outsider.bot} {odds(outsider.odds)}."


def result(heat: HeatSummary) -> str:
    """Return a sentence on what a finished heat's winners have won."""
    names = listing(heat.through)
    prize = {FINAL: "wins the cup", PLAY_OFF: "takes third place"}.get(heat.title)
    return f"{names} {prize or ('goes through' if heat.places == 1 else 'go through')}"


def in_a_line(cup: Cup, heat: HeatSummary) -> str:
    """Return a heat as one line of text: each bot's seed, odds and points, and then the result."""
    ranked = [heat.lines[at] for at in heat.order] or heat.lines
    scores = ", ".join(
        f"{line.bot} ({', '.join(filter(None, [f'seed {line.seed}', odds(line.odds)]))}) "
        f"{points(line.points)}"
        for line in ranked
    )
    outcome = [f"{result(heat)}."] if heat.order else []
    return " ".join([f"{heat.title}: {scores}.", *outcome, *remarks(cup, heat)])


def byes(stage: StageSummary) -> str:
    """Return a sentence on who skips a stage, or "" if nobody does."""
    lines = sorted((h.lines[0] for h in stage.heats if h.is_bye), key=lambda line: line.seed)
    if len(lines) > 4:
        return f"The best {len(lines)} seeds have a bye."
    names = listing(line.bot for line in lines)
    return f"{names} {'has' if len(lines) == 1 else 'have'} a bye." if lines else ""


def reached(cup: Cup, bot: str) -> str:
    """Return how far a bot got, as the name of its last stage or heat, or "Champion"."""
    if bot == cup.champion:
        return "Champion"
    for stage in reversed(cup.stages):
        for heat in stage.heats:
            if any(line.bot == bot for line in heat.lines):
                return heat.title if stage.name == FINAL else stage.name
    return ""


def how_it_was_won(cup: Cup) -> str:
    """Return a sentence on the final of a finished cup."""
    final = cup.stages[-1].heats[0]
    first, *others = (final.lines[at] for at in final.order)
    figures = score([line.points for line in (first, *others)])
    won = f"Its final against {listing(line.bot for line in others)} ended {figures}."
    return " ".join([won, *remarks(cup, final)])


def rules(division: DivisionSummary) -> str:
    """Return a sentence on how long a heat is, and what its points are."""
    assert division.cup
    each = "a point for each win"
    if division.players > 2 and division.score == "places":
        each = "a point for each rival left behind in a match"
    deals = counted(division.cup.deals, "deal")
    return f"A heat is {deals}, played from every seat, with {each}."


def caveat(cup: Cup) -> str:
    """Return the sentence that says how little a cup proves."""
    better = "The league" if has_odds(cup) else "A league"
    return f"A cup is short, and luck decides much of it. {better} is the better measure."


def has_odds(cup: Cup) -> bool:
    return any(heat.lines[0].odds is not None for heat in cup.heats)


def notes(division: DivisionSummary) -> Iterator[str]:
    """Yield the notes below a bracket: what a cup proves, its rules, and what its odds mean."""
    cup = division.cup
    assert cup
    seeding = f"come from {cup.seeded_by}" if cup.seeded_by else "were drawn by lot"
    yield f"{caveat(cup)} A cup has no Elo, and does not count towards the overall score."
    yield (
        f"{rules(division)} A level heat gets up to {MOST_EXTRA_DEALS} extra deals, and then goes "
        f"to the better seed. The seeds {seeding}."
    )
    if has_odds(cup):
        rough = " They are rough, since it had other rules or another number of seats."
        yield (
            f"The percentages are each bot’s chance of going through, from the results of "
            f"{cup.seeded_by} alone.{rough * cup.rough_odds}"
        )


def outlook(heat: HeatSummary) -> str:
    """Return a line on what to expect of a heat, before it is played."""
    stake = f"The best {heat.places} go through. " * (heat.places > 1)
    if heat.lines[0].odds is None:
        return stake or "Who will it be?"
    first, second = sorted(heat.lines, key=lambda line: -(line.odds or 0))[:2]
    if round((first.odds or 0) - (second.odds or 0), 3) < _UPSET:
        return f"{stake}The league has no clear favourite."
    return f"{stake}The league makes {first.bot} the favourite."


def match_point(heat: HeatSummary, match: int) -> str:
    """Return the line that announces a match that could decide a heat."""
    before = heat.points_after(match)
    if len(before) == 2 and before[0] != before[1]:
        return f"Match point for {heat.lines[before.index(max(before))].bot}!"
    return "This match could decide it!"


def score_after(heat: HeatSummary, matches: int) -> str:
    """Return a heat's score after this many matches, with the bots' names."""
    figures = heat.points_after(matches)
    if len(figures) == 2:
        return f"{heat.lines[0].bot} {score(figures)} {heat.lines[1].bot}"
    ranked = sorted(zip(figures, heat.lines, strict=True), key=lambda each: -each[0])
    return " · ".join(f"{line.bot} {points(figure)}" for figure, line in ranked)
