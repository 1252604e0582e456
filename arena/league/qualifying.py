"""Running each entrant's qualifier, except for versions that passed under the same conditions."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from arena._version import __version__
from arena.config.league import League
from arena.copying import forbidden
from arena.hosting.builds.toolchains import toolchain_for
from arena.hosting.paths import installation
from arena.hosting.pool import Conditions
from arena.hosting.runtimes import find_runtime
from arena.match.rows import encode
from arena.match.seeds import hashed
from arena.plugins.entrant import Entrant
from arena.plugins.loader import folder_of
from arena.runner.qualifier import Qualification, Trial
from arena.runner.workers import Executor
from arena.store.writer import Writer

_LAYOUT = 2


class Qualifying:
    """Finds out which divisions each bot may play in, caching the passes in the store.

    A bot must keep the league's rule on house code, load, and finish a trial match.
    """

    def __init__(
        self, league: League, submissions: Path, conditions: Conditions, cluster: str | None
    ) -> None:
        self._league, self._submissions, self._conditions = league, submissions, conditions
        self._tables = tuple(division.table() for division in league.divisions)
        # The key covers the installation, since a bot that passed may not load once a library has
        # been removed, and the layout of the stored result.
        setting = msgspec.to_builtins([self._tables, conditions])
        self._key = hashed(setting, __version__, cluster, installation(), _LAYOUT).hex()
        self._tried: list[tuple[Entrant, Qualification]] = []

    def qualify(
        self, entrants: Sequence[Entrant], store: Writer | None, executor: Executor
    ) -> Iterator[Qualification]:
        """Yield each entrant's result as it comes in, playing only those not known to pass."""
        barred, untried = forbidden(self._league, entrants, self._submissions), {}
        for entrant in entrants:
            if entrant.name in barred:
                yield Qualification(entrant.name, barred[entrant.name])
            elif store and (known := self._passed(store, entrant)):
                yield known
            else:
                untried[entrant.name] = entrant
        trials = (Trial(entrant, self._tables, self._conditions) for entrant in untried.values())
        for result in executor.run(trials):
            assert isinstance(result, Qualification)
            self._tried.append((untried[result.bot], result))
            yield result

    def record(self, store: Writer) -> None:
        """Save the results of the trial matches that `qualify` played, without the bots' output."""
        store.add_qualifications(
            (entrant, self._key_of(entrant), encode(msgspec.structs.replace(result, output={})))
            for entrant, result in self._tried
        )
        self._tried.clear()

    def _passed(self, store: Writer, entrant: Entrant) -> Qualification | None:
        """Return the entrant's stored qualifier result, if there is one and it has no failure."""
        stored = store.qualification(entrant, self._key_of(entrant))
        known = msgspec.msgpack.decode(stored, type=Qualification) if stored else None
        return known if known and not (known.failure or known.failed) else None

    def _key_of(self, entrant: Entrant) -> bytes:
        programs: list[object] = []
        for plugin in entrant.plugin.parts:
            programs += map(find_runtime, plugin.command[:1])
            if plugin.build:
                source = folder_of(plugin, self._submissions)
                programs += toolchain_for(plugin.build, source).identity()
        return hashed(self._key, programs)[:16]
