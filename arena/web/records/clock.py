"""A contest's deadline, and the time before it at which the live ranking stops updating.

Both are as in the config, unless the organiser has moved them.
"""

import time
from datetime import UTC, datetime, tzinfo
from typing import Literal

from arena.config.league import ContestChoice
from arena.web.records.database import Database

Phase = Literal["open", "frozen", "closed"]
"""A contest's stage: open, frozen (the ladder has stopped, but uploads go on), or closed."""


class Clock:
    """A contest's deadline, and the phase that the contest is in now."""

    def __init__(self, database: Database, contest: ContestChoice) -> None:
        self._database, self._contest = database, contest
        # A moved deadline is stored under a key that includes the config's deadline, so that
        # changing the deadline in the config overrides the move.
        self._setting = f"deadline instead of {contest.deadline and contest.deadline.timestamp()}"

    @property
    def deadline(self) -> float | None:
        """The deadline in force, as a Unix time, or None if there is none."""
        if moved := self._database.setting(self._setting):
            return None if moved == "None" else float(moved)
        return self._contest.deadline.timestamp() if self._contest.deadline else None

    def move(self, deadline: float | None) -> None:
        self._database.set(self._setting, str(deadline))

    def _changes(self) -> list[float]:
        """Return when the live ranking freezes and when the contest closes, omitting past times."""
        if (deadline := self.deadline) is None:
            return [float("inf")] * 2
        now = time.time()
        return [at for at in (deadline - self._contest.freeze_seconds, deadline) if at > now]

    @property
    def phase(self) -> Phase:
        phases: tuple[Phase, ...] = "closed", "frozen", "open"
        return phases[len(self._changes())]

    @property
    def seconds_to_change(self) -> float:
        """The seconds until the next phase begins, or infinity if none will."""
        return min(self._changes(), default=float("inf")) - time.time()

    @property
    def zone(self) -> tzinfo | None:
        """The time zone of the config's deadline, or None for this machine's own zone."""
        return self._contest.deadline.tzinfo if self._contest.deadline else None

    def written(self, at: float) -> str:
        """Format a Unix time for people to read, in the contest's time zone."""
        moment = datetime.fromtimestamp(at, UTC).astimezone(self.zone)
        return f"{moment:%a} {moment.day} {moment:%b %Y, %H:%M %Z}"
