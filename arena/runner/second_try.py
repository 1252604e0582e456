"""Trying a match again in a new host, when the fault may have come of sharing the old one.

Such a fault counts only if it recurs in a host that has had no other match. The bot gains nothing:
that host is shown only what the seat had seen, and the moves already made stand.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NoReturn

from arena.hosting.handle import Host
from arena.hosting.seat import Seat
from arena.hosting.sharing import SharingRecord
from arena.hosting.watch import HostLost
from arena.hosting.wire import ASK_AGAIN, Answer
from arena.match import FaultKind, replay
from arena.runner.seating import HostedMatch, HostedSeat


def weigh_forfeits(host: Host, answer: Answer, sharing: SharingRecord) -> None:
    """Raises HostLost if one of them has to be tried again alone."""
    for forfeit in answer.forfeits.values():
        if forfeit.doubtful:
            if host.shared and not sharing.is_known(forfeit.detail):
                try_again(host, forfeit.kind, forfeit.detail)
            sharing.recurred(forfeit.detail)


def try_again(host: Host, kind: FaultKind, detail: str) -> NoReturn:
    """End the host, as if it had been lost with nobody clearly to blame."""
    host.stop()
    raise HostLost(kind, detail, sure=False)


def catch_up(host: Host, seat: HostedSeat) -> None:
    """Show a new host this seat's earlier views. The moves already made stand.

    If it makes them all again, the seat has used the time that this took, as it would have
    alone. If not, the seat gets none of its time back.
    """
    seat.losses = seat.queue.losses
    earlier, same = None, True
    for position, move in replay(seat.match):
        earlier = earlier or Seat(position, seat.number)
        if move is not None and position.to_move == seat.number:
            answer = host.act([earlier])
            if answer.listens and answer.moves == [ASK_AGAIN]:
                answer = host.act([earlier])
            if host.shared and any(each.doubtful for each in answer.forfeits.values()):
                try_again(host, "crash", "It failed on a move that it had made before.")
            earlier.seconds += answer.seconds[0]
            same &= answer.moves[0] == seat.match.moves[len(position.moves)]
    if earlier:
        seat.seconds = earlier.seconds if same else max(seat.seconds, earlier.seconds)
        seat.asleep = earlier.asleep if same else max(seat.asleep, earlier.asleep)


def give_fewer_at_once(wave: Sequence[HostedMatch]) -> None:
    """Halve the load of each bot that lost a host in this wave, and earned no strike by it."""
    held = Counter(seat.queue for match in wave for seat in match.seats if seat.queue.losses)
    struck = {bot for match in wave for bot, fault in match.faults_by_bot() if fault.is_strike}
    loads = {queue.sharing: n for queue, n in held.items() if queue.entrant.name not in struck}
    for sharing, matches in loads.items():
        sharing.too_many(matches)
