"""Formatting numbers, intervals and tables for people, the same way in every report format."""

import os
import shlex
import subprocess
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from arena.games import Statistic
from arena.games.options import name_rules
from arena.games.registry import find_game
from arena.reports.cup_wording import reached
from arena.reports.model import Cup, DivisionSummary, Gap, OverallStanding, Share, Standing, Summary
from arena.store.records import Division

NOTHING = "–"


@dataclass(frozen=True)
class TextTable:
    """A ranking as rows of text. The second column holds bots' names, and the others figures."""

    header: tuple[str, ...]
    rows: list[tuple[str, ...]]


def whole(figure: float | None) -> str:
    """Format a figure as a whole number, or as a dash if it is None."""
    return NOTHING if figure is None else str(round(figure))


def percent(share: float | None, digits: int = 1) -> str:
    """Format a share from 0 to 1 as a percentage, or as a dash if it is None."""
    return NOTHING if share is None else f"{share:.{digits}%}"


def ordinal(number: int) -> str:
    ending = "th" if 10 < number % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"


def roughly(number: int) -> int:
    """Round a count to two significant digits."""
    return round(number, min(0, 2 - len(str(number))))


def interval(line: Standing | Gap | OverallStanding | Share) -> str:
    """Format a result's 95% interval: in Elo for a rating or gap, and otherwise in per cent."""
    return between(line.low, line.high, whole if isinstance(line, Standing | Gap) else percent)


def between(low: float | None, high: float | None, write: Callable[[float], str] = whole) -> str:
    """Format two bounds as "1 to 2", or as "at least 1" or "at most 2" if one is missing."""
    if low is None:
        return NOTHING if high is None else f"at most {write(high)}"
    return f"at least {write(low)}" if high is None else f"{write(low)} to {write(high)}"


def elo_interval(division: DivisionSummary, line: Standing) -> str:
    """Format a bot's 95% interval, or return "anchor" for the bot whose Elo is fixed."""
    return "anchor" if line.bot == division.anchor else interval(line)


def rank(division: DivisionSummary, line: Standing) -> str:
    """Format a bot's rank. In a division of several groups, "2.1" is first in group 2."""
    several = division.groups > 1 and line.group
    return f"{line.group}.{line.rank}" if several else whole(line.rank)


def rank_range(line: Standing) -> str:
    """Format the range of ranks that a bot could have, such as "2–3"."""
    same = line.rank_low == line.rank_high
    return whole(line.rank_low) if same else f"{line.rank_low}–{line.rank_high}"


def win_rate(line: Standing) -> float | None:
    return line.wins / line.matches if line.matches else None


def ranking_table(division: DivisionSummary) -> TextTable:
    if division.cup:
        return _cup_table(division, division.cup)
    return TextTable(
        ("#", "Bot", "Elo", "95% interval", "Could be", "Matches", "Won", "Faults"),
        [
            (
                rank(division, line),
                line.bot,
                whole(line.elo),
                elo_interval(division, line),
                rank_range(line),
                f"{line.matches:,}",
                percent(win_rate(line)),
                f"{line.fault_count:,}",
            )
            for line in division.ranking
        ],
    )


def _cup_table(division: DivisionSummary, cup: Cup) -> TextTable:
    return TextTable(
        ("#", "Bot", "Reached", "Matches", "Won", "Faults"),
        [
            (
                whole(line.rank),
                line.bot,
                reached(cup, line.bot),
                f"{line.matches:,}",
                percent(win_rate(line)),
                f"{line.fault_count:,}",
            )
            for line in division.ranking
        ],
    )


def overall_table(summary: Summary) -> TextTable:
    return TextTable(
        ("#", "Bot", "Score", "95% interval"),
        [
            (whole(line.rank), line.bot, percent(line.score), interval(line))
            for line in summary.overall
            if line.rank
        ],
    )


def rules_in_words(rules: Mapping[str, object]) -> str:
    """Return a sentence that lists a game's rule options, or an empty string if it has none."""
    options = (f"{k}: {str(v).lower() if isinstance(v, bool) else v}" for k, v in rules.items())
    return f"Played with {', '.join(options)}." if rules else ""


def rules_by_name(game: str, rules: Mapping[str, object]) -> str:
    """Return a sentence that names a game's rules by their preset, or "" if it has no options."""
    return f"Rules: {name_rules(find_game(game), rules)}." if rules else ""


def duration(milliseconds: float | None) -> str:
    if milliseconds is None:
        return NOTHING
    if milliseconds < 1:
        return f"{milliseconds * 1000:.0f} µs" if milliseconds >= 0.001 else "under 1 µs"
    return f"{milliseconds:.1f} ms" if milliseconds < 1000 else f"{milliseconds / 1000:.1f} s"


def style(statistic: Statistic, figure: float | None) -> str:
    """Format the value of a style statistic, as a percentage or with two decimals."""
    return percent(figure) if statistic.percent or figure is None else f"{figure:.2f}"


def compare_command(new: str, old: str, division: Division, config: str) -> str:
    """Return the shell command that compares two bots under the conditions of a division."""
    conditions = ["--config", config, "--division", division.name]
    luck = ["--luck", "adjusted"] if division.luck else []
    return command(["arena", "compare", new, old, *conditions, *luck])


def replay_command(summary: Summary, match_id: str | None) -> str | None:
    """Return the shell command that replays a match. None with no id, or with no folder."""
    if not (summary.origin and summary.origin.folder) or match_id is None:
        return None
    folder = summary.origin.folder
    return command(
        ["arena", "replay", f"./{folder}" if folder.startswith("-") else folder, match_id]
    )


def command(words: list[str]) -> str:
    """Join words into a command for this system's shell."""
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
