"""Showing a bot each position that its seat faced, and comparing its moves with those stored."""

import bdb
import textwrap
import time
import traceback
from collections.abc import Callable, Iterable
from itertools import chain
from pathlib import Path

from arena.games import Action, IllegalMove, State
from arena.games.values import Faulted
from arena.hosting.watch import HostLost
from arena.kit import local
from arena.kit.replay.players import DebuggedBot, open_player
from arena.kit.replay.seats import Seats
from arena.kit.shell import show
from arena.match import Limits, Match
from arena.plugins import bot as bot_module
from arena.plugins import driver
from arena.plugins.moves import NotAMove
from arena.reports.steps import outcome, seat_names, steps_of
from arena.reports.wording import FAULT_KINDS
from arena.store.match import StoredMatch
from arena.text import counted

_MARGIN = " " * 8
_OUR_FILES = {
    Path(file) for file in (__file__, local.__file__, driver.__file__, bot_module.__file__)
}


def debug(
    seats: Seats,
    match: StoredMatch,
    bot: str,
    seat: int,
    limits: Limits,
    say: Callable[[str], None],
) -> None:
    """Run `bot` on each position that `seat` faced in a stored match, and print what differs.

    `say` is given remarks, such as which version of the bot's code is running.
    """
    code, played = seats.code_of(bot), seats.entrant(seat)
    stand_in = code.plugin.kind == "house" and code.plugin != played.plugin
    params = {} if stand_in else (seats.named(bot) or played).params
    unchanged = seats.same_code(played.plugin, code.plugin) and params == played.params
    say(f"Seat {seat} ({played.name}) is played by {code.description}.")
    say(
        f"That is {'the' if unchanged else 'not the'} code that played the match."
        + (f" Its params are {params}." if params else "")
    )
    steps = match.replay()
    first = next(steps)
    with open_player(code, params, first[0], seat, limits, say) as player:
        session = _Session(match, seat, player, limits)
        try:
            session.run(chain([first], steps))
        except bdb.BdbQuit:
            say("You left the debugger.")
            return
    show(f"\n{session.summary()}")
    if session.departures and unchanged:
        show(
            "The code has not changed, so its play depends on something outside the match: the "
            "clock, an unseeded generator, another match, or the order of a set. A league sets "
            "PYTHONHASHSEED=0. `arena check` looks for these."
        )


class _Stopped(Exception):
    """Raised when the bot being debugged can play no further. The message ends the summary."""


class _Session:
    """One run of a bot through a stored match, which prints events and the moves that differ."""

    def __init__(self, match: StoredMatch, seat: int, player: DebuggedBot, limits: Limits) -> None:
        self._match, self._seat, self._player, self._limits = match, seat, player, limits
        self._names, self._steps = seat_names(match), steps_of(match)
        self._fault = next((fault for fault in match.faults if fault.seat == seat), None)
        self._faulted_at_finish = {fault.seat for fault in match.faults if not fault.view}
        """The seats that faulted only after the last move, on being told the result."""
        self._shown = self._asked = 0
        self._ending = ""
        self.departures: list[int] = []
        """The numbers of the moves where the bot's choice now differs from the stored move."""

    def run(self, steps: Iterable[tuple[Match, Action | None]]) -> None:
        """Step through the stored match, and ask the bot for a move at each of its turns.

        The stored move is always the one applied, so that every later position is still reached.
        """
        match, fault = self._match, self._fault
        show(f"Match {match.id} in {match.division.name}")
        try:
            for made, (position, stored) in enumerate(steps):
                self._show_news(state := position.state)
                if fault and fault.at == made and self._seat not in self._faulted_at_finish:
                    self._note(f"In the league it forfeited here. {fault.detail}")
                    move = self._ask(state, made + 1)
                    self._note(f"Now it plays {move!r}.")
                    break
                if stored is None:
                    self._finish()
                elif state.to_move == self._seat:
                    self._compare(state, stored, self._ask(state, made + 1), made + 1)
        except _Stopped as stop:
            self._ending = str(stop)
        else:
            if fault:
                self._ending = f"The stored {FAULT_KINDS[fault.kind][0]} did not happen again."

    def summary(self) -> str:
        """Return a sentence or two on how the bot's play compared with the stored match."""
        name, moves = self._names[self._seat], counted(self._asked, "move")
        if self.departures:
            said = (
                f"{name} departs from the stored match at move {self.departures[0]}, "
                f"and in {len(self.departures)} of its {moves} in all."
            )
        else:
            said = f"{name} made {moves} exactly as stored." if self._asked else ""
        return f"{said} {self._ending}".strip()

    def _show_news(self, state: State) -> None:
        """Print the events not yet shown, up to the point at which the bot was asked to move."""
        unknown = self._faulted_at_finish | {self._seat}
        events = [e for e in state.events if not (isinstance(e, Faulted) and e.seat in unknown)]
        for step in self._steps[self._shown : len(events)]:
            show(f"{step.move or '':>4}  {step.text}")
        self._shown = len(events)

    def _ask(self, state: State, number: int) -> Action:
        """Return the bot's move. If the bot faults, show the position and raise _Stopped."""
        began = time.thread_time()
        try:
            move = self._match.game.actions[self._player.act()]
        except BaseException as error:
            self._note(self._position(state))
            raise self._stopped(error, f"at move {number}") from None
        try:
            state.copy().apply(move)
        except IllegalMove as rule:
            self._note(self._position(state))
            raise _Stopped(f"It forfeits at move {number}. It played {move!r}. {rule}") from None
        if (used := time.thread_time() - began) > self._limits.move_seconds:
            self._note(f"That took {used:.2f} s, and the limit is {self._limits.move_seconds:g} s.")
        return move

    def _compare(self, state: State, stored: Action, move: Action, number: int) -> None:
        self._asked += 1
        if move != stored and _effect(state, move) != _effect(state, stored):
            self.departures.append(number)
            self._note(
                f"Move {number} departs: it now plays {move!r}, and the stored move is {stored!r}."
                f"\n{self._position(state)}"
            )

    def _finish(self) -> None:
        try:
            self._player.finish()
        except BaseException as error:
            raise self._stopped(error, "on being told the result") from None
        show(f"\n{outcome(self._match)}")

    def _position(self, state: State) -> str:
        return self._match.game.describe_view(state.view(), self._names)

    def _stopped(self, error: BaseException, when: str) -> BaseException:
        """Return the exception to raise for a bot's error, after printing any useful traceback."""
        if isinstance(error, bdb.BdbQuit):
            return error
        if isinstance(error, NotAMove | HostLost):
            return _Stopped(f"It forfeits {when}. {error}")
        show(_traceback(error))
        if isinstance(error, KeyboardInterrupt):  # the traceback shows where a stuck bot was
            return error
        return _Stopped(f"It raised {type(error).__name__} {when}.")

    def _note(self, text: str) -> None:
        show(textwrap.indent(text, _MARGIN))


def _effect(state: State, move: Action) -> object:
    """Return what a move leads to, so that two ways of writing the same move compare equal."""
    after = state.copy()
    after.apply(move)
    return after.events, after.places or after.view()


def _traceback(error: BaseException) -> str:
    """Format an error's traceback, starting from the first frame of the bot's own code."""
    frames = error.__traceback__
    while frames and frames.tb_next:
        if Path(frames.tb_frame.f_code.co_filename) not in _OUR_FILES:
            break
        frames = frames.tb_next
    return "".join(traceback.format_exception(type(error), error, frames)).rstrip()
