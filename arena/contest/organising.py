"""What the organiser can do to a contest. Each act is one transaction, with its line in the log.

An act that is a mistake raises UsageError, and changes nothing. An act that changes a published
round's entries leads to a new edition, whose public note ends with the organiser's `note`.
"""

import time
from typing import IO

from arena.classroom.roster import Student
from arena.config.league import MOST_ROUNDS
from arena.contest.records.accounts import Account, usable_name
from arena.contest.records.rounds import Round
from arena.contest.records.uploads import Upload
from arena.contest.served import Contest, NotAllowed
from arena.errors import UsageError
from arena.files.names import LONGEST_NAME


class Organiser:
    """The organiser's acts on one contest."""

    def __init__(self, contest: Contest) -> None:
        self._contest, self._records = contest, contest.records
        self._rounds, self._accounts = contest.records.rounds, contest.records.accounts

    def _fresh(self, round: Round) -> Round:
        """Read a round again, inside a transaction, since the engine may have just published it."""
        return self._rounds.now()[round.position - 1]

    # Rounds

    def add_round(self, typed: str, deadline: float, freeze: float) -> None:
        name = " ".join(typed.split())
        if not (0 < len(name) <= LONGEST_NAME and name.isprintable()):
            raise UsageError(f"A round needs a name, of up to {LONGEST_NAME} visible characters.")
        with self._contest.changing(
            f"Added the round {name}, to {self._rounds.written(deadline)}."
        ):
            if self._rounds.add(name, deadline, freeze).position > MOST_ROUNDS:
                raise UsageError(f"A contest can have at most {MOST_ROUNDS} rounds.")

    def remove_round(self, round: Round) -> None:
        if round.position <= len(self._contest.league.contest.rounds):
            raise UsageError(f"The config lists {round.name}. Take it out there, and restart.")
        with self._contest.changing(f"Removed the round {round.name}."):
            self._rounds.remove(self._fresh(round))

    def move_deadline(self, round: Round, deadline: float, *, keep_frozen: bool = False) -> None:
        moved = f"Moved the deadline of {round.name} to {self._rounds.written(deadline)}."
        with self._contest.changing(moved):
            self._rounds.move(self._fresh(round), deadline, keep_frozen=keep_frozen)

    def hold(self, round: Round, held: bool) -> None:
        """Hold a round's results back from the public, or let them be published."""
        did = "Held back" if held else "Released"
        with self._contest.changing(f"{did} the results of {round.name}."):
            if held and self._fresh(round).edition:
                raise NotAllowed(f"The results of {round.name} are public already.")
            self._rounds.update(round, hold=held)

    def reveal(self, round: Round) -> None:
        """Record that a round's seed is public. No code that arrives later can play in it."""
        with self._contest.changing():
            round = self._fresh(round)
            last = max(self._rounds.extensions(round).values(), default=0)
            if not round.is_over or last > time.time():
                raise NotAllowed(
                    f"Bots can still be handed in for {round.name}, so its seed stays secret. "
                    "Wait for its deadline and any extensions, or choose another with --round."
                )
            if not round.revealed:
                self._rounds.update(round, revealed=time.time())
                self._records.database.note(f"Revealed the seed of {round.name}.")

    # One entry

    def disqualify(
        self, account: Account, reason: str | None, round: Round, note: str = ""
    ) -> None:
        """Disqualify an account from a round on, or with a `reason` of None reinstate it."""
        did = f"{'Reinstated' if reason is None else 'Disqualified'} {account.name}"
        since = f", from {round.name} on" * (len(self._rounds.now()) > 1)
        with self._contest.changing(f"{did}{since}. {reason or ''}".strip()):
            if round.state == "upcoming":
                raise UsageError(f"{round.name} has not begun. Choose a round that has.")
            self._accounts.disqualify(account, reason, round.position)
            for each in self._rounds.now()[round.position - 1 :]:
                self._note(each, note)

    def extend(self, account: Account, round: Round, until: float, note: str = "") -> None:
        """Give one account a later deadline in a round. A time of now ends its extension."""
        did = (
            f"Set the deadline of {account.name} in {round.name} to {self._rounds.written(until)}."
        )
        with self._contest.changing(did):
            self._check_blind(round := self._fresh(round))
            if until <= time.time():
                if self._rounds.extensions(round).get(account.id, 0) < until:
                    raise NotAllowed(f"{account.name} has no extension running in {round.name}.")
            elif round.deadline is None or until <= round.deadline:
                raise UsageError(f"An extension must end after the deadline of {round.name}.")
            self._rounds.extend(round, account, until)
            self._note(round, note)

    def hand_in(
        self, account: Account, round: Round, filename: str, file: IO[bytes], note: str = ""
    ) -> None:
        """Upload a version for an account, which counts for a round as if it had been in time."""
        with self._contest.changing(f"Handed in a version for {account.name}, in {round.name}."):
            self._check_blind(round := self._fresh(round))
            if account.disqualified is not None:
                raise NotAllowed(f"{account.name} is disqualified. Reinstate the entry first.")
            chosen = min(time.time(), self._rounds.cutoff(round, account))
            self._records.uploads.add(account, filename, file, chosen, None)
            self._note(round, note)

    def check_again(self, upload: Upload) -> None:
        """Put a rejected upload, or one that the server failed to check, back in the queue."""
        if upload.status not in ("failed", "rejected"):
            raise NotAllowed(
                "Only a version that was rejected, or whose check failed, can be checked again."
            )
        with self._contest.changing(f"Had version {upload.number} of {upload.name} checked again."):
            self._records.uploads.mark(upload, "queued", None)

    def _check_blind(self, round: Round) -> None:
        if round.revealed:
            raise NotAllowed(
                f"The seed of {round.name} has been revealed, so new code could know its dice. "
                "Add a round for it instead."
            )

    def _note(self, round: Round, note: str) -> None:
        if note and round.edition and note not in round.note:
            self._rounds.update(round, note=f"{round.note} {note}".strip())

    # The register

    def tie(self, account: Account, student: Student, *, tied: bool = True) -> None:
        """Record that a student is behind an account and no other, or is not behind it."""
        people, word = self._contest.people, "Tied" if tied else "Untied"
        did = f"{word} {account.name} {'to' if tied else 'from'} {student.name} on the roster."
        with self._contest.changing(did):
            register = people.register()
            for name in filter(None, {account.name, register.entry_of.get(student)}):
                members = [each for each in register.members.get(name, ()) if each != student]
                members += [student] * (tied and name == account.name)
                if (tied or name == account.name) and (owner := self._accounts.named(name)):
                    people.record(owner, members)

    def rename(self, account: Account, typed: str) -> None:
        """Give an account another name. Published results keep the name that they have."""
        name, people = usable_name(typed, self._contest.own_bots), self._contest.people
        with self._contest.changing(f"Renamed {account.name} to {name}."):
            if (other := self._accounts.named(name)) and other.id != account.id:
                raise UsageError(f"{other.name} is taken. Choose another name.")
            register = people.register()
            if members := register.members.get(account.name):  # perhaps only by its name
                people.record(account, members)
            self._accounts.rename(account, name)

    def remove(self, account: Account) -> None:
        """Delete an account and its uploads for good, unless it is in published results."""
        with self._contest.changing(f"Removed the account {account.name}."):
            for round in self._rounds.now():
                if any(
                    e.published and account.id in e.entries
                    for e in self._records.editions.of(round)
                ):
                    raise NotAllowed(
                        f"{account.name} is in the published results of {round.name}, so the "
                        "account stays. Disqualify it instead."
                    )
            self._accounts.remove(account)
            self._records.uploads.forget(account)
        self._records.uploads.discard_files(account)
