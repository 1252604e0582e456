"""Building an entry unless it is in the cache, and finding out whose fault a failure is."""

import os
import re
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from arena.hosting import temporary
from arena.hosting.build_job import Job, limits_for
from arena.hosting.builds import cache
from arena.hosting.builds.messages import BuildFailed, broken_toolchain, failure_of
from arena.hosting.builds.supervisor import supervised
from arena.hosting.builds.toolchains import Toolchain, toolchain_for
from arena.hosting.protocols import HostingFailure
from arena.hosting.watch import MissingRuntime, not_installed
from arena.match import Limits
from arena.plugins.entrant import Entrant
from arena.plugins.languages import LANGUAGES, Language
from arena.text import shorten

Waited = Callable[[], object]
"""A callback that is called several times a second during a build. It may raise to abandon it."""


class Built(NamedTuple):
    """A finished build: its folder in the cache, and the toolchain that made it."""

    folder: Path
    toolchain: Toolchain


def built(entrant: Entrant, source: Path, limits: Limits, confined: bool, waited: Waited) -> Built:
    """Build an entrant from its frozen copy in `source`, unless that has been done before.

    Raise BuildFailed if its author is to blame, and MissingRuntime if this machine is.
    """
    plugin = entrant.plugin
    builder = _Builder(plugin.build, plugin.command[0], source, confined, waited)
    toolchain = builder.toolchain
    try:
        return Built(builder.cached(limits), toolchain)
    except BuildFailed as failure:
        for language in toolchain.languages:
            if language.tools[0] in toolchain.paths or _asks_for(language, failure.output):
                _test_toolchain(language, confined, waited, afresh=True)
        if entrant.toolchain not in ("", here := toolchain.description()):
            said = f"It was built with {entrant.toolchain}, and does not build with {here}."
            public = f"{said} Install the first."
            raise MissingRuntime("error", f"{public} {failure.why}", public=public) from None
        raise


def working_languages(confined: bool) -> dict[Language, str]:
    """Return the languages that this machine can build, each with its compiler's version."""
    found = {}
    for language in LANGUAGES:
        try:
            found[language] = _test_toolchain(language, confined, lambda: None).description()
        except (MissingRuntime, HostingFailure, OSError):
            continue
    return found


def _asks_for(language: Language, output: str) -> bool:
    """Return whether a build's output says that it could not find one of a language's tools."""
    tools = "|".join(map(re.escape, language.tools))
    return bool(re.search(rf"(?i)(?<!\S)({tools}): (no such file|(command )?not found)", output))


def _test_toolchain(
    language: Language, confined: bool, waited: Waited, *, afresh: bool = False
) -> Toolchain:
    """Build a correct program in a language, and return the toolchain. Or raise MissingRuntime."""
    build, command = language.recipe()
    with tempfile.TemporaryDirectory(prefix="arena-") as source:
        Path(source, language.main_file).write_text(language.smallest_program, encoding="utf-8")
        builder = _Builder(build, command[0], Path(source), confined, waited)
        try:
            if afresh:
                builder.run(Limits(), None)
            else:
                builder.cached(Limits())
        except BuildFailed as failure:
            raise broken_toolchain(language, failure) from None
    return builder.toolchain


class _Builder:
    """Runs one build command on one folder. `program` is the first word of the bot's command.

    Creating it raises MissingRuntime if the build command is not installed.
    """

    def __init__(
        self, build: tuple[str, ...], program: str, source: Path, confined: bool, waited: Waited
    ) -> None:
        self._build, self._program, self._source = build, program, source
        self._confined, self._waited = confined, waited
        self.toolchain = toolchain_for(build, source)
        if "/" not in build[0] and build[0] not in self.toolchain.paths:
            raise not_installed(build[0])

    def cached(self, limits: Limits) -> Path:
        """Return the folder of the finished build, running the build if the cache lacks it."""
        # An unconfined build could have read anything, so a confined league must not use it.
        how = self._build, self.toolchain.identity(), self._confined
        try:
            if not cache.use(place := cache.place_for(self._source, *how)):
                with cache.reserved(place, self._waited):
                    if not cache.use(place):
                        self.run(limits, place)
        except OSError as error:
            raise HostingFailure(
                f"A build cannot be kept in {cache.root()} ({error.strerror or error}). Make room "
                "there, or set XDG_CACHE_HOME to a folder that you can write in."
            ) from None
        return place

    def run(self, limits: Limits, place: Path | None) -> None:
        """Run the build, and keep the result in the cache's `place`, if given. Or raise."""
        paths, (first, *rest) = self.toolchain.paths, self._build
        job = Job(
            source=self._source,
            command=(paths.get(first, first), *rest),
            tools=tuple(paths.values()),
            limits=limits_for(limits),
            confined=self._confined,
            scratch=temporary.new_name(Path(tempfile.gettempdir()).resolve()),
        )
        with supervised(job, self._waited) as outcome:
            if not outcome.succeeded:
                raise failure_of(job, outcome)
            if not self._is_made(job.folder):
                raise BuildFailed(
                    f"Its build did not make {shorten(self._program, 80)!r}, which its `command` "
                    "starts. Mend one of the two.",
                    outcome.output,
                )
            if place:
                cache.keep(job.folder, place)

    def _is_made(self, folder: Path) -> bool:
        """Return whether a build has left the program that the bot's command starts."""
        if "/" not in self._program:
            return folder.is_dir()
        spellings = folder / self._program, folder / f"{self._program}.exe"
        return any(map(os.path.isfile, spellings))  # which never raises, even for a long name
