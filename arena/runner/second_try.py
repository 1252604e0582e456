"""Retrying a match in a new host (bot process) when its fault may be due to other matches.

One host plays many matches at once, so one match can use up the memory or time that another is then
blamed for. Such a fault counts only if it recurs in a host that has had no other match. The bot
gains nothing from the retry: the new host is shown only what the seat had already seen, and the
moves already made stand.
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


def retry_doubtful_forfeits(host: Host, answer: Answer, sharing: SharingRecord) -> None:
    """Force a retry if a bot's error may have been caused by other matches in the same process.

    This ends the process and raises HostLost. Such an error stands, and is counted in `sharing`, if
    the process has had only one match or if the same error has recurred reliably before.
    """
    for forfeit in answer.forfeits.values():
        if forfeit.doubtful:
            if host.shared and not sharing.is_known(forfeit.detail):
                try_again(host, forfeit.kind, forfeit.detail)
            sharing.recurred(forfeit.detail)


def try_again(host: Host, kind: FaultKind, detail: str) -> NoReturn:
    """End a bot's process and raise HostLost blaming no match, so that each is retried alone."""
    host.stop()
    raise HostLost(kind, detail, sure=False)


def catch_up(host: Host, seat: HostedSeat) -> None:
    """Bring a new host up to date on one seat's match, by asking it for each earlier move again.

    The moves already made stand, whatever it answers. If it repeats them all, the seat is charged
    only the time that this replay took, as if it had played alone. Otherwise the seat gets none of
    its time back.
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


def reduce_matches_at_once(wave: Sequence[HostedMatch]) -> None:
    """Halve how many matches a bot's process gets at once, if it seems to have failed from load.

    `wave` is the matches that were just played side by side. Load is the likely cause if the
    process failed then, but the bot had no serious fault when they were retried alone.
    """
    held = Counter(seat.queue for match in wave for seat in match.seats if seat.queue.losses)
    struck = {bot for match in wave for bot, fault in match.faults_by_bot() if fault.is_strike}
    loads = {queue.sharing: n for queue, n in held.items() if queue.entrant.name not in struck}
    for sharing, matches in loads.items():
        sharing.too_many(matches)
