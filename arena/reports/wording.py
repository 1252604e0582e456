"""Sentences that explain a league's results, shared by every report format."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from arena.plugins.entrant import Exclusion
from arena.reports import cup_wording
from arena.reports.figures import interval, ordinal, percent, rank, roughly, whole
from arena.reports.model import (
    Cup,
    DivisionSummary,
    Gap,
    Meeting,
    OverallStanding,
    Standing,
    Summary,
)
from arena.text import counted, listing

_MOST_NAMED = 5
_MANY_BOTS = 8  # in a smaller field, most are contenders
_LEVEL_SCORES = 0.0005
_OPEN_SIDES = {
    "no_matches": "Not rated, having played no match: {}.",
    "one_cluster": "No interval, since one deal or line-up is too little to measure luck: {}.",
    "never_wins": "{} always lost to the other bots, so the true Elo could be far lower.",
    "never_loses": "{} always beat the other bots, so the true Elo could be far higher.",
    "cut_off": "No interval, since only one-sided results link them to the rest: {}.",
    "anchor_never_wins": "{} always beat the anchor, so the true Elo could be far higher.",
    "anchor_never_loses": "{} always lost to the anchor, so the true Elo could be far lower.",
}
FAULT_KINDS = {
    "error": ("error", "errors"),
    "illegal": ("illegal move", "illegal moves"),
    "timeout": ("timeout", "timeouts"),
    "memory": ("memory fault", "memory faults"),
    "crash": ("crash", "crashes"),
}


@dataclass(frozen=True)
class Verdict:
    """The conclusion about who won a ranking: a headline, and the evidence for it."""

    headline: str
    detail: str
    clear: bool = False
    """Whether the leader is ahead by more than luck explains."""


def some(names: Sequence[str], most: int = _MOST_NAMED) -> str:
    """Join names into a phrase of at most `most` items, ending with "and N others" if need be."""
    if len(names) <= most:
        return listing(names)
    return listing([*names[: most - 1], f"{len(names) - most + 1} others"])


def warnings(summary: Summary) -> Iterator[str]:
    """Yield the warnings that head a report: the league is unfinished, or ran with no sandbox."""
    if summary.matches < summary.scheduled:
        yield (
            f"Incomplete: {summary.matches:,} of {summary.scheduled:,} matches have been played, "
            "so the ranking may change. Running the league again plays the rest."
        )
    elif not summary.complete:
        yield "Incomplete: the run was stopped before its end. Running it again finishes it."
    if summary.sandbox != "confined":
        yield (
            "Unconfined: the bots ran as plain processes with no sandbox, "
            "so nothing stopped one from reading files or the seed."
        )


def overview(summary: Summary) -> str:
    """Return a phrase that names the round, if any, and counts the bots, divisions and matches."""
    parts = counted(len(summary.competitors), "bot"), counted(len(summary.divisions), "division")
    kept = [f"round {summary.rounds[-1].round}"] if summary.is_round else []
    return ", ".join([*kept, *parts, counted(summary.matches, "match", "matches")])


def setting(division: DivisionSummary) -> str:
    """Return a phrase that gives a division's game, number of players and number of matches."""
    played = counted(division.matches, "match", "matches")
    return f"{division.game.title}, {division.players} players, {played}"


def verdict(summary: Summary, division: DivisionSummary) -> Verdict:
    """Return the conclusion about who won a division, and how sure that is."""
    if division.cup:
        return _cup_verdict(summary, division.cup)
    found = _plain_verdict(summary, division)
    if division.chasers and is_gauntlet(division):
        caveat = f"This rests only on matches against {some(division.opponents)}."
        return replace(found, detail=f"{found.detail} {caveat}")
    if (prizes := division.prizes) and prizes.settled and not found.clear and division.chasers:
        leader, margin = division.ranking[0].bot, f"{prizes.margin:g} Elo"
        return Verdict(
            f"{leader} takes first place",
            f"Luck could have put it ahead, but the results show that no rival is {margin} better.",
        )
    return found


def _cup_verdict(summary: Summary, cup: Cup) -> Verdict:
    if cup.champion:
        return Verdict(f"{cup.champion} wins the cup", cup_wording.how_it_was_won(cup))
    if summary.complete:
        return Verdict("No cup", "Too few bots could play.")
    return Verdict("No champion yet", "The run was stopped before the final.")


def is_gauntlet(division: DivisionSummary) -> bool:
    """Return whether the division's bots played only fixed opponents, and not each other."""
    return division.design == "gauntlet" and bool(division.opponents)


def _plain_verdict(summary: Summary, division: DivisionSummary) -> Verdict:
    """Return a division's verdict from its ratings alone, whatever its tournament format."""
    if not division.chasers:
        why = "No match has been played." if division.scheduled else "Too few bots could play."
        return Verdict("No ranking", why)
    leader, nearest = division.ranking[0], division.chasers[0]
    # The headline names just those whose range of ranks says that they could be first.
    could_win = {line.bot for line in division.rated if line.rank_low == 1}
    rivals = [gap for gap in division.chasers if gap.other in could_win]
    if close := [gap for gap in rivals if not gap.clear]:
        names = [leader.bot, *(gap.other for gap in rivals)]
        return Verdict(
            f"Too close to call between {some(names, 3)}", _close_call_detail(leader, close[0])
        )
    lead = f"It is {whole(nearest.elo)} Elo ahead of {nearest.other}{_bounds(nearest)}"
    if leader.rank_high is not None and leader.rank_high > 1:
        return Verdict(
            f"{leader.bot} is probably the best",
            f"{lead}. But with so many rivals one lead can be luck, "
            f"so it could be as low as {ordinal(leader.rank_high)}.",
        )
    verb = "leads its group" if division.groups > 1 else "wins" if summary.complete else "leads"
    return Verdict(f"{leader.bot} {verb}", f"{lead}, which is more than luck explains.", True)


def _bounds(gap: Gap) -> str:
    return "" if gap.low is None and gap.high is None else f" (95% interval: {interval(gap)})"


def _close_call_detail(leader: Standing, gap: Gap) -> str:
    """Explain why the leader's gap over a rival is too close to call."""
    if not round(gap.elo):
        return f"{leader.bot} and {gap.other} are level."
    lead = f"{leader.bot} is {whole(gap.elo)} Elo ahead of {gap.other}{_bounds(gap)}"
    return f"{lead}, which could be luck. {remedy(gap)}"


def remedy(gap: Gap) -> str:
    """Return a sentence on how many more matches would tell two close bots apart."""
    if gap.more_matches is None:
        if gap.low is None:
            return "There are too few matches to say how many more would tell them apart."
        return "No practical number of matches would tell them apart."
    more = counted(roughly(gap.more_matches), "more match", "more matches")
    return f"If the gap holds, about {more} each would tell them apart."


def overall_verdict(summary: Summary) -> Verdict:
    """Return the conclusion about who won over all divisions. `summary.has_overall` must hold."""
    leader, *rest = (line for line in summary.overall if line.rank)
    close = [line for line in rest if not _apart(leader, line)]
    gauntlets = [division.name for division in summary.divisions if is_gauntlet(division)]
    scores = (
        f"{leader.bot} scores {percent(leader.score)} {'' if gauntlets else 'against the field '}"
        f"over all {_rated_ones(summary)}, and {rest[0].bot} scores {percent(rest[0].score)}."
    )
    caveat = f" In {some(gauntlets)} they played only set opponents." if gauntlets else ""
    if close:
        names = some([line.bot for line in (leader, *close)], 3)
        headline = f"Too close to call overall between {names}"
        return Verdict(
            headline,
            f"{scores} The gap could be luck.{_matches_to_settle(leader, close[0])}{caveat}",
        )
    verb = "wins" if summary.complete else "leads"
    ranked = 1 + len(rest)
    among = f", but only {ranked} bots play every division" * (2 * ranked <= len(summary.overall))
    return Verdict(
        f"{leader.bot} {verb} overall{among}",
        f"{scores} The gap is more than luck explains.{caveat}",
        True,
    )


def _rated_ones(summary: Summary) -> str:
    """Return the word for the divisions that count towards the overall score."""
    return "divisions" if len(summary.leagues) == len(summary.divisions) else "leagues"


def _apart(above: OverallStanding, below: OverallStanding) -> bool:
    """Return whether one bot's interval of overall score lies wholly above another's."""
    return above.low is not None and below.high is not None and above.low > below.high


def _matches_to_settle(above: OverallStanding, below: OverallStanding) -> str:
    """Return a sentence on how many times more matches would separate two overall scores.

    The estimate assumes that intervals narrow with the square root of the number of matches.
    """
    if above.score is None or below.score is None or above.low is None or below.high is None:
        return ""
    gap = above.score - below.score
    if gap < _LEVEL_SCORES:
        return ""
    times = math.ceil(((above.score - above.low + below.high - below.score) / gap) ** 2)
    more = "twice" if times <= 2 else f"{roughly(times):,} times"
    return f" If it holds, about {more} as many matches would settle it."


def overall_notes(summary: Summary) -> Iterator[str]:
    """Yield the notes below the overall ranking: what the score means, and who is not ranked."""
    yield (
        "Score is a bot's chance of finishing ahead of another bot in this table, "
        f"averaged over the {_rated_ones(summary)}."
    )
    if absent := [s.bot for s in summary.overall if not s.rank and s.bot in summary.competitors]:
        yield f"This table has only bots that play every division, so it leaves out {some(absent)}."


def close_calls(division: DivisionSummary) -> str | None:
    """Return a sentence on which neighbours in a ranking are too close to tell apart.

    Return None with fewer than three rated bots, where the verdict already says so.
    """
    if len(division.rated) < 3:
        return None
    runs: list[list[Standing]] = [[]]
    for line in division.rated:
        runs[-1].append(line)
        if line.lead is None or line.lead.clear:
            runs.append([])
    named = [
        listing(line.bot for line in run)
        if len(run) <= _MOST_NAMED
        else f"ranks {rank(division, run[0])} to {rank(division, run[-1])}"
        for run in runs
        if len(run) > 1
    ]
    if named:
        return f"Too close to call: {'; '.join(named)}."
    if any(line.rank_low != line.rank_high for line in division.rated):
        return "Taken pair by pair, every bot is ahead of the next by more than luck explains."
    return "Every bot is clearly ahead of the next."


def division_notes(division: DivisionSummary) -> Iterator[str]:
    """Yield the notes below a division's ranking, on close calls and on how to read its figures."""
    if division.cup:
        yield from cup_wording.notes(division)
        return
    if close := close_calls(division):
        yield close
    if division.repeats:
        yield repeats_note(division)
    yield from _luck_and_adaptive_notes(division)
    if is_gauntlet(division):
        yield (
            f"This is a gauntlet: the other bots played only {listing(division.opponents)}"
            f"{'' if division.depends_on_history else ', all with the same dice'}. "
            "Their order rests on results against those opponents, not against each other."
        )
    if division.depends_on_history:
        yield (
            "This schedule builds on earlier runs, so a new run from the same seed would play "
            "other deals. To reproduce it from the store, use arena verify --bots."
        )
    if division.score == "wins":
        yield "Only wins count here: second place is rated the same as last."
    if division.groups > 1:
        yield (
            f"The bots fall into {division.groups} groups that have not met, so each is ranked "
            "apart: 2.1 is first in group 2. Elo does not compare across groups."
        )
    for reason, sentence in _OPEN_SIDES.items():
        names = [line.bot for line in division.ranking if reason in _open_reasons(line)]
        if names and division.matches:
            yield sentence.format(some(names))
    for loop in division.cycles:
        beats = ", which beats ".join([*loop[1:], loop[0]])
        yield f"Rock, paper, scissors: {loop[0]} beats {beats}. One rating cannot show that."


def repeats_note(division: DivisionSummary) -> str:
    """Say how many of a division's matches are repeats, which tell nothing new."""
    return (
        f"{division.repeats:,} of the {division.matches:,} matches repeat another move for move, "
        "since no dice were rolled and the bots never vary. Elo counts each such game once."
    )


def meetings_note(division: DivisionSummary) -> str:
    """Say which matches a head-to-head score counts, or return "" if it counts them all."""
    is_partial = division.score == "wins" and division.players > 2
    return "Only matches that one of the two won count." if is_partial else ""


def met(division: DivisionSummary, meeting: Meeting) -> str:
    """Say how many matches a head-to-head score counts, as in "12 matches"."""
    matches = counted(meeting.matches, "match", "matches")
    return f"{matches} that either won" if meetings_note(division) else matches


def _luck_and_adaptive_notes(division: DivisionSummary) -> Iterator[str]:
    """Yield a report's notes if a division corrected for luck or gave contenders more matches."""
    if division.luck == "adjusted":
        yield "Elo has the luck of the dice taken out. Wins and head-to-head results are as played."
    if prizes := division.prizes:
        top = "first place" if prizes.places == 1 else f"the top {prizes.places} places"
        winners = [line.bot for line in division.rated[: prizes.places]]
        state = "settled" if prizes.settled else "did not settle"
        yield (
            f"Adaptive play {state} {top} to within {prizes.margin:g} Elo"
            f"{f': {some(winners)}' if prizes.settled else ''}. Contenders played more, "
            "so compare bots by Elo, which is measured against the whole field, not by wins."
        )


def advice(division: DivisionSummary) -> Iterator[str]:
    """Yield advice for the organiser on config options that would separate close leaders."""
    if division.chasers and division.ranking[0].rank_high != 1:
        # Imported late, so that a replay does not wait for numpy.
        from arena.house.luck import is_worth_adjusting

        cures = []
        if division.luck == "raw" and is_worth_adjusting(division.game, division.players):
            cures.append("`luck: adjusted` would narrow the intervals without more matches")
        is_even = division.design in ("complete", "sampled")
        if is_even and len(division.rated) >= _MANY_BOTS and not division.repeats:
            cures.append("`format: adaptive` would spend the matches on the contenders")
        if cures:
            yield f"To tell the leaders apart, edit the division in the config: {'; '.join(cures)}."


def _open_reasons(line: Standing) -> tuple[str, ...]:
    """Return why a bot's Elo interval has no upper or lower bound, as keys of `_OPEN_SIDES`."""
    return ("cut_off",) if line.open_reasons == ("never_loses", "never_wins") else line.open_reasons


def seat_advantage(division: DivisionSummary) -> str:
    """Describe whether any seat won clearly more than an even share of a division's matches."""
    fair = 1 / division.players
    best = max(division.seats, key=lambda seat: seat.share)
    # Stricter than the interval, since the best of several seats was picked after the fact.
    strictness = 1 if division.players == 2 else 1.4
    if best.low is not None and best.share - fair > strictness * (best.share - best.low):
        finding = f"Seat {division.seats.index(best)} has the edge, with {percent(best.share)}"
        finding += f" of the wins where {percent(fair)} would be even."
    else:
        finding = f"No seat is clearly ahead of an even {percent(fair)} of the wins."
    return f"{finding} Every bot plays each deal from every seat, so seating favours nobody."


def faults_of(kind: str, count: int) -> str:
    """Return a count of faults of one kind in words, such as "2 timeouts"."""
    return counted(count, *FAULT_KINDS[kind])


def fault_summary(line: Standing) -> str:
    """Return a bot's faults in words, such as "1 crash and 2 timeouts in 40 matches"."""
    kinds = listing(faults_of(kind, count) for kind, count in line.faults.items())
    return f"{kinds} in {counted(line.matches, 'match', 'matches')}"


def faulty(summary: Summary) -> list[tuple[DivisionSummary, Standing]]:
    """Return (division, ranking row) for each bot that has faults, those with the most first."""
    found = [(d, line) for d in summary.divisions for line in d.ranking if line.fault_groups]
    return sorted(found, key=lambda pair: -pair[1].fault_count)


def exclusion(excluded: Exclusion) -> str:
    """Return a sentence that says which bot is excluded, from what, and why."""
    where = "the league" if excluded.division is None else excluded.division
    return f"{excluded.bot} is excluded from {where}: {excluded.reason}"
