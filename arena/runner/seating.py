"""The referee's records of matches in progress, and of which host each seat is waiting for."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence

from arena.hosting.handle import Host
from arena.hosting.seat import Seat
from arena.hosting.sharing import SharingRecord
from arena.match import Fault, Match
from arena.plugins.entrant import Entrant


class HostQueue:
    """One of an entrant's hosts (bot processes), with the seats that are waiting for it.

    The queue outlives the process: when a host is lost, a new host takes its place here.
    """

    __slots__ = (
        "entrant", "host", "losses", "place", "sharing", "to_finish", "to_move", "troubled",
    )  # fmt: skip

    def __init__(self, entrant: Entrant, place: Hashable, sharing: SharingRecord) -> None:
        self.entrant, self.place, self.sharing = entrant, place, sharing
        self.host: Host | None = None
        self.losses = 0
        """How many of this queue's hosts have been lost so far."""
        self.troubled = False
        """Whether a host was lost or too slow, so that this queue's matches must go on singly."""
        self.to_move: list[HostedSeat] = []
        """The seats that are waiting for the bot to move."""
        self.to_finish: list[HostedSeat] = []
        """The seats whose match is over, and whose bot has yet to be told the result."""


class HostedSeat(Seat):
    """One seat of a match in progress, with the queue of the host that plays it."""

    __slots__ = ("decisions", "doubted", "finished", "losses", "queue")
    match: "HostedMatch"

    def __init__(self, match: "HostedMatch", number: int, queue: HostQueue) -> None:
        super().__init__(match, number)
        self.queue = queue
        self.decisions = 0
        self.finished = False
        """Whether the bot is done here: it forfeited, was told the result, or does not want it."""
        self.losses = 0
        """The value of `queue.losses` when a host was last brought up to date on this match.

        If the two differ, the present host is new and knows nothing of the match.
        """
        self.doubted = False
        """Whether a host was lost while asked about this seat alone. The next loss forfeits."""


class HostedMatch(Match):
    """A match in progress whose seats are played by bots in host processes."""

    __slots__ = ("seats",)
    seats: list[HostedSeat]

    def bots(self) -> list[str]:
        return [seat.queue.entrant.name for seat in self.seats]

    def faults_by_bot(self) -> list[tuple[str, Fault]]:
        return [(self.seats[fault.seat].queue.entrant.name, fault) for fault in self.faults]


def waves(matches: Sequence[HostedMatch]) -> Iterator[list[HostedMatch]]:
    """Split the matches into groups to play in turn, so that no bot process gets too many at once.

    Only a bot that has failed under load has such a limit: its `sharing.at_once`.
    """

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


def connected_queues(matches: Sequence[HostedMatch]) -> list[list[HostQueue]]:
    """Group the bot processes' queues so that no match spans two groups, and each can play alone.

    The groups are the connected components of the graph in which a match links its seats' queues.
    """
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
