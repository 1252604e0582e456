"""Checking a stored run: its schedules, its matches against the rules, and its grades."""

import math
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from arena.errors import ArenaError
from arena.formats import LineupDeals, draw, format_of
from arena.formats.strikes import Strike, strikes_in
from arena.league.admission import luck_version_of
from arena.league.grading import decided, format_of_grade, inputs_of
from arena.league.inputs import LineupKeys, RunInputs
from arena.league.schedule import measurements_of
from arena.match import seeds
from arena.match.rows import DealLuck, MatchRow, decode_numbers, style_counts
from arena.runner.luck import Measured
from arena.runner.workers import Executor
from arena.standings import Standings
from arena.store.archive import Archive
from arena.store.match import StoredMatch
from arena.store.reader import joined
from arena.store.records import Division, Grade, Lineup
from arena.submissions import intact
from arena.text import counted

_LUCK_TOLERANCE = 1e-3  # machines differ in the last digits


def problems_in(archive: Archive, checked: Callable[[int], object]) -> Iterator[str]:
    """Check a stored run's entries, schedules and matches, and yield a sentence per problem.

    `checked` is called with counts of matches as they are checked.
    """
    manifest = archive.manifest
    for entrant in manifest.entrants:
        plugin = entrant.plugin
        if plugin.kind != "house" and not intact(archive.submissions, plugin.content):
            yield f"The frozen copy of {entrant.name} is missing or has been changed."
    inputs = RunInputs.of(archive, manifest)
    for division in manifest.divisions:
        if wrong := _wrong_with_schedule(archive, inputs, division):
            yield f"The schedule of {division.name} {wrong}."
        rated = set(manifest.rated(division))
        for lineup in archive.lineups(division, unrated_too=True):
            due = manifest.finished and rated.issuperset(lineup.bots)
            yield from _in_lineup(archive, division, lineup, due, checked)


def problems_in_grades(archive: Archive, checked: Callable[[int], object]) -> Iterator[str]:
    """Check the matches behind each of a run's grades, and that the grade follows from them."""
    run = RunInputs.of(archive, archive.manifest)
    for grade in archive.manifest.grades:
        if not (division := grade.played):
            continue
        inputs, lines = inputs_of(division, run), archive.lineups_behind(grade)
        format, which = format_of_grade(division, inputs), f"The grade {grade.name} of {grade.bot}"
        keys = LineupKeys(inputs, format)
        for line in lines:
            due = keys.keyed(LineupDeals(line.bots, line.deals))
            if (line.dice, line.versions) != (due.dice, due.versions):
                yield f"{which} has dice or bot versions that do not match the run's."
            yield from _in_lineup(archive, division, line, len(lines) == 1, checked)
        try:
            is_over = format.has_seen_enough(Standings(archive, division, division.entrants, lines))
        except (ValueError, TypeError, IndexError):  # a match that cannot be read, as said above
            is_over = False
        is_theirs = division.entrants[0] == grade.bot
        if not (is_over and is_theirs and _same_result(grade, decided(grade, format))):
            yield f"{which} does not follow from its matches."


def _same_result(stored: Grade, found: Grade) -> bool:
    """Return whether two grades agree, apart from last digits, in which machines differ."""
    figures = {"elo": stored.elo, "low": stored.low, "high": stored.high}
    return stored == replace(found, **figures) and math.isclose(
        stored.elo or 0, found.elo or 0, abs_tol=0.01
    )


def wrong_luck(archive: Archive, executor: Executor) -> Iterator[str]:
    """Recompute the stored luck of the dice, and yield a message per division where it differs.

    Only divisions whose results are adjusted for luck are checked.
    """
    run = archive.manifest
    played = [(each, archive.lineups(each)) for each in run.divisions if each.luck]
    played += [
        (g.played, archive.lineups_behind(g)) for g in run.grades if g.played and g.played.luck
    ]
    for division, lines in played:
        if division.luck != luck_version_of(division.game, division.name):
            yield f"{division.name} was adjusted by a measure of luck that is not installed."
            continue
        by_id, wrong, seen = {line.id: line for line in lines}, 0, 0
        for done in executor.run(measurements_of(archive, division, lines, again=True)):
            assert isinstance(done, Measured)
            seen += len(done.luck)
            for now in done.luck:
                deal = by_id[now.lineup].with_deals(range(now.deal, now.deal + 1))
                wrong += not _alike(now, archive.luck(deal, division.luck)[0])
        if run.finished and division in run.divisions:  # a grade that lacks some is not decided
            wrong += sum(len(line.deals) for line in lines) - seen
        if wrong:
            yield f"The luck of {counted(wrong, 'deal')} of {division.name} is wrong or missing."


def _alike(one: DealLuck, other: DealLuck) -> bool:
    if len(one.packed) != len(other.packed):
        return False
    pairs = zip(one.values(), other.values(), strict=True)
    return all(abs(a - b) <= _LUCK_TOLERANCE for a, b in pairs)


def _wrong_with_schedule(archive: Archive, inputs: RunInputs, division: Division) -> str | None:
    """Return what is wrong with a division's stored schedule, as part of a sentence, or None.

    The format is asked for each step again, given the results before that step.
    """
    format, manifest = format_of(division), archive.manifest
    keys, steps = LineupKeys(inputs, format), list(archive.steps(division))
    strikes: list[Strike] = []
    if format.has_draw and (steps or manifest.finished):
        drawn = draw(manifest, division, lambda n: Standings.of(archive, manifest.division(n)))
        if drawn != division:
            return f"has a draw that does not follow from {division.seeded_by or 'the seed'}"

    def standings_after(count: int) -> Standings:
        names = format.strike_outs(strikes, manifest.limits.strikes).remaining(division.entrants)
        then = replace(division, design=format.design(names))
        return Standings(archive, then, names, joined(steps[:count]))

    for number, step in enumerate(steps):
        lines = [LineupDeals(line.bots, line.deals) for line in step]
        inherited = division.inherited and not number
        if not all(set(line.bots) <= set(division.entrants) for line in lines) or not (
            inherited or lines == format.next(standings_after(number))
        ):
            return "is not the one that its config produces"
        for line, due in zip(step, map(keys.keyed, lines), strict=True):
            if (line.dice, line.versions) != (due.dice, due.versions):
                return "has dice or bot versions that do not match the run's seed and entrants"
        strikes += strikes_in(archive, number, step)
    if manifest.finished:
        at_end = standings_after(len(steps))
        if tuple(at_end.names) != manifest.rated(division):
            return "rates the wrong entrants, given the strikes in its stored matches"
        # The Arena that wrote format 1 did not play on after a strike-out.
        if (manifest.store_format > 1 or not steps) and format.next(at_end):
            return "stops before its end"
    return None


def _in_lineup(
    archive: Archive,
    division: Division,
    lineup: Lineup,
    due: bool,
    checked: Callable[[int], object],
) -> Iterator[str]:
    """Yield a message for each wrong or missing match in the stored results of one table of bots.

    If `due`, every scheduled match must be stored. Otherwise a match counts as missing only if
    another with the same dice is stored.
    """

    def match_id(deal: int, rotation: int) -> str:
        key = seeds.deal_key(lineup.dice, deal)
        return seeds.match_id(seeds.deal_id(key, lineup.label), rotation)

    stored = [0] * len(lineup.deals)  # a bit for each rotation
    for rows in archive.rows(lineup, broken_deals_too=True):
        for row in rows:
            try:
                stored[row.deal - lineup.deals.start] |= 1 << row.rotation
                wrong = _wrong_with(archive.match(division, lineup, row), row)
            except ArenaError as error:
                yield str(error)
                continue
            except (ValueError, TypeError, IndexError):
                wrong = "cannot be read"
            if wrong:
                yield f"Match {match_id(row.deal, row.rotation)} {wrong}."
        checked(len(rows))
    for deal, rotations in zip(lineup.deals, stored, strict=True):
        for rotation in range(division.players):
            if (due or rotations) and not rotations >> rotation & 1:
                yield f"Match {match_id(deal, rotation)} of {division.name} is missing."


def _wrong_with(stored: StoredMatch, row: MatchRow) -> str | None:
    """Replay a stored match, and return how its row is wrong, as part of a sentence, or None."""
    match = stored.at_end()
    if not match.result:
        return "stops before its end"
    if stored.places != match.places:
        places = list(stored.places), list(match.places)
        return f"is stored with the places {places[0]}, but its moves give {places[1]}"
    if not row.is_sealed(match.key):
        return "has been changed since it was played: its checksum is wrong"
    tally, width = decode_numbers(row.tally), 2 + len(match.game.counters)
    counts = [tally[seat * width + 2 : (seat + 1) * width] for seat in range(match.players)]
    if counts != list(map(list, style_counts(match))):
        return "has style counts that do not match its moves"
    return None
