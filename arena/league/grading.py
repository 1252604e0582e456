"""Grading contestants by whether each beats a named bot, played exactly as in `arena compare`."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import msgspec

from arena import house
from arena.config.league import GradeChoice, League
from arena.errors import UsageError
from arena.league.inputs import RunInputs
from arena.match.seeds import hashed
from arena.plugins.entrant import Entrant
from arena.runner.qualifier import Qualification
from arena.runner.workers import Executor
from arena.store.reader import Reader
from arena.store.records import Division, Grade, GradeResult, Manifest
from arena.submissions import Field, resolve_bot
from arena.submissions.field import kept_version
from arena.text import did_you_mean

_FIELD = ("steady", "random")
"""The house bots that may fill the spare seats in grading. The first that can play is used."""
_RESULTS: dict[str, GradeResult] = {
    "better": "yes", "worse": "no", "equal": "no", "undecided": "undecided",
}  # fmt: skip


def house_examiners(
    league: League, field: Field, submissions: Path, earlier: Sequence[Entrant]
) -> tuple[Entrant, ...]:
    """Return the built-in bots that are not in the league, but are needed to grade contestants.

    Each is either a bot that contestants must beat, or one that fills the spare seats.
    """
    names = [entrant.name for entrant in field.entrants]
    found = {name: resolve_bot(name, submissions) for name in _FIELD if league.grades}
    for grade in league.grades:
        if grade.beats not in names:
            if grade.beats not in house.NAMES:
                cure = did_you_mean(grade.beats, [*names, *house.NAMES]) or " Add it to `bots`."
                raise UsageError(
                    f"{grade.where}: {grade.beats!r} is neither an entrant nor a house bot.{cure}"
                )
            use = kept_version(grade.beats, grade.beats, earlier)
            found[grade.beats] = resolve_bot(use, submissions, name=grade.beats)
    return tuple(bot for name, bot in found.items() if name not in names)


def check_examiners(league: League, tried: Mapping[str, Qualification]) -> None:
    """Raise UsageError if a bot that a grade requires beating cannot play in that division."""
    for grade in league.grades:
        examiner = tried[grade.beats]
        if grade.division not in examiner.passed:
            reason = examiner.failure or examiner.failed.get(grade.division)
            why = reason.private if reason else "It plays another game."
            raise UsageError(
                f"{grade.where}: {grade.beats} cannot play in {grade.division}, so choose another "
                f"bot to beat. {why}"
            )


def grades_due(
    choices: Sequence[GradeChoice],
    store: Reader,
    run: Manifest,
    inputs: RunInputs,
    tried: Mapping[str, Qualification],
    executor: Executor,
) -> Iterator[Grade]:
    """Yield whether each contestant beats each bot that a grade names, playing matches as needed.

    A comparison that an earlier run made is reused. A bot that did not qualify gets "no".
    """
    known = {grade.key: grade for earlier in store.runs() for grade in earlier.grades if grade.key}
    divisions = {division.name: division for division in run.divisions}
    for bot in run.contestants():
        for choice in choices:
            grade = Grade(bot, choice.name, choice.division, choice.beats, "no")
            if bot in tried and choice.division in tried[bot].passed:
                filler = next(name for name in _FIELD if choice.division in tried[name].passed)
                division = divisions[choice.division]
                names = [bot, choice.beats, *[filler] * (division.players - 2)]
                grade = _decided(grade, division, names, choice.max_deals, inputs, known, executor)
            yield grade


def _decided(
    grade: Grade,
    division: Division,
    names: Sequence[str],
    max_deals: int,
    inputs: RunInputs,
    known: Mapping[str, Grade],
    executor: Executor,
) -> Grade:
    """Decide whether a contestant beats the bot that a grade names, and return the filled-in grade.

    An earlier result in `known` is reused. Otherwise the two bots play a comparison.
    """
    bots = [inputs.versions[name].entrant for name in names]
    arrival = inputs.versions[grade.bot].arrival if inputs.secret else 0
    seed = f"{inputs.seed}+{arrival}" if arrival else inputs.seed
    table = msgspec.structs.replace(division.table(), name="", twin=0)
    setting = msgspec.to_builtins([table, inputs.conditions, division.luck])
    key = hashed(seed, setting, [bot.fingerprint for bot in bots], max_deals).hex()[:32]
    if key in known:
        return msgspec.structs.replace(
            known[key], bot=grade.bot, name=grade.name, division=grade.division, beats=grade.beats
        )
    from arena.league.comparing import NEW, compare  # not at the top: scipy is slow to import
    from arena.rating import SequentialTest

    table = msgspec.structs.replace(table, name=repr((grade.bot, grade.name)))
    test = SequentialTest(max_deals=max_deals, adjusted=bool(division.luck))
    *_, last = compare(table, bots, seed, test, inputs.conditions, executor)
    found, result = last.estimate, "no" if last.struck_out == NEW else _RESULTS[last.verdict]
    return msgspec.structs.replace(
        grade, result=result, elo=found.elo, low=found.low, high=found.high,
        matches=last.matches, key=key,
    )  # fmt: skip
