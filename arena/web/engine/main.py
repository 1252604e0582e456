"""The engine's process, which plays the ladder until the freeze and the final after the deadline.

It sleeps when there is nothing to play. It reports to the server on standard output: an empty line
means that it is working, and any other line says why it is stopping.
"""

import os
import sqlite3
import sys
import threading
import time
import traceback

from arena.errors import ArenaError
from arena.hosting.children import work_from_parent
from arena.store.writer import locked, open_writer
from arena.text import printable
from arena.web.board import board_path
from arena.web.engine.field import LadderField
from arena.web.engine.final import play_final
from arena.web.engine.ladder import LiveLadder
from arena.web.records import Records
from arena.web.setup import SiteSetup

_LONGEST_SLEEP = 60  # seconds; the system clock may change, or the machine be suspended
_SECONDS_FOR_LAST_UPLOADS = 1.0


def _say(message: str) -> None:
    print(printable(message, lines=True), file=sys.stderr, flush=True)


def run(setup: SiteSetup, woken: threading.Event) -> None:
    """Do whatever the contest's phase calls for, for ever. Setting `woken` ends a sleep early."""
    records = Records(setup)
    with locked(setup.ladder), open_writer(setup.ladder) as store:
        store.migrate()
        field = LadderField(setup, store, _say)
        ladder = LiveLadder(setup, records, store, field)
        while True:
            woken.clear()
            phase = records.clock.phase
            wake_at = time.time() + min(records.clock.seconds_to_change, _LONGEST_SLEEP)
            if phase != "closed":
                board_path(setup, "final").unlink(missing_ok=True)
            else:
                wake_at = float("inf")
                time.sleep(_SECONDS_FOR_LAST_UPLOADS)
                if not records.uploads.queue() and records.clock.phase == "closed":
                    play_final(setup, field, records.uploads.by_name(), _say)
            ladder.look_for_copying()
            busy = phase == "open" and ladder.work()
            print(flush=True)
            if not busy and records.clock.phase == phase:
                field.rest()
                woken.wait(min(wake_at - time.time(), threading.TIMEOUT_MAX / 2))


def main() -> None:
    """Run the engine's process. If it fails, print the reason for the server, and exit."""
    woken = threading.Event()
    try:
        run(work_from_parent(lambda _: woken.set()), woken)
    except (ArenaError, OSError, sqlite3.Error) as error:
        print(printable(str(error)), flush=True)
    except Exception as error:
        traceback.print_exc()
        print(printable(f"Arena failed: {error!r}"), flush=True)
    os._exit(1)
