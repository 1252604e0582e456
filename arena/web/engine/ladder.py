"""The live ladder: a league that is played a few seconds at a time while its entrants change."""

import platform
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from arena._version import __version__
from arena.copying import find_hints
from arena.formats.ladder import TimeShare
from arena.league.admission import empty_divisions
from arena.league.logs import Logs
from arena.league.plan import play_step
from arena.league.terms import RunInputs
from arena.reports import summarise
from arena.runner.workers import all_cores
from arena.store.records import Manifest
from arena.store.writer import Writer
from arena.web.board import Board, open_board, read_board, write_board
from arena.web.engine.division import LadderDivision
from arena.web.engine.field import LadderField
from arena.web.engine.gains import VersionComparison, comparisons_due, measure, showing_of
from arena.web.hints import ASKED_SETTING, Hints, read_hints, write_hints
from arena.web.records import Records
from arena.web.records.uploads import Upload
from arena.web.setup import SiteSetup

_STEP_SECONDS = 2.0
_CORES_OF_A_CLUSTER = 32
_PLAY_FOR_EACH_SECOND_OF_RATING = 4
_MOST_COMPARED_AT_ONCE = 10


class LiveLadder:
    """Plays the contestants' current bots against each other, and publishes the rankings."""

    def __init__(
        self, setup: SiteSetup, records: Records, store: Writer, field: LadderField
    ) -> None:
        self._setup, self._records, self._store, self._field = setup, records, store, field
        self._seed = store.secret_seed()
        cores = _CORES_OF_A_CLUSTER if setup.cluster else setup.workers or all_cores()
        seconds = _STEP_SECONDS * cores / len(setup.league.divisions)
        self._divisions = {
            each.name: LadderDivision(
                store,
                replace(each, schedule=number, format="round-robin", opponents=()),
                TimeShare(seconds, cores),
            )
            for number, each in enumerate(empty_divisions(setup.league), 1)
        }
        earlier = read_board(setup, "ladder")
        self._history = earlier.history if earlier else {}
        self._terms: RunInputs | None = None
        self._comparing: Iterator[None] = iter(())
        self._compared: defaultdict[str, list[VersionComparison]] = defaultdict(list)
        self._unpublished = True
        self._next_board = 0.0

    def work(self) -> bool:
        """Play for a few seconds, and publish results if due. Return False if nothing is left."""
        uploads = self._records.uploads.by_name()
        self._seat(uploads)
        played = self._play_a_step()
        if any([ladder.record_strike_outs() for ladder in self._divisions.values()]):  # noqa: C419
            self._terms = None
            return True
        comparing = next(self._comparing, False) is None
        if not comparing and not self._compared:
            self._comparing = self._compare(uploads)
            comparing = next(self._comparing, False) is None
        self._unpublished |= played or bool(self._compared)
        if self._unpublished and (time.monotonic() > self._next_board or not (played or comparing)):
            self._publish(settled=not played)
            return True
        return played or comparing

    def look_for_copying(self) -> None:
        """Look for hints of copying, if the organiser has asked since the last search.

        This publishes no results, so it is safe during a freeze.
        """
        setup, field = self._setup, self._field
        asked = self._records.database.setting(ASKED_SETTING)
        if asked and asked != read_hints(setup).answers:
            self._seat(self._records.uploads.by_name())
            assert self._terms
            paces = {bot: x.passed for bot, x in field.tried(self._terms.versions.values()).items()}
            found = find_hints(setup.league, setup.ladder, self._manifest(), field.executor, paces)
            field.rest()  # so that no bot carries what it saw in the samples into a rated match
            write_hints(setup, Hints(asked, found))

    def _seat(self, uploads: Mapping[str, list[Upload]]) -> None:
        """Enter the current bot versions in each division that they qualify for, if any changed."""
        versions = self._field.active(uploads)
        if self._terms and versions == self._terms.versions:
            return
        self._measure()
        # `secret` is False although the seed is secret. That flag gives a league's changed bots new
        # dice, and the ladder's format already does so in its own way.
        terms = RunInputs(self._seed, False, self._field.conditions, versions)
        tried = self._field.tried(versions.values())
        for ladder in self._divisions.values():
            ladder.seat(terms, tried)
        self._logs = Logs(self._setup.ladder / "logs", terms.entrants.values(), fresh=False)
        self._logs.add({name: tried[name].output.get(name, b"") for name in self._logs.begun})
        self._terms, self._unpublished, self._next_board = terms, True, 0.0
        self._comparing = iter(())

    def _play_a_step(self) -> bool:
        """Play every division's next batch of matches, and return whether there were any."""
        plans = [ladder.plan for ladder in self._divisions.values() if ladder.plan.advance()]
        if plans:
            executor = self._field.executor
            for played in play_step(plans, executor, executor.unit_size):
                self._logs.add(played.output)
                self._divisions[played.table].timed(played.paces)
        return bool(plans)

    def _compare(self, uploads: Mapping[str, list[Upload]]) -> Iterator[None]:
        """Play the matches that bots' earlier versions need for comparison with the new ones.

        This generator yields after each step, so that the ladder's own play can go on in between.
        """
        for name, ladder in self._divisions.items():
            for comparison in comparisons_due(ladder, self._field, uploads, self._history):
                while comparison.plan.advance():
                    executor = self._field.executor
                    for _ in play_step([comparison.plan], executor, executor.unit_size):
                        pass
                    yield
                self._compared[name].append(comparison)
                if len(self._compared[name]) >= _MOST_COMPARED_AT_ONCE:
                    break

    def _measure(self) -> None:
        """Compute each bot's Elo gain over its previous version, where the matches are played."""
        while self._compared:
            name, comparisons = self._compared.popitem()
            measure(self._store, self._divisions[name], comparisons)

    def _publish(self, *, settled: bool) -> None:
        """Rate the ladder's bots and publish the results unless the contest is frozen or closed."""
        began, ladders = time.monotonic(), self._divisions.values()
        self._measure()
        lineups = {ladder.division.name: ladder.lineups for ladder in ladders}
        manifest = replace(self._manifest(), finished=settled)
        with open_board(self._setup, "ladder", manifest, lineups) as archive:
            summary = summarise(archive)
        for division in summary.divisions:
            for line in division.rated:
                showing = showing_of(self._history, line.bot, division.name, line.version)
                showing.elo, showing.low, showing.high = line.elo, line.low, line.high
                showing.matches = line.matches
        wanted = sum(sum(x.wanted.values()) * x.division.players for x in ladders)
        progress = summary.matches / wanted if wanted else 1.0
        board = Board("ladder", time.time(), summary, manifest, lineups, progress, self._history)
        if self._records.clock.phase == "open":
            write_board(self._setup, board)
            self._unpublished = not settled
        now = time.monotonic()
        self._next_board = now + _PLAY_FOR_EACH_SECOND_OF_RATING * (now - began)

    def _manifest(self) -> Manifest:
        league, terms, ladders = self._setup.league, self._terms, self._divisions.values()
        assert terms
        return Manifest(
            name=league.name,
            arena_version=__version__,
            python_version=platform.python_version(),
            config_path=league.path.name,
            config_text="",
            seed=terms.seed,
            secret=True,
            sandbox=terms.conditions.sandbox,
            limits=league.limits,
            anchor=league.anchor,
            entrants=tuple(terms.entrants.values()),
            divisions=tuple(ladder.division for ladder in ladders),
            excluded=tuple(each for ladder in ladders for each in ladder.excluded),
            versions={bot: version.number for bot, version in terms.versions.items()},
        )
