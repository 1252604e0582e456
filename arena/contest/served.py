"""A served contest as its pages and its engine see it, and what a contestant can do in it."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import IO

from arena.contest.people import People
from arena.contest.records import Records
from arena.contest.records.accounts import Account
from arena.contest.records.rounds import Round
from arena.contest.records.uploads import DAY, QuotaSpent, Upload, check_quota
from arena.contest.results import ResultsReader
from arena.contest.setup import SiteSetup
from arena.errors import UsageError

_LATE = "The deadline has passed."


class NotAllowed(UsageError):
    """The state of the contest does not allow this now. The message says why."""


class Contest:
    """A served contest's records, results and people. `opening.open_contest` prepares one."""

    def __init__(self, setup: SiteSetup) -> None:
        self.setup, self.league = setup, setup.league
        self.records = Records(setup)
        self.results = ResultsReader(setup, self.records)
        self.people = People(setup, self.records, self.results)
        self.configured: Mapping[str, str] = {}
        """Where each of the config's `bots` is, by its name."""
        self.warnings: list[str] = []
        """What the organiser should know about the config, such as an edit that had no effect."""
        self.on_change: Callable[[], None] = lambda: None
        """Called after the records have changed, to wake whatever works on them."""

    @property
    def own_bots(self) -> list[str]:
        """The names of the bots that the config itself enters."""
        adopted = self.records.accounts.adopted()
        return [name for name in self.configured if name not in adopted]

    @contextmanager
    def changing(self, action: str = "") -> Iterator[None]:
        """Run the block, log `action` and record what follows, all in one transaction."""
        records = self.records
        with records.database.transaction():
            if action:
                records.database.note(action)
            self.people.keep_matches()
            yield
            records.editions.settle()
            self.people.write_gradebooks()
        self.on_change()

    def round_for(self, account: Account, at: float) -> Round | None:
        """Return the first round that what an account hands in at the time `at` counts for."""
        rounds = self.records.rounds
        taking = (r for r in rounds.now() if r.is_open or account.id in rounds.extensions(r))
        return next((r for r in taking if at < rounds.cutoff(r, account)), None)

    def extension_of(self, account: Account) -> tuple[Round, float] | None:
        """Return the round that an account now uploads for and until when, if that is extended."""
        round = self.round_for(account, time.time())
        until = round and self.records.rounds.extensions(round).get(account.id)
        return (round, until) if round and until else None

    def why_no_changes(self, account: Account, at: float) -> str | None:
        """Return why an account may not upload or switch versions at the time `at`, or None."""
        if account.is_organiser:
            return "The organiser has no entry. To take part, invite yourself under another name."
        if account.disqualified is not None:
            return f"The organiser has disqualified this entry. {account.disqualified}".strip()
        return None if self.round_for(account, at) else _LATE

    def check_upload(self, account: Account, at: float) -> None:
        """Raise NotAllowed if an account may not upload at the time `at`. Log it, if it is late."""
        quota, records = self.league.contest.uploads_per_day, self.records
        if (why_not := self.why_no_changes(account, at)) == _LATE:
            cutoff = records.rounds.cutoff(records.rounds.now()[-1], account)
            arrived, due = (records.rounds.written(each, seconds=True) for each in (at, cutoff))
            refused = f"Refused a late upload from {account.name}, "
            if records.database.times_noted(refused, at - DAY) < quota:  # or it could flood the log
                records.database.note(f"{refused}which arrived on {arrived}.")
            why_not = f"{_LATE} It was {due}, and this upload arrived on {arrived}."
        if why_not:
            raise NotAllowed(why_not)

    def quota_spent(self, account: Account) -> QuotaSpent | None:
        """Return the limit that an account has reached for now, if it has reached one."""
        try:
            check_quota(self.records.uploads.of(account), 1, self.league.contest.uploads_per_day)
        except QuotaSpent as spent:
            return spent
        return None

    def round_after(self, account: Account, spent: QuotaSpent) -> Round | None:
        """Return the round that an account can next upload for, once its quota allows."""
        rounds = self.records.rounds
        later = (r for r in rounds.now() if r.state == "upcoming")
        return self.round_for(account, spent.until) or next(
            (r for r in later if spent.until < rounds.cutoff(r, account)), None
        )

    def when_to_upload_again(self, account: Account, spent: QuotaSpent) -> str:
        """Say which limit an account has reached, and when it may upload again, if ever."""
        now, then = self.round_for(account, time.time()), self.round_after(account, spent)
        said = f"You have reached the limit of {spent.limit} in 24 hours."
        again = f"You can upload again at {self.records.rounds.written(spent.until + 59)}"
        if not (now and then):
            return f"{said} No more may come before the deadline."
        if now.position == then.position:
            return f"{said} {again}."
        missed = f"No more may come before the deadline of {now.name}."
        return f"{said} {missed} {again}, for {then.name}."

    def upload(self, account: Account, filename: str, file: IO[bytes], at: float) -> int:
        """Queue a file that has passed `check_upload`, and return its version's number.

        Raise QuotaSpent if the account has uploaded too much today.
        """
        quota = self.league.contest.uploads_per_day
        number = self.records.uploads.add(account, filename, file, at, quota)
        self.on_change()
        return number

    def activate(self, account: Account, upload: Upload) -> None:
        """Make an accepted version the one that plays for its account, or raise NotAllowed."""
        with self.records.database.transaction():
            if why_not := self.why_no_changes(account, at := time.time()):
                raise NotAllowed(why_not)
            self.records.uploads.choose(upload, at)
        self.on_change()
