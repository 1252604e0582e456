"""A match in progress, and who is waiting for whom."""

from collections.abc import Hashable, Sequence

from arena.games import Event, Game, Rules
from arena.games.dice import SeededDice
from arena.hosting.handle import Host
from arena.hosting.watch import Ticket
from arena.plugins.entrant import Entrant
from arena.store import keys
from arena.store.match import places_after
from arena.store.records import Fault


class Lane:
    """One entrant in one seat number, and the matches that wait for it."""

    __slots__ = ("ending", "entrant", "host", "losses", "place", "waiting")

    def __init__(self, entrant: Entrant, place: Hashable) -> None:
        self.entrant, self.place = entrant, place
        self.host: Host | None = None
        self.losses = 0
        self.waiting: list[Seat] = []
        self.ending: list[Seat] = []


class Seat(Ticket):
    __slots__ = ("decisions", "doubted", "lane", "losses", "match", "number", "told")

    def __init__(self, match: "LiveMatch", number: int, lane: Lane) -> None:
        super().__init__(keys.bot_seed(match.key, number))
        self.match, self.number, self.lane = match, number, lane
        self.decisions = 0
        self.told = 0
        """How many of the match's events it has been given."""
        self.losses = 0
        """Unless this equals its lane's, the present host knows nothing of this match."""
        self.doubted = False

    def news(self, events: list[Event]) -> list[Event]:
        fresh = [event for event in events[self.told :] if not event.private]
        self.told = len(events)
        return fresh


class LiveMatch:
    __slots__ = ("faults", "key", "late_faults", "moves", "result", "seats", "state", "untold")

    def __init__(self, game: Game, rules: Rules, key: bytes, lanes: Sequence[Lane]) -> None:
        self.key = key
        self.state = game.start(rules, len(lanes), SeededDice(key))
        self.seats = [Seat(self, number, lane) for number, lane in enumerate(lanes)]
        self.moves: list[int] = []
        self.faults: list[Fault] = []
        self.result: tuple[int, ...] = ()
        """The places when play ended; empty until then."""
        self.untold: list[Seat] = []
        """The seats that have yet to be told the result."""
        self.late_faults: list[Fault] = []
        """Made on being told it."""

    def all_faults(self) -> list[Fault]:
        return self.faults + sorted(self.late_faults, key=lambda fault: fault.seat)

    def places(self) -> tuple[int, ...]:
        if not self.late_faults:
            return self.result
        return places_after(self.state, self.all_faults(), len(self.seats))


def circles_of(matches: Sequence[LiveMatch]) -> list[list[Lane]]:
    """The matches' lanes, in the smallest groups that no match crosses."""
    circles: dict[Lane, list[Lane]] = {}
    for match in matches:
        first = match.seats[0].lane
        circle = circles.setdefault(first, [first])
        for seat in match.seats:
            if (other := circles.get(seat.lane)) is not circle:
                joining = other or [seat.lane]
                circle += joining
                circles.update(dict.fromkeys(joining, circle))
    return list({id(circle): circle for circle in circles.values()}.values())
