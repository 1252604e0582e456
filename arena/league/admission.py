"""Deciding which entrants play in which divisions, and checking that each has enough."""

import platform
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from arena._version import __version__
from arena.config.league import League
from arena.errors import UsageError
from arena.formats import format_of
from arena.games.registry import find_game
from arena.league.inputs import RunInputs
from arena.plugins.entrant import Entrant, Exclusion
from arena.runner.qualifier import Qualification
from arena.standings import Standings
from arena.store.records import Division, Manifest
from arena.submissions import Field
from arena.text import did_you_mean, listing

_FEW_MATCHES = 50  # up to this many for each bot, extra matches are not worth a warning


@dataclass(frozen=True)
class Admission:
    """The outcome of admission: the filled divisions, the excluded bots, and notes for reports."""

    entrants: tuple[Entrant, ...]
    """Every entry that could be frozen, whether or not it was admitted."""
    divisions: tuple[Division, ...]
    excluded: tuple[Exclusion, ...]
    notes: tuple[str, ...]

    def record(self, name: str, inputs: RunInputs) -> Manifest:
        """Return the record of a run that begins with this admission, and has no config."""
        return Manifest(
            name=name,
            arena_version=__version__,
            python_version=platform.python_version(),
            config_path="",
            config_text="",
            seed=inputs.seed,
            secret=inputs.secret,
            sandbox=inputs.conditions.sandbox,
            limits=inputs.conditions.limits,
            anchor=None,
            entrants=self.entrants,
            divisions=self.divisions,
            excluded=self.excluded,
            notes=self.notes,
            versions={bot: version.number for bot, version in inputs.versions.items()},
        )

    def manifest(self, league: League, inputs: RunInputs) -> Manifest:
        """Return the record of a league's run that begins with this admission."""
        return replace(
            self.record(league.name, inputs),
            config_path=league.path.name,
            config_text=league.text,
            anchor=league.anchor,
            grade_names=tuple(grade.name for grade in league.grades),
            worths={grade.name: grade.worth for grade in league.grades},
            late_per_day=league.late.per_day,
        )


def luck_version_of(game: str, where: str = "--luck") -> int:
    """Return the version number of the code that measures the luck of the dice in this game.

    Raise UsageError if the game has no such code. `where` names the option or division that asked
    for it, to begin the error message.
    """
    from arena.house.luck import luck_version  # imported here, since it loads numpy

    try:
        return luck_version(find_game(game))
    except UsageError as error:
        raise UsageError(f"{where}: {error}") from None


def check_names(league: League, field: Field) -> None:
    """Raise UsageError if the config's rating anchor, or a fixed opponent, is not an entry."""
    wanted = [(league.anchor_where, "anchor", league.anchor)] if league.anchor else []
    for division in league.divisions:
        wanted += [(league.where(division, "opponents"), "opponent", n) for n in division.opponents]
    for where, role, name in wanted:
        if name not in field.names:
            cure = did_you_mean(name, field.names) or " Add it to `bots`."
            raise UsageError(f"{where}: the {role} {name!r} is not an entrant.{cure}")


def check_sizes(league: League, field: Field, tried: Mapping[str, Qualification]) -> None:
    """Raise UsageError if a division would be too small even if no entry were excluded.

    That is the organiser's mistake. An entry counts for every game until `tried` says otherwise.
    """
    games = {name: result.games for name, result in tried.items() if not result.failure}
    for division in league.divisions:
        names = [name for name in field.names if division.game in games.get(name, [division.game])]
        _check_enough(league, division, names)


def admit(
    divisions: Iterable[Division], field: Field, tried: Mapping[str, Qualification]
) -> Admission:
    """Fill each division with the entrants that passed its qualifier, and exclude the failures."""
    excluded, notes = list(field.excluded), list(field.notes)
    for entrant in field.entrants:
        result = tried[entrant.name]
        if result.failure or (result.failed and not result.passed):
            reason = result.failure or next(iter(result.failed.values()))
            excluded.append(reason.excluding(entrant.name))
        elif not result.passed:
            games = listing(result.games)
            notes.append(f"{entrant.name} plays only {games}, which no division here has.")
        else:
            excluded += [why.excluding(entrant.name, name) for name, why in result.failed.items()]

    filled = []
    for division in divisions:
        passed = tuple(e.name for e in field.entrants if division.name in tried[e.name].passed)
        if shortage := format_of(division).shortage(passed):
            notes.append(f"{division.name} is not played: after exclusions, it {shortage.need}.")
            passed = ()
        opponents = tuple(name for name in passed if name in division.opponents)
        design = format_of(division).design(passed)
        filled.append(replace(division, entrants=passed, opponents=opponents, design=design))
    excluded.sort(key=lambda out: out.bot)
    entrants = tuple(tried[each.name].applied_to(each) for each in field.entrants)
    return Admission(entrants, tuple(filled), tuple(excluded), tuple(notes))


def _check_enough(league: League, division: Division, names: Sequence[str]) -> None:
    """Raise UsageError if `names` has too few bots for a division, or lacks a fixed opponent."""
    for name in division.opponents:
        if name not in names:
            raise UsageError(
                f"{league.where(division, 'opponents')}: the opponent {name!r} does not play "
                f"{division.game}. Choose one that does."
            )
    if shortage := format_of(division).shortage(names):
        smaller = ", or lower `players`" if division.players > 2 else ""
        raise UsageError(
            f"{league.where(division)}: {division.name} {shortage.need}. {shortage.cure}{smaller}."
        )


def remarks_on(standings: Standings) -> Iterator[str]:
    """Yield a warning if the schedule gives each bot far more matches than the config asks for."""
    division = standings.division
    if division.design == "complete" and standings.lineups:
        each = standings.scheduled * division.players // len(standings.names)
        if each > max(1.5 * division.matches_per_bot, _FEW_MATCHES):
            yield (
                f"{division.name}: each bot plays {each:,} matches, not the "
                f"{division.matches_per_bot:,} asked for, so that it meets all "
                f"{len(standings.names) - 1:,} others equally often. "
                "`format: adaptive` would take fewer."
            )
