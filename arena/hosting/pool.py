"""The bot processes (hosts) that one worker keeps between batches, and their output."""

import contextlib
from collections import defaultdict
from collections.abc import Hashable, Iterator
from functools import partial
from pathlib import Path
from typing import Self

import msgspec

from arena.hosting.builds import cache
from arena.hosting.builds.building import Built, built
from arena.hosting.builds.messages import BuildFailed
from arena.hosting.handle import Host
from arena.hosting.memory import memory_budget, own_memory
from arena.hosting.process import make_launcher
from arena.hosting.program_host import ProgramHost
from arena.hosting.protocols import HostingFailure
from arena.hosting.python_host import PythonHost
from arena.hosting.sharing import SharingRecord
from arena.hosting.timesheet import Heartbeat, Timesheet, no_heartbeat
from arena.hosting.watch import HostLost
from arena.hosting.wire import Spec
from arena.match import Limits, Sandbox
from arena.plugins.entrant import Entrant
from arena.plugins.loader import folder_of

MOST_OUTPUT_BYTES = 256 << 10
"""The most output that is kept for one bot between two calls of `HostPool.take_output`."""


class Conditions(msgspec.Struct, frozen=True):
    """The limits and sandbox settings that every bot of a league plays under."""

    limits: Limits
    confined: bool
    audit: bool = False
    released_generators: bool = False
    """Treat a bot's seeding of the global generators as Arena 0.1 did, to replay its matches."""

    @property
    def sandbox(self) -> Sandbox:
        return "confined" if self.confined else "process"


class HostPool:
    """One worker's cache of running bot processes (hosts), kept within a memory budget.

    Hosts start on demand. To make room, the least recently used that are not in the current batch
    are ended.
    """

    def __init__(
        self, submissions: Path, budget: int | None = None, heartbeat: Heartbeat = no_heartbeat
    ) -> None:
        self.submissions = submissions
        self.heartbeat = heartbeat
        self.timesheet = Timesheet(heartbeat)
        self.starts = 0
        self.budget = budget or memory_budget(1)
        self._launcher = make_launcher()
        self._hosts: dict[Hashable, Host] = {}  # the least recently used first
        self._in_use: set[Hashable] = set()
        self._builds: dict[Hashable, Built | BuildFailed] = {}
        self._output: dict[str, bytearray] = {}
        self._sharing: defaultdict[Hashable, SharingRecord] = defaultdict(SharingRecord)

    def host(
        self, entrant: Entrant, game: str | None, conditions: Conditions, place: Hashable
    ) -> Host:
        """Return the entrant's running process for `place`, such as a seat, starting it if needed.

        Raise HostLost if the bot does not load.
        """
        build = self.build(entrant, conditions, game)
        key = (entrant.name, entrant.fingerprint, game, conditions, place)
        replacement = key in self._in_use
        self._in_use.add(key)
        host = self._hosts.pop(key, None)
        if host and host.alive:
            self._hosts[key] = host
            return host
        self._make_room()
        settings = msgspec.structs.astuple(conditions)
        plugin = entrant.plugin.for_game(game)
        folder = build.folder if build else folder_of(plugin, self.submissions)
        spec = Spec(plugin, str(folder), entrant.params, game, *settings)
        if build:
            spec = msgspec.structs.replace(spec, tools=tuple(build.toolchain.paths.values()))
        log = partial(self._log, entrant)
        try:
            if plugin.kind == "program":
                host = ProgramHost(self._launcher, spec, log, self.sharing(entrant, game))
            else:
                host = PythonHost(self._launcher, spec, log)
        except OSError as error:
            raise HostingFailure(f"Cannot start a process for a bot: {error}.") from None
        self._hosts[key] = host
        self.starts += 1
        host.waited = lambda loading: self.timesheet.charge(entrant.name, replacement, loading)
        host.load()
        games = entrant.plugin.games_of_parts
        if game in games and game not in host.ready.games:
            host.stop()
            raise HostLost("error", f"Its file for {game} lists no bot for {game} in arena_bots().")
        host.ready.games = games or host.ready.games
        return host

    def build(
        self, entrant: Entrant, conditions: Conditions, game: str | None = None
    ) -> Built | None:
        """Return the entrant's finished build, making it if need be, or None if it needs none.

        Raise HostLost if it does not build. The author's mistake is remembered, and not repeated.
        `game` matters only for an entry that has a separate bot for that game.
        """
        plugin = entrant.plugin.for_game(game)
        if not plugin.build:
            return None
        key = entrant.name, entrant.fingerprint, plugin.content, conditions
        known = self._builds.get(key)
        if isinstance(known, BuildFailed):
            raise known.with_traceback(None)
        if known and cache.use(known.folder.parent):
            return known
        entrant = msgspec.structs.replace(entrant, plugin=plugin)
        source = folder_of(plugin, self.submissions)
        heartbeat = partial(self.timesheet.charge, entrant.name, replacement=False, loading=True)
        try:
            made = built(entrant, source, conditions.limits, conditions.confined, heartbeat)
        except BuildFailed as failure:
            self._builds[key] = failure
            self._log(entrant, failure.output.encode())
            raise
        self._builds[key] = made
        return made

    def sharing(self, entrant: Entrant, game: str | None) -> SharingRecord:
        """Return the record of how well this entrant's matches share one process.

        The record outlasts the entrant's processes.
        """
        return self._sharing[entrant.name, entrant.fingerprint, game]

    @contextlib.contextmanager
    def batch(self) -> Iterator[None]:
        """Keep the bot processes requested in this block from eviction, and pause them at its end.

        If the block raises, every process in the pool is ended.
        """
        try:
            yield
        except BaseException:
            self.close()  # its hosts have seen dice that will be dealt again
            raise
        for key in self._in_use:
            if (host := self._hosts.get(key)) and host.alive:
                host.rest()
        self._in_use.clear()

    def keep_at_most(self, hosts: int) -> None:
        """End the least recently used hosts until at most `hosts` remain. Call between batches."""
        while len(self._hosts) > hosts:
            host = self._hosts.pop(next(iter(self._hosts)))
            if host.alive:
                host.stop()

    def take_output(self) -> dict[str, bytes]:
        """Return what each entrant has printed since the last call, cut to MOST_OUTPUT_BYTES."""
        taken, self._output = self._output, {}
        return {name: bytes(output) for name, output in taken.items() if output}

    def close(self) -> None:
        """End every bot process in the pool. The pool can still start new ones."""
        self._launcher.close()
        while self._hosts:
            host = self._hosts.popitem()[1]
            if host.alive:
                host.release()
        self._in_use.clear()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _log(self, entrant: Entrant, text: bytes) -> None:
        output = self._output.setdefault(entrant.name, bytearray())
        output += text[: MOST_OUTPUT_BYTES - len(output)]

    def _make_room(self) -> None:
        self._hosts = {key: host for key, host in self._hosts.items() if host.alive}
        memory = sum(own_memory(host.memory) for host in self._hosts.values())
        for key in [key for key in self._hosts if key not in self._in_use]:
            if memory < self.budget and len(self._hosts) < self._launcher.capacity():
                break
            host = self._hosts.pop(key)
            memory -= own_memory(host.memory)
            host.stop()
