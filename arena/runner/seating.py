"""Matches in progress, and the hosts that their seats wait for."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence

from arena.hosting.handle import Host
from arena.hosting.seat import Seat
from arena.hosting.sharing import SharingRecord
from arena.match import Fault, Match
from arena.plugins.entrant import Entrant


class HostQueue:
    """One of an entrant's hosts, and the seats that wait for it. It outlives a lost process."""

    __slots__ = (
        "entrant", "host", "losses", "place", "sharing", "to_finish", "to_move", "troubled",
    )  # fmt: skip

    def __init__(self, entrant: Entrant, place: Hashable, sharing: SharingRecord) -> None:
        self.entrant, self.place, self.sharing = entrant, place, sharing
        self.host: Host | None = None
        self.losses = 0
        self.troubled = False
        """Its host was lost or too slow, so its matches go on one at a time."""
        self.to_move: list[HostedSeat] = []
        self.to_finish: list[HostedSeat] = []


class HostedSeat(Seat):
    __slots__ = ("decisions", "doubted", "finished", "losses", "queue")
    match: "HostedMatch"

    def __init__(self, match: "HostedMatch", number: int, queue: HostQueue) -> None:
        super().__init__(match, number)
        self.queue = queue
        self.decisions = 0
        self.finished = False
        """It has forfeited, been told the result, or has no use for it."""
        self.losses = 0
        """Unless this equals its queue's, the present host knows nothing of this match."""
        self.doubted = False
        """Its host has been lost once, in a way that may not have been its doing."""


class HostedMatch(Match):
    __slots__ = ("seats",)
    seats: list[HostedSeat]

    def bots(self) -> list[str]:
        return [seat.queue.entrant.name for seat in self.seats]

    def faults_by_bot(self) -> list[tuple[str, Fault]]:
        return [(self.seats[fault.seat].queue.entrant.name, fault) for fault in self.faults]


def waves(matches: Sequence[HostedMatch]) -> Iterator[list[HostedMatch]]:
    """The matches, cut wherever a host would get more at once than its bot can take."""

    def limited_in(match: HostedMatch) -> list[HostQueue]:
        return [seat.queue for seat in match.seats if seat.queue.sharing.at_once]

    wave = [match for match in matches if not limited_in(match)]
    held: Counter[HostQueue] = Counter()
    for match in filter(limited_in, matches):
        limited = limited_in(match)
        if any(held[queue] == queue.sharing.at_once for queue in limited):
            yield wave
            wave, held = [], Counter()
        wave.append(match)
        held.update(limited)
    yield wave


def connected(matches: Sequence[HostedMatch]) -> list[list[HostQueue]]:
    """The matches' queues, in the smallest groups that no match crosses."""
    groups: dict[HostQueue, list[HostQueue]] = {}
    for match in matches:
        first = match.seats[0].queue
        group = groups.setdefault(first, [first])
        for seat in match.seats:
            if (other := groups.get(seat.queue)) is not group:
                joining = other or [seat.queue]
                group += joining
                groups.update(dict.fromkeys(joining, group))
    return list({id(group): group for group in groups.values()}.values())
