"""One stored match. Its events are derived again from its deal and its moves."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from arena.errors import ArenaError
from arena.games import Action, Event, Game, IllegalMove, Rules, State
from arena.games.values import plain
from arena.match import Fault, Match, replay
from arena.store.records import Division


class BrokenMatch(ArenaError):
    """Stored moves that the rules do not bear out."""


@dataclass(frozen=True)
class StoredMatch:
    id: str
    deal: str
    division: Division
    game: Game
    rules: Rules
    bots: tuple[str, ...]
    """By seat, as are `versions` and `places`."""
    versions: tuple[int, ...]
    places: tuple[int, ...]
    moves: list[int]
    faults: tuple[Fault, ...]
    key: bytes
    """Fixes the dice and the bots' generators. As secret as the seed."""

    @property
    def players(self) -> int:
        return len(self.bots)

    def replay(self) -> Iterator[tuple[Match, Action | None]]:
        """As `arena.match.replay`, but a wrong move raises BrokenMatch."""
        try:
            yield from replay(self)
        except IllegalMove as error:
            raise BrokenMatch(f"Match {self.id} is damaged at {error}") from None

    def steps(self) -> Iterator[tuple[State, Action | None]]:
        """The game's state before each move, with that move; and last, the end with None."""
        return ((match.state, action) for match, action in self.replay())

    def at_end(self) -> Match:
        return next(match for match, action in self.replay() if action is None)

    def events(self) -> list[Event]:
        return self.at_end().state.events

    def exported(self) -> dict[str, Any]:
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
