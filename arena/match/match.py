"""The `Match` class, through which the referee, the Python API, replays and `verify` all play."""

from bisect import insort
from collections.abc import Iterable
from typing import Any

from arena.games import Action, Event, Faulted, Game, Rules
from arena.games.dice import SeededDice
from arena.match.faults import Fault, FaultKind


def public(events: Iterable[Event]) -> list[Event]:
    """Return the events that bots may see, leaving out the private ones."""
    return [event for event in events if not event.private]


class Match:
    """A match in progress: the game's state, with a record of the moves and the forfeits.

    Call `play` or `forfeit` for the seat `to_move`, until that is None. A seat that has forfeited
    is played by the game's fallback moves, and is never `to_move` again. Play ends early when only
    one seat has not forfeited.

    Attributes:
        key: The deal's key, which fixes the dice and the bots' generators. As secret as the seed.
        moves: Each move's position in the game's `actions`, fallback moves included.
        result: The places that the seats are told when play ends. Empty until then.
    """

    __slots__ = (
        "_actions", "_end", "_in_play", "_told", "faults", "game", "key", "moves", "players",
        "result", "rules", "state", "to_move",
    )  # fmt: skip

    def __init__(self, game: Game, rules: Rules, players: int, key: bytes) -> None:
        self.game, self.rules, self.players, self.key = game, rules, players, key
        self.state = game.start(rules, players, SeededDice(key))
        self.to_move = self.state.to_move
        self.moves: list[int] = []
        self.faults: list[Fault] = []
        self.result: tuple[int, ...] = ()
        self._actions = game.actions
        self._told = [0] * players
        self._end: int | None = None
        self._in_play = 0  # the number of faults that came before play ended

    def view(self) -> Any:
        """Return the view of the seat to move."""
        return self.state.view()

    def news(self, seat: int) -> list[Event]:
        """Return the public events that `seat` has not yet been told, from its last move on.

        A bot receives these before each of its moves, and at the end of the match.
        """
        news = public(self.state.events[self._told[seat] : self._end])
        if self.faults:  # hide a seat's own fault: a replay can ask it for that move again
            return [each for each in news if not (isinstance(each, Faulted) and each.seat == seat)]
        return news

    def play(self, code: int) -> None:
        """Make the move at this position of the game's `actions`, or raise IllegalMove."""
        state, seat = self.state, self.to_move
        assert seat is not None
        told = len(state.events)
        state.apply(self._actions[code])
        self._told[seat] = told
        self.moves.append(code)
        self.to_move = seat = state.to_move
        if seat is None or self.faults:
            self._advance()

    def forfeit(self, seat: int, kind: FaultKind, detail: str, traceback: str = "") -> None:
        """Record that `seat` has faulted, either on its move or when it was told the result."""
        names = [f"seat {number}" for number in range(self.players)]
        view = "" if self.result else self.game.describe_view(self.view(), names)
        self.add_fault(Fault(seat, kind, len(self.moves), detail, view, traceback))

    def add_fault(self, fault: Fault) -> None:
        """Record a fault.

        If play has not ended, go on to the next seat that can move, or end it.
        """
        self.state.events.append(Faulted(fault.seat, fault.kind))
        if (
            self.result
        ):  # sort faults after the end by seat, whichever bot was told the result first
            insort(self.faults, fault, lo=self._in_play, key=lambda each: each.seat)
        else:
            self.faults.append(fault)
            self._in_play += 1
            self._advance()

    def has_forfeited(self, seat: int | None) -> bool:
        return any(fault.seat == seat for fault in self.faults)

    @property
    def places(self) -> tuple[int, ...]:
        """Each seat's place, with forfeits taken into account.

        Each seat that faults takes the last free place. The others keep the game's order.
        """
        by_game = self.state.places or (1,) * self.players
        if not self.faults:
            return by_game
        forfeited = {f.seat: self.players - earlier for earlier, f in enumerate(self.faults)}
        sound = [place for seat, place in enumerate(by_game) if seat not in forfeited]
        return tuple(
            forfeited.get(seat) or 1 + sum(other < place for other in sound)
            for seat, place in enumerate(by_game)
        )

    def fallback(self) -> Action | None:
        """Return the game's fallback move if the seat to move has forfeited, and otherwise None."""
        return self.game.fallback(self.view()) if self.has_forfeited(self.to_move) else None

    def _advance(self) -> None:
        """Play the fallback moves that are due, and set `result` if the match is decided."""
        decided = len(self.faults) >= self.players - 1
        if self.faults and not decided:
            self._play_fallbacks()
        if self.to_move is None or (decided and self.faults):
            self.to_move, self.result, self._end = None, self.places, len(self.state.events)

    def _play_fallbacks(self) -> None:
        while (move := self.fallback()) is not None:
            self.state.apply(move)
            self.moves.append(self.game.actions.index(move))
            self.to_move = self.state.to_move
