"""The referee: plays a batch of matches side by side, asking each host about all of its at once.

When a host is lost, the batch goes on one match at a time, in schedule order. That finds the
match at fault, and bounds what a bot that keeps failing can cost.
"""

from collections import Counter
from collections.abc import Hashable, Sequence

from arena.games import Game, IllegalMove, Rules
from arena.games.dice import SeededDice
from arena.games.values import Faulted
from arena.hosting.handle import Host
from arena.hosting.limits import STRIKE_KINDS, FaultKind, out_of_time
from arena.hosting.pool import Conditions, HostPool
from arena.hosting.process import HostingFailure
from arena.hosting.watch import HostLost, MissingRuntime, Ticket
from arena.hosting.wire import Answer, Slip
from arena.league.live import Lane, LiveMatch, Seat, circles_of
from arena.plugins.entrant import Entrant
from arena.store.match import places_after, steps_of
from arena.store.records import Fault


class Referee:
    """For one batch."""

    def __init__(self, pool: HostPool, game: Game, rules: Rules, conditions: Conditions) -> None:
        self._pool, self._game, self._rules, self._conditions = pool, game, rules, conditions
        self._limits = conditions.limits
        self._lanes: dict[Hashable, Lane] = {}
        self._careful = False

    def lane(self, entrant: Entrant, seat: int, tag: Hashable = None) -> Lane:
        """An entrant that meets the same dice in this seat again needs another `tag`."""
        key = entrant.name, seat, tag
        if key not in self._lanes:
            self._lanes[key] = Lane(entrant, (seat, tag))
        return self._lanes[key]

    def play(self, deals: Sequence[Sequence[LiveMatch]], strikes: int) -> list[bool]:
        """Says which deals were played. The rest hold an entrant with more than `strikes`."""
        matches = [match for deal in deals for match in deal]
        for match in matches:
            self._route(match)
        for lanes in circles_of(matches):  # one at a time, so that each stays in the cache
            while not self._careful and self._sweep(lanes):
                pass
        if not self._careful:
            return [True] * len(deals)

        struck: Counter[str] = Counter()
        played = []
        for deal in deals:
            played.append(all(struck[seat.lane.entrant.name] <= strikes for seat in deal[0].seats))
            for match in deal if played[-1] else ():
                self._play_alone(match)
                strikers = (f.seat for f in match.all_faults() if f.kind in STRIKE_KINDS)
                struck.update(match.seats[seat].lane.entrant.name for seat in strikers)
        if not all(played):  # those dice may be dealt again, so no host may remember them
            for lane in self._lanes.values():
                if lane.host:
                    lane.host.stop()
        return played

    def _sweep(self, lanes: Sequence[Lane]) -> bool:
        """Ask each host once. Results are told last, and so in few messages."""
        ending = not any(lane.waiting for lane in lanes)
        asked = False
        for lane in lanes:
            seats = lane.ending if ending else lane.waiting
            if seats and not self._careful:
                asked = True
                if ending:
                    lane.ending = []
                else:
                    lane.waiting = []
                self._ask(lane, seats, ending)
        return asked

    def _play_alone(self, match: LiveMatch) -> None:
        while not match.result:
            assert match.state.to_move is not None
            seat = match.seats[match.state.to_move]
            self._ask(seat.lane, [seat], ending=False)
        while match.untold:
            self._ask(match.untold[0].lane, match.untold[:1], ending=True)

    def _ask(self, lane: Lane, seats: list[Seat], ending: bool) -> None:
        careful = self._careful
        try:
            host = lane.host = lane.host or self._start(lane)
            if ending and not host.ready.finishes:
                for seat in seats:
                    seat.match.untold.remove(seat)
                    host.drop(seat)
                return
            if careful and seats[0].losses != lane.losses:
                self._catch_up(host, seats[0])
            events = [s.news(s.match.state.events) for s in seats] if host.ready.observes else []
            if ending:
                answer = host.ask(seats, [], [s.match.result for s in seats], events)
            else:
                answer = host.ask(seats, [s.match.state.view() for s in seats], [], events)
        except HostLost as loss:
            self._careful = True
            lane.host = None
            lane.losses += 1
            if careful:
                self._blame_alone(seats[0], loss)
            elif loss.sure and loss.index is not None:
                self._blame(seats[loss.index], loss)
            return
        if ending:
            self._settle(seats, answer)
        else:
            self._advance(seats, answer)

    def _start(self, lane: Lane) -> Host:
        try:
            return self._pool.host(lane.entrant, self._game.name, self._conditions, lane.place)
        except MissingRuntime as loss:
            raise HostingFailure(f"{lane.entrant.name} cannot play here. {loss.detail}") from None
        except HostLost as loss:  # it loaded when it was admitted, so give it a second chance
            kind: FaultKind = loss.kind if loss.kind in STRIKE_KINDS else "crash"
            raise HostLost(kind, f"It did not start. {loss.detail}", sure=False) from None

    def _advance(self, seats: list[Seat], answer: Answer) -> None:
        actions = self._game.actions
        known = len(actions)
        move_limit, match_limit = self._limits.move_seconds, self._limits.match_seconds
        for seat, code, used in zip(seats, answer.moves, answer.seconds, strict=True):
            match = seat.match
            state = match.state
            seat.decisions += 1
            seat.seconds += used
            if used > move_limit or seat.seconds > match_limit:
                self._careful = True
                self._forfeit(seat, "timeout", out_of_time(self._limits, used > move_limit))
                continue
            if code >= known:
                slip = answer.slips.get(seats.index(seat)) or Slip("illegal", "It gave no move.")
                self._forfeit(seat, slip.kind, slip.detail, slip.traceback)
                continue
            try:
                state.apply(actions[code])
            except IllegalMove as rule:
                self._forfeit(seat, "illegal", f"It played {actions[code]!r}. {rule}")
                continue
            match.moves.append(code)
            to_move = state.to_move
            if to_move is None or match.faults:
                self._route(match)
            else:
                following = match.seats[to_move]
                following.lane.waiting.append(following)

    def _settle(self, seats: list[Seat], answer: Answer) -> None:
        for index, (seat, used) in enumerate(zip(seats, answer.seconds, strict=True)):
            seat.seconds += used
            if slip := answer.slips.get(index):
                self._forfeit(seat, slip.kind, slip.detail, slip.traceback)
            else:
                seat.match.untold.remove(seat)

    def _route(self, match: LiveMatch) -> None:
        """Play the seats that have forfeited, and queue the match for the next that has not."""
        state, out = match.state, [fault.seat for fault in match.faults]
        while state.to_move is not None and len(out) < len(match.seats) - 1:
            if state.to_move not in out:
                seat = match.seats[state.to_move]
                seat.lane.waiting.append(seat)
                return
            move = self._game.fallback(state.view())
            state.apply(move)
            match.moves.append(self._game.actions.index(move))

        match.result = places_after(state, match.faults, len(match.seats))
        for seat in match.seats:
            host = seat.lane.host
            if seat.number in out:
                continue
            if host is None or host.ready.finishes:
                match.untold.append(seat)
                seat.lane.ending.append(seat)
            else:
                host.drop(seat)

    def _forfeit(self, seat: Seat, kind: FaultKind, detail: str, traceback: str = "") -> None:
        match, at = seat.match, len(seat.match.moves)
        if seat.lane.host:
            seat.lane.host.drop(seat)
        if match.result:
            match.untold.remove(seat)
            match.late_faults.append(Fault(seat.number, kind, at, detail, "", traceback))
            return
        names = [f"seat {number}" for number in range(len(match.seats))]
        view = self._game.describe_view(match.state.view(), names)
        match.faults.append(Fault(seat.number, kind, at, detail, view, traceback))
        match.state.events.append(Faulted(seat.number, kind))
        self._route(match)

    def _blame_alone(self, seat: Seat, loss: HostLost) -> None:
        """A doubtful loss counts only if it happens again, on a host that has no other match."""
        if seat.doubted or (loss.sure and loss.index is not None):
            self._blame(seat, loss)
        seat.doubted = True

    def _blame(self, seat: Seat, loss: HostLost) -> None:
        seat.decisions += not seat.match.result
        self._forfeit(seat, loss.kind, loss.detail, loss.traceback)

    def _catch_up(self, host: Host, seat: Seat) -> None:
        """Show a new host this seat's earlier views. The moves already made stand."""
        match = seat.match
        seat.losses, seat.told = seat.lane.losses, 0
        start = self._game.start(self._rules, len(match.seats), SeededDice(match.key))
        ticket = Ticket(seat.seed)
        for state, move in steps_of(self._game, start, match.moves, match.faults):
            if move is not None and state.to_move == seat.number:
                events = [seat.news(state.events)] if host.ready.observes else []
                host.ask([ticket], [state.view()], [], events)
