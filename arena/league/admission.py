"""From the entrants that were found to the divisions that they will play in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import msgspec

from arena.config.league import DivisionChoice, League
from arena.errors import UsageError
from arena.games.registry import find_game
from arena.league.qualifier import Verdict
from arena.league.schedule import design_for
from arena.plugins.entrant import Exclusion
from arena.store.records import Division
from arena.submissions import Field
from arena.text import counted, did_you_mean, listing


@dataclass(frozen=True)
class Admission:
    divisions: tuple[Division, ...]
    excluded: tuple[Exclusion, ...]
    notes: tuple[str, ...]


def empty_divisions(league: League) -> tuple[Division, ...]:
    divisions: list[Division] = []
    for choice in league.divisions:
        alike = choice.game, choice.players, choice.rules
        twin = sum((other.game, other.players, other.rules) == alike for other in divisions)
        version = find_game(choice.game).version
        divisions.append(
            Division(
                choice.name, choice.game, version, choice.players, choice.rules, (), choice.score,
                twin=twin, matches_per_bot=choice.matches_per_bot,
            )
        )  # fmt: skip
    return tuple(divisions)


def check_names(league: League, field: Field) -> None:
    """The organiser's mistakes that show before any bot has been started."""
    names = [entrant.name for entrant in field.entrants] + [out.bot for out in field.excluded]
    wanted = [(league.anchor_where, "anchor", league.anchor)] if league.anchor else []
    wanted += [
        (d.opponents_where, "opponent", name) for d in league.divisions for name in d.opponents
    ]
    for where, role, name in wanted:
        if name not in names:
            cure = did_you_mean(name, names) or " Add it to `bots`."
            raise UsageError(f"{where}: the {role} {name!r} is not an entrant.{cure}")
    for choice in league.divisions:
        _check_enough(choice, names)


def admit(league: League, field: Field, verdicts: Mapping[str, Verdict]) -> Admission:
    """An entry that fails is excluded. Only the organiser's own mistakes stop the league."""
    excluded, notes = list(field.excluded), list(field.notes)
    for entrant in field.entrants:
        verdict = verdicts[entrant.name]
        if verdict.failure or (verdict.failed and not verdict.passed):
            reason = verdict.failure or next(iter(verdict.failed.values()))
            excluded.append(Exclusion(entrant.name, None, reason))
        elif not verdict.passed:
            games = listing(verdict.games)
            notes.append(f"{entrant.name} plays only {games}, which no division here has.")
        else:
            excluded += [Exclusion(entrant.name, *failure) for failure in verdict.failed.items()]

    unknown = [out.bot for out in field.excluded] + [n for n, v in verdicts.items() if v.failure]
    divisions = []
    for choice, division in zip(league.divisions, empty_divisions(league), strict=True):
        entered = [e.name for e in field.entrants if choice.game in verdicts[e.name].games]
        _check_enough(choice, entered + unknown)
        passed = tuple(name for name in entered if choice.name in verdicts[name].passed)
        choice = replace(choice, opponents=tuple(n for n in passed if n in choice.opponents))
        if shortage := _shortage(choice, passed):
            notes.append(f"{choice.name} is not played: after exclusions, it {shortage}.")
            passed = ()
        divisions.append(_filled(division, choice, passed))
    excluded.sort(key=lambda out: out.bot)
    return Admission(tuple(divisions), tuple(excluded), tuple(notes))


def _filled(division: Division, choice: DivisionChoice, entrants: tuple[str, ...]) -> Division:
    if choice.format == "gauntlet":
        opponents = choice.opponents if entrants else ()
        return msgspec.structs.replace(
            division, entrants=entrants, design="gauntlet", opponents=opponents
        )
    design = design_for(len(entrants), choice.players, choice.matches_per_bot)
    return msgspec.structs.replace(division, entrants=entrants, design=design)


def _check_enough(choice: DivisionChoice, names: Sequence[str]) -> None:
    for name in choice.opponents:
        if name not in names:
            raise UsageError(
                f"{choice.opponents_where}: the opponent {name!r} does not play {choice.game}. "
                "Choose one that does."
            )
    if shortage := _shortage(choice, names):
        cure = "List more `opponents`" if _lacks_opponents(choice) else "Add more bots"
        smaller = ", or lower `players`" if choice.players > 2 else ""
        raise UsageError(f"{choice.where}: {choice.name} {shortage}. {cure}{smaller}.")


def _lacks_opponents(choice: DivisionChoice) -> bool:
    return choice.format == "gauntlet" and len(choice.opponents) < choice.players - 1


def _shortage(choice: DivisionChoice, names: Sequence[str]) -> str:
    if _lacks_opponents(choice):
        return f"needs {counted(choice.players - 1, 'opponent')} and has {len(choice.opponents)}"
    if choice.format == "gauntlet":
        if set(names) <= set(choice.opponents):
            return "needs an entrant besides its opponents"
    elif len(names) < choice.players:
        return f"needs {choice.players} entrants that play {choice.game}, and has {len(names)}"
    return ""
