"""Grading each contestant against the bot that a grade names, in matches that are kept.

A grade with `beats` is played exactly as in `arena compare`. A grade with `against` plays a fixed
number of deals. Either is a small division of its own, which no ranking counts.
"""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from msgspec.structs import replace

from arena import house
from arena.config.league import GradeChoice, League
from arena.errors import UsageError
from arena.formats.share import Share
from arena.league.inputs import RunInputs
from arena.league.loop import play
from arena.league.schedule import Schedule
from arena.match.seeds import hashed
from arena.plugins.entrant import Entrant
from arena.runner.qualifier import Qualification
from arena.runner.workers import Executor
from arena.store.records import Division, Grade, GradeResult, Manifest, bot_in, seat_names
from arena.store.schema import SCHEDULES
from arena.store.writer import Writer
from arena.submissions import Field, resolve_bot
from arena.submissions.field import kept_version
from arena.text import did_you_mean

if TYPE_CHECKING:
    from arena.formats.compare import Compare

_FIELD = ("steady", "random")
"""The house bots that may fill the spare seats in grading. The first that can play is used."""
_RESULTS: dict[str, GradeResult] = {
    "better": "yes", "worse": "no", "equal": "no", "undecided": "undecided",
}  # fmt: skip


def house_examiners(
    league: League, field: Field, submissions: Path, earlier: Sequence[Entrant]
) -> tuple[Entrant, ...]:
    """Return the built-in bots that are not in the league, but are needed to grade contestants.

    Each is either a bot that a grade names, or one that fills the spare seats.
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
    """Check that each grade's opponent qualified for the grade's division, or raise UsageError."""
    for grade in league.grades:
        examiner = tried[grade.beats]
        if grade.division not in examiner.passed:
            reason = examiner.failure or examiner.failed.get(grade.division)
            why = reason.private if reason else "It plays another game."
            raise UsageError(
                f"{grade.where}: {grade.beats} cannot play in {grade.division}, so choose another "
                f"bot. {why}"
            )


def grades_due(
    choices: Sequence[GradeChoice],
    bots: Sequence[str],
    store: Writer,
    run: Manifest,
    tried: Mapping[str, Qualification],
    executor: Executor,
) -> Iterator[Grade]:
    """Yield each of these bots' grades, playing and storing matches as needed.

    A result that an earlier run found is reused. A bot that did not qualify gets "no".
    """
    inputs, divisions = RunInputs.of(store, run), {each.name: each for each in run.divisions}
    known = {
        (grade.key, grade.played and _versions_in(grade.played, earlier)): grade
        for earlier in store.runs()
        for grade in earlier.grades
    }
    for bot in bots:
        for choice in choices:
            grade = Grade(bot, choice.name, choice.division, choice.beats, "no")
            if bot not in tried or choice.division not in tried[bot].passed:
                yield grade
                continue
            division = _division_for(bot, choice, divisions[choice.division], tried)
            own = inputs_of(division, inputs)
            key = _key(division, own)
            if old := known.get((key, _versions_in(division, run))) or known.get((key, None)):
                yield replace(
                    old, bot=bot, name=grade.name, division=grade.division, beats=grade.beats
                )
                continue
            format = format_of_grade(replace(division, schedule=store.count(SCHEDULES)), own)
            for _ in play([Schedule(store, own, format)], executor):
                pass
            yield decided(replace(grade, key=key), format)


def _division_for(
    bot: str, choice: GradeChoice, division: Division, tried: Mapping[str, Qualification]
) -> Division:
    """Return the division in which a bot plays for one grade, at the table of a league's division.

    For a share, the examiner takes all the other seats. Otherwise a house bot fills the spare ones.
    """
    # The name also keeps the bots' processes apart from those of other grades with the same dice.
    table = replace(division.table(), name=f"{choice.name} for {bot}", twin=0)
    own, spare = Division(*msgspec.structs.astuple(table)), division.players - 2
    if choice.worth.shares:
        seats = seat_names([bot, choice.beats, *[choice.beats] * spare])
        return replace(own, entrants=seats, format="share")
    filler = next(name for name in _FIELD if choice.division in tried[name].passed)
    seats, options = seat_names([bot, choice.beats, *[filler] * spare]), {"deals": choice.max_deals}
    return replace(own, entrants=seats, format="compare", luck=division.luck, options=options)


def _versions_in(division: Division, run: Manifest) -> tuple[tuple[str, int], ...]:
    return tuple((seat, run.versions[bot_in(seat)]) for seat in division.entrants)


def _key(division: Division, inputs: RunInputs) -> str:
    """Return a hash of everything that a grade's result depends on. Stored grades have it too."""
    table = replace(division.table(), name="")
    setting = msgspec.to_builtins([table, inputs.conditions, division.luck])
    fingerprints = [entrant.fingerprint for entrant in inputs.entrants.values()]
    length = division.options.get("deals", division.format)
    return hashed(inputs.seed, setting, fingerprints, length).hex()[:32]


def inputs_of(division: Division, run: RunInputs) -> RunInputs:
    """Return the seed and the bots of a grade's division, given those of its run.

    Under a secret seed, a version that arrived after earlier runs gets dice that nobody has seen.
    """
    versions = {}
    for seat in division.entrants:
        version = run.versions[bot_in(seat)]
        versions[seat] = version._replace(entrant=replace(version.entrant, name=seat))
    arrival = versions[division.entrants[0]].arrival if run.secret else 0
    seed = f"{run.seed}+{arrival}" if arrival else run.seed
    return RunInputs(seed, False, run.conditions, versions)


def format_of_grade(division: Division, inputs: RunInputs) -> "Share | Compare":
    """Return the format that schedules and scores a grade's division."""
    strikes = inputs.conditions.limits.strikes
    if division.format == "share":
        return Share(division, strikes)
    from arena.formats.compare import Compare  # not at the top: scipy is slow to import
    from arena.rating import SequentialTest

    test = SequentialTest(max_deals=division.option("deals"), adjusted=bool(division.luck))
    return Compare(division, inputs.seed, test, strikes)


def decided(grade: Grade, format: "Share | Compare") -> Grade:
    """Return a grade filled in from the matches that its format has scored."""
    division, out = format.division, next(iter(format.strikes.out), "")
    if isinstance(format, Share):
        deals, matches = format.deals, format.deals * division.players
        share = format.wins / matches if matches and not out else None
        grade = replace(grade, result="undecided" if out else "yes", share=share)
    else:
        last = format.so_far()
        found, matches = last.estimate, last.matches
        deals = last.deals + (matches > last.deals * len(format.lineups(0)) * division.players)
        grade = replace(
            grade,
            repeats=last.repeats,
            result=_RESULTS[last.verdict],
            elo=found.elo,
            low=found.low,
            high=found.high,
        )
    if out == grade.bot:
        grade = replace(grade, result="no", last_strike=format.strikes.out[out].detail)
    return replace(grade, matches=matches, deals=deals, struck_out=out, played=division)
