"""One run of a league: admit the entrants, play the matches not yet stored, and grade."""

import contextlib
import platform
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from arena._version import __version__
from arena.config.league import League
from arena.copying import Hint, find_hints, forbidden
from arena.errors import UsageError
from arena.formats import format_of
from arena.hosting.pool import Conditions
from arena.league import protection, secret
from arena.league.admission import Admission, admit, check_names, empty_divisions, remarks_on
from arena.league.grading import check_examiners, grades_due, house_examiners
from arena.league.history import house_bots_in, with_schedule
from arena.league.logs import Logs
from arena.league.plan import Schedule, play_step, steps_to_play
from arena.league.progress import progress_bar
from arena.league.qualifying import Qualifying
from arena.league.students import enrol
from arena.league.terms import RunInputs
from arena.plugins.entrant import Entrant
from arena.runner.batching import UnitSize
from arena.runner.executors import open_executor
from arena.runner.qualifier import Qualification
from arena.runner.workers import Executor
from arena.store.database import STORE_NAME, SUBMISSIONS_NAME
from arena.store.fresh import set_aside
from arena.store.records import Manifest
from arena.store.schema import SECRET_RUNS
from arena.store.students import Enrolment
from arena.store.writer import Writer, open_writer
from arena.submissions import Field, gather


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
    progress: bool = False
    say: Callable[[str], None] = _ignore
    admitted: Callable[[Manifest], None] = _ignore
    """A callback that gets the manifest, which says who is in and who is out, before play."""
    hinted: Callable[[list[Hint]], None] | None = None
    """A callback that gets the hints of copying after play. If None, no hints are looked for."""


class Run:
    """Admit, play and grade one league. The caller must hold the folder's lock."""

    def __init__(self, league: League, folder: Path, options: Options) -> None:
        self._league, self._folder, self._options = league, folder, options
        self._submissions = folder / SUBMISSIONS_NAME
        self.number: int | None = None
        """This run's number in the store, or None until the run has been recorded there.

        Once it is set, any report written from the store describes this run.
        """
        self.students: list[Enrolment] | None = None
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
            field = gather(league, self._submissions, earlier)
            check_names(league, field)
            self.students = enrol(league, field, options.say)
            bots = field.entrants + house_examiners(league, field, self._submissions, earlier)
            if store:
                secret.check_unspent(store, self._seed(store), field.entrants)
            executor = stack.enter_context(
                open_executor(self._submissions, options.workers, options.cluster, options.say)
            )
            tables = tuple(division.table() for division in empty_divisions(league))
            qualifying = Qualifying(tables, self._conditions, options.cluster)
            try:
                barred = forbidden(league, field.entrants, self._submissions)
                allowed = tuple(bot for bot in bots if bot.name not in barred)
                tried = qualifying.qualify(allowed, store, executor, options.progress)
                tried |= {name: Qualification(name, reason) for name, reason in barred.items()}
            except KeyboardInterrupt:
                if not exists:
                    nobody = Admission(empty_divisions(league), field.excluded, field.notes)
                    self._record(stack.enter_context(open_writer(folder)), field, bots, nobody)
                raise
            admission = admit(league, field, tried)
            check_examiners(league, tried)
            if options.fresh and (aside := set_aside(folder)):
                options.say(
                    f"The old store is kept as {aside}. "
                    "Its rounds and match ids stay there: give that path to `report` or `replay`."
                )
            store = store or stack.enter_context(open_writer(folder))
            store.migrate()
            qualifying.record(store)
            manifest = self._record(store, field, bots, admission)
            manifest = self._play_schedule(store, executor, manifest, tried)
            manifest = self._grade(store, executor, manifest, tried)
            store.save_run(msgspec.structs.replace(manifest, finished=True), self.number)
            # Last, so that no bot can carry what it saw in the sample matches into a rated one.
            if options.hinted:
                paces = {name: result.passed for name, result in tried.items()}
                options.hinted(find_hints(league, folder, manifest, executor, paces, options.say))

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
        league, seed = self._league, self._seed(store)
        versions = store.add_versions(bots)
        terms = RunInputs(seed, seed == store.meta("secret"), self._conditions, versions)
        manifest = Manifest(
            name=league.name,
            arena_version=__version__,
            python_version=platform.python_version(),
            config_path=league.path.name,
            config_text=league.text,
            seed=seed,
            secret=terms.secret,
            sandbox=self._conditions.sandbox,
            limits=league.limits,
            anchor=league.anchor,
            entrants=field.entrants,
            divisions=tuple(with_schedule(store, terms, each) for each in admission.divisions),
            excluded=admission.excluded,
            notes=admission.notes,
            versions={name: version.number for name, version in versions.items()},
            grade_names=tuple(grade.name for grade in league.grades),
        )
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
        options, terms = self._options, RunInputs.of(store, begun)
        plans = [
            Schedule(
                store,
                terms,
                format_of(division),
                {name: tried[name].passed[division.name] for name in division.entrants},
            )
            for division in begun.divisions
        ]
        logs = Logs(self._folder / "logs", begun.entrants, fresh=options.fresh)
        for name in logs.begun:
            logs.add(tried[name].output)

        size, step = replace(executor.unit_size, matches=options.batch), None
        for step, missing in enumerate(steps_to_play(plans)):
            store.save_run(manifest := _as_it_stands(begun, plans), self.number)
            if not step:
                self._announce(manifest, plans)
                if terms.secret:
                    store.count(SECRET_RUNS)
            with progress_bar("Playing", "matches", missing, options.progress) as bar:
                for played in play_step(plans, executor, size, bar.update):
                    logs.add(played.output)
                    bar.update(len(played.rows))
        store.save_run(manifest := _as_it_stands(begun, plans), self.number)
        if step is None:
            options.admitted(manifest)
        return manifest

    def _grade(
        self, store: Writer, executor: Executor, run: Manifest, tried: Mapping[str, Qualification]
    ) -> Manifest:
        """Decide each contestant's grades, and return the manifest with the grades added."""
        choices, terms = self._league.grades, RunInputs.of(store, run)
        total = len(choices) * len(run.contestants())
        with progress_bar("Grading", "grades", total, self._options.progress) as bar:
            for grade in grades_due(choices, store, run, terms, tried, executor):
                run = msgspec.structs.replace(run, grades=(*run.grades, grade))
                store.save_run(run, self.number)
                bar.update()
        return run

    def _announce(self, manifest: Manifest, plans: Sequence[Schedule]) -> None:
        self._options.admitted(manifest)
        for plan in plans:
            for remark in remarks_on(plan.standings):
                self._options.say(remark)


def _as_it_stands(begun: Manifest, plans: Sequence[Schedule]) -> Manifest:
    """Return the run's record, updated with each division's progress and newly excluded bots."""
    voided = (
        f"{plan.format.division.name} is not rated: after strike-outs, it {shortage.need}."
        for plan in plans
        if plan.exclusions() and (shortage := plan.format.shortage(plan.standings.names))
    )
    return msgspec.structs.replace(
        begun,
        divisions=tuple(plan.division() for plan in plans),
        excluded=(*begun.excluded, *(each for plan in plans for each in plan.exclusions())),
        notes=(*begun.notes, *voided),
        reused=sum(plan.reused() for plan in plans),
    )
