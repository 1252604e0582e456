"""Seating the live ladder: admitting the versions that are active, and keeping out the struck."""

import dataclasses
from collections.abc import Callable, Mapping

from msgspec.structs import replace

from arena.contest.engine.division import LadderDivision
from arena.contest.engine.field import LadderField
from arena.contest.records.uploads import Upload, active_among, replaced_by
from arena.contest.served import Contest
from arena.formats.ladder import Ladder, TimeShare, even_schedule
from arena.league.admission import admit
from arena.league.inputs import RunInputs, match_settings
from arena.league.logs import Logs
from arena.match.seeds import hashed, table_key
from arena.plugins.entrant import WITHHELD, Entrant, Reason
from arena.runner.qualifier import Qualification
from arena.store.records import Division, Manifest, Version
from arena.store.writer import Writer
from arena.submissions import Field

_STEP_SECONDS = 2.0


class Seating:
    """The versions that are seated on the ladder, and each division's schedule for them."""

    manifest: Manifest
    logs: Logs

    def __init__(
        self,
        contest: Contest,
        store: Writer,
        field: LadderField,
        cores: int,
        say: Callable[[str], None],
    ) -> None:
        self._contest, self._store, self._field, self._say = contest, store, field, say
        self._empty = [
            replace(each, schedule=number, format=Ladder.name, opponents=())
            for number, each in enumerate(contest.league.practice_divisions, 1)
        ]
        seconds = _STEP_SECONDS * cores / len(self._empty)
        self._shares = {each.name: TimeShare(seconds, cores) for each in self._empty}
        self._seed, self._seated = store.secret_seed(), Field((), (), ())
        self._must_seat = True
        self.divisions: dict[str, LadderDivision] = {}
        self.uploads: dict[str, Upload] = {}
        """The upload behind each seated contestant's bot, by name."""
        self.previous: dict[str, Upload] = {}
        """The version that each of those replaced, where there is one."""
        self.untried: list[Entrant] = []
        """The active versions that wait for their qualifier."""
        self.tried: dict[str, Qualification] = {}

    def update(self) -> bool:
        """Seat the active versions that have had their qualifier. Return whether anything changed.

        A contestant's old version stays until the new one has been tried.
        """
        field, everyone = self._field, self._contest.records.uploads.by_name()
        active = {name: upload for name, own in everyone.items() if (upload := active_among(own))}
        own = field.own.without(self._contest.records.accounts.adopted())  # read after the uploads
        newest = Field.of([own, *map(field.entry, active.values())])
        field.qualify_the_quick(newest.entrants)
        self.untried = [each for each in newest.entrants if not field.result(each)]
        for name in active.keys() & {each.name for each in self.untried}:
            new, old = active.pop(name), self.uploads.get(name)
            if old and old.account == new.account:
                active[name] = old
        seated = Field.of([own, *map(field.entry, active.values())])
        seated = dataclasses.replace(seated, entrants=tuple(filter(field.result, seated.entrants)))
        self.uploads = active
        if seated == self._seated and not self._must_seat:
            return False
        replaced = {name: replaced_by(upload, everyone[name]) for name, upload in active.items()}
        self.previous = {name: upload for name, upload in replaced.items() if upload}
        self._seat(seated)
        self._tell_of_exclusions(everyone)
        self.tidy(*self.previous.values(), *filter(None, map(active_among, everyone.values())))
        return True

    def tidy(self, *also: Upload) -> None:
        """Delete all unpacked code but that of the seated versions, and of these uploads."""
        self._field.keep_only([*self.uploads.values(), *also])

    def _seat(self, field: Field) -> None:
        """Admit a field, and schedule each division for it."""
        versions = {each.name: Version(each, field.numbers[each.name]) for each in field.entrants}
        self.tried = {name: self._with_strike_outs(each) for name, each in versions.items()}
        versions = {
            name: each._replace(entrant=self.tried[name].applied_to(each.entrant))
            for name, each in versions.items()
        }
        # `secret` is False although the seed is secret. That flag gives a league's changed bots new
        # dice, and the ladder's format already does so in its own way.
        inputs = RunInputs(self._seed, False, self._field.conditions, versions)
        admission = admit(self._empty, field, self.tried)
        self.manifest = admission.manifest(self._contest.league, inputs)
        for division in admission.divisions:
            self.divisions[division.name] = self._scheduled(division, inputs)
        self.logs = Logs(self._contest.setup.ladder / "logs", field.entrants, fresh=False)
        self.logs.add({name: self.tried[name].output.get(name, b"") for name in self.logs.begun})
        self._seated, self._must_seat = field, False

    def _scheduled(self, division: Division, inputs: RunInputs) -> LadderDivision:
        """Return a division's schedule as it is if its versions are the same, or else a new one."""
        name, bots = division.name, division.entrants
        paces = {bot: self.tried[bot].passed[name] for bot in bots}
        if old := self.divisions.get(name):
            same = [
                b for b in old.division.entrants if old.inputs.versions[b] == inputs.versions.get(b)
            ]
            if old.division == division and len(same) == len(bots):
                return old
            paces |= {bot: old.schedule.paces[bot] for bot in same}
        wanted = even_schedule(bots, division.players, division.matches_per_bot)
        return LadderDivision(self._store, inputs, division, wanted, self._shares[name], paces)

    def _with_strike_outs(self, version: Version) -> Qualification:
        """Return a version's qualifier, as failed in each division where it has struck out."""
        result = self._field.result(version.entrant)
        assert result
        keys = ((each.name, self._strike_out_key(each, version)) for each in self._empty)
        out = {
            d: Reason("strikes", WITHHELD, why) for d, key in keys if (why := self._store.meta(key))
        }
        passed = {name: pace for name, pace in result.passed.items() if name not in out}
        return replace(result, passed=passed, failed=result.failed | out)

    def record_strike_outs(self) -> bool:
        """Save which versions have had too many strikes, and return whether any has.

        Once saved, a version stays out even when its opponents change.
        """
        for ladder in self.divisions.values():
            for out in ladder.schedule.exclusions():
                version = ladder.inputs.versions[out.bot]
                self._store.set_meta(self._strike_out_key(ladder.division, version), out.reason)
                self._must_seat = True
        return self._must_seat

    def _strike_out_key(self, division: Division, version: Version) -> str:
        conditions, bot = self._field.conditions, version.entrant
        setting = table_key("", division), match_settings(division, conditions)
        which = bot.name, bot.fingerprint, version.number
        return f"struck out {hashed(setting, conditions.limits.strikes, which).hex()}"

    def _tell_of_exclusions(self, everyone: Mapping[str, list[Upload]]) -> None:
        """Record why each accepted version is excluded, if it is, for the pages to show."""
        run, reasons = self.manifest, dict[str, str]()
        for out in run.excluded:
            said = f"{out.division}: {out.reason}" if out.division else out.reason
            reasons[out.bot] = f"{reasons.get(out.bot, '')} {said}".strip()
        playing = {bot for division in run.divisions for bot in division.entrants}
        for name, seated in self.uploads.items():
            upload = everyone[name][seated.number - 1]
            why = reasons.get(
                name, None if name in playing else "No division has a game that it plays."
            )
            if why != upload.reason:
                self._contest.records.uploads.note_exclusion(upload, why)
                if why:
                    self._say(f"Version {upload.number} of {name} is excluded. {why}")
