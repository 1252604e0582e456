"""The bots of the live ladder: keeping their code unpacked, and playing their qualifiers."""

import math
import time
from collections import Counter
from collections.abc import Iterable, Sequence

from arena.contest.engine.entries import is_unpacked, own_entries, unpack
from arena.contest.engine.workers import Abandoned, LadderWorkers, Patience
from arena.contest.records.uploads import Upload
from arena.contest.setup import SiteSetup
from arena.hosting.pool import Conditions
from arena.league.history import house_bots_in
from arena.league.qualifying import Qualifying
from arena.plugins.entrant import Entrant
from arena.runner.qualifier import Qualification
from arena.store.database import SUBMISSIONS_NAME
from arena.store.writer import Writer
from arena.submissions import Field
from arena.submissions.frozen import keep_only

_SECONDS_FOR_A_QUALIFIER = 6.0
_SECONDS_BEFORE_UNPACKING_AGAIN = 30.0


class LadderField:
    """The ladder's unpacked entries, and how each did in its qualifier."""

    def __init__(self, setup: SiteSetup, store: Writer, workers: LadderWorkers) -> None:
        self._league, self._store, self._workers = setup.league, store, workers
        self._submissions = setup.ladder / SUBMISSIONS_NAME
        # The server has refused to start if the sandbox is wanted and cannot be had.
        self.conditions = Conditions(setup.league.limits, setup.league.sandbox != "off")
        self._qualifying = Qualifying(
            setup.league, self._submissions, self.conditions, setup.cluster
        )
        own = own_entries(setup.league, self._submissions, house_bots_in(store))
        numbers = {name: each.number for name, each in store.add_versions(own.entrants).items()}
        self.own = Field(own.entrants, own.excluded, (), numbers=numbers)
        """The bots that the config itself enters."""
        self._unpacked: dict[tuple[object, ...], tuple[Field, float]] = {}
        """Each unpacked upload by its key and name, with the time until which that holds."""
        self._deleted: set[str] = set()
        self._tried: dict[tuple[str, str], Qualification] = {}
        self._overruns = Counter[tuple[str, str]]()

    def entry(self, upload: Upload) -> Field:
        """Return an upload as a field of one entry, unpacking it if need be."""
        entry, good_until = self._unpacked.get(key := (*upload.key, upload.name), (None, 0))
        if entry is None or time.monotonic() > good_until:
            entry = unpack(self._league, upload, self._submissions)
            seconds = math.inf if is_unpacked(entry) else _SECONDS_BEFORE_UNPACKING_AGAIN
            self._unpacked[key] = entry, time.monotonic() + seconds
            if any(each.plugin.content in self._deleted for each in entry.entrants):
                self._workers.rest()  # an idle host may still be in the folder that was deleted
                self._deleted.clear()
        return entry

    def keep_only(self, uploads: Iterable[Upload]) -> None:
        """Delete the unpacked code of all uploads but these."""
        keys = {(*upload.key, upload.name) for upload in uploads}
        self._unpacked = {key: known for key, known in self._unpacked.items() if key in keys}
        kept = Field.of([self.own, *(entry for entry, _ in self._unpacked.values())])
        contents = {entrant.plugin.content for entrant in kept.entrants}
        self._deleted |= keep_only(self._submissions, contents)

    def result(self, entrant: Entrant) -> Qualification | None:
        """Return how an entrant did in its qualifier, or None if that is yet to be played."""
        return self._tried.get(_key(entrant))

    def qualify_the_quick(self, entrants: Iterable[Entrant]) -> None:
        """Play the qualifiers that are due, but raise Abandoned as soon as one is slow.

        The slow ones are then left to `qualify_a_slow_one`, so that they hold up nobody.
        """
        due = [
            each for each in entrants if not self.result(each) and not self._overruns[_key(each)]
        ]
        usual = self._workers.patience
        try:
            self.qualify(due, hurried=True)
        finally:
            self._workers.patience = usual

    def qualify_a_slow_one(self, entrants: Iterable[Entrant]) -> bool:
        """Play the untried entrant's qualifier that has been put off least. Return if one was."""
        due = [each for each in entrants if not self.result(each)]
        self.qualify(sorted(due, key=lambda each: self._overruns[_key(each)])[:1])
        return bool(due)

    def qualify(self, entrants: Sequence[Entrant], *, hurried: bool = False) -> None:
        """Play the qualifiers of entrants with different names, unless they have been played."""
        waiting = {each.name: each for each in entrants if not self.result(each)}

        def hurry() -> None:
            if hurried:
                self._workers.patience = Patience(_SECONDS_FOR_A_QUALIFIER, lambda: True)

        if not waiting:
            return
        try:
            executor = self._workers.executor
            hurry()
            for result in self._qualifying.qualify([*waiting.values()], self._store, executor):
                self._tried[_key(waiting.pop(result.bot))] = result
                hurry()
        except Abandoned:
            self._overruns.update(map(_key, [*waiting.values()][: self._workers.cores]))
            raise
        finally:
            self._qualifying.record(self._store)


def _key(entrant: Entrant) -> tuple[str, str]:
    return entrant.name, entrant.fingerprint
