"""The engine's process, which plays each final that is due, and otherwise the ladder.

It sleeps when there is nothing to play, and tells the server how it is doing on standard output.
"""

import os
import shutil
import sqlite3
import sys
import threading
import time
import traceback
from collections.abc import Callable

import msgspec

from arena.contest.background import EngineStatus
from arena.contest.engine.final import play_final
from arena.contest.engine.first_round import keep_results_folder
from arena.contest.engine.ladder import LiveLadder
from arena.contest.engine.workers import Abandoned
from arena.contest.records.editions import DueFinal
from arena.contest.served import Contest
from arena.contest.setup import SiteSetup
from arena.errors import ArenaError
from arena.hosting.children import work_from_parent
from arena.league.run import Options
from arena.store.writer import Writer, locked, open_writer
from arena.text import printable

_LONGEST_SLEEP = 30  # seconds; the system clock may change, or the machine be suspended
_SECONDS_FOR_LAST_UPLOADS = 1.0
_SECONDS_BEFORE_TRYING_AGAIN = 30.0
_EXPECTED = ArenaError, OSError, sqlite3.Error


def _say(message: str) -> None:
    print(printable(message, lines=True), file=sys.stderr, flush=True)


def _report(status: EngineStatus) -> None:
    print(msgspec.json.encode(status).decode(), flush=True)


class Engine:
    """Does whatever a contest's records call for, one piece of work at a time."""

    def __init__(
        self, contest: Contest, store: Writer, report: Callable[[EngineStatus], None] = _report
    ) -> None:
        self._contest, self._report = contest, report
        self.ladder = LiveLadder(contest, store, _say)
        self._put_off: dict[str, tuple[float, str]] = {}
        """When to try a final again, and what stopped it, by its basis."""

    def work(self) -> bool:
        """Play a final, or a few seconds of the ladder. Return False if there was nothing to do."""
        contest, records = self._contest, self._contest.records
        records.editions.settle()
        rounds = records.rounds.now()
        finals = {round.position: records.editions.due(round) for round in rounds}
        due = [each for each in finals.values() if each]
        self._put_off = {d.basis: self._put_off[d.basis] for d in due if d.basis in self._put_off}
        for final in due:
            if self._put_off.get(final.basis, (0,))[0] < time.monotonic():
                self._play(final)
                return True
        keep_results_folder(contest)
        for round in rounds:
            if round.edition and not finals[round.position]:  # a correction that was undone
                draft = contest.setup.edition(round.position, round.edition + 1)
                shutil.rmtree(draft, ignore_errors=True)
        self._report(EngineStatus(" ".join(why for _, why in self._put_off.values()).strip()))
        return self.ladder.work()

    def _play(self, final: DueFinal) -> None:
        """Play a final. If it fails, put it off for a while, so that it stops nothing else."""
        setup, name, trouble = self._contest.setup, final.round.name, ""

        def progress(doing: str, done: int, total: int) -> None:
            self._report(EngineStatus("", final.round.position, doing, done, total))

        self.ladder.rest()
        time.sleep(max(0, (final.round.cutoff or 0) + _SECONDS_FOR_LAST_UPLOADS - time.time()))
        try:
            options = Options(setup.workers, cluster=setup.cluster, progress=progress, say=_say)
            play_final(self._contest, final, options)
        except Abandoned:
            return
        except _EXPECTED as error:
            trouble = f"The round {name} cannot be played. {error}"
        if self._contest.records.editions.is_still_due(final):
            self._put_off[final.basis] = time.monotonic() + _SECONDS_BEFORE_TRYING_AGAIN, trouble


def run(setup: SiteSetup, woken: threading.Event) -> None:
    """Work for ever, and sleep when there is nothing to do. Setting `woken` ends a sleep early."""
    contest = Contest(setup)
    with locked(setup.ladder), open_writer(setup.ladder) as store:
        store.migrate()
        engine = Engine(contest, store)
        while True:
            woken.clear()
            wake_at = min(contest.records.rounds.next_change(), time.time() + _LONGEST_SLEEP)
            if not engine.work():
                engine.ladder.rest()
                woken.wait(wake_at - time.time())


def main() -> None:
    """Run the engine's process. If it fails, report the reason to the server, and exit."""
    woken = threading.Event()
    try:
        run(work_from_parent(lambda _: woken.set()), woken)
    except _EXPECTED as error:
        _report(EngineStatus(printable(str(error))))
    except Exception as error:
        traceback.print_exc()
        _report(EngineStatus(printable(f"Arena failed: {error!r}")))
    os._exit(1)
