"""The state of a served contest that its pages share, and the checks made before it starts.

The server has three kinds of thread:

1. waitress's threads answer requests, from the records and the latest board (results snapshot).
2. `background.Checks` has a thread for each running upload check, which waits for its process.
3. `background.Engine` has one thread, which waits for the process that plays the ladder and the
   final.
"""

import contextlib
import shutil
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from arena.errors import ArenaError, UsageError
from arena.hosting.process import why_no_sandbox
from arena.kit.check.loading import temporary_submissions
from arena.league import protection
from arena.league.admission import check_names
from arena.league.grading import house_examiners
from arena.league.students import enrol
from arena.match.seeds import seed_hash
from arena.plugins.entrant import Exclusion
from arena.reports.model import Standing
from arena.store.database import STORE_NAME, connect_to_read
from arena.store.reader import Reader
from arena.store.records import Lineup
from arena.store.writer import locked, open_writer
from arena.submissions import Field, gather
from arena.web.background import Checks, Engine
from arena.web.board import Board, Kind, board_path, read_board
from arena.web.records import Records
from arena.web.setup import SiteSetup

HOLD_SETTING = "hold the final"


@dataclass
class CachedBoard:
    """A board (snapshot of results) in memory, with the pages and indexes built from it."""

    board: Board
    stamp: object
    """The board file's inode and modification time, which show when it has been replaced."""
    pages: dict[object, str] = field(default_factory=dict)

    @cached_property
    def lines(self) -> list[dict[str, Standing]]:
        """Each division's ranking, as a dict from a bot's name to its standing."""
        return [{line.bot: line for line in d.ranking} for d in self.board.summary.divisions]

    @cached_property
    def tables(self) -> list[dict[str, list[Lineup]]]:
        """For each division, a dict from a bot's name to the groups of bots that it plays in."""
        found: list[dict[str, list[Lineup]]] = []
        for division in self.board.summary.divisions:
            found.append({})
            for line in self.board.lineups[division.name]:
                for bot in line.bots:
                    found[-1].setdefault(bot, []).append(line)
        return found


def own_bots(setup: SiteSetup) -> list[str]:
    """Return the names of the bots that the config itself enters, and validate the config.

    Mistakes in the config raise UsageError now, at start-up, rather than when the final is played.
    """
    with temporary_submissions() as store:
        own = gather(setup.league, store)
        house_examiners(setup.league, own, store, earlier=())
    enrol(setup.league, own, lambda _: None)
    seats = max(division.players for division in setup.league.divisions)
    # Placeholders for the uploads to come, so that no division is refused as too small.
    to_come = tuple(Exclusion(f"\t{seat}", None, "") for seat in range(seats))
    check_names(setup.league, Field(own.entrants, own.excluded + to_come, ()))
    return list(own.sources)


def check_safe(setup: SiteSetup, *, loopback: bool) -> None:
    """Raise an error unless it is safe to run uploaded bots with this setup.

    Uploads need the sandbox. `sandbox: off` is allowed only without a cluster and with `loopback`,
    which means that only this machine can reach the site.
    """
    league = setup.league
    if league.sandbox == "off":
        if setup.cluster or not loopback:
            raise UsageError(
                f"{league.path} has `sandbox: off`, so an upload could do anything that you can. "
                "Remove that line, or keep the site to this machine: drop --host, --url and "
                "--cluster."
            )
    elif why_not := why_no_sandbox():
        raise ArenaError(
            f"Uploads must run in the sandbox, but {why_not}. Serve from a recent Linux. "
            "To try the site on this machine alone, put `sandbox: off` in the config."
        )
    else:
        protection.check_out_of_reach(league.path, setup.folder)


class Site:
    """A served contest's shared state: its records, background work and latest results."""

    def __init__(
        self, setup: SiteSetup, say: Callable[[str], None], url: str | None = None
    ) -> None:
        self.setup, self.league, self.public_url = setup, setup.league, url
        self.own_bots = own_bots(setup)
        self.records = Records(setup)
        self.engine = Engine(setup, say)
        self.checks = Checks(setup, self.records, self.engine.wake)
        self._shown: dict[Kind, CachedBoard | None] = {}
        self._loading = threading.Lock()
        for name in self.own_bots:
            if self.records.accounts.named(name):
                raise UsageError(
                    f"{self.league.path}: {name} is a contestant's name here, and also that of a "
                    "bot in `bots`. Give that bot another `name`, or take it out."
                )
        self.seed_hash = self._commit_to_the_seed()

    def _commit_to_the_seed(self) -> str:
        """Return the hash of the random seed for the contest's final, which commits to its dice.

        If there is no seed yet, a secret one is drawn first.
        """
        if self.league.seed is not None:
            return seed_hash(self.league.seed)
        folder, seed, revealed = self.setup.folder, None, False
        path = folder / STORE_NAME  # try read-only first, which works on a full disk
        with contextlib.suppress(ArenaError), contextlib.closing(connect_to_read(path)) as reading:
            store = Reader(path, reading)
            seed = store.meta("secret")
            revealed = seed is not None and store.is_revealed(seed)
        if revealed and self.records.clock.phase != "closed":
            raise ArenaError(
                f"The seed of {folder} has been revealed, so contestants could know the final's "
                "dice. Choose a new folder with --out."
            )
        if seed is None:
            with locked(folder), open_writer(folder) as writer:
                seed = writer.secret_seed()
        return seed_hash(seed)

    def start(self) -> None:
        """Clear leftover temporary files, and start the engine and the upload checks.

        The caller must hold the lock on the folder `setup.site`.
        """
        shutil.rmtree(self.setup.scratch, ignore_errors=True)
        self.setup.scratch.mkdir(exist_ok=True)
        self.records.uploads.discard_drafts()
        self.engine.start()
        self.checks.start()

    def board(self, kind: Kind) -> CachedBoard | None:
        """Return the ladder's or the final's results, reloaded if their file changed, or None."""
        try:
            status = board_path(self.setup, kind).stat()
        except FileNotFoundError:
            return None
        stamp = status.st_ino, status.st_mtime_ns
        with self._loading:
            if not (shown := self._shown.get(kind)) or shown.stamp != stamp:
                board = read_board(self.setup, kind)
                shown = self._shown[kind] = CachedBoard(board, stamp) if board else None
        return shown

    def final(self, *, held_too: bool = False) -> CachedBoard | None:
        """Return the final's results, or None if there are none yet or they are held back.

        With `held_too`, return them even while the organiser holds them back.
        """
        shown = self.board("final")
        if not shown or self.records.clock.phase != "closed":
            return None
        return shown if held_too or not self.records.database.setting(HOLD_SETTING) else None

    def latest(self, *, held_too: bool = False) -> CachedBoard | None:
        """Return the final's results if they can be shown, or else the ladder's, or else None."""
        return self.final(held_too=held_too) or self.board("ladder")
