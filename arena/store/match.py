"""One stored match, and its events derived again from the seed and the moves."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from arena.errors import ArenaError
from arena.games import Action, Event, Game, IllegalMove, Rules, State
from arena.games.dice import SeededDice
from arena.games.options import make_rules
from arena.games.registry import find_game
from arena.games.values import Faulted, plain
from arena.store import keys
from arena.store.records import Division, Fault, Row, decode_faults, decode_numbers


class BrokenMatch(ArenaError):
    """Stored moves that the rules do not bear out."""


def seated(lineup: Sequence[str], rotation: int) -> tuple[str, ...]:
    return (*lineup[rotation:], *lineup[:rotation])


def places_after(state: State, faults: Sequence[Fault], players: int) -> tuple[int, ...]:
    """Each faulting seat takes the last free place. The others keep the game's order."""
    by_game = state.places or (1,) * players
    if not faults:
        return by_game
    forfeited = {fault.seat: players - earlier for earlier, fault in enumerate(faults)}
    sound = [place for seat, place in enumerate(by_game) if seat not in forfeited]
    return tuple(
        forfeited.get(seat) or 1 + sum(other < place for other in sound)
        for seat, place in enumerate(by_game)
    )


def steps_of(
    game: Game, state: State, moves: Sequence[int], faults: Sequence[Fault]
) -> Iterator[tuple[State, Action | None]]:
    for number, code in enumerate((*moves, None)):
        state.events.extend(Faulted(f.seat, f.kind) for f in faults if f.at == number)
        if code is None:
            yield state, None
            return
        if not 0 <= code < len(game.actions):
            raise IllegalMove(f"move {number + 1}. There is no such move.")
        action = game.actions[code]
        yield state, action
        try:
            state.apply(action)
        except IllegalMove as error:
            raise IllegalMove(f"move {number + 1}. {action}: {error}") from None


def game_of(division: Division) -> tuple[Game, Rules]:
    game = find_game(division.game)
    if game.version != division.version:
        raise ArenaError(
            f"{division.name} was played under version {division.version} of {game.name}, "
            f"and version {game.version} is installed. Install that version to replay it."
        )
    return game, make_rules(game, division.rules)


@dataclass(frozen=True)
class Match:
    id: str
    deal: str
    division: Division
    game: Game
    rules: Rules
    bots: tuple[str, ...]
    """By seat, as are `places`."""
    places: tuple[int, ...]
    moves: list[int]
    faults: tuple[Fault, ...]
    key: bytes
    """Fixes the dice and the bots' generators. As secret as the seed."""

    @classmethod
    def of(
        cls,
        division: Division,
        game: Game,
        rules: Rules,
        lineup: Sequence[str],
        dice: bytes,
        row: Row,
    ) -> "Match":
        key = keys.deal_key(dice, row.deal)
        deal = keys.deal_id(key, lineup[0])
        return cls(
            keys.match_id(deal, row.rotation),
            deal,
            division,
            game,
            rules,
            seated(lineup, row.rotation),
            tuple(row.places),
            decode_numbers(row.moves),
            decode_faults(row.faults) if row.faults else (),
            key,
        )

    def is_sealed_in(self, row: Row) -> bool:
        return row.seal == keys.seal(self.key, row.rotation, row.moves, row.places, row.faults)

    def steps(self) -> Iterator[tuple[State, Action | None]]:
        """The state before each move, with that move; and last, the final state with None.

        It is one State object throughout. A fault shows in its events from the step that it
        happened at, so a seat's own moves are those before its fault's `at`.
        """
        start = self.game.start(self.rules, len(self.bots), SeededDice(self.key))
        try:
            yield from steps_of(self.game, start, self.moves, self.faults)
        except IllegalMove as error:
            raise BrokenMatch(f"Match {self.id} is damaged at {error}") from None

    def final_state(self) -> State:
        return next(state for state, action in self.steps() if action is None)

    def events(self) -> list[Event]:
        return self.final_state().events

    def exported(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "division": self.division.name,
            "game": self.game.name,
            "version": self.division.version,
            "rules": self.division.rules,
            "deal": self.deal,
            "bots": self.bots,
            "places": self.places,
            "faults": [{"seat": f.seat, "kind": f.kind, "detail": f.detail} for f in self.faults],
            "events": plain(self.events()),
        }
