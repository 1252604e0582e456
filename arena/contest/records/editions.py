"""The editions of each round's results, and working out when a new one is due.

Nothing asks for a final to be played. One is due whenever a closed round's entries differ from
those of its latest edition, so a correction survives any crash, and one that is undone in time
leaves no trace. A published edition's row is never changed.
"""

import itertools
import math
import time
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import msgspec

from arena.contest.records.accounts import Accounts
from arena.contest.records.database import Database
from arena.contest.records.rounds import Round, Rounds
from arena.contest.records.uploads import Upload, Uploads, by_preference
from arena.match.seeds import hashed
from arena.store.records import to_json

CONFIG_SETTING = "config"
"""The setting that holds the text of the config that the site was last started with."""
Entries = Mapping[int, tuple[str, int]]
"""The (name, version number) with which each account plays, by its id.

The number is 0 if the server could not unpack that version.
"""


class Edition(NamedTuple):
    """One whole set of a round's results."""

    round: int
    number: int
    made: float
    published: float | None
    """When it became public, or None while it is held back."""
    note: str
    """What has changed since the edition before, for everyone to read."""
    entries: Entries


class DueFinal(NamedTuple):
    """A final that is ready to be played, as a round's first edition or as a correction."""

    round: Round
    previous: Edition | None
    uploads: list[Upload]
    """The versions that play, under the names that they play with."""
    note: str
    basis: str
    """A hash of all this. If it changes during play, the final must start again."""

    @property
    def number(self) -> int:
        return self.previous.number + 1 if self.previous else 1


class Editions:
    """The database's editions, and the steps from a closed round to a published one."""

    def __init__(
        self, database: Database, accounts: Accounts, uploads: Uploads, rounds: Rounds
    ) -> None:
        self._database, self._accounts = database, accounts
        self._uploads, self._rounds = uploads, rounds
        self._known: dict[int, tuple[object, DueFinal | None]] = {}

    def of(self, round: Round) -> list[Edition]:
        """Return a round's editions, oldest first. Only a held round has an unpublished one."""
        query = "SELECT * FROM editions WHERE round = ? ORDER BY number"
        return [
            Edition._make((*row, msgspec.json.decode(entries, type=Entries)))
            for *row, entries in self._database.run(query, round.position)
        ]

    def latest(self, round: Round) -> Edition | None:
        return next(reversed(self.of(round)), None)

    def handed_in(self, round: Round) -> Iterator[list[Upload]]:
        """Yield each account's uploads that count for a round, its latest choice first.

        Code that arrived after the round's seed was revealed never counts.
        """
        later, cutoff = self._rounds.extensions(round), round.cutoff or math.inf
        for uploads in self._uploads.by_name(disqualified_too=True).values():
            blind = (each for each in uploads if each.received < (round.revealed or math.inf))
            if counting := by_preference(blind, later.get(uploads[0].account, cutoff)):
                yield counting

    def field(self, round: Round) -> tuple[dict[int, Upload], set[int]]:
        """Return the version with which each account plays in a round, and the ids to wait for.

        The final waits for an account whose extension is running, or whose choice awaits its check.
        """
        out = {id for id, why in self._accounts.rulings(round.position).items() if why is not None}
        queued = {upload.key for upload in self._uploads.queue()}
        extended = self._rounds.extensions(round)
        chosen, awaited = {}, {id for id, until in extended.items() if until > time.time()} - out
        for uploads in self.handed_in(round):
            best = next((u for u in uploads if u.status == "accepted" or u.key in queued), None)
            if best and best.account not in out:
                chosen[best.account] = best
        return chosen, awaited | {id for id, upload in chosen.items() if upload.key in queued}

    def due(self, round: Round) -> DueFinal | None:
        """Return the final that a round needs played now, or None."""
        # The engine asks about every round several times a second, and this reads every upload.
        running = [until > time.time() for until in self._rounds.extensions(round).values()]
        stamp = self._database.stamp(), round, running
        if (known := self._known.get(round.position)) is None or known[0] != stamp:
            known = self._known[round.position] = stamp, self._due(round)
        return known[1]

    def _due(self, round: Round) -> DueFinal | None:
        if round.state == "published":
            return self._correction(round)
        if round.state != "closed" or round.no_final:
            return None
        chosen, awaited = self.field(round)
        basis = self.basis(round, _entries(chosen))
        return None if awaited else DueFinal(round, None, [*chosen.values()], "", basis)

    def basis(self, round: Round, entries: Entries) -> str:
        """Return a hash of everything that a round's first edition depends on."""
        config = self._database.setting(CONFIG_SETTING)
        return hashed(config, round.seed, sorted(entries.items())).hex()

    def _correction(self, round: Round) -> DueFinal | None:
        """Return the new edition that a published round needs, or None if its latest stands."""
        previous, (chosen, awaited) = self.of(round)[-1], self.field(round)
        before = {id: number for id, (_, number) in previous.entries.items()}
        # An account that is awaited stays as it was, so that it holds up no other correction.
        numbers = {id: upload.number for id, upload in chosen.items() if id not in awaited}
        numbers |= {id: before[id] for id in awaited & before.keys()}
        if numbers == before:
            return None
        # The dice depend on the names, so an entry keeps the name that it was published under.
        names = {id: name for id, (name, _) in previous.entries.items()}
        uploads = []
        for each in itertools.chain(*self._uploads.by_name(disqualified_too=True).values()):
            if numbers.get(each.account) == each.number:
                options = (each.name + f" ({n})" * (n > 1) for n in itertools.count(1))
                names.setdefault(each.account, next(n for n in options if n not in names.values()))
                uploads.append(each._replace(name=names[each.account]))
        changes = [f"{names[id]} was disqualified." for id in before if id not in numbers]
        changes += (
            self._why(round, u, before) for u in uploads if before.get(u.account) != u.number
        )
        note = " ".join([*changes, round.note]).strip()
        basis = hashed(previous.number, sorted(numbers.items()), note).hex()
        return DueFinal(round, previous, uploads, note, basis)

    def _why(self, round: Round, upload: Upload, before: Mapping[int, int]) -> str:
        """Say in public why a version plays in a new edition, when it did not in the last."""
        plays = f"{upload.name} now plays version {upload.number}"
        if upload.account not in before and upload.account in self._accounts.rulings(
            round.position
        ):
            return f"{upload.name} was reinstated."
        if upload.received > (round.cutoff or math.inf):
            return f"{plays}, which the organiser accepted after the deadline."
        return f"{plays}, which was left out before."

    def is_still_due(self, final: DueFinal) -> bool:
        now = self.due(self._rounds.now()[final.round.position - 1])
        return now is not None and now.basis == final.basis

    def record(self, final: DueFinal, made: float, entries: Entries) -> None:
        """Record a whole edition, and publish it unless it is a first one that is held back.

        Call inside a transaction, in which `is_still_due` holds.
        """
        round = self._rounds.now()[final.round.position - 1]
        row = round.position, final.number, made, final.note, to_json(entries)
        self._database.run("INSERT INTO editions VALUES (?, ?, ?, NULL, ?, ?)", *row)
        self._rounds.update(round, basis=final.basis, note="")
        if round.hold and not final.previous:
            self._rounds.enter(round, "held")
        else:
            self._publish(round)
        if final.previous:
            self._database.note(f"Published edition {final.number} of {round.name}. {final.note}")

    def record_no_final(self, final: DueFinal, why: str) -> None:
        """Record that a round has nothing to play. It stays closed, and its deadline can move."""
        with self._database.transaction():
            if self.is_still_due(final):
                self._rounds.update(final.round, basis=final.basis, no_final=why)
                self._database.note(f"Nothing is played for {final.round.name}. {why}")

    def settle(self) -> None:
        """Drop each held final that is out of date, and publish those that need not be held."""
        with self._database.transaction():
            for round in self._rounds.now():
                if round.state != "held" and not round.no_final and not round.note:
                    continue
                chosen, awaited = self.field(round)
                if round.state == "published":
                    if not awaited and not self._correction(round):
                        self._rounds.update(round, note="")  # its correction came to nothing
                elif awaited or round.basis != self.basis(round, _entries(chosen)):
                    self._rounds.drop_held_final(round)
                    self._rounds.enter(round, "closed")
                elif round.state == "held" and not round.hold:
                    self._publish(round)

    def _publish(self, round: Round) -> None:
        query = "UPDATE editions SET published = ? WHERE round = ? AND published IS NULL"
        self._database.run(query, time.time(), round.position)
        self._rounds.enter(round, "published")


def _entries(chosen: Mapping[int, Upload]) -> Entries:
    return {id: (upload.name, upload.number) for id, upload in chosen.items()}
