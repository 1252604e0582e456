"""Who is in a contest and what they have handed in, kept apart from any store of matches."""

from arena.web.records.accounts import Accounts
from arena.web.records.clock import Clock
from arena.web.records.database import Database
from arena.web.records.uploads import Uploads
from arena.web.setup import SiteSetup


class Records:
    """Any thread or process may use these at any time."""

    def __init__(self, setup: SiteSetup) -> None:
        self.database = Database(setup.site)
        self.accounts = Accounts(self.database)
        self.uploads = Uploads(self.database, setup.site / "uploads")
        self.clock = Clock(self.database, setup.league.contest)
