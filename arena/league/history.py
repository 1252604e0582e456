"""Reusing the schedules, matches and house bot versions of earlier runs in the same store."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from arena.formats import format_of
from arena.formats.format import DealCounts
from arena.league.inputs import LineupKeys, RunInputs, conditions_of, match_settings
from arena.match.seeds import table_key
from arena.plugins.entrant import Entrant
from arena.store.reader import Reader, joined
from arena.store.records import Division, Manifest
from arena.store.schema import SCHEDULES
from arena.store.writer import Writer
from arena.text import listing

_Earlier = tuple[Manifest, Division]


def house_bots_in(store: Reader) -> list[Entrant]:
    """Return the built-in bots that earlier runs entered or used for grading, latest first."""
    bots: list[Entrant] = []
    for run in store.runs():
        examiners = sorted(run.versions.keys() - {each.name for each in run.entrants})
        bots += *run.entrants, *(store.version(bot, run.versions[bot]).entrant for bot in examiners)
    return [each for each in bots if each.plugin.kind == "house"]


def notes_on_leavers(
    store: Reader, divisions: Sequence[Division], games: Mapping[str, Sequence[str]]
) -> Iterator[str]:
    """Yield a note for each bot that was in a division before, and no longer plays its game.

    `games` has the games that each bot plays now.
    """
    before = {
        (d.name, d.game, bot) for run in store.runs() for d in run.divisions for bot in d.entrants
    }
    for bot, own in sorted(games.items()):
        left = [d.name for d in divisions if (d.name, d.game, bot) in before and d.game not in own]
        if own and left:
            yield f"{bot} plays only {listing(own)} now, and so has left {listing(left)}."


def with_schedule(store: Writer, inputs: RunInputs, division: Division) -> Division:
    """Give a division its stored schedule of matches if nothing has changed, or else a new one.

    Return the updated division. A new schedule may begin with matches played in earlier runs, so
    that they are reused.
    """
    wanted = table_key(inputs.seed, division), match_settings(division, inputs.conditions)
    earlier = [
        (run, old)
        for run, old in store.schedules()
        if old.schedule  # a knockout has none until it is drawn
        and (old.game, old.players) == (division.game, division.players)
        and old.format == division.format
        and (table_key(run.seed, old), match_settings(old, conditions_of(run))) == wanted
    ]
    if earlier and _is_unchanged(inputs, division, *earlier[0]):
        return replace(earlier[0][1], name=division.name)

    division = replace(division, schedule=store.count(SCHEDULES))
    format = format_of(division)
    if format.shortage(division.entrants):
        return division
    if lines := format.inherit(*_played(store, inputs, division, earlier)):
        store.add_step(division.schedule, map(LineupKeys(inputs, format).keyed, lines))
    return replace(division, inherited=bool(lines))


def _is_unchanged(inputs: RunInputs, division: Division, run: Manifest, old: Division) -> bool:
    """Return whether a division's settings, bot versions and fault limit match an earlier run's."""
    fingerprints = {entrant.name: entrant.fingerprint for entrant in run.entrants}
    outcome = ("name", "design", "schedule", "inherited", "redealt", "settled")
    return (
        replace(division, **{field: getattr(old, field) for field in outcome}) == old
        and all(run.versions[bot] == inputs.versions[bot].number for bot in old.entrants)
        and all(
            fingerprints[bot] == inputs.versions[bot].entrant.fingerprint for bot in old.entrants
        )
        and run.limits.strikes == inputs.conditions.limits.strikes
    )


def _played(
    store: Reader, inputs: RunInputs, division: Division, earlier: Sequence[_Earlier]
) -> tuple[DealCounts, DealCounts]:
    """Count how much each group of the present bots played in earlier runs, to reuse those matches.

    Return two counts of rated deals (sets of dice) by line-up: for line-ups whose bots are all
    unchanged, and for those in which a bot has since changed. A bot that was excluded for its
    faults is left out, since how much it played depends on timing.
    """
    played: dict[tuple[str, ...], int] = {}
    outdated: dict[tuple[str, ...], int] = {}
    seen: dict[int, int] = {}
    for run, old in earlier:
        present = set(run.rated(old)) & set(division.entrants)
        for line in joined(store.steps(old)):
            if present.issuperset(line.bots) and line.deals.stop > seen.get(line.id, 0):
                seen[line.id] = line.deals.stop
                same = line.versions == tuple(inputs.versions[bot].number for bot in line.bots)
                counts = played if same else outdated
                if deals := 1 + max(store.stored_deals(line), default=-1):
                    counts[line.bots] = max(deals, counts.get(line.bots, 0))
    return played, outdated
