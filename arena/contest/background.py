"""The server's background threads, which keep the engine running and check queued uploads."""

import contextlib
import shutil
import sqlite3
import subprocess
import threading
import time
from collections import Counter
from collections.abc import Callable

import msgspec

from arena.contest.engine import check
from arena.contest.records import Records
from arena.contest.records.accounts import Account
from arena.contest.records.uploads import Upload, replaced_by
from arena.contest.setup import SiteSetup
from arena.hosting.children import start_child, write_message
from arena.kit.check.report import Problem, Report
from arena.runner.workers import all_cores
from arena.text import listing

_FIRST_PAUSE, _LONGEST_PAUSE = 1.0, 30.0
_MOST_CHECKS_AT_ONCE = 4
_ATTEMPTS = 3
_ROOM_FOR_A_CHECK = 1 << 20
_OUR_FAILURE = (
    "The server failed to check it. That is not your bot's fault, and it does not count against "
    "your uploads. Upload it again, or ask the organiser to check it again."
)
_FOR_THE_ORGANISER = (
    "Only the organiser can install it on the server, and can then check this upload again. "
    "This does not count against your uploads."
)


class EngineStatus(msgspec.Struct, frozen=True):
    """What the engine last told the server: what has gone wrong, or how far a final has come."""

    trouble: str = ""
    round: int = 0
    """The position of the round whose final is being played, or 0."""
    doing: str = ""
    done: int = 0
    total: int = 0


class EngineKeeper:
    """Keeps the engine's process running, pausing longer after each failure in a row."""

    def __init__(self, setup: SiteSetup, say: Callable[[str], None]) -> None:
        self._setup, self._say = setup, say
        self._child: subprocess.Popen[bytes] | None = None
        self._woken = threading.Event()
        self._said = ""
        self.status = EngineStatus()

    def start(self) -> None:
        threading.Thread(target=self._keep_running, daemon=True).start()

    def wake(self) -> None:
        """Tell the engine that the records have changed, or restart it at once if it is down."""
        self._woken.set()
        if self._child and self._child.stdin:
            with contextlib.suppress(OSError, ValueError):  # a restarted engine reads them anyway
                write_message(self._child.stdin, b"wake")

    def _keep_running(self) -> None:
        pause = _FIRST_PAUSE
        while True:
            self._woken.clear()
            began, last = time.monotonic(), EngineStatus()
            with (
                contextlib.suppress(OSError),
                start_child("arena.contest.engine.main", self._setup) as self._child,
            ):
                for line in self._child.stdout or ():
                    with contextlib.suppress(msgspec.DecodeError):
                        self._note(last := msgspec.json.decode(line, type=EngineStatus))
            self._note(EngineStatus(last.trouble or "The engine ended unexpectedly."))
            pause = _FIRST_PAUSE if time.monotonic() > began + _LONGEST_PAUSE else pause
            self._woken.wait(pause)
            pause = min(2 * pause, _LONGEST_PAUSE)

    def _note(self, status: EngineStatus) -> None:
        if status.trouble not in ("", self._said):
            self._said = status.trouble
            self._say(f"Play has stopped, and will be tried again. {status.trouble}")
        self.status = status


class Checks:
    """The threads that take uploads from the queue and run `arena check` on each in a process.

    Only the verdict is ever written, so a check that is interrupted is simply run again.
    """

    def __init__(
        self,
        setup: SiteSetup,
        records: Records,
        on_verdict: Callable[[], None],
        say: Callable[[str], None],
    ) -> None:
        self._setup, self._uploads, self._on_verdict = setup, records.uploads, on_verdict
        self._say = say
        self._changed = threading.Condition()
        self._failures = Counter[tuple[int, int]]()
        self.running: set[tuple[int, int]] = set()
        """The (account, version number) keys of the uploads that are being checked now."""

    def start(self) -> None:
        # At least two, so that one contestant's slow check never has the queue to itself.
        for _ in range(min(max(self._setup.workers or all_cores(), 2), _MOST_CHECKS_AT_ONCE)):
            threading.Thread(target=self._keep_checking, daemon=True).start()

    def wake(self) -> None:
        """Tell the checking threads that an upload has joined the queue."""
        with self._changed:
            self._changed.notify_all()

    def _keep_checking(self) -> None:
        while True:
            try:
                self._check_the_next()
            except (OSError, sqlite3.Error):  # a full disk: the upload keeps its place
                time.sleep(_FIRST_PAUSE)

    def _check_the_next(self) -> None:
        with self._changed:
            while not (upload := self._next()):
                self._changed.wait()
            self.running = self.running | {upload.key}
        try:
            self._check(upload)
        finally:
            with self._changed:
                self.running = self.running - {upload.key}
                self._changed.notify_all()

    def _next(self) -> Upload | None:
        """Return the first queued upload whose contestant has no check running, or None.

        Each contestant gets one check at a time, so that nobody can take every core.
        """
        busy = {account for account, _ in self.running}
        return next((u for u in self._uploads.queue() if u.account not in busy), None)

    def _check(self, upload: Upload) -> None:
        """Check an upload and record the verdict. After three tries with none, mark it failed."""
        self._need_room()
        report = self._report(upload)
        if not (report and report.ok):
            self._need_room()  # a failure caused by a full disk must not count
        if report and report.needs:
            self._uploads.mark(upload, "failed", f"{report.needs} {_FOR_THE_ORGANISER}")
            self._say(f"Version {upload.number} of {_reason(report)}")
        elif report:
            self._warn_of_lost_games(upload, report)
            reason = None if report.ok else _reason(report)
            self._uploads.mark(upload, "accepted" if report.ok else "rejected", reason, report)
        else:
            self._failures[upload.key] += 1
            if self._failures[upload.key] % _ATTEMPTS:
                return time.sleep(_FIRST_PAUSE)
            self._uploads.mark(upload, "failed", _OUR_FAILURE)
        return self._on_verdict()

    def _warn_of_lost_games(self, upload: Upload, report: Report) -> None:
        """Add a warning to an accepted upload's report, if it leaves a division by its games."""
        old = replaced_by(upload, self._uploads.of(Account(upload.account, upload.name)))
        if not (report.ok and old and (before := self._uploads.report(old))):
            return
        lost = set(before.games) - set(report.games)
        if left := [each.name for each in self._setup.league.divisions if each.game in lost]:
            said = f"Unlike version {old.number}, it does not play {listing(sorted(lost))}"
            report.warn(
                Problem(
                    f"{said}, so it leaves {listing(left)}.",
                    cure="Each upload replaces the whole entry. To play every game, list a class "
                    "for each in one file, or upload a zip with a file for each.",
                )
            )

    def _need_room(self) -> None:
        if shutil.disk_usage(self._setup.site).free < _ROOM_FOR_A_CHECK:
            raise OSError("The disk is full.")

    def _report(self, upload: Upload) -> Report | None:
        """Run the check in a child process, and return its report, or None if it made none."""
        league = check.league_for(self._setup.league, upload)
        with (
            contextlib.suppress(OSError, msgspec.DecodeError),
            start_child(check.__name__, league) as child,
        ):
            assert child.stdout
            timer = threading.Timer(check.longest(league), child.kill)
            timer.daemon = True
            timer.start()
            answer = child.stdout.readline()
            timer.cancel()
            return msgspec.json.decode(answer, type=Report)
        return None


def _reason(report: Report) -> str:
    failed = (step for step in report.steps if step.status == "failed")
    return " ".join([report.summary, *(p.message for step in failed for p in step.problems[:1])])
