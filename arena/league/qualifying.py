"""Running each entrant's qualifier, except for versions that passed under the same conditions."""

import shutil

import msgspec

from arena._version import __version__
from arena.hosting.paths import installation
from arena.hosting.pool import Conditions
from arena.league.progress import progress_bar
from arena.match import Table
from arena.match.rows import encode
from arena.match.seeds import hashed
from arena.plugins.entrant import Entrant
from arena.runner.qualifier import Qualification, Trial
from arena.runner.workers import Executor
from arena.store.writer import Writer


class Qualifying:
    """Checks that each bot loads and can finish a trial match, caching the passes in the store."""

    def __init__(
        self, tables: tuple[Table, ...], conditions: Conditions, cluster: str | None
    ) -> None:
        self._tables, self._conditions = tables, conditions
        # The key covers the installation, since a bot that passed may not load once a library has
        # been removed.
        setting = msgspec.to_builtins([tables, conditions])
        self._key = hashed(setting, __version__, cluster, installation()).hex()
        self._tried: list[tuple[Entrant, Qualification]] = []

    def qualify(
        self,
        entrants: tuple[Entrant, ...],
        store: Writer | None,
        executor: Executor,
        progress: bool,
    ) -> dict[str, Qualification]:
        """Play trial matches for bots that have not passed before. Return all results by name."""
        found = {e.name: known for e in entrants if store and (known := self._passed(store, e))}
        untried = {entrant.name: entrant for entrant in entrants if entrant.name not in found}
        trials = (Trial(entrant, self._tables, self._conditions) for entrant in untried.values())
        with progress_bar("Qualifying", "bots", len(untried), progress) as bar:
            for result in executor.run(trials):
                assert isinstance(result, Qualification)
                found[result.bot] = result
                self._tried.append((untried[result.bot], result))
                bar.update()
        return found

    def record(self, store: Writer) -> None:
        """Save the results of the trial matches that `qualify` played, without the bots' output."""
        store.add_qualifications(
            (entrant, self._key_of(entrant), encode(msgspec.structs.replace(result, output={})))
            for entrant, result in self._tried
        )

    def _passed(self, store: Writer, entrant: Entrant) -> Qualification | None:
        """Return the entrant's stored qualifier result, if there is one and it has no failure."""
        stored = store.qualification(entrant, self._key_of(entrant))
        known = msgspec.msgpack.decode(stored, type=Qualification) if stored else None
        return known if known and not (known.failure or known.failed) else None

    def _key_of(self, entrant: Entrant) -> bytes:
        runtimes = [shutil.which(name) for name in entrant.plugin.command[:1]]
        return hashed(self._key, runtimes)[:16]
