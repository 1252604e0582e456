"""What a contest's pages share: the contest, and the background work that goes on beside them."""

from collections.abc import Callable

from arena.contest.background import Checks, EngineKeeper
from arena.contest.organising import Organiser
from arena.contest.served import Contest


class Site:
    """A contest as one server holds it. `public_url` is its address behind a proxy, if any."""

    def __init__(
        self, contest: Contest, say: Callable[[str], None], url: str | None = None
    ) -> None:
        self.contest, self.public_url = contest, url
        self.league, self.records = contest.league, contest.records
        self.organiser = Organiser(contest)
        self.engine = EngineKeeper(contest.setup, say)
        self.checks = Checks(contest.setup, contest.records, self.engine.wake, say)
        contest.on_change = self._wake

    def start(self) -> None:
        self.engine.start()
        self.checks.start()

    def _wake(self) -> None:
        self.engine.wake()
        self.checks.wake()
