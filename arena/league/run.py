"""One run of a league: admit the entrants, and play what the store lacks."""

import contextlib
import platform
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from arena._version import __version__
from arena.config.league import League
from arena.errors import UsageError
from arena.hosting.pool import Conditions
from arena.league import protection, secret
from arena.league.admission import Admission, admit, check_names, empty_divisions
from arena.league.batching import UnitSize
from arena.league.logs import Logs
from arena.league.plan import PASSES, Plan
from arena.league.progress import progress_bar
from arena.league.qualifier import Trial, Verdict
from arena.league.units import Played
from arena.league.workers import Executor, all_cores, local_executor
from arena.store.database import STORE_NAME, SUBMISSIONS_NAME
from arena.store.records import Manifest
from arena.store.writer import Writer, open_writer, set_aside
from arena.submissions import Field, gather


def _ignore(*_: object) -> None:
    pass


@dataclass(frozen=True)
class Options:
    workers: int | None = None
    seed: str | None = None
    fresh: bool = False
    cluster: str | None = None
    batch: int = UnitSize.matches
    """The most matches in flight in one worker. It changes no result."""
    progress: bool = False
    say: Callable[[str], None] = _ignore
    admitted: Callable[[Manifest], None] = _ignore
    """Told who is in and who is out, before play starts."""


class Run:
    """The caller holds the folder's lock."""

    def __init__(self, league: League, folder: Path, options: Options) -> None:
        self._league, self._folder, self._options = league, folder, options
        self._submissions = folder / SUBMISSIONS_NAME
        self.recorded = False
        """The store's manifest is this run's, so reports written now are about this run."""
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

    def play(self) -> None:
        league, folder, options = self._league, self._folder, self._options
        with contextlib.ExitStack() as stack:
            # An unusable store is refused first, and none is set aside for a config that fails.
            exists = (folder / STORE_NAME).exists()
            store = (
                stack.enter_context(open_writer(folder)) if exists and not options.fresh else None
            )
            field = gather(league, self._submissions)
            check_names(league, field)
            if store:
                secret.check_unspent(store, self._seed(store), field.entrants)
            executor = stack.enter_context(contextlib.closing(self._executor()))
            try:
                verdicts = self._try_out(executor, field)
            except KeyboardInterrupt:
                if not exists:
                    nobody = Admission(empty_divisions(league), field.excluded, field.notes)
                    store = stack.enter_context(open_writer(folder))
                    store.set_manifest(self._manifest(store, field, nobody))
                    self.recorded = True
                raise
            admission = admit(league, field, verdicts)
            if options.fresh and (aside := set_aside(folder)):
                options.say(f"The old store is kept as {aside}.")
            store = store or stack.enter_context(open_writer(folder))
            self._play_schedule(store, executor, field, verdicts, admission)

    def _executor(self) -> Executor:
        if self._options.cluster:
            from arena.league.cluster import Cluster

            return Cluster(self._options.cluster, self._submissions, self._options.say)
        return local_executor(self._submissions, self._options.workers or all_cores())

    def _seed(self, store: Writer) -> str:
        given = self._league.seed if self._options.seed is None else self._options.seed
        if given is not None:
            return given
        if store.meta("secret") is None:
            self._options.say(
                f"Drew a new secret seed for {self._folder}. If you have published another's hash, "
                "stop, and run from the same folder and with the same --out as `arena seed`."
            )
        return store.secret_seed()

    def _try_out(self, executor: Executor, field: Field) -> dict[str, Verdict]:
        divisions = empty_divisions(self._league)
        trials = (Trial(entrant, divisions, self._conditions) for entrant in field.entrants)
        verdicts = {}
        with progress_bar("Qualifying", "bots", len(field.entrants), self._options.progress) as bar:
            for verdict in executor.run(trials):
                assert isinstance(verdict, Verdict)
                verdicts[verdict.bot] = verdict
                bar.update()
        return verdicts

    def _manifest(self, store: Writer, field: Field, admission: Admission) -> Manifest:
        league, seed = self._league, self._seed(store)
        return Manifest(
            name=league.name,
            arena_version=__version__,
            python_version=platform.python_version(),
            config_path=league.path.name,
            config_text=league.text,
            seed=seed,
            secret=seed == store.meta("secret"),
            sandbox=self._conditions.sandbox,
            limits=league.limits,
            anchor=league.anchor,
            entrants=field.entrants,
            divisions=admission.divisions,
            excluded=admission.excluded,
            notes=admission.notes,
        )

    def _play_schedule(
        self,
        store: Writer,
        executor: Executor,
        field: Field,
        verdicts: dict[str, Verdict],
        admission: Admission,
    ) -> None:
        manifest = self._manifest(store, field, admission)
        entrants = {entrant.name: entrant for entrant in field.entrants}
        plans = [
            Plan(
                store,
                manifest.seed,
                division,
                entrants,
                self._conditions,
                {name: verdicts[name].passed[division.name] for name in division.entrants},
            )
            for division in admission.divisions
        ]

        def as_it_stands(*, finished: bool) -> Manifest:
            struck_out = (exclusion for plan in plans for exclusion in plan.exclusions())
            return msgspec.structs.replace(
                manifest,
                excluded=(*manifest.excluded, *struck_out),
                reused=sum(plan.reused() for plan in plans),
                finished=finished,
            )

        store.begin_run(as_it_stands(finished=False), [plan.lineups for plan in plans])
        self.recorded = True
        self._options.admitted(as_it_stands(finished=False))
        logs = Logs(self._folder / "logs", field.entrants, fresh=self._options.fresh)
        for name in logs.begun:
            logs.add(verdicts[name].output)
        self._play_missing(store, executor, plans, logs)
        store.set_manifest(as_it_stands(finished=True))

    def _play_missing(
        self, store: Writer, executor: Executor, plans: Sequence[Plan], logs: Logs
    ) -> None:
        size = replace(executor.unit_size, matches=self._options.batch)
        by_name = {plan.division.name: plan for plan in plans}
        # More than one round is needed only when strikes have cut some units short.
        while missing := sum(plan.missing_matches() for plan in plans):
            with progress_bar("Playing", "matches", missing, self._options.progress) as bar:
                units = (
                    u for n in PASSES for plan in plans for u in plan.units(n, size, bar.update)
                )
                for played in executor.run(units):
                    assert isinstance(played, Played)
                    store.add(played.rows)
                    by_name[played.division].note(played)
                    logs.add(played.output)
                    bar.update(len(played.rows))
            for plan in plans:
                plan.refresh()
