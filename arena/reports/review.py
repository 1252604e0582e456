"""What one contestant can learn from a division: habits, losses to watch, and faults."""

import random
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, islice

from arena.house import coach
from arena.house.habits import Habit, can_coach, habits
from arena.reports.figures import ordinal
from arena.reports.model import DivisionSummary, FaultGroup, Featured, Standing
from arena.store.archive import Archive
from arena.store.match import BrokenMatch, StoredMatch
from arena.store.records import Division, Lineup
from arena.text import counted, listing, printable

_MOST_JUDGED = 60  # matches
_MOST_DRAWN = 200  # matches, when losses are rare
_MOST_DIFFERING = (
    0.2  # of the moves allowed: these take longest, and a weak bot shows its habits soon
)
_MOST_HABITS = 3
_MOST_LOSSES = 3
_MOST_FAULTS_READ = 1000


@dataclass
class Review:
    division: DivisionSummary
    line: Standing | None
    """None if it is not rated here."""
    matches: int = 0
    moves: int = 0
    """How many the coach judged, as with `matches`."""
    habits: list[tuple[Habit, str]] = field(default_factory=list)
    """Each with its worst case in words."""
    to_watch: list[tuple[Featured, dict[int, str]]] = field(default_factory=list)
    """Each with the coach's notes, by move. They still hold every seat's faults."""
    unrated_faults: list[FaultGroup] = field(default_factory=list)
    """Those of a bot that struck out, which no ranking counts."""


def review(archive: Archive, division: DivisionSummary, bot: str, most_moves: int) -> Review:
    """The coach starts no further match once it has judged `most_moves`."""
    played = next(each for each in archive.manifest.divisions if each.name == division.name)
    line = next((line for line in division.ranking if line.bot == bot), None)
    lineups = [x for x in archive.lineups(played, unrated_too=line is None) if bot in x.bots]
    found = Review(division, line)

    faulted = _faulted(archive, played, lineups, bot)
    if first := next(faulted, None):
        title = "Its first fault"
        found.to_watch.append((Featured(title, _result(first, bot), first, bot), {}))
        if line is None:
            found.unrated_faults = _by_kind([first, *islice(faulted, _MOST_FAULTS_READ)], bot)

    judged: list[list[coach.JudgedMove]] = []
    losses: list[tuple[StoredMatch, list[coach.JudgedMove]]] = []
    differing = 0
    for match in _drawn(archive, played, lineups, bot):
        seat, moves = match.bots.index(bot), []
        enough = found.moves >= most_moves or differing >= most_moves * _MOST_DIFFERING
        if can_coach(division.game) and not enough and len(judged) < _MOST_JUDGED:
            try:
                judged.append(moves := coach.judge(match.game, match.steps(), seat))
            except BrokenMatch:
                continue  # `arena verify` names the damage
            found.moves += len(moves)
            differing += sum(move.played != move.advice.best for move in moves)
        elif len(losses) >= _MOST_LOSSES:
            break
        if match.places[seat] > 1 and all(fault.seat != seat for fault in match.faults):
            losses.append((match, moves))

    found.matches = len(judged)
    for habit in habits(division.game, judged)[:_MOST_HABITS] if judged else ():
        seats = range(division.players)
        names = ["you" if seat == habit.worst.view.seat else f"seat {seat}" for seat in seats]
        found.habits.append((habit, coach.explain(division.game, habit.worst, names)))
    losses.sort(key=lambda loss: -sum(move.advice.cost for move in loss[1]))
    found.to_watch += [_loss(match, moves, bot) for match, moves in losses[:_MOST_LOSSES]]
    return found


def _drawn(
    archive: Archive, division: Division, lineups: Sequence[Lineup], bot: str
) -> Iterator[StoredMatch]:
    """Some of the bot's matches, by lot, and the same ones every time."""
    sizes = [len(lineup.deals) * division.players for lineup in lineups]
    starts = [0, *accumulate(sizes)]
    for number in random.Random(bot).sample(range(starts[-1]), min(starts[-1], _MOST_DRAWN)):
        at = bisect(starts, number) - 1
        deal, rotation = divmod(number - starts[at], division.players)
        if rows := archive.rows_of_deal(lineups[at], lineups[at].deals[deal]):
            yield archive.match(division, lineups[at], rows[rotation])


def _faulted(
    archive: Archive, division: Division, lineups: Sequence[Lineup], bot: str
) -> Iterator[StoredMatch]:
    for lineup in lineups:
        for row in archive.faulted_rows(lineup):
            if any(name == bot for name, _ in row.faults_of(lineup.bots)):
                yield archive.match(division, lineup, row)


def _by_kind(matches: Sequence[StoredMatch], bot: str) -> list[FaultGroup]:
    groups: dict[str, FaultGroup] = {}
    for match in matches:
        fault = next(each for each in match.faults if match.bots[each.seat] == bot)
        group = groups.get(fault.kind, FaultGroup(0, fault, match.id))
        groups[fault.kind] = replace(group, count=group.count + 1)
    return list(groups.values())


def _result(match: StoredMatch, bot: str) -> str:
    rivals = listing(name for name in match.bots if name != bot)
    return f"It came {ordinal(match.places[match.bots.index(bot)])}, against {rivals}."


def _loss(
    match: StoredMatch, moves: Sequence[coach.JudgedMove], bot: str
) -> tuple[Featured, dict[int, str]]:
    notes = {
        move.number: printable(
            f"The expert plays {move.advice.best!r}, not {move.played!r}. {move.advice.why}"
        )
        for move in moves
        if move.advice.cost >= coach.LEAST_COST
    }
    marked = f" The coach marks {counted(len(notes), 'move')}." if notes else ""
    title = f"A loss to {match.bots[match.places.index(1)]}"
    return Featured(title, _result(match, bot) + marked, match), notes
