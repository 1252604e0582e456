"""Refereeing stored matches again from their seed and moves."""

from collections.abc import Callable, Iterator

from arena._version import __version__
from arena.errors import ArenaError
from arena.league.schedule import lines_of
from arena.store import keys
from arena.store.archive import Archive
from arena.store.match import Match, places_after
from arena.store.records import Division, Lineup, Row, decode_numbers
from arena.submissions import intact


def problems_in(archive: Archive, checked: Callable[[int], object]) -> Iterator[str]:
    """A sentence for each thing that is not as the referee left it."""
    for entrant in archive.manifest.entrants:
        plugin = entrant.plugin
        if plugin.kind != "house" and not intact(archive.submissions, plugin.content):
            yield f"The frozen copy of {entrant.name} is missing or has been changed."
    for division in archive.manifest.divisions:
        lineups = list(archive.lineups(division, unrated_too=True))
        # Only the version that drew a schedule is sure to draw the same one.
        same_version = archive.manifest.arena_version == __version__
        if same_version and [(each.bots, each.deals) for each in lineups] != lines_of(division):
            yield f"The schedule of {division.name} is not the one that its config gives."
        rated = set(archive.rated(division))
        for lineup in lineups:
            due = archive.manifest.finished and rated.issuperset(lineup.bots)
            yield from _in_lineup(archive, division, lineup, due, checked)


def _in_lineup(
    archive: Archive,
    division: Division,
    lineup: Lineup,
    due: bool,
    checked: Callable[[int], object],
) -> Iterator[str]:
    dice = archive.dice_key(division, lineup)

    def match_id(deal: int, rotation: int) -> str:
        return keys.match_id(keys.deal_id(keys.deal_key(dice, deal), lineup.bots[0]), rotation)

    stored = [0] * lineup.deals  # a bit for each rotation
    for rows in archive.rows(lineup, broken_deals_too=True):
        for row in rows:
            try:
                stored[row.deal] |= 1 << row.rotation
                wrong = _wrong_with(archive.match(division, lineup, row), row)
            except ArenaError as error:
                yield str(error)
                continue
            except (ValueError, TypeError, IndexError):
                wrong = "cannot be read"
            if wrong:
                yield f"Match {match_id(row.deal, row.rotation)} {wrong}."
        checked(len(rows))
    for deal, rotations in enumerate(stored):
        for rotation in range(division.players):
            if (due or rotations) and not rotations >> rotation & 1:
                yield f"Match {match_id(deal, rotation)} of {division.name} is missing."


def _wrong_with(match: Match, row: Row) -> str | None:
    players, game = len(match.bots), match.game
    for number, (state, move) in enumerate(match.steps()):
        out = {fault.seat for fault in match.faults if fault.at <= number}
        decided = len(out) >= players - 1
        if move is None and state.to_move is not None and not decided:
            return "stops before its end"
        if move is not None and decided:
            return "goes on after it was decided by faults"
        if move is not None and state.to_move in out and move != game.fallback(state.view()):
            return f"has a move of its own, number {number + 1}, for a seat that had forfeited"
    if match.places != (places := places_after(state, match.faults, players)):
        return f"is stored with the places {list(match.places)}, but its moves give {list(places)}"
    if not match.is_sealed_in(row):
        return "has been changed since it was played: its checksum is wrong"
    tally, width = decode_numbers(row.tally), 2 + len(game.counters)
    counted = [tally[seat * width + 2 : (seat + 1) * width] for seat in range(players)]
    if not match.faults and counted != list(map(list, game.count_style(state.events, players))):
        return "has style counts that its moves do not give"
    return None
