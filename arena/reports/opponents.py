"""Listing the opponents that a bot did best and worst against, for its card in the report."""

import math
from dataclasses import dataclass

from arena.reports.model import Meeting, Standing
from arena.text import counted

_MOST_SHOWN = 3
_NOTABLE_LUCK = 0.1


@dataclass(frozen=True)
class OpponentList:
    """A titled list of a bot's opponents, such as "Best scores against", with the bot's scores."""

    title: str
    shown: list[tuple[str, Meeting]]
    tied: int
    """How many further opponents, not listed, have the same score as the last one listed."""


def extremes(line: Standing) -> tuple[list[OpponentList], str]:
    """Return lists of a bot's best and worst opponents, and a caveat if the scores may be luck."""
    best = sorted(line.meetings.items(), key=lambda met: (-met[1].score, -met[1].matches))
    worst = sorted(line.meetings.items(), key=lambda met: (met[1].score, -met[1].matches))
    count = min(_MOST_SHOWN, len(best) // 2)
    if not best:
        return [], ""
    if count and best[count - 1][1].score > worst[count - 1][1].score:
        lists = [
            _top("Best scores against", best, count),
            _top("Worst scores against", worst, count),
        ]
    elif len(best) <= 2 * _MOST_SHOWN:
        lists = [_top("Against", best, len(best))]
    else:  # most opponents have the same score, so none of those is the best or the worst
        common = best[count - 1][1].score
        above, below = ([m for m in each[:count] if m[1].score != common] for each in (best, worst))
        usual = [met for met in best if met[1].score == common]
        lists = [
            OpponentList("Best scores against", above, 0),
            _top("Against most", usual, 1),
            OpponentList("Worst scores against", below, 0),
        ]
    lists = [each for each in lists if each.shown]
    fewest = min(met.matches for each in lists for _, met in each.shown)
    luck = 1 / math.sqrt(fewest)  # two standard errors of an even score
    caveat = (
        f"Over {counted(fewest, 'match', 'matches')}, luck alone can move a score by about "
        f"{min(luck, 0.5) * 100:.0f} percentage points."
    )
    return lists, caveat if luck > _NOTABLE_LUCK else ""


def _top(title: str, meetings: list[tuple[str, Meeting]], count: int) -> OpponentList:
    """Return the first `count` opponents as a titled list, with a count of those tied after it."""
    last = meetings[count - 1][1].score
    return OpponentList(title, meetings[:count], sum(m.score == last for _, m in meetings[count:]))
