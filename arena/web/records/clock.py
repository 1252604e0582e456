"""The deadline and the freeze: what the config says, unless the organiser has since moved them."""

import time
from datetime import UTC, datetime, tzinfo
from typing import Literal

from arena.config.league import ContestChoice
from arena.web.records.database import Database

Phase = Literal["open", "frozen", "closed"]


class Clock:
    def __init__(self, database: Database, contest: ContestChoice) -> None:
        self._database, self._contest = database, contest
        # A move is kept under the config's deadline, so that editing the config undoes it.
        self._setting = f"deadline instead of {contest.deadline and contest.deadline.timestamp()}"

    @property
    def deadline(self) -> float | None:
        if moved := self._database.setting(self._setting):
            return None if moved == "None" else float(moved)
        return self._contest.deadline.timestamp() if self._contest.deadline else None

    def move(self, deadline: float | None) -> None:
        self._database.set(self._setting, str(deadline))

    def _changes(self) -> list[float]:
        """When the freeze begins, and the deadline, as far as they are still to come."""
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
        return min(self._changes(), default=float("inf")) - time.time()

    @property
    def zone(self) -> tzinfo | None:
        """That of the config's deadline. None is this machine's."""
        return self._contest.deadline.tzinfo if self._contest.deadline else None

    def written(self, at: float) -> str:
        moment = datetime.fromtimestamp(at, UTC).astimezone(self.zone)
        return f"{moment:%a} {moment.day} {moment:%b %Y, %H:%M %Z}"
