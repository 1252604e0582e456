"""Deciding which entrants play in which divisions, and checking that each has enough."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from arena.config.league import DivisionChoice, League
from arena.errors import UsageError
from arena.formats import format_of
from arena.games.registry import find_game
from arena.plugins.entrant import Exclusion
from arena.runner.qualifier import Qualification
from arena.standings import Standings
from arena.store.records import Division
from arena.submissions import Field
from arena.text import did_you_mean, listing

_FEW_MATCHES = 50  # up to this many for each bot, extra matches are not worth a warning


@dataclass(frozen=True)
class Admission:
    """The outcome of admission: the filled divisions, the excluded bots, and notes for reports."""

    divisions: tuple[Division, ...]
    excluded: tuple[Exclusion, ...]
    notes: tuple[str, ...]


def empty_divisions(league: League) -> tuple[Division, ...]:
    """Return a record for each division in the league's config, with no entrants yet."""
    divisions: list[Division] = []
    for choice in league.divisions:
        alike = choice.game, choice.players, choice.rules
        twin = sum((other.game, other.players, other.rules) == alike for other in divisions)
        version = find_game(choice.game).version
        divisions.append(
            Division(
                choice.name, choice.game, version, choice.players, choice.rules, twin,
                score=choice.score, format=choice.format, opponents=choice.opponents,
                matches_per_bot=choice.matches_per_bot, prizes=choice.prizes, margin=choice.margin,
                luck=luck_version_of(choice.game, choice.where) if choice.luck == "adjusted" else 0,
            )
        )  # fmt: skip
    return tuple(divisions)


def luck_version_of(game: str, where: str = "--luck") -> int:
    """Return the version number of the code that measures the luck of the dice in this game.

    Raise UsageError if the game has no such code. `where` names the option or config line that
    asked for it, to begin the error message.
    """
    from arena.house.luck import luck_version  # imported here, since it loads numpy

    try:
        return luck_version(find_game(game))
    except UsageError as error:
        raise UsageError(f"{where}: {error}") from None


def check_names(league: League, field: Field) -> None:
    """Raise UsageError if the config names an unknown bot, or a division has too few entries.

    The names checked are the rating anchor and the fixed opponents. These are the organiser's
    mistakes that can be found before any bot is started.
    """
    names = [entrant.name for entrant in field.entrants] + [out.bot for out in field.excluded]
    wanted = [(league.anchor_where, "anchor", league.anchor)] if league.anchor else []
    wanted += [
        (d.opponents_where, "opponent", name) for d in league.divisions for name in d.opponents
    ]
    for where, role, name in wanted:
        if name not in names:
            cure = did_you_mean(name, names) or " Add it to `bots`."
            raise UsageError(f"{where}: the {role} {name!r} is not an entrant.{cure}")
    for choice, division in zip(league.divisions, empty_divisions(league), strict=True):
        _check_enough(choice, division, names)


def admit(league: League, field: Field, tried: Mapping[str, Qualification]) -> Admission:
    """Fill each division with the entrants that passed its qualifier, and exclude the failures.

    A failing entry never stops the league. Only the organiser's own mistakes raise UsageError.
    """
    excluded, notes = list(field.excluded), list(field.notes)
    for entrant in field.entrants:
        result = tried[entrant.name]
        if result.failure or (result.failed and not result.passed):
            reason = result.failure or next(iter(result.failed.values()))
            excluded.append(Exclusion(entrant.name, None, reason))
        elif not result.passed:
            games = listing(result.games)
            notes.append(f"{entrant.name} plays only {games}, which no division here has.")
        else:
            excluded += [Exclusion(entrant.name, *failure) for failure in result.failed.items()]

    unknown = [out.bot for out in field.excluded] + [n for n, v in tried.items() if v.failure]
    divisions = []
    for choice, division in zip(league.divisions, empty_divisions(league), strict=True):
        entered = [e.name for e in field.entrants if choice.game in tried[e.name].games]
        _check_enough(choice, division, entered + unknown)
        passed = tuple(name for name in entered if choice.name in tried[name].passed)
        if shortage := format_of(division).shortage(passed):
            notes.append(f"{choice.name} is not played: after exclusions, it {shortage.need}.")
            passed = ()
        opponents = tuple(name for name in passed if name in choice.opponents)
        design = format_of(division).design(passed)
        divisions.append(replace(division, entrants=passed, opponents=opponents, design=design))
    excluded.sort(key=lambda out: out.bot)
    return Admission(tuple(divisions), tuple(excluded), tuple(notes))


def _check_enough(choice: DivisionChoice, division: Division, names: Sequence[str]) -> None:
    """Raise UsageError if `names` has too few bots for a division, or lacks a fixed opponent."""
    for name in choice.opponents:
        if name not in names:
            raise UsageError(
                f"{choice.opponents_where}: the opponent {name!r} does not play {choice.game}. "
                "Choose one that does."
            )
    if shortage := format_of(division).shortage(names):
        smaller = ", or lower `players`" if choice.players > 2 else ""
        raise UsageError(
            f"{choice.where}: {choice.name} {shortage.need}. {shortage.cure}{smaller}."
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
