"""A contest's rounds: their deadlines, seeds and states, and the extensions of single entries.

    upcoming → open → frozen → closed → held → published

A state changes in one transaction with its line in the log. The clock takes a round as far as
closed, and `editions` takes it on from there. Only moving its deadline takes a round back, and a
published round's deadline cannot move.
"""

import contextlib
import json
import math
import secrets
import sqlite3
import time
from collections.abc import Iterator
from typing import Literal, NamedTuple, get_args

from arena.config import times
from arena.config.league import League, RoundChoice
from arena.contest.records.accounts import Account, folded
from arena.contest.records.database import Database
from arena.errors import UsageError
from arena.match.seeds import seed_hash
from arena.text import did_you_mean, listing, shorten

State = Literal["upcoming", "open", "frozen", "closed", "held", "published"]
_ORDER = get_args(State)


class Proposal(NamedTuple):
    """What a config says of one round."""

    name: str
    deadline: float | None
    freeze: float

    @classmethod
    def of(cls, choice: RoundChoice) -> "Proposal":
        deadline = choice.deadline.timestamp() if choice.deadline else None
        return cls(choice.name, deadline, choice.freeze_seconds)

    def encoded(self) -> str:
        return json.dumps(self)


class Round(NamedTuple):
    """One round of a contest: a deadline, and the final that follows it. Times are Unix times."""

    position: int
    """The round's number, from 1, by which it is told from the others."""
    name: str
    seed: str
    secret: bool
    """Whether Arena drew the seed, as opposed to the config's giving it."""
    freeze: float
    """How many seconds before the deadline the ladder stops."""
    state: State
    deadline: float | None
    cutoff: float | None
    """When uploads stop counting: the deadline or, if it was set to a past time, when that was."""
    frozen_from: float | None
    revealed: float | None
    """When the seed was made public, if it has been."""
    hold: bool
    """Whether the organiser wants the results held back."""
    proposal: str | None
    """The config's last Proposal for this round, so that an edit can be noticed."""
    note: str
    """The organiser's own words for the next edition."""
    basis: str
    """A hash of the config and entries for which the round is held, or has `no_final`."""
    no_final: str
    """Why the round is closed but has no final to play, or an empty string."""
    edition: int | None
    """The number of its latest published edition."""

    @property
    def seed_hash(self) -> str:
        return seed_hash(self.seed)

    @property
    def is_open(self) -> bool:
        """Whether everyone may upload for this round."""
        return self.state in ("open", "frozen")

    @property
    def is_over(self) -> bool:
        """Whether the round's deadline has passed."""
        return not self.is_open and self.state != "upcoming"


class Timetable(list[Round]):
    """A contest's rounds at one moment, oldest first."""

    @property
    def current(self) -> Round:
        """The first round whose results are still to come, or else the last round."""
        return next((r for r in self if r.state != "published" and not r.no_final), self[-1])

    @property
    def open(self) -> Round | None:
        """The round that takes everyone's uploads now. It opens when the one before it closes."""
        return next((each for each in self if each.is_open), None)

    @property
    def awaited(self) -> list[Round]:
        """The rounds that are over, and whose first results are still to come."""
        return [r for r in self if r.state in ("closed", "held") and not r.no_final]

    @property
    def movable(self) -> list[Round]:
        """The rounds whose deadline can still be set to a time to come."""
        last_over = max((r.position for r in self if r.is_over), default=0)
        return [r for r in self if r.position >= last_over and not (r.edition or r.revealed)]

    @property
    def ladder_is_live(self) -> bool:
        """Whether the ladder plays. It does not while it could give away a surprise."""
        is_open = any(each.state == "open" for each in self)
        return is_open and not any(each.hold or each.freeze for each in self.awaited)

    def named(self, name: str) -> Round:
        """Return the round with this name, in any case, or raise UsageError."""
        if found := next((each for each in self if folded(each.name) == folded(name)), None):
            return found
        names, name = [each.name for each in self], shorten(name, 80)
        cure = did_you_mean(name, names) or f" The contest has {listing(names)}."
        raise UsageError(f"There is no round {name!r}.{cure}")


class Rounds:
    """The database's rounds, and the rules for changing them."""

    def __init__(self, database: Database, league: League) -> None:
        self._database, self._written_seed = database, league.seed
        deadlines = (each.deadline for each in league.contest.rounds if each.deadline)
        self.zone = next((each.tzinfo for each in deadlines), None)
        """The time zone of the config's first deadline, or None for this machine's own."""

    def written(self, at: float, *, seconds: bool = False) -> str:
        """Format a Unix time for people to read, in the contest's time zone."""
        return times.written(at, self.zone, seconds=seconds)

    def now(self) -> Timetable:
        """Return the rounds, after recording any change of state that the clock has caused."""
        stored = self._stored()
        if (due := Timetable(_by_the_clock(stored))) != stored:
            # On a full disk a deadline must still close its round, though that cannot be recorded.
            with contextlib.suppress(sqlite3.OperationalError), self._database.transaction():
                self._follow_the_clock()
        return due

    def _stored(self) -> Timetable:
        edition = "SELECT max(number) FROM editions WHERE round = position AND published NOT NULL"
        rows = self._database.run(f"SELECT *, ({edition}) FROM rounds ORDER BY position")
        return Timetable(map(Round._make, rows))

    def _follow_the_clock(self, back_from: float = math.inf) -> None:
        stored = self._stored()
        for round, due in zip(stored, _by_the_clock(stored, back_from), strict=True):
            self.enter(round, due.state)

    def enter(self, round: Round, state: State) -> None:
        """Put a round in a state and log that, unless it is in it. Call inside a transaction."""
        if state != round.state:
            self.update(round, state=state)
            self._database.note(f"The round {round.name} is {state}.")

    def update(self, round: Round, **values: object) -> None:
        changes = ", ".join(f"{column} = ?" for column in values)
        query = f"UPDATE rounds SET {changes} WHERE position = ?"
        self._database.run(query, *values.values(), round.position)

    def new_seed(self, position: int) -> tuple[str, bool]:
        """Return a seed for a round, and whether it is secret: it is unless the config has one."""
        if self._written_seed is None:
            return secrets.token_hex(16), True
        return self._written_seed + f" round {position}" * (position > 1), False

    def add(self, name: str, deadline: float | None, freeze: float) -> Round:
        """Add a last round, with a seed of its own. Call inside a transaction."""
        rounds = self.now()
        if any(folded(each.name) == folded(name) for each in rounds):
            raise UsageError(f"There is already a round called {name}. Choose another name.")
        position = len(rounds) + 1
        self._check_order(rounds, position, deadline)
        query = "INSERT INTO rounds (position, name, seed, secret, freeze) VALUES (?, ?, ?, ?, ?)"
        self._database.run(query, position, name, *self.new_seed(position), freeze)
        self.move(self._stored()[-1], deadline)
        return self._stored()[-1]

    def remove(self, round: Round) -> None:
        """Remove the last round, which must not be over. Call inside a transaction."""
        if round.is_over or round.position == 1 or round.position < len(self._stored()):
            raise UsageError("Only the last of several rounds can be removed, before its deadline.")
        run = self._database.run
        run("DELETE FROM rounds WHERE position = ?", round.position)
        for table in ("extensions", "rulings"):
            run(f"DELETE FROM {table} WHERE round = ?", round.position)

    def would_thaw(self, round: Round, deadline: float | None) -> bool:
        """Return whether this deadline would set a frozen ladder moving again."""
        is_frozen = round.freeze > 0 and (round.state == "frozen" or round.is_over)
        return is_frozen and (deadline or math.inf) - round.freeze > time.time()

    def check_move(self, round: Round, deadline: float | None) -> None:
        """Raise UsageError unless a round's deadline may move to this time."""
        if round.state == "published":
            raise UsageError(f"The results of {round.name} are published, so its deadline stays.")
        if round.revealed:
            raise UsageError(f"The seed of {round.name} has been revealed, so its deadline stays.")
        self._check_order(self._stored(), round.position, deadline)

    def move(self, round: Round, deadline: float | None, *, keep_frozen: bool = False) -> None:
        """Move a round's deadline, or raise UsageError. Call inside a transaction."""
        self.check_move(round, deadline)
        now = time.time()
        cutoff = deadline and max(deadline, min(round.cutoff or now, now))
        stays = keep_frozen and self.would_thaw(round, deadline)
        frozen_from = round.frozen_from if stays else deadline and deadline - round.freeze
        self.update(round, deadline=deadline, cutoff=cutoff, frozen_from=frozen_from)
        if (deadline or math.inf) > now:
            self.drop_held_final(round)
        self._follow_the_clock(back_from=round.position)

    def drop_held_final(self, round: Round) -> None:
        """Forget what was played for an unpublished round, so that its final is due again."""
        query = "DELETE FROM editions WHERE round = ? AND published IS NULL"
        self._database.run(query, round.position)
        self.update(round, basis="", no_final="")

    def _check_order(self, rounds: Timetable, position: int, deadline: float | None) -> None:
        """Raise UsageError unless the round at `position` would end between its neighbours."""
        for other in rounds:
            is_earlier = other.position < position
            first, second = (other.deadline, deadline) if is_earlier else (deadline, other.deadline)
            if other.position != position and (first or math.inf) >= (second or math.inf):
                ends = f"ends on {self.written(other.deadline)}" if other.deadline else "has none"
                raise UsageError(
                    f"This round must end {'after' if is_earlier else 'before'} the deadline of "
                    f"{other.name}, which {ends}. Choose another time, or change that one first."
                )

    def extensions(self, round: Round) -> dict[int, float]:
        """Return the later deadlines that single accounts have in a round, by account id."""
        query = "SELECT account, until FROM extensions WHERE round = ? AND until > ?"
        return dict(self._database.run(query, round.position, round.cutoff))

    def extend(self, round: Round, account: Account, until: float) -> None:
        query = "INSERT OR REPLACE INTO extensions VALUES (?, ?, ?)"
        self._database.run(query, round.position, account.id, until)

    def cutoff(self, round: Round, account: Account) -> float:
        """Return until when an account's uploads count for a round."""
        return self.extensions(round).get(account.id, round.cutoff or math.inf)

    def next_change(self) -> float:
        """Return the next time at which the clock changes anything, or infinity."""
        times = [at for r in self._stored() for at in (r.frozen_from, r.deadline) if at]
        times += (until for (until,) in self._database.run("SELECT until FROM extensions"))
        return min((at for at in times if at > time.time()), default=math.inf)


def _by_the_clock(rounds: list[Round], back_from: float = math.inf) -> Iterator[Round]:
    """Yield the rounds in the states that they have reached by now.

    A round goes back to an earlier state only from the position `back_from` on, so that setting
    the machine's clock back reopens nothing.
    """
    now, may_open = time.time(), True
    for round in rounds:
        state: State = "open" if may_open else "upcoming"
        if may_open and now >= (round.frozen_from or math.inf):
            state = "closed" if now >= (round.deadline or math.inf) else "frozen"
        goes_back = round.position >= back_from and state != "closed" and not round.edition
        if goes_back or _ORDER.index(state) > _ORDER.index(round.state):
            round = round._replace(state=state)
        may_open = round.is_over
        yield round
