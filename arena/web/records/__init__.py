"""A served contest's accounts, uploads and deadline, kept apart from the stores of matches."""

from arena.web.records.accounts import Accounts
from arena.web.records.clock import Clock
from arena.web.records.database import Database
from arena.web.records.uploads import Uploads
from arena.web.setup import SiteSetup


class Records:
    """A contest's accounts, uploads and clock, safe to use from any thread or process."""

    def __init__(self, setup: SiteSetup) -> None:
        self.database = Database(setup.site)
        self.accounts = Accounts(self.database)
        self.uploads = Uploads(self.database, setup.site / "uploads")
        self.clock = Clock(self.database, setup.league.contest)
