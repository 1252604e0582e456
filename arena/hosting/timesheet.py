"""Adding up how long a worker waits for each bot, and stopping work that takes too long."""

import math
import time
from collections import defaultdict
from collections.abc import Callable

Heartbeat = Callable[[], object]
"""A callback that lets the caller cancel long work, such as matches or a build, by raising.

It is called several times a second while the work runs.
"""


def no_heartbeat() -> None:
    """Do nothing. This is the Heartbeat to pass for work that is never cancelled."""


class Overran(Exception):
    """A bot has used up its allowance of time for one task. That is no fault."""

    def __init__(self, bot: str) -> None:
        self.bot = bot


class Timesheet:
    """The wall-clock seconds that a worker has spent on each bot during one task, by name.

    Loading a bot's hosts for the first time does not count against `allowance`, since no smaller
    task could avoid it. Loading a host again after it was lost does count.
    """

    def __init__(self, heartbeat: Heartbeat, allowance: float = math.inf) -> None:
        self.seconds = defaultdict[str, float](float)
        self.reloading = defaultdict[str, float](float)
        """The part of `seconds` that went on loading hosts in place of lost ones."""
        self._first_loads = defaultdict[str, float](float)
        self._heartbeat, self._allowance = heartbeat, allowance
        self._time = time.perf_counter()

    def charge(self, bot: str, replacement: bool, loading: bool) -> None:
        """Charge a bot the time since the last charge, and raise Overran if that is too much.

        `replacement` says whether the host that was waited for took the place of a lost one.
        """
        before, self._time = self._time, time.perf_counter()
        self.seconds[bot] += self._time - before
        if loading:
            (self.reloading if replacement else self._first_loads)[bot] += self._time - before
        if self.seconds[bot] - self._first_loads[bot] > self._allowance:
            raise Overran(bot)
        self._heartbeat()
