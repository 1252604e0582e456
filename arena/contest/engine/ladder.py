"""The live ladder: a league that is played a few seconds at a time while its entrants change.

No bot can hold it up for long. A step begins no unit after a few seconds, a unit is given up if one
bot takes more than that over it, and even a single deal is abandoned if a newcomer is waiting.
"""

import dataclasses
import time
from collections.abc import Callable, Sequence
from itertools import islice

from msgspec.structs import replace

from arena.classroom.hints import find_hints
from arena.contest.board import Board, read_board, write_board
from arena.contest.engine.division import LadderDivision
from arena.contest.engine.entries import name_clash
from arena.contest.engine.field import LadderField
from arena.contest.engine.gains import VersionComparison, comparisons_due, measure, rating_of
from arena.contest.engine.seating import Seating
from arena.contest.engine.workers import Abandoned, LadderWorkers, Patience
from arena.contest.hints import ASKED_SETTING, Hints, read_hints, write_hints
from arena.contest.served import Contest
from arena.formats.ladder import Urgency
from arena.league.loop import play
from arena.reports import summarise
from arena.store.archive import Extent, open_archive
from arena.store.writer import Writer

_MOST_SECONDS = 4.0
_SECONDS_BEFORE_ABANDONING = 6.0
_PLAY_FOR_EACH_SECOND_OF_RATING = 4
_MOST_COMPARED_AT_ONCE = 10


class LiveLadder:
    """Plays the contestants' active versions against each other, and writes the ladder's board."""

    def __init__(self, contest: Contest, store: Writer, say: Callable[[str], None]) -> None:
        self._contest, self._store = contest, store
        self.workers = LadderWorkers(contest.setup, say)
        self._field = LadderField(contest.setup, store, self.workers)
        accounts = contest.records.accounts
        for name in filter(accounts.named, self._field.own.without(accounts.adopted()).names):
            raise name_clash(contest.league, name)  # a bot was added since the server started
        self.seating = Seating(contest, store, self._field, self.workers.cores, say)
        earlier = read_board(contest.setup.ladder_board)
        self._history, self._accounts = (earlier.history, earlier.accounts) if earlier else ({}, {})
        self._comparisons: list[VersionComparison] = []
        self._unpublished = True
        self._next_board = 0.0

    def work(self) -> bool:
        """Play for a few seconds, and write a board if one is due. Return False if nothing is left.

        While the ladder is frozen, this only tries new versions, so that exclusions are still told.
        """
        situation = self._situation()
        changed = Patience(_SECONDS_BEFORE_ABANDONING, lambda: self._situation() != situation)
        self.workers.patience = changed
        try:
            if self.seating.update():
                self._begin_again()
            self._look_for_copying()
            if self._contest.records.rounds.now().ladder_is_live:
                return self._play()
            return self._field.qualify_a_slow_one(self.seating.untried)
        except Abandoned:
            self.workers.rest()
            return True

    def rest(self) -> None:
        """End the workers, and delete the unpacked code of the versions that do not play."""
        self.workers.rest()
        self._comparisons.clear()
        if self.seating.divisions:
            self.seating.tidy()

    def _situation(self) -> object:
        """Return a value that changes when a version arrives or leaves, or a final falls due."""
        records = self._contest.records
        rounds, active = records.rounds.now(), records.uploads.active()
        finals = [due.basis for due in map(records.editions.due, rounds) if due]
        return rounds.ladder_is_live, finals, {name: each.key for name, each in active.items()}

    def _begin_again(self) -> None:
        """Forget the work that was for the versions seated before, and follow changes of name."""
        self._comparisons.clear()
        self._unpublished, self._next_board = True, 0.0
        names = {each.id: each.name for each in self._contest.records.accounts.contestants()}
        renamed = {old: names.get(id) for old, id in self._accounts.items()}
        kept = ((renamed.get(bot, bot), past) for bot, past in self._history.items())
        self._history = {bot: past for bot, past in kept if bot}
        self._accounts = {name: id for id, name in names.items()}

    def _play(self) -> bool:
        ladders = list(self.seating.divisions.values())
        for ladder in ladders:
            ladder.share.forgive_a_turn()
        if played := self._step(ladders, Urgency.NEWCOMERS):
            self._next_board, busy = 0.0, True
        elif self._field.qualify_a_slow_one(self.seating.untried):
            return True
        else:
            played = self._step(ladders, Urgency.FAIR)
            busy = self._compare(Urgency.FAIR) or played
            played = played or (not busy and self._step(ladders, Urgency.SPARE))
            busy = busy or played or self._compare(Urgency.SPARE)
        if self.seating.record_strike_outs():
            return True
        compared = [each for each in self._comparisons if each.is_played]
        self._unpublished |= played or bool(compared)
        if self._unpublished and (time.monotonic() > self._next_board or not busy):
            self._publish(compared)
            return True
        return busy

    def _step(self, ladders: Sequence[LadderDivision], urgency: Urgency) -> bool:
        """Play a step in each division that has matches of this urgency. Return whether any had."""
        due = {each.division.name: each for each in ladders if each.has_step(urgency)}
        if not due:
            return False
        executor, schedules = self.workers.executor, [each.schedule for each in due.values()]
        size = dataclasses.replace(executor.unit_size, allowance=_MOST_SECONDS)
        for *_, played in play(schedules, executor, size, seconds=_MOST_SECONDS):
            if played:
                due[played.table].note(played, _MOST_SECONDS)
                if due[played.table] is self.seating.divisions[played.table]:
                    self.seating.logs.add(played.output)
        return True

    def _compare(self, urgency: Urgency) -> bool:
        """Play a step that a bot's earlier version needs, to be compared with the active one."""
        if not self._comparisons:
            for ladder in self.seating.divisions.values():
                due = comparisons_due(ladder, self._field, self.seating.previous, self._history)
                self._comparisons += islice(due, _MOST_COMPARED_AT_ONCE)
        return any(self._step([each.catching_up], urgency) for each in self._comparisons)

    def _look_for_copying(self) -> None:
        """Look for hints of copying, if the organiser has asked since the last search.

        This publishes no results, so it is safe during a freeze.
        """
        setup, seating = self._contest.setup, self.seating
        asked = self._contest.records.database.setting(ASKED_SETTING)
        if asked and asked != read_hints(setup).answers and not seating.untried:
            run, executor = seating.manifest, self.workers.executor
            found = find_hints(setup.league, setup.ladder, run, executor, seating.tried)
            self.workers.rest()  # so that no bot carries what it saw in the samples into a match
            write_hints(setup, Hints(asked, found))

    def _publish(self, compared: list[VersionComparison]) -> None:
        """Rate the ladder's bots, and write the board unless the ladder has frozen meanwhile."""
        began, ladders, setup = time.monotonic(), self.seating.divisions, self._contest.setup
        for name, ladder in ladders.items():
            if own := [each for each in compared if each.catching_up.division.name == name]:
                measure(self._store, ladder, own)
        self._comparisons = [each for each in self._comparisons if not each.is_played]
        settled = not (self.seating.untried or any(each.unsettled() for each in ladders.values()))
        run = replace(self.seating.manifest, finished=settled, secret=True)
        lineups = {name: ladder.lineups for name, ladder in ladders.items()}
        with open_archive(setup.ladder, extent=Extent(run, lineups)) as archive:
            summary = summarise(archive)
        for division in summary.divisions:
            for line in division.rated:
                rating = rating_of(self._history, line.bot, division.name, line.version)
                rating.elo, rating.low, rating.high = line.elo, line.low, line.high
                rating.matches = line.matches
        wanted = sum(sum(x.format.wanted.values()) * x.division.players for x in ladders.values())
        progress = summary.matches / wanted if wanted else 1.0
        past = progress, self._history, self._accounts
        if self._contest.records.rounds.now().ladder_is_live:
            write_board(
                setup.ladder_board, Board("ladder", time.time(), summary, run, lineups, *past)
            )
            self._unpublished = False
        now = time.monotonic()
        self._next_board = now + _PLAY_FOR_EACH_SECOND_OF_RATING * (now - began)
