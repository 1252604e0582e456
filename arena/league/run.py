"""One run of a league: admit the entrants, play the matches not yet stored, and grade."""

import contextlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

import msgspec

from arena.config.league import League
from arena.errors import UsageError
from arena.formats import draw, format_of
from arena.hosting.pool import Conditions
from arena.hosting.timesheet import Heartbeat
from arena.league import protection, secret
from arena.league.admission import Admission, admit, check_names, check_sizes, remarks_on
from arena.league.grading import check_examiners, grades_due, house_examiners
from arena.league.history import house_bots_in, notes_on_leavers, with_schedule
from arena.league.inputs import RunInputs
from arena.league.logs import Logs
from arena.league.loop import play
from arena.league.progress import Watcher, progress_bar
from arena.league.qualifying import Qualifying
from arena.league.schedule import Schedule
from arena.plugins.entrant import Entrant
from arena.runner.batching import UnitSize
from arena.runner.executors import open_executor
from arena.runner.qualifier import Qualification
from arena.runner.workers import Executor
from arena.store.database import STORE_NAME, SUBMISSIONS_NAME
from arena.store.fresh import set_aside
from arena.store.records import Division, Manifest
from arena.store.schema import SECRET_RUNS
from arena.store.writer import Writer, open_writer
from arena.submissions import Field, gather

_MOST_SEATS_IN_A_TINY_LEAGUE = 64


def _ignore(*_: object) -> None:
    pass


@dataclass(frozen=True)
class Options:
    """The settings of one run that do not come from the config, and its callbacks for output."""

    workers: int | None = None
    seed: str | None = None
    fresh: bool = False
    cluster: str | None = None
    batch: int = UnitSize.matches
    """The most matches that one worker has in progress at once. It does not affect results."""
    progress: bool | Watcher = False
    say: Callable[[str], None] = _ignore
    heartbeat: Heartbeat = _ignore
    gathered: Callable[[Field], None] = _ignore
    """A callback that gets the entries before any is run. It may raise to refuse them."""
    admitted: Callable[[Manifest], None] = _ignore
    """A callback that gets the manifest, which says who is in and who is out, before play."""
    played: Callable[[Manifest, Executor, Mapping[str, Qualification]], None] = _ignore
    """A callback that may use the workers once every rated match is played."""


class Run:
    """Admit, play and grade one league. The caller must hold the folder's lock.

    A `field` whose code is already frozen in the folder takes the place of the config's `bots`. The
    caller then answers for who is in it: a division that is too small is simply not played, and a
    revealed seed refuses nobody.
    """

    def __init__(
        self, league: League, folder: Path, options: Options, field: Field | None = None
    ) -> None:
        self._league, self._folder, self._options, self._field = league, folder, options, field
        self._submissions = folder / SUBMISSIONS_NAME
        self.number: int | None = None
        """This run's number in the store, or None until the run has been recorded there.

        Once it is set, any report written from the store describes this run.
        """
        if options.cluster and league.sandbox == "off":
            raise UsageError(
                f"{league.path}: a cluster runs bots only in the sandbox. "
                "Remove `sandbox: off`, or run without --cluster."
            )
        confined = bool(options.cluster) or protection.choose_confinement(
            league.sandbox, options.say
        )
        if confined and not options.cluster:
            protection.check_out_of_reach(league.path, folder)
        self._conditions = Conditions(league.limits, confined)
        self._given_seed = league.seed if options.seed is None else options.seed
        protection.check_seed(league, self._given_seed, options.say)

    def play(self) -> None:
        """Gather and qualify the entrants, play the matches not yet stored, and grade the bots."""
        league, folder, options = self._league, self._folder, self._options
        with contextlib.ExitStack() as stack:
            # Open the store first, so that an unusable one fails early. With --fresh, the old store
            # is set aside only later, once the config has proved usable.
            exists = (folder / STORE_NAME).exists()
            store = (
                stack.enter_context(open_writer(folder)) if exists and not options.fresh else None
            )
            earlier = house_bots_in(store) if store else []
            field = self._field or self._gather(store, earlier)
            options.gathered(field)
            bots = field.entrants + house_examiners(league, field, self._submissions, earlier)
            workers = options.workers or (1 if _is_tiny(league, len(bots)) else None)
            where = workers, options.cluster, options.say, options.heartbeat
            executor = stack.enter_context(open_executor(self._submissions, *where))
            qualifying = Qualifying(league, self._submissions, self._conditions, options.cluster)
            tried = {}
            try:
                with progress_bar("Qualifying", "bots", len(bots), options.progress) as bar:
                    for result in qualifying.qualify(bots, store, executor):
                        tried[result.bot] = result
                        bar.update()
            except KeyboardInterrupt:
                if not exists:
                    nobody = Admission(
                        field.entrants, league.divisions, field.excluded, field.notes
                    )
                    self._record(stack.enter_context(open_writer(folder)), field, bots, nobody)
                raise
            if self._field is None:
                check_sizes(league, field, tried)
            admission = admit(league.divisions, field, tried)
            check_examiners(league, tried)
            if options.fresh and (aside := set_aside(folder)):
                options.say(
                    f"The old store is kept as {aside}. "
                    "Its rounds and match ids stay there: give that path to `report` or `replay`."
                )
            store = store or stack.enter_context(open_writer(folder))
            store.migrate()
            qualifying.record(store)
            games = {name: result.games for name, result in tried.items()}
            leavers = notes_on_leavers(store, league.divisions, games)
            admission = replace(admission, notes=(*admission.notes, *leavers))
            bots = tuple(tried[bot.name].applied_to(bot) for bot in bots)
            manifest = self._record(store, field, bots, admission)
            manifest = self._play_schedule(store, executor, manifest, tried)
            manifest = self._grade(store, executor, manifest, tried)
            store.save_run(msgspec.structs.replace(manifest, finished=True), self.number)
            options.played(manifest, executor, tried)

    def _gather(self, store: Writer | None, earlier: Sequence[Entrant]) -> Field:
        """Freeze the config's bots, and refuse the mistakes that show before any bot is run."""
        field = gather(self._league, self._submissions, earlier)
        for name, remark in field.remarks.items():
            self._options.say(f"{name}: {remark}")
        check_names(self._league, field)
        check_sizes(self._league, field, {})
        if store:
            secret.check_unspent(store, self._seed(store), field.entrants)
        return field

    def _seed(self, store: Writer) -> str:
        """Return the seed that was given, or else the store's secret seed, drawing it if needed."""
        if self._given_seed is not None:
            return self._given_seed
        if store.meta("secret") is None:
            self._options.say(
                f"Drew a new secret seed for {self._folder}. For a contest, publish its hash. "
                "If you meant to keep using an earlier seed, stop, and run again from the folder "
                "where you ran `arena seed`, with the same --out."
            )
        return store.secret_seed()

    def _record(
        self, store: Writer, field: Field, bots: Sequence[Entrant], admission: Admission
    ) -> Manifest:
        """Save the bots' versions and this run's manifest in the store, and return the manifest."""
        seed, versions = self._seed(store), store.add_versions(bots, field.numbers)
        inputs = RunInputs(seed, seed == store.meta("secret"), self._conditions, versions)
        divisions = tuple(
            each if format_of(each).has_draw else with_schedule(store, inputs, each)
            for each in admission.divisions
        )
        manifest = replace(admission, divisions=divisions).manifest(self._league, inputs)
        self.number = store.save_run(manifest)
        return manifest

    def _play_schedule(
        self,
        store: Writer,
        executor: Executor,
        begun: Manifest,
        tried: Mapping[str, Qualification],
    ) -> Manifest:
        """Play every division to the end of its schedule, and return the updated manifest."""
        options, inputs = self._options, RunInputs.of(store, begun)

        def schedule_of(division: Division) -> Schedule:
            paces = {name: tried[name].passed[division.name] for name in division.entrants}
            return Schedule(store, inputs, format_of(division), paces)

        by_name = {division.name: schedule_of(division) for division in begun.divisions}
        schedules = by_name.values()

        def turns() -> Iterator[list[Schedule]]:
            """Yield the divisions to play side by side: first the leagues, and then each cup."""
            yield [*schedules]
            for division in (each for each in begun.divisions if format_of(each).has_draw):
                drawn = draw(begun, division, lambda name: by_name[name].standings)
                by_name[division.name] = schedule_of(with_schedule(store, inputs, drawn))
                yield [by_name[division.name]]

        logs = Logs(self._folder / "logs", begun.entrants, fresh=options.fresh)
        for name in logs.begun:
            logs.add(tried[name].output)

        size, step = replace(executor.unit_size, matches=options.batch), None
        steps = (s for t in turns() for s in groupby(play(t, executor, size), lambda p: p[:2]))
        for step, ((_, due), updates) in enumerate(steps):
            store.save_run(manifest := _as_it_stands(begun, schedules), self.number)
            if not step:
                self._announce(manifest, schedules)
                if inputs.secret:
                    store.count(SECRET_RUNS)
            with progress_bar("Playing", "matches", due, options.progress) as bar:
                for *_, done, played in updates:
                    logs.add(played.output if played else {})
                    bar.update(done - bar.done)
        store.save_run(manifest := _as_it_stands(begun, schedules), self.number)
        if step is None:
            options.admitted(manifest)
        return manifest

    def _grade(
        self, store: Writer, executor: Executor, run: Manifest, tried: Mapping[str, Qualification]
    ) -> Manifest:
        """Decide each contestant's grades, and return the manifest with the grades added."""
        choices, bots = self._league.grades, run.contestants()
        # A grade's dice can be seen in its replays, even if the league itself played nothing.
        arrivals = {each.arrival for each in RunInputs.of(store, run).versions.values()}
        if choices and run.secret and int(store.meta(SECRET_RUNS) or 0) in arrivals:
            store.count(SECRET_RUNS)
        total = len(choices) * len(bots)
        with progress_bar("Grading", "grades", total, self._options.progress) as bar:
            for grade in grades_due(choices, bots, store, run, tried, executor):
                run = msgspec.structs.replace(run, grades=(*run.grades, grade))
                store.save_run(run, self.number)
                bar.update()
        return run

    def _announce(self, manifest: Manifest, schedules: Iterable[Schedule]) -> None:
        self._options.admitted(manifest)
        for schedule in schedules:
            for remark in remarks_on(schedule.standings):
                self._options.say(remark)


def _is_tiny(league: League, bots: int) -> bool:
    """Return whether a league has so few matches that starting workers would take longer."""
    each = sum(max(division.matches_per_bot, bots) for division in league.divisions)
    plays_more = league.grades or not all(format_of(d).is_rated for d in league.divisions)
    return bots * each <= _MOST_SEATS_IN_A_TINY_LEAGUE and not plays_more


def _as_it_stands(begun: Manifest, schedules: Collection[Schedule]) -> Manifest:
    """Return the run's record, updated with each division's progress and newly excluded bots."""
    voided = (
        f"{schedule.format.division.name} is not rated: after strike-outs, it {shortage.need}."
        for schedule in schedules
        if schedule.exclusions()
        and (shortage := schedule.format.shortage(schedule.standings.names))
    )
    return msgspec.structs.replace(
        begun,
        divisions=tuple(schedule.division() for schedule in schedules),
        excluded=(
            *begun.excluded,
            *(each for schedule in schedules for each in schedule.exclusions()),
        ),
        notes=(*begun.notes, *voided),
        reused=sum(schedule.reused() for schedule in schedules),
    )
