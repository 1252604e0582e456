"""The referee: plays a batch of matches side by side, asking each host about all of its at once.

When a host is lost, its matches wait for the rest, and then go on one at a time, in schedule order.
That finds the match at fault, and bounds what a bot that keeps failing can cost.
"""

from collections.abc import Hashable, Sequence

from arena.games import Game, IllegalMove, Rules
from arena.hosting.handle import Host
from arena.hosting.pool import Conditions, HostPool
from arena.hosting.protocols import HostingFailure
from arena.hosting.watch import HostLost, MissingRuntime
from arena.hosting.wire import ASK_AGAIN, Answer, Forfeit
from arena.match import Fault, FaultKind, Strikes
from arena.match.faults import STRIKE_KINDS
from arena.match.limits import out_of_time
from arena.plugins.entrant import Entrant
from arena.runner.seating import HostedMatch, HostedSeat, HostQueue, connected, waves
from arena.runner.second_try import catch_up, give_fewer_at_once, try_again, weigh_forfeits

Faults = Sequence[tuple[str, Fault]]
"""Each after the name of its bot."""
_NO_MOVE = Forfeit("illegal", "It gave no move.")


class Referee:
    """Seat the matches of one batch, and then play them. The next batch needs a new referee."""

    def __init__(self, pool: HostPool, game: Game, rules: Rules, conditions: Conditions) -> None:
        self._pool, self._game, self._rules, self._conditions = pool, game, rules, conditions
        self._limits = conditions.limits
        self._queues: dict[Hashable, HostQueue] = {}

    def queue(self, entrant: Entrant, place: Hashable, group: Hashable = None) -> HostQueue:
        """An entrant's host for a seat or rotation. To meet the same dice, it needs a new group."""
        key = entrant.name, place, group
        if key not in self._queues:
            sharing = self._pool.sharing(entrant, self._game.name)
            self._queues[key] = HostQueue(entrant, (place, group), sharing)
        return self._queues[key]

    def seat(self, key: bytes, queues: Sequence[HostQueue]) -> HostedMatch:
        match = HostedMatch(self._game, self._rules, len(queues), key)
        match.seats = [HostedSeat(match, number, queue) for number, queue in enumerate(queues)]
        return match

    def play(
        self,
        deals: Sequence[Sequence[HostedMatch]],
        most_strikes: int,
        earlier: Sequence[Faults] = (),
    ) -> list[bool]:
        """Says which deals were played. The rest hold an entrant with more than `most_strikes`.

        `earlier` has each deal's faults in rotations that are over.
        """
        matches = [match for deal in deals for match in deal]
        limited = any(queue.sharing.at_once for queue in self._queues.values())
        for wave in waves(matches) if limited else [matches]:
            self._play_side_by_side(wave)
            if any(queue.troubled for queue in self._queues.values()):
                played = self._play_one_by_one(deals, most_strikes, earlier)
                give_fewer_at_once(wave)
                return played
        return [True] * len(deals)

    def _play_one_by_one(
        self, deals: Sequence[Sequence[HostedMatch]], most_strikes: int, earlier: Sequence[Faults]
    ) -> list[bool]:
        strikes = Strikes(most_strikes)
        played = []
        for deal, faults in zip(deals, earlier or [()] * len(deals), strict=True):
            played.append(not strikes.any_out(deal[0].bots()))
            strikes.add(faults if played[-1] else ())
            for match in deal if played[-1] else ():
                self._play_alone(match)
                strikes.add(match.faults_by_bot())
        if not all(played):  # those dice may be dealt again, so no host may remember them
            for queue in self._queues.values():
                if queue.host:
                    queue.host.stop()
        return played

    def _play_side_by_side(self, matches: Sequence[HostedMatch]) -> None:
        """Each to its end, or to a host in trouble. Results are told last, in few messages."""
        for match in matches:
            self._route(match)
        for queues in connected(matches):  # one group at a time, so that it stays in the cache
            while any(queue.to_move for queue in queues):
                for queue in queues:
                    seats, queue.to_move = queue.to_move, []
                    self._ask_together(queue, seats)
            for queue in queues:
                seats, queue.to_finish = queue.to_finish, []
                self._ask_together(queue, seats)

    def _ask_together(self, queue: HostQueue, seats: list[HostedSeat]) -> None:
        if seats and not queue.troubled:
            try:
                self._ask(self._host(queue), seats)
            except HostLost as loss:
                self._lose(queue)
                if loss.sure and loss.index is not None:
                    self._blame(seats[loss.index], loss)

    def _play_alone(self, match: HostedMatch) -> None:
        while match.to_move is not None:
            self._ask_alone(match.seats[match.to_move])
        for seat in match.seats:
            while not seat.finished:
                self._ask_alone(seat)
            if seat.doubted and not match.has_forfeited(seat.number):
                seat.queue.sharing.cleared()

    def _ask_alone(self, seat: HostedSeat) -> None:
        """A doubtful loss counts only if it happens again, on a host that has no other match."""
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
        entrant, game = queue.entrant, self._game.name
        try:
            queue.host = queue.host or self._pool.host(entrant, game, self._conditions, queue.place)
        except MissingRuntime as loss:
            raise HostingFailure(f"{entrant.name} cannot play here. {loss.detail}") from None
        except HostLost as loss:  # it loaded when it was admitted, so give it a second chance
            kind: FaultKind = loss.kind if loss.kind in STRIKE_KINDS else "crash"
            raise HostLost(kind, f"It did not start. {loss.detail}", sure=False) from None
        return queue.host

    def _lose(self, queue: HostQueue) -> None:
        queue.troubled = True
        queue.host = None
        queue.losses += 1

    def _ask(self, host: Host, seats: list[HostedSeat]) -> None:
        """The seats must all be to move, or all be waiting for the result."""
        if not seats[0].match.result:
            answer = host.act(seats)
            if answer.forfeits:
                weigh_forfeits(host, answer, seats[0].queue.sharing)
            self._play_moves(host, seats, answer)
        elif host.ready.finishes:
            answer = host.finish(seats)
            weigh_forfeits(host, answer, seats[0].queue.sharing)
            for index, (seat, used) in enumerate(zip(seats, answer.seconds, strict=True)):
                seat.seconds += used
                seat.finished = True
                if forfeit := answer.forfeits.get(index):
                    self._forfeit(seat, forfeit.kind, forfeit.detail, forfeit.traceback)
        else:
            for seat in seats:
                self._dismiss(seat)

    def _play_moves(self, host: Host, seats: list[HostedSeat], answer: Answer) -> None:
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
            elif code == ASK_AGAIN and answer.listens:
                seat.decisions -= 1
                self._route(match)
            else:
                forfeit = answer.forfeits.get(seats.index(seat), _NO_MOVE)
                self._forfeit(seat, forfeit.kind, forfeit.detail, forfeit.traceback)

    def _time_out(self, host: Host, seat: HostedSeat, used: float) -> None:
        """For time that the host did not report itself, such as a pause between two moves."""
        detail = out_of_time(self._limits, used > self._limits.move_seconds)
        if host.shared:
            seat.decisions -= 1
            seat.seconds -= used
            try_again(host, "timeout", detail)
        seat.queue.troubled = True
        self._forfeit(seat, "timeout", detail)

    def _route(self, match: HostedMatch) -> None:
        """Queue a match for the seat to move, or else for each seat that wants the result."""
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
        seat.finished = True
        if seat.queue.host:
            seat.queue.host.drop(seat)

    def _forfeit(self, seat: HostedSeat, kind: FaultKind, detail: str, traceback: str = "") -> None:
        in_play = not seat.match.result
        self._dismiss(seat)
        seat.match.forfeit(seat.number, kind, detail, traceback)
        if in_play:
            self._route(seat.match)

    def _blame(self, seat: HostedSeat, loss: HostLost) -> None:
        seat.decisions += not seat.match.result
        self._forfeit(seat, loss.kind, loss.detail, loss.traceback)
