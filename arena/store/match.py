"""A match read from the store, which can be replayed from its dice and moves to get its events."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from arena.errors import ArenaError
from arena.games import Action, Event, Game, IllegalMove, Rules, State
from arena.games.values import plain
from arena.match import Fault, Match, replay
from arena.store.records import Division


class BrokenMatch(ArenaError):
    """A stored match has been damaged or altered: a move is illegal, or its checksum is wrong."""


class _Rolled(Exception):
    pass


class _NoDice:
    def roll(self, count: int, major: int, minor: int) -> tuple[int, ...]:
        raise _Rolled


@dataclass(frozen=True)
class StoredMatch:
    """A finished match as read from the store: its bots, moves, places and faults."""

    id: str
    deal: str
    division: Division
    game: Game
    rules: Rules
    bots: tuple[str, ...]
    """The bots' names in seat order. `versions` and `places` are in the same order."""
    versions: tuple[int, ...]
    places: tuple[int, ...]
    moves: list[int]
    faults: tuple[Fault, ...]
    key: bytes
    """The key that determines the dice and the bots' random numbers. As secret as the seed."""

    @property
    def players(self) -> int:
        return len(self.bots)

    def replay(self) -> Iterator[tuple[Match, Action | None]]:
        """Yield the match before each move, with that move, and finally at its end, with None.

        The same Match object is yielded each time. An illegal stored move raises BrokenMatch.
        """
        try:
            yield from replay(self)
        except IllegalMove as error:
            raise BrokenMatch(f"Match {self.id} is damaged at {error}") from None

    def steps(self) -> Iterator[tuple[State, Action | None]]:
        """Yield (game state, next move) for each move, and finally (end state, None)."""
        return ((match.state, action) for match, action in self.replay())

    def at_end(self) -> Match:
        """Replay all the moves, and return the finished match."""
        return next(match for match, action in self.replay() if action is None)

    def rolls_dice(self) -> bool:
        """Return whether any die was rolled in this match. A damaged match is taken to roll."""
        try:
            state = self.game.start(self.rules, self.players, _NoDice())
            for code in self.moves:
                state.apply(self.game.actions[code])
        except (_Rolled, IllegalMove, IndexError):
            return True
        return False

    def events(self) -> list[Event]:
        return self.at_end().state.events

    def json_line(self) -> str:
        """Return `exported` as a line of ASCII, so that no name can send codes to a terminal."""
        return json.dumps(self.exported(), separators=(",", ":"), check_circular=False) + "\n"

    def exported(self) -> dict[str, Any]:
        """Return the match and its events as plain data, ready to be written as JSON."""
        return {
            "id": self.id,
            "division": self.division.name,
            "game": self.game.name,
            "version": self.division.version,
            "rules": self.division.rules,
            "deal": self.deal,
            "bots": self.bots,
            "bot_versions": self.versions,
            "places": self.places,
            "faults": [{"seat": f.seat, "kind": f.kind, "detail": f.detail} for f in self.faults],
            "events": plain(self.events()),
        }
