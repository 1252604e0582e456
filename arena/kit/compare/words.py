"""The text and JSON that `arena compare` prints."""

import json
import shlex
from collections import Counter
from pathlib import Path

from arena.formats.compare import NEW, OLD, Comparison
from arena.games.options import name_rules
from arena.games.registry import find_game
from arena.kit.compare.matchup import Matchup
from arena.match import Table
from arena.rating import Estimate
from arena.text import counted, listing, printable


def table_in_words(table: Table) -> str:
    """Describe a table by its game, rules and size, as in 'Perudo (classic), 2 players'."""
    game = find_game(table.game)
    return f"{game.title} ({name_rules(game, table.rules)}), {table.players} players"


def opening(matchup: Matchup, seed: str) -> str:
    """Return the text that announces a comparison: the bots, the table and the seed."""
    table, labels = table_in_words(matchup.table), matchup.labels
    field = list(dict.fromkeys(labels[bot.name] for bot in matchup.entrants[2:]))
    others = f", with {listing(field)}" if field else ""
    said = f"{labels[NEW]} against {labels[OLD]} at {table}{others}. Seed {seed}."
    new, old = matchup.entrants[:2]
    if new.fingerprint == old.fingerprint:
        return f"{printable(said)}\nThe two have the same code and parameters."
    return printable(said)


def lead(estimate: Estimate) -> str:
    """Format a lead in Elo with its 95% interval, either end of which may be unbounded."""
    low, high = estimate.low, estimate.high
    if low is None:
        bounds = "no bounds yet" if high is None else f"at most {_signed(high)}"
    else:
        bounds = (
            f"at least {_signed(low)}" if high is None else f"{_signed(low)} to {_signed(high)}"
        )
    return f"{_signed(estimate.elo)} Elo (95% interval: {bounds})"


def gap(estimate: Estimate) -> str:
    """Return a clause that says how far a bot is ahead or behind, with the 95% interval."""
    if not _signed(estimate.elo).startswith("-"):
        return f"its lead is {lead(estimate)}"
    low, high = estimate.low, estimate.high
    if low is None:
        bounds = "no bounds yet" if high is None else f"at best {_sided(high)}"
    else:
        bounds = f"at worst {_sided(low)}" if high is None else f"{_sided(low)} to {_sided(high)}"
    return f"it is {_signed(estimate.elo)[1:]} Elo behind (95% interval: {bounds})"


def _sided(elo: float) -> str:
    signed = _signed(elo)
    return f"{signed[1:]} {'behind' if signed.startswith('-') else 'ahead'}"


def _signed(elo: float) -> str:
    return f"{round(elo, 1) or 0.0:+.1f}" if abs(elo) < 20 else f"{elo:+.0f}"


def conclusion(
    matchup: Matchup, result: Comparison, margin: float, *, interrupted: bool
) -> list[str]:
    """Return the lines that give the verdict, the new bot's lead and the tally of matches."""
    new, old = matchup.labels[NEW], matchup.labels[OLD]
    if not result.matches:
        return ["Interrupted before the first deal had ended."]
    headline = {
        "better": f"Better: {new} is stronger than {old}.",
        "worse": f"Worse: {new} is weaker than {old}.",
        "equal": f"Equal: {new} and {old} are within {margin:g} Elo of each other.",
        "undecided": f"Undecided: it is not clear whether {new} or {old} is stronger.",
    }[result.verdict]
    if interrupted:
        headline = f"Interrupted. This is how {new} stood against {old}."
    ahead, level, behind = (result.scores.get(score, 0) for score in (1, 0.5, 0))
    standing = gap(result.estimate)
    lines = [
        headline,
        f"{standing[0].upper()}{standing[1:]}.",
        f"In {counted(result.matches, 'match', 'matches')} ({counted(result.deals, 'deal')}) "
        f"it finished ahead in {ahead:,}, level in {level:,} and behind in {behind:,}.",
    ]
    if result.repeats:
        lines.append(
            f"Only {result.matches - result.repeats:,} of those matches count. The others repeat "
            "them move for move, since no dice were rolled and the bots never vary."
        )
    elif result.verdict == "undecided" and not (interrupted or result.struck_out):
        lines.append("To settle it, raise --max-deals or --margin.")
    return list(map(printable, lines))


def faults(matchup: Matchup, result: Comparison) -> list[str]:
    """Return the lines that report each bot's forfeits, or an empty list if there were none."""
    lines = []
    for role, label in matchup.labels.items():
        kinds = Counter({kind: n for (who, kind), n in result.faults.items() if who == role})
        if kinds:
            tally = ", ".join(f"{kind}: {count:,}" for kind, count in kinds.most_common())
            lines += [
                f"{label} forfeited {kinds.total():,} of "
                f"{counted(result.matches, 'match', 'matches')} ({tally}).",
                f"  The first: {result.first_faults[role].detail}",
            ]
    if result.struck_out:
        lines.append(
            f"Play stopped there: {matchup.labels[result.struck_out]} had more than "
            f"{counted(matchup.conditions.limits.strikes, 'strike')} (timeouts, memory faults and "
            "crashes), for which a league excludes a bot."
        )
    if lines:
        lines.append(
            "A forfeit counts as a loss. `arena check BOT` shows the position where it happens, "
            "unless the parameters given here cause it. To play under a league's limits, give "
            "either command its --config."
        )
    return list(map(printable, lines))


def where_kept(matchup: Matchup, folder: Path) -> str:
    """Say how to watch the matches that were kept in a folder."""
    new, old, shown = matchup.labels[NEW], matchup.labels[OLD], shlex.quote(str(folder))
    return printable(
        f"\nThe matches are kept, with {new} as `{NEW}` and {old} as `{OLD}`. To study a loss:\n"
        f"  arena matches {shown} {NEW} --lost\n"
        f"  arena replay {shown} MATCH --review {NEW}",
        lines=True,
    )


def lead_as_data(estimate: Estimate) -> dict[str, float | None]:
    """Return a lead's `elo`, `low` and `high` for JSON, rounded, with None for an unbounded end."""
    figures = {"elo": estimate.elo, "low": estimate.low, "high": estimate.high}
    return {name: None if elo is None else round(elo, 2) or 0.0 for name, elo in figures.items()}


def as_json(result: Comparison) -> str:
    """Return the verdict, the lead and the number of matches as the JSON that --json prints."""
    lead = lead_as_data(result.estimate)
    return json.dumps({"verdict": result.verdict, **lead, "matches": result.matches})
