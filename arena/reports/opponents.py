"""A bot's best and worst opponents, and how much luck there is in picking them."""

import math
from dataclasses import dataclass

from arena.reports.model import Meeting, Standing
from arena.text import counted

_MOST_SHOWN = 3
_NOTABLE_LUCK = 0.1


@dataclass(frozen=True)
class Opponents:
    title: str
    shown: list[tuple[str, Meeting]]
    tied: int
    """How many more have the score of the last one shown."""


def extremes(line: Standing) -> tuple[list[Opponents], str]:
    """The lists to show, and a caveat if few matches stand behind them."""
    best = sorted(line.meetings.items(), key=lambda met: (-met[1].score, -met[1].matches))
    worst = sorted(line.meetings.items(), key=lambda met: (met[1].score, -met[1].matches))
    count = min(_MOST_SHOWN, len(best) // 2)
    if not best:
        return [], ""
    if count and best[count - 1][1].score > worst[count - 1][1].score:
        lists = [_first("Best against", best, count), _first("Worst against", worst, count)]
    elif len(best) <= 2 * _MOST_SHOWN:
        lists = [_first("Against", best, len(best))]
    else:  # most share one score, and none of those is best or worst
        common = best[count - 1][1].score
        above, below = ([m for m in each[:count] if m[1].score != common] for each in (best, worst))
        usual = [met for met in best if met[1].score == common]
        lists = [
            Opponents("Best against", above, 0),
            _first("Against most", usual, 1),
            Opponents("Worst against", below, 0),
        ]
    lists = [each for each in lists if each.shown]
    fewest = min(met.matches for each in lists for _, met in each.shown)
    luck = 1 / math.sqrt(fewest)  # two standard errors of an even score
    caveat = (
        f"Over {counted(fewest, 'match', 'matches')}, luck alone can move a score by about "
        f"{min(luck, 0.5) * 100:.0f} points."
    )
    return lists, caveat if luck > _NOTABLE_LUCK else ""


def _first(title: str, meetings: list[tuple[str, Meeting]], count: int) -> Opponents:
    last = meetings[count - 1][1].score
    return Opponents(title, meetings[:count], sum(m.score == last for _, m in meetings[count:]))
