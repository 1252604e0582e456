"""Sentences that explain one bot's results, for its card in the report and its private page."""

from arena.reports.cup_wording import in_a_line
from arena.reports.figures import ordinal, whole
from arena.reports.model import DivisionSummary, Gap, Standing, Summary
from arena.text import listing


def standing(division: DivisionSummary, line: Standing) -> str:
    """Describe a bot's possible ranks, and how it compares with the bots just above and below."""
    if division.cup:
        own = (heat for heat in division.cup.heats if any(x.bot == line.bot for x in heat.lines))
        return " ".join(in_a_line(division.cup, heat) for heat in own) or "It has not played yet."
    if line.rank_low is None or line.rank_high is None:
        return "It has played no match yet."
    sentences = []
    if line.rank_low != line.rank_high:
        word = "or" if line.rank_high - line.rank_low == 1 else "to"
        places = f"{ordinal(line.rank_low)} {word} {ordinal(line.rank_high)}"
        sentences.append(f"Its true rank could be {places}.")
    above = next((s for s in division.ranking if s.lead and s.lead.other == line.bot), None)
    if above and above.lead:
        sentences.append(_gap_sentence(above.lead, "behind", above.bot, _ranks_differ(above, line)))
    if lead := line.lead:
        below = next(other for other in division.ranking if other.bot == lead.other)
        sentences.append(_gap_sentence(lead, "ahead of", below.bot, _ranks_differ(line, below)))
    return " ".join(sentences)


def _ranks_differ(above: Standing, below: Standing) -> bool:
    """Return whether one bot's best and worst plausible ranks each beat the other bot's.

    These ranges of ranks are more cautious than a test of the two bots alone, so this confirms a
    lead.
    """
    ends = (above.rank_low, below.rank_low), (above.rank_high, below.rank_high)
    return all((better or 0) < (worse or 0) for better, worse in ends)


def _gap_sentence(gap: Gap, side: str, other: str, ranks_differ: bool) -> str:
    """Describe the Elo gap to a neighbour in the ranking, and how certain that gap is."""
    if gap.clear:
        sure = "clearly" if ranks_differ else "probably"
        return f"It is {sure} {side} {other}, by {whole(gap.elo)} Elo."
    if not round(gap.elo):
        return f"It is level with {other}."
    return f"It is {whole(gap.elo)} Elo {side} {other}: too close to call."


def field_size(division: DivisionSummary, line: Standing) -> int:
    """Return how many bots a bot is ranked among: those of its group in the division."""
    return sum(other.group == line.group for other in division.ranking)


def places(summary: Summary, bot: str) -> str:
    """Return one sentence that gives a bot's rank overall and in each division."""
    overall = {line.bot: line.rank for line in summary.overall if line.rank and summary.has_overall}
    found = [f"{ordinal(overall[bot])} of {len(overall)} overall"] if bot in overall else []
    found += [
        f"{ordinal(line.rank)} of {field_size(division, line)} in {division.name}"
        for division in summary.divisions
        for line in division.ranking
        if line.bot == bot and line.rank
    ]
    return f"It is {listing(found)}." if found else "It is not ranked."
