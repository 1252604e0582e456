"""The engine's workers, and the means to take them off work that has been overtaken by events."""

import math
import time
from collections.abc import Callable
from contextlib import ExitStack

from arena.contest.setup import SiteSetup
from arena.runner.executors import open_executor
from arena.runner.workers import Executor, all_cores
from arena.store.database import SUBMISSIONS_NAME

_CORES_OF_A_CLUSTER = 32
_SECONDS_BETWEEN_LOOKS = 0.5


class Abandoned(Exception):
    """The work in progress was given up, because something else must come first."""


class Patience:
    """A heartbeat that raises Abandoned once `seconds` have passed and `should_stop` says so."""

    def __init__(self, seconds: float = math.inf, should_stop: Callable[[], bool] = bool) -> None:
        self._next_look, self._should_stop = time.monotonic() + seconds, should_stop

    def __call__(self) -> None:
        if time.monotonic() >= self._next_look:
            if self._should_stop():
                raise Abandoned
            self._next_look = time.monotonic() + _SECONDS_BETWEEN_LOOKS


class LadderWorkers:
    """The workers that play the ladder. They start when `executor` is first used."""

    def __init__(self, setup: SiteSetup, say: Callable[[str], None]) -> None:
        self._setup, self._say = setup, say
        self.cores = _CORES_OF_A_CLUSTER if setup.cluster else setup.workers or all_cores()
        self.patience = Patience()
        """Decides when their present work is abandoned, after which they must `rest`."""
        self._stack = ExitStack()
        self._executor: Executor | None = None

    @property
    def executor(self) -> Executor:
        setup = self._setup
        if self._executor is None:
            where = setup.ladder / SUBMISSIONS_NAME, setup.workers, setup.cluster
            opened = open_executor(*where, self._say, lambda: self.patience())
            self._executor = self._stack.enter_context(opened)
        return self._executor

    def rest(self) -> None:
        """End the workers and their bots' processes. They start again when next needed."""
        self._executor = None
        self._stack.close()
