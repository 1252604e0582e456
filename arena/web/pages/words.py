"""The wording that the site's templates use for times, results and version comparisons."""

import time
from dataclasses import replace

from arena.contest.background import EngineStatus
from arena.contest.board import Board
from arena.contest.records.rounds import Round, Timetable
from arena.formats.knockout import MOST_SEEDS, Knockout
from arena.kit.check.report import Report
from arena.reports import wording
from arena.reports.figures import interval, whole
from arena.reports.model import DivisionSummary, Gap
from arena.store.records import Division
from arena.text import counted
from arena.web.pages.selection import Selection


def span(seconds: float) -> str:
    """Format a length of time briefly, as in "3 days", "2 h 5 min" or "40 s"."""
    hours, minutes = divmod(int(seconds) // 60, 60)
    if hours >= 48:
        return counted(hours // 24, "day")
    if hours:
        return f"{hours} h {minutes} min" if minutes else f"{hours} h"
    return f"{minutes} min" if minutes else f"{max(0, int(seconds))} s"


def time_left(deadline: float) -> str:
    return span(deadline - time.time())


def state(board: Board) -> str:
    """Say how many of the scheduled matches are played, as in "all played" or "40% played"."""
    share = "all" if board.summary.complete else f"{min(int(100 * board.progress), 99)}%"
    return f"{share} played"


def title(shown: Selection, rounds: Timetable) -> str:
    """Return what some results are called: the ladder, the final, or a round and its edition."""
    if shown.edition is None:
        return "The ladder"
    edition = f", edition {shown.edition.number}" * ((shown.round.edition or 0) > 1)
    return (shown.round.name if len(rounds) > 1 else "The final") + edition


def final_state(round: Round, status: EngineStatus, awaited: int) -> str:
    """Say for the organiser how far a round's final has come. It waits for `awaited` entries."""
    if status.round == round.position:
        edition = f"edition {round.edition + 1}: " if round.edition else ""
        return f"{edition}{status.doing.lower()}, {status.done:,} of {status.total:,}"
    if round.state != "closed":
        public = "results are public" + f", edition {round.edition}" * ((round.edition or 0) > 1)
        return {"held": "results are held back", "published": public}.get(
            round.state, "not yet played"
        )
    if round.no_final:
        return "none to play"
    return f"waiting for {counted(awaited, 'entry', 'entries')}" if awaited else "about to start"


def verdict(board: Board, division: DivisionSummary) -> wording.Verdict:
    """Return the headline and detail that say who leads or has won a division.

    The ladder names a leader and never a winner, even when all its matches are played.
    """
    if board.kind == "final":
        return wording.verdict(board.summary, division)
    if not division.chasers and len(division.rated) > 1:  # as just after its leader has left
        return wording.Verdict(f"{division.ranking[0].bot} is at the top", "")
    if not division.chasers:
        return wording.Verdict("Waiting for bots", f"Play starts with {division.players} of them.")
    found = wording.verdict(replace(board.summary, complete=False), division)
    return replace(found, detail=found.detail.partition(" If the gap holds")[0])


def how_it_is_played(division: Division) -> str:
    """Return a sentence on how much each bot plays in a division, or on who plays in a cup."""
    if division.format != Knockout.name:
        return f"{counted(division.matches_per_bot, 'match', 'matches')} a bot."
    if not division.seeded_by:
        return "A knockout after the deadline, drawn by lot."
    most = division.option("entrants")
    field = f"for the best {most} of" if most < MOST_SEEDS else "seeded by"
    return f"A knockout after the deadline, {field} {division.seeded_by}."


def gain(gap: Gap) -> str:
    """Return a sentence that says how a version compares with an earlier one, in Elo."""
    if gap.clear:
        verdict = f"{'Better' if gap.elo > 0 else 'Worse'} than version {gap.other}"
    else:
        verdict = f"No clear difference from version {gap.other}"
    lead = f"{'+' if round(gap.elo) > 0 else ''}{whole(gap.elo)} Elo"
    if gap.low is None and gap.high is None:
        return f"{verdict}: {lead}, with too few matches for an interval."
    return f"{verdict}: {lead} (95% interval: {interval(gap)})."


def check_summary(report: Report) -> str:
    """Return the line that heads an upload's check.

    A stored report may be from an Arena that accepted a bot unseen, or spoke of a league.
    """
    if not report.ok:
        is_ours = report.summary.startswith("This upload")
        return report.summary if is_ours else "This upload is rejected."
    if not report.matches:
        return report.summary
    warnings = len(report.warnings)
    return "It passed the check" + (f", with {counted(warnings, 'warning')}." if warnings else ".")
