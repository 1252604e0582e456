"""The bots on the live ladder: copying their code, and playing their qualifying matches.

They are the config's own bots and each contestant's active upload.
"""

from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack, suppress

from msgspec.structs import replace

from arena.copying import forbidden
from arena.hosting.pool import Conditions
from arena.league.admission import empty_divisions
from arena.league.history import house_bots_in
from arena.league.qualifying import Qualifying
from arena.runner.executors import open_executor
from arena.runner.qualifier import Qualification
from arena.runner.workers import Executor
from arena.store.database import SUBMISSIONS_NAME
from arena.store.records import Version
from arena.store.writer import Writer
from arena.submissions import Rejected, gather, resolve_bot
from arena.web.records.uploads import Upload, active_among
from arena.web.setup import SiteSetup


class LadderField:
    """The bots on the live ladder, their qualifying results, and the workers that run them.

    Workers start when `executor` is first used, and `rest` ends them.
    """

    def __init__(self, setup: SiteSetup, store: Writer, say: Callable[[str], None]) -> None:
        self._setup, self._store, self._say = setup, store, say
        self._submissions = setup.ladder / SUBMISSIONS_NAME
        # The server has refused to start if the sandbox is wanted and cannot be had.
        self.conditions = Conditions(setup.league.limits, setup.league.sandbox != "off")
        own = gather(setup.league, self._submissions, house_bots_in(store))
        self._own = store.add_versions(own.entrants)
        self._frozen: dict[tuple[int, int], Version] = {}
        self._tried: dict[tuple[str, str], Qualification] = {}
        self._workers = ExitStack()
        self._executor: Executor | None = None

    @property
    def executor(self) -> Executor:
        setup = self._setup
        self._executor = self._executor or self._workers.enter_context(
            open_executor(self._submissions, setup.workers, setup.cluster, self._say)
        )
        return self._executor

    def rest(self) -> None:
        """End the workers and their bots' processes. They start again when next needed."""
        self._executor = None
        self._workers.close()

    def active(self, uploads: Mapping[str, list[Upload]]) -> dict[str, Version]:
        """Return the version now playing for each contestant and config bot, in name order."""
        chosen = filter(None, map(active_among, uploads.values()))
        found = {upload.name: version for upload in chosen if (version := self.version(upload))}
        return dict(sorted((found | self._own).items()))

    def version(self, upload: Upload) -> Version | None:
        """Return an upload as a bot version ready to play, copying its code for the ladder once.

        Return None if its file has been lost or damaged since it was accepted.
        """
        if upload.key not in self._frozen:
            with suppress(Rejected):
                path = str(upload.path.resolve())
                entrant = resolve_bot(path, self._submissions, name=upload.name, say=lambda _: None)
                entrant = replace(entrant, source=f"upload {upload.path.parent.name}")
                self._frozen[upload.key] = Version(entrant, upload.number)
        return self._frozen.get(upload.key)

    def tried(self, versions: Iterable[Version]) -> dict[str, Qualification]:
        """Return how each bot version did in its qualifying matches, playing them if not cached.

        The results are keyed by bot name, so pass at most one version of each bot.
        """
        bots = {(v.entrant.name, v.entrant.fingerprint): v.entrant for v in versions}
        if new := {key: bot for key, bot in bots.items() if key not in self._tried}:
            tables = tuple(division.table() for division in empty_divisions(self._setup.league))
            qualifying = Qualifying(tables, self.conditions, self._setup.cluster)
            found = qualifying.qualify(tuple(new.values()), self._store, self.executor, False)
            qualifying.record(self._store)
            barred = forbidden(self._setup.league, new.values(), self._submissions)
            found |= {name: Qualification(name, reason) for name, reason in barred.items()}
            self._tried |= {key: found[bot.name] for key, bot in new.items()}
        return {bot.name: self._tried[key] for key, bot in bots.items()}
