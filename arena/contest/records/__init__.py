"""A served contest's database: its accounts, uploads, rounds and editions."""

from arena.contest.records.accounts import Accounts
from arena.contest.records.database import Database
from arena.contest.records.editions import Editions
from arena.contest.records.rounds import Rounds
from arena.contest.records.uploads import Uploads
from arena.contest.setup import SiteSetup


class Records:
    """A contest's accounts, uploads, rounds and editions, safe to use in any thread or process."""

    def __init__(self, setup: SiteSetup) -> None:
        self.database = Database(setup.site)
        self.accounts = Accounts(self.database)
        self.uploads = Uploads(self.database, setup.site / "uploads")
        self.rounds = Rounds(self.database, setup.league)
        self.editions = Editions(self.database, self.accounts, self.uploads, self.rounds)
