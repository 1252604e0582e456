"""The referee, which plays a batch of matches by asking the bots' processes (hosts) for moves.

Normally the matches advance side by side. Each match waits in the queue of the host whose bot is to
move, and each host is asked for all its waiting moves in one message.

When a host is lost (it crashes or breaks a limit), its matches wait until the others have finished.
They then go on one at a time, in schedule order, on a new host. That finds the match at fault, and
bounds what a bot that keeps failing can cost.
"""

from collections.abc import Hashable, Sequence

from arena.games import Game, IllegalMove, Rules
from arena.hosting.handle import Host
from arena.hosting.missing import MissingRuntime
from arena.hosting.pool import Conditions, HostPool
from arena.hosting.protocols import HostingFailure
from arena.hosting.watch import HostLost
from arena.hosting.wire import ASK_AGAIN, Answer, Forfeit
from arena.match import Fault, FaultKind, Strikes
from arena.match.faults import STRIKE_KINDS
from arena.match.limits import out_of_time
from arena.plugins.entrant import Entrant
from arena.runner.seating import HostedMatch, HostedSeat, HostQueue, connected_queues, waves
from arena.runner.second_try import (
    catch_up,
    reduce_matches_at_once,
    retry_doubtful_forfeits,
    try_again,
)

Faults = Sequence[tuple[str, Fault]]
"""(bot name, fault) pairs."""
_NO_MOVE = Forfeit("illegal", "It gave no move.")


class Referee:
    """Plays one batch of matches, asking the bots for moves and enforcing the rules and limits.

    Get each bot's queue from `queue`, create each match with `seat`, and then call `play` once. The
    next batch needs a new referee.
    """

    def __init__(self, pool: HostPool, game: Game, rules: Rules, conditions: Conditions) -> None:
        self._pool, self._game, self._rules, self._conditions = pool, game, rules, conditions
        self._limits = conditions.limits
        self._queues: dict[Hashable, HostQueue] = {}

    def queue(self, entrant: Entrant, place: Hashable, group: Hashable = None) -> HostQueue:
        """Return the queue of matches waiting for one of a bot's processes, creating it if needed.

        A bot has a process for each `place` (such as a seat) and `group`. A bot that is to
        meet the same dice again in the same place must be given another `group`.
        """
        key = entrant.name, place, group
        if key not in self._queues:
            sharing = self._pool.sharing(entrant, self._game.name)
            self._queues[key] = HostQueue(entrant, (place, group), sharing)
        return self._queues[key]

    def seat(self, key: bytes, queues: Sequence[HostQueue]) -> HostedMatch:
        """Create a match with dice seeded by `key`, and give each seat a bot process's queue."""
        match = HostedMatch(self._game, self._rules, len(queues), key)
        match.seats = [HostedSeat(match, number, queue) for number, queue in enumerate(queues)]
        return match

    def play(
        self,
        deals: Sequence[Sequence[HostedMatch]],
        most_strikes: int,
        earlier: Sequence[Faults] = (),
    ) -> list[bool]:
        """Play matches in place, and return for each deal (same-dice group) whether it was played.

        A deal is not played if one of its bots had more than `most_strikes` serious faults in the
        deals before it. `earlier` holds each deal's faults from its matches that are already over,
        which count too.
        """
        matches = [match for deal in deals for match in deal]
        limited = any(queue.sharing.at_once for queue in self._queues.values())
        for wave in waves(matches) if limited else [matches]:
            self._play_side_by_side(wave)
            if any(queue.troubled for queue in self._queues.values()):
                played = self._play_one_by_one(deals, most_strikes, earlier)
                reduce_matches_at_once(wave)
                return played
        return [True] * len(deals)

    def _play_one_by_one(
        self, deals: Sequence[Sequence[HostedMatch]], most_strikes: int, earlier: Sequence[Faults]
    ) -> list[bool]:
        """Finish the matches one at a time, in order, after a bot's process has failed.

        This is the slow path. Return for each deal (the matches that share dice) whether it was
        played. Deals are skipped once one of their bots has more than `most_strikes` serious
        faults.
        """
        strikes = Strikes(most_strikes)
        played = []
        for deal, faults in zip(deals, earlier or [()] * len(deals), strict=True):
            played.append(not strikes.any_out(deal[0].bots()))
            strikes.add(faults if played[-1] else ())
            for match in deal if played[-1] else ():
                self._play_alone(match)
                strikes.add(match.faults_by_bot())
        if not all(played):  # a skipped deal may be played later, so no host may remember it
            for queue in self._queues.values():
                if queue.host:
                    queue.host.stop()
        return played

    def _play_side_by_side(self, matches: Sequence[HostedMatch]) -> None:
        """Advance all the matches together, each until it ends or needs a bot process that failed.

        The bots are told their results last, so that this takes few messages.
        """
        for match in matches:
            self._route(match)
        # Finish one group of hosts before the next, so that its matches stay in the CPU cache.
        for queues in connected_queues(matches):
            while any(queue.to_move for queue in queues):
                for queue in queues:
                    seats, queue.to_move = queue.to_move, []
                    self._ask_together(queue, seats)
            for queue in queues:
                seats, queue.to_finish = queue.to_finish, []
                self._ask_together(queue, seats)

    def _ask_together(self, queue: HostQueue, seats: list[HostedSeat]) -> None:
        """Ask a bot's process for its moves in many matches at once, unless it has failed before.

        Seats whose matches are over are told the result instead. If the process fails now, a seat
        forfeits only when it is surely to blame.
        """
        if seats and not queue.troubled:
            try:
                self._ask(self._host(queue), seats)
            except HostLost as loss:
                self._lose(queue)
                if loss.sure and loss.index is not None:
                    self._blame(seats[loss.index], loss)

    def _play_alone(self, match: HostedMatch) -> None:
        """Play one match to its end by itself, and tell its bots the result."""
        while match.to_move is not None:
            self._ask_alone(match.seats[match.to_move])
        for seat in match.seats:
            while not seat.finished:
                self._ask_alone(seat)
            if seat.doubted and not match.has_forfeited(seat.number):
                seat.queue.sharing.cleared()

    def _ask_alone(self, seat: HostedSeat) -> None:
        """Ask a bot's process about just one match, first replaying the match to it if it is new.

        If the process fails and the match is not surely to blame, the bot gets a second try. It
        forfeits only if that happens again, in a process that has had no other match.
        """
        try:
            host = self._host(seat.queue)
            if seat.losses != seat.queue.losses and (host.ready.finishes or not seat.match.result):
                catch_up(host, seat)
            self._ask(host, [seat])
        except HostLost as loss:
            self._lose(seat.queue)
            if seat.doubted or (loss.sure and loss.index is not None):
                self._blame(seat, loss)
            seat.doubted = True

    def _host(self, queue: HostQueue) -> Host:
        """Return the bot process for this queue, starting it if needed, or raise HostLost."""
        entrant, game = queue.entrant, self._game.name
        try:
            queue.host = queue.host or self._pool.host(entrant, game, self._conditions, queue.place)
        except MissingRuntime as loss:
            raise HostingFailure(f"{entrant.name} cannot play here. {loss.detail}") from None
        except HostLost as loss:  # the bot loaded when it was admitted, so allow a second try
            kind: FaultKind = loss.kind if loss.kind in STRIKE_KINDS else "crash"
            raise HostLost(kind, f"It did not start. {loss.detail}", sure=False) from None
        return queue.host

    def _lose(self, queue: HostQueue) -> None:
        """Record that a bot's process is gone, so that its matches go on singly in a new one."""
        queue.troubled = True
        queue.host = None
        queue.losses += 1

    def _ask(self, host: Host, seats: list[HostedSeat]) -> None:
        """Ask a bot's process for its moves in these seats and play them, or tell it the results.

        The seats must all be due to move, or all be waiting for the result.
        """
        if not seats[0].match.result:
            answer = host.act(seats)
            if answer.forfeits:
                retry_doubtful_forfeits(host, answer, seats[0].queue.sharing)
            self._play_moves(host, seats, answer)
        elif host.ready.finishes:
            answer = host.finish(seats)
            retry_doubtful_forfeits(host, answer, seats[0].queue.sharing)
            for index, (seat, used) in enumerate(zip(seats, answer.seconds, strict=True)):
                seat.seconds += used
                seat.finished = True
                if forfeit := answer.forfeits.get(index):
                    self._forfeit(seat, forfeit.kind, forfeit.detail, forfeit.traceback)
        else:
            for seat in seats:
                self._dismiss(seat)

    def _play_moves(self, host: Host, seats: list[HostedSeat], answer: Answer) -> None:
        """Play each move that a bot sent, or record a forfeit, and requeue each match."""
        actions = self._game.actions
        known = len(actions)
        move_limit, match_limit = self._limits.move_seconds, self._limits.match_seconds
        for seat, code, used in zip(seats, answer.moves, answer.seconds, strict=True):
            match = seat.match
            seat.decisions += 1
            seat.seconds += used
            if used > move_limit or seat.seconds > match_limit:
                self._time_out(host, seat, used)
            elif code < known:
                try:
                    match.play(code)
                except IllegalMove as rule:
                    self._forfeit(seat, "illegal", f"It played {actions[code]!r}. {rule}")
                    continue
                if match.to_move is None:
                    self._route(match)
                else:  # as `_route` would, without the cost of a call
                    following = match.seats[match.to_move]
                    following.queue.to_move.append(following)
            elif code == ASK_AGAIN and answer.listens:  # the bot wants the events first
                seat.decisions -= 1
                self._route(match)
            else:
                forfeit = answer.forfeits.get(seats.index(seat), _NO_MOVE)
                self._forfeit(seat, forfeit.kind, forfeit.detail, forfeit.traceback)

    def _time_out(self, host: Host, seat: HostedSeat, used: float) -> None:
        """Forfeit a bot for exceeding a time limit, or retry if its process had other matches too.

        This catches overruns that the process did not report itself, such as a pause between two
        moves.
        """
        detail = out_of_time(self._limits, used > self._limits.move_seconds)
        if host.shared:
            seat.decisions -= 1
            seat.seconds -= used
            try_again(host, "timeout", detail)
        seat.queue.troubled = True
        self._forfeit(seat, "timeout", detail)

    def _route(self, match: HostedMatch) -> None:
        """Queue a match for the bot to move or, once over, for each bot that wants the result."""
        if match.to_move is not None:
            seat = match.seats[match.to_move]
            seat.queue.to_move.append(seat)
            return
        for seat in match.seats:
            if seat.finished:
                continue
            if seat.queue.host is None or seat.queue.host.ready.finishes:
                seat.queue.to_finish.append(seat)
            else:
                self._dismiss(seat)

    def _dismiss(self, seat: HostedSeat) -> None:
        """Mark a bot as done with a match, which its process may forget without the result."""
        seat.finished = True
        if seat.queue.host:
            seat.queue.host.drop(seat)

    def _forfeit(self, seat: HostedSeat, kind: FaultKind, detail: str, traceback: str = "") -> None:
        """Record a seat's fault and dismiss its bot. An unfinished match goes on without it."""
        in_play = not seat.match.result
        self._dismiss(seat)
        seat.match.forfeit(seat.number, kind, detail, traceback)
        if in_play:
            self._route(seat.match)

    def _blame(self, seat: HostedSeat, loss: HostLost) -> None:
        """Make a bot forfeit the match in which its process crashed or broke a limit."""
        seat.decisions += not seat.match.result
        self._forfeit(seat, loss.kind, loss.detail, loss.traceback)
