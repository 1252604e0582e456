"""Building an entry unless it is in the cache, and finding out whose fault a failure is."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from arena.hosting import temporary
from arena.hosting.build_job import BuildLimits, Job, limits_for
from arena.hosting.builds import cache
from arena.hosting.builds.messages import BuildFailed, broken_toolchain, failure_of, over_the_limit
from arena.hosting.builds.supervisor import supervised
from arena.hosting.builds.toolchains import Toolchain, toolchain_for
from arena.hosting.missing import MissingRuntime, not_installed
from arena.hosting.protocols import HostingFailure
from arena.hosting.timesheet import Heartbeat, no_heartbeat
from arena.match import Limits
from arena.plugins.entrant import BETWEEN_TOOLCHAINS, Entrant
from arena.plugins.languages import LANGUAGES, Language
from arena.text import shorten

_SLOWER_MACHINE = 4


class Built(NamedTuple):
    """A finished build: its folder in the cache, the time that it took, and its toolchain."""

    folder: Path
    seconds: float
    toolchain: Toolchain


def built(
    entrant: Entrant, source: Path, limits: Limits, confined: bool, heartbeat: Heartbeat
) -> Built:
    """Build an entrant from its frozen copy in `source`, unless that has been done before.

    Raise BuildFailed if its author is to blame, and MissingRuntime if this machine is.
    """
    plugin = entrant.plugin
    builder = _Builder(plugin.build, plugin.command[0], source, confined, heartbeat)
    toolchain, allowed = builder.toolchain, limits_for(limits)
    if entrant.toolchain:  # it has already built in time once, and this machine may be slower
        allowed = allowed._replace(seconds=_SLOWER_MACHINE * allowed.seconds)
    try:
        return Built(*builder.cached(allowed), toolchain)
    except BuildFailed as failure:
        for language in toolchain.languages:
            if language.tools[0] in toolchain.paths or _asks_for(language, failure.output):
                _test_toolchain(language, confined, heartbeat, afresh=True)
        here = toolchain.description()
        if entrant.toolchain and here not in entrant.toolchain.split(BETWEEN_TOOLCHAINS):
            said = f"It was built with {entrant.toolchain}, and does not build with {here}."
            raise MissingRuntime(f"{said} Install the first.", failure.why) from None
        raise


def working_languages(confined: bool) -> dict[Language, str]:
    """Return the languages that this machine can build, each with its compiler's version."""
    found = {}
    for language in LANGUAGES:
        try:
            found[language] = _test_toolchain(language, confined, no_heartbeat).description()
        except (MissingRuntime, HostingFailure, OSError):
            continue
    return found


def _asks_for(language: Language, output: str) -> bool:
    """Return whether a build's output says that it could not find one of a language's tools."""
    tools = "|".join(map(re.escape, language.tools))
    return bool(re.search(rf"(?i)(?<!\S)({tools}): (no such file|(command )?not found)", output))


def _test_toolchain(
    language: Language, confined: bool, heartbeat: Heartbeat, *, afresh: bool = False
) -> Toolchain:
    """Build a correct program in a language, and return the toolchain. Or raise MissingRuntime."""
    build, command = language.recipe()
    with tempfile.TemporaryDirectory(prefix="arena-") as source:
        Path(source, language.main_file).write_text(language.smallest_program, encoding="utf-8")
        builder = _Builder(build, command[0], Path(source), confined, heartbeat)
        try:
            if afresh:
                with builder.running(limits_for(Limits())):
                    pass
            else:
                builder.cached(limits_for(Limits()))
        except BuildFailed as failure:
            raise broken_toolchain(language, failure) from None
    return builder.toolchain


class _Builder:
    """Runs one build command on one folder. `program` is the first word of the bot's command.

    Creating it raises MissingRuntime if the build command is not installed.
    """

    def __init__(
        self,
        build: tuple[str, ...],
        program: str,
        source: Path,
        confined: bool,
        heartbeat: Heartbeat,
    ) -> None:
        self._build, self._program, self._source = build, program, source
        self._confined, self._heartbeat = confined, heartbeat
        self.toolchain = toolchain_for(build, source)
        if "/" not in build[0] and build[0] not in self.toolchain.paths:
            raise not_installed(build[0])

    def cached(self, limits: BuildLimits) -> cache.Cached:
        """Return the finished build, running it if the cache lacks it."""
        # An unconfined build could have read anything, so a confined league must not use it.
        how = self._build, self.toolchain.identity(), self._confined, limits.memory_mb
        try:
            if not (found := cache.use(place := cache.place_for(self._source, *how))):
                with cache.reserved(place, self._heartbeat):
                    if not (found := cache.use(place)):
                        with self.running(limits) as (folder, seconds):
                            found = cache.keep(folder, seconds, place)
        except OSError as error:
            raise HostingFailure(
                f"A build cannot be kept in {cache.root()} ({error.strerror or error}). Make room "
                "there, or set XDG_CACHE_HOME to a folder that you can write in."
            ) from None
        if found.seconds > limits.seconds:  # it was built under a looser limit
            raise over_the_limit("time", limits)
        return found

    @contextmanager
    def running(self, limits: BuildLimits) -> Iterator[tuple[Path, float]]:
        """Run the build, and yield its folder and its seconds. Or raise BuildFailed."""
        paths, (first, *rest) = self.toolchain.paths, self._build
        job = Job(
            source=self._source,
            command=(paths.get(first, first), *rest),
            tools=tuple(paths.values()),
            limits=limits,
            confined=self._confined,
            scratch=temporary.new_name(Path(tempfile.gettempdir()).resolve()),
        )
        with supervised(job, self._heartbeat) as outcome:
            if not outcome.succeeded:
                raise failure_of(job, outcome)
            if not self._is_made(job.folder):
                raise BuildFailed(
                    f"Its build did not make {shorten(self._program, 80)!r}, which its `command` "
                    "starts. Mend one of the two.",
                    outcome.output,
                )
            yield job.folder, outcome.seconds

    def _is_made(self, folder: Path) -> bool:
        """Return whether a build has left the program that the bot's command starts."""
        if "/" not in self._program:
            return folder.is_dir()
        spellings = folder / self._program, folder / f"{self._program}.exe"
        return any(map(os.path.isfile, spellings))  # which never raises, even for a long name
