"""Replaying stored matches with the bots themselves, to find any bot that now moves differently."""

import dataclasses
import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from arena.formats import Format, format_of
from arena.hosting.pool import Conditions
from arena.house import NAMES
from arena.league.grading import format_of_grade, inputs_of
from arena.league.inputs import RunInputs
from arena.league.schedule import deals_of
from arena.match import first_difference
from arena.match.rows import MatchRow
from arena.plugins.entrant import Entrant
from arena.runner.batching import Batcher
from arena.runner.qualifier import Qualification, Trial
from arena.runner.units import Deals, Pace, Played
from arena.runner.workers import Executor
from arena.store.archive import Archive
from arena.store.records import Lineup
from arena.submissions import intact

_FIRST_GUESS = Pace(0.05, 0)
_OF_TIMING = ("timeout", "memory")


class ChangedMove(NamedTuple):
    """The first move at which a bot, playing a stored match again, did something different."""

    bot: str
    match_id: str
    move: int
    """The move's number in the match, counted from 1."""
    timing: bool
    """Whether the difference is a timeout or memory fault, which the seed does not determine."""


def cannot_play_again(archive: Archive, entrant: Entrant) -> bool:
    """Return whether the exact code that a bot played with is no longer available to run again.

    Either its stored copy is missing or changed, or it is a built-in bot's version that Arena
    lacks.
    """
    plugin = entrant.plugin
    if plugin.kind == "house":
        return f"{plugin.target}@{plugin.content}" not in NAMES
    return not intact(archive.submissions, plugin.content)


def cannot_run_here(archive: Archive, executor: Executor, confined: bool) -> dict[str, str]:
    """Return why each of a run's programs cannot be built or started here, by the bot's name."""
    run = archive.manifest
    played = {name for division in run.divisions for name in division.entrants}
    played |= {name for grade in run.grades if grade.played for name in (grade.bot, grade.beats)}
    trials = (
        Trial(replace(bot, plugin=replace(part, others=())), (), Conditions(run.limits, confined))
        for bot in run.entrants
        for part in bot.plugin.parts
        if part.kind == "program" and bot.name in played and not cannot_play_again(archive, bot)
    )
    results = (each for each in executor.run(trials) if isinstance(each, Qualification))
    return {each.bot: each.failure.private for each in results if each.failure}


def departures(
    archive: Archive,
    executor: Executor,
    confined: bool,
    checked: Callable[[int], object],
    without: Collection[str] = (),
) -> Iterator[ChangedMove]:
    """Have the bots play a run's matches again, and yield where each match first differs.

    Line-ups with a bot that can no longer be run, or that is named in `without`, are skipped.
    `checked` is called with counts of matches as they are played.
    """
    manifest = archive.manifest
    conditions = Conditions(replace(manifest.limits, strikes=sys.maxsize), confined)
    # Arena 0.1 treated a bot's seeding of the global random generators differently, and a store may
    # hold matches from both versions. So a deal that differs is also tried the old way.
    has_old = any(run.arena_version == "0.1.0" for run in archive.runs())
    # This is remembered, since finding out hashes all of a bot's files.
    is_lost = {bot.plugin: True for bot in manifest.entrants if bot.name in without}
    for format, lines, bots in _everything_played(archive):
        for bot in bots:
            if bot.plugin not in is_lost:
                is_lost[bot.plugin] = cannot_play_again(archive, bot)
        entrants = {bot.name: bot for bot in bots if not is_lost[bot.plugin]}
        lines = [line for line in lines if entrants.keys() >= set(line.bots)]
        batcher = Batcher(
            format.division.table(), entrants, conditions, dict.fromkeys(entrants, _FIRST_GUESS)
        )
        found = list(_play_again(archive, format, lines, batcher, executor, checked))
        if found and has_old:
            as_then = replace(conditions, released_generators=True)
            batcher = dataclasses.replace(batcher, conditions=as_then)
            deals = list(dict.fromkeys(deal for deal, _ in found))
            again = _play_again(archive, format, deals, batcher, executor, lambda matches: None)
            unexplained = {deal for deal, _ in again}
            found = [(deal, departure) for deal, departure in found if deal in unexplained]
        yield from (departure for _, departure in found)


def _everything_played(
    archive: Archive,
) -> Iterator[tuple[Format, list[Lineup], Collection[Entrant]]]:
    """Yield the format, the line-ups and the bots of each of a run's divisions and grades."""
    run, inputs = archive.manifest, RunInputs.of(archive, archive.manifest)
    for division in run.divisions:
        yield format_of(division), archive.lineups(division), run.entrants
    for grade in run.grades:
        if grade.played:
            own = inputs_of(grade.played, inputs)
            format = format_of_grade(grade.played, own)
            yield format, archive.lineups_behind(grade), own.entrants.values()


def _play_again(
    archive: Archive,
    format: Format,
    lines: Sequence[Lineup],
    batcher: Batcher,
    executor: Executor,
    checked: Callable[[int], object],
) -> Iterator[tuple[Lineup, ChangedMove]]:
    """Have the bots play stored matches again, and yield the first move that differs in each.

    Each move is paired with its line-up (the bots at the table), narrowed to the deal of that
    match.
    """
    lineups, division = {line.id: line for line in lines}, format.division
    stored: dict[tuple[int, int, int], MatchRow] = {}

    def work() -> Iterator[Deals]:
        for line in lines:
            for rows in archive.rows(line):
                stored.update({row[:3]: row for row in rows})
                yield deals_of(format, line, sorted({row.deal for row in rows}))

    for played in executor.run(batcher.units(work(), executor.unit_size)):
        assert isinstance(played, Played)
        batcher.paces.update(played.paces)
        for row in played.rows:
            old = stored.pop(row[:3])
            if (old.moves, old.faults) != (row.moves, row.faults):
                deal = lineups[row.lineup].with_deals(range(row.deal, row.deal + 1))
                now, before = (archive.match(division, deal, each) for each in (row, old))
                if found := first_difference(now, before):
                    move, timing = len(found.position.moves) + 1, found.fault in _OF_TIMING
                    yield deal, ChangedMove(now.bots[found.seat], now.id, move, timing)
        checked(len(played.rows))
