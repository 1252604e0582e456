"""Running a whole check, and concluding whether a league would accept the bot."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict

import msgspec

from arena.config.league import USUAL_MATCHES_PER_BOT, League
from arena.copying import why_forbidden
from arena.kit.check import steps
from arena.kit.check.evidence import Examination, Findings, LoadFailure
from arena.kit.check.loading import temporary_submissions
from arena.kit.check.meter import MeteredPool
from arena.kit.check.report import CheckStep, Outcome, Report
from arena.kit.check.setting import conditions_at_home, find_entrant
from arena.kit.check.sparring import SparringMatch
from arena.match import Limits
from arena.submissions import Rejected
from arena.text import counted, listing


def check(
    use: str,
    league: League | None,
    seconds: float,
    say: Callable[[str], None],
    *,
    upload: bool = False,
) -> Report:
    """Check the bot with the name or path `use`: play its qualifier, and for about `seconds` more.

    With a `league`, use its divisions, limits and parameters. `say` is given any warning about the
    sandbox. With `upload`, the summary says what a site does with the bot, and not a league.
    """
    limits = league.limits if league else Limits()
    confined = program = forbidden = False
    notes: list[str] = []
    with temporary_submissions() as store:
        try:
            bot, notes = find_entrant(use, league, store)
            if league and (reason := why_forbidden(league, bot, store)):
                forbidden = True
                raise Rejected(bot.name, reason)
        except Rejected as rejected:
            name, evidence = rejected.bot, Findings(forbidden=forbidden)
            evidence.load_failures.append(LoadFailure(None, rejected.reason))
        else:
            name, program = bot.name, all(each.kind == "program" for each in bot.plugin.parts)
            conditions = msgspec.structs.replace(conditions_at_home(league, say), audit=True)
            confined = conditions.confined
            with MeteredPool(store, bot) as pool:
                evidence = Examination(pool, conditions, league, seconds).run()

    found = [steps.loads(evidence, program=program)]
    if evidence.tables:
        found += [
            steps.plays_legally(evidence),
            steps.keeps_limits(evidence, limits, program=program),
            steps.repeats_itself(evidence, program=program),
        ]
    else:
        found += [CheckStep(title, "skipped") for title in steps.NAMES[1:-1]]
    found.append(steps.keeps_to_sandbox(evidence, program=program, confined=confined))
    outcome, summary = _conclusion(name, evidence, league, limits)
    if outcome == "accepted" and (warnings := sum(len(step.problems) for step in found)):
        summary += f" It has {counted(warnings, 'warning')}."
    elif upload and outcome != "accepted":
        summary = _rejection(evidence) or summary
    if outcome == "accepted" and evidence.is_thin:
        more = "" if upload else " To play more, raise --seconds."
        played = counted(len(evidence.matches), "match", "matches")
        notes.append(f"The check had time for only {played}, so it may have missed a fault.{more}")
    return Report(
        bot=name,
        ok=outcome == "accepted",
        outcome=outcome,
        summary=summary,
        games=evidence.games,
        matches=len(evidence.matches),
        steps=found,
        used={limit: used and round(used, 6) for limit, used in asdict(evidence.usage).items()},
        limits=msgspec.structs.asdict(limits),
        notes=notes,
        needs=next((each.needs for each in evidence.load_failures), ""),
    )


def _conclusion(
    name: str, evidence: Findings, league: League | None, limits: Limits
) -> tuple[Outcome, str]:
    """Return the outcome (accepted, forfeits or excluded) and the summary that explains it."""
    where = str(league.path) if league else "a league"
    if any(each.needs for each in evidence.load_failures):
        return "excluded", f"{name} cannot be checked, since this machine lacks what it needs."
    if not evidence.tables:
        return "excluded", f"{name} would be excluded from {where}: {_why_no_table(evidence)}."

    said = [
        f"{name} would be excluded from every division of {failure.game}: it does not load."
        for failure in evidence.load_failures
    ]
    out = [table.name for table in evidence.tables if evidence.qualified.get(table.name) is False]
    if out:
        place = where if len(out) == len(evidence.tables) else steps.list_tables(out)
        said.append(f"{name} would be excluded from {place}: it faults in every qualifying match.")
    outcome: Outcome = "excluded" if said else "accepted"

    rest = [match for match in evidence.matches if match.table.name not in out]
    if forfeits := sum(match.fault is not None for match in rest):
        who = "Elsewhere it" if said else name
        said.append(
            f"{who} would forfeit matches in {where}: "
            f"it faulted in {forfeits:,} of {counted(len(rest), 'match', 'matches')}."
        )
        said += _on_strikes(rest, league, limits)
        outcome = "forfeits" if outcome == "accepted" else outcome
    said = said or [f"{name} would be accepted by {where}."]
    if missed := len(evidence.tables) - len({match.table.name for match in evidence.matches}):
        said.append(f"The check stopped before {counted(missed, 'more table')}.")
    return outcome, " ".join(said)


def _why_no_table(evidence: Findings) -> str:
    if evidence.forbidden:
        return "it plays by the house expert"
    if evidence.load_failures:
        return "it does not load"
    return f"it plays {listing(evidence.games)}, which no division there has"


def _rejection(evidence: Findings) -> str:
    """Say why a site rejects an upload, or return "" if the fault is the machine's."""
    if any(each.needs for each in evidence.load_failures):
        return ""
    if not evidence.tables:
        why = _why_no_table(evidence)
    elif games := [each.game for each in evidence.load_failures if each.game]:
        why = f"it does not load for {listing(games)}"
    else:
        faulted = sum(match.fault is not None for match in evidence.matches)
        played = counted(len(evidence.matches), "test match", "test matches")
        why = f"it faulted in {faulted:,} of {played}, and an upload may have no fault"
    return f"This upload is rejected: {why}."


def _on_strikes(
    matches: Sequence[SparringMatch], league: League | None, limits: Limits
) -> list[str]:
    """Return a warning that timeouts, crashes and memory faults can get the bot excluded.

    The list holds one sentence, or none if the bot had no such faults. The sentence names the
    divisions that the bot would be put out of at its present rate.
    """
    played = Counter(match.table.name for match in matches)
    strikes = Counter(b.table.name for b in matches if b.fault and b.fault.is_strike)
    if not strikes:
        return []
    sizes = {choice.name: choice.matches_per_bot for choice in league.divisions} if league else {}
    doomed = [
        table
        for table, count in strikes.items()
        if count / played[table] * sizes.get(table, USUAL_MATCHES_PER_BOT) > limits.strikes
    ]
    rule = (
        f"More than {counted(limits.strikes, 'strike')} (timeouts, memory faults and crashes) "
        "put a bot out of a division"
    )
    return [f"{rule}: at this rate, {steps.list_tables(doomed)}." if doomed else f"{rule}."]
