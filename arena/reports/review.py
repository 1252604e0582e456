"""Reviewing one bot's play in a division for its private page: habits, losses and faults."""

import random
from bisect import bisect
from collections.abc import Iterator, Sequence
from contextlib import suppress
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

_SPREAD_OVER = 50  # matches, among which the budget of moves is shared
_MOST_DRAWN = 200  # matches, when losses are rare
# The share of the budget of moves that may differ from the expert's. Such moves take longest to
# judge, and a weak bot shows its habits early.
_MOST_DIFFERING = 0.2
_MOST_HABITS = 3
_MOST_LOSSES = 3
_MOST_FAULTS_READ = 1000


@dataclass
class Review:
    """The feedback on one bot in one division: its costliest habits, and matches to watch."""

    division: DivisionSummary
    line: Standing | None
    """The bot's row of the ranking, or None if it is not rated in this division."""
    matches: int = 0
    """How many of the bot's matches the coach judged."""
    moves: int = 0
    """How many of the bot's moves the coach judged."""
    habits: list[tuple[Habit, str]] = field(default_factory=list)
    """The bot's costliest recurring mistakes, each with a description of its worst case."""
    to_watch: list[tuple[Featured, dict[int, str]]] = field(default_factory=list)
    """Matches to replay, each with the coach's notes by move number.

    The matches still hold the other bots' fault details, which must be removed before showing.
    """
    unrated_faults: list[FaultGroup] = field(default_factory=list)
    """The faults of a bot that was excluded for its strikes, which no ranking lists."""


def review(archive: Archive, division: DivisionSummary, bot: str, most_moves: int) -> Review:
    """Review a random sample of a bot's matches in one division, with the coach judging its moves.

    The coach judges about `most_moves` moves to find habits, and half as many in the losses.
    """
    played = archive.manifest.division(division.name)
    line = next((line for line in division.ranking if line.bot == bot), None)
    lineups = [x for x in archive.lineups(played, unrated_too=line is None) if bot in x.bots]
    found = Review(division, line)

    faulted = _faulted_matches(archive, played, lineups, bot)
    if first := next(faulted, None):
        title = "Its first fault"
        found.to_watch.append((Featured(title, _result(first, bot), first, bot), {}))
        if line is None:
            found.unrated_faults = _faults_by_kind(
                [first, *islice(faulted, _MOST_FAULTS_READ)], bot
            )

    def sample() -> Iterator[StoredMatch]:
        return _sampled_matches(archive, played, lineups, bot)

    judged = _stretches(sample(), bot, most_moves) if can_coach(division.game) else []
    found.matches, found.moves = len(judged), sum(map(len, judged))
    for habit in habits(division.game, judged)[:_MOST_HABITS] if judged else ():
        seats = range(division.players)
        names = ["you" if seat == habit.worst.view.seat else f"seat {seat}" for seat in seats]
        found.habits.append((habit, coach.explain(division.game, habit.worst, names)))
    found.to_watch += _losses(sample(), bot, most_moves // 2 * can_coach(division.game))
    return found


def _is_spent(judged: Sequence[Sequence[coach.JudgedMove]], most_moves: int) -> bool:
    """Return whether the coach has used up a budget of moves."""
    differing = [move.played != move.advice.best for moves in judged for move in moves]
    return len(differing) >= most_moves or sum(differing) >= most_moves * _MOST_DIFFERING


def _stretches(
    matches: Iterator[StoredMatch], bot: str, most_moves: int
) -> list[list[coach.JudgedMove]]:
    """Judge a few of the bot's moves from each match, starting at a random point.

    One long match could use up the whole budget, and its mistakes would all share one situation.
    """
    judged: list[list[coach.JudgedMove]] = []
    length, rng = max(most_moves // _SPREAD_OVER, 1), random.Random(bot)
    while not _is_spent(judged, most_moves) and (match := next(matches, None)):
        first = rng.randint(2 - length, len(match.moves) or 1)
        with suppress(BrokenMatch):  # `arena verify` reports a damaged match
            if moves := coach.judge(
                match.game, match.steps(), match.bots.index(bot), first, length
            ):
                judged.append(moves)
    return judged


def _losses(
    matches: Iterator[StoredMatch], bot: str, most_moves: int
) -> list[tuple[Featured, dict[int, str]]]:
    """Return a few matches that the bot lost with no fault, with notes while the budget lasts."""
    losses: list[tuple[StoredMatch, list[coach.JudgedMove]]] = []
    while len(losses) < _MOST_LOSSES and (match := next(matches, None)):
        seat = match.bots.index(bot)
        if match.places[seat] > 1 and all(fault.seat != seat for fault in match.faults):
            is_spent = _is_spent([moves for _, moves in losses], most_moves)
            with suppress(BrokenMatch):
                losses.append(
                    (match, [] if is_spent else coach.judge(match.game, match.steps(), seat))
                )
    losses.sort(key=lambda loss: -sum(move.advice.cost for move in loss[1]))
    return [_loss(match, moves, bot) for match, moves in losses]


def _sampled_matches(
    archive: Archive, division: Division, lineups: Sequence[Lineup], bot: str
) -> Iterator[StoredMatch]:
    """Yield a random sample of the bot's stored matches, the same sample every time."""
    sizes = [len(lineup.deals) * division.players for lineup in lineups]
    starts = [0, *accumulate(sizes)]
    for number in random.Random(bot).sample(range(starts[-1]), min(starts[-1], _MOST_DRAWN)):
        at = bisect(starts, number) - 1
        deal, rotation = divmod(number - starts[at], division.players)
        if rows := archive.rows_of_deal(lineups[at], lineups[at].deals[deal]):
            yield archive.match(division, lineups[at], rows[rotation])


def _faulted_matches(
    archive: Archive, division: Division, lineups: Sequence[Lineup], bot: str
) -> Iterator[StoredMatch]:
    """Yield the stored matches in which the bot made a fault."""
    for lineup in lineups:
        for row in archive.faulted_rows(lineup):
            if any(name == bot for name, _ in row.faults_of(lineup.bots)):
                yield archive.match(division, lineup, row)


def _faults_by_kind(matches: Sequence[StoredMatch], bot: str) -> list[FaultGroup]:
    """Count the bot's faults in these matches by kind, with the first of each as an example."""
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
    """Return a lost match as a replay, with the coach's note on each costly move, by number."""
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
