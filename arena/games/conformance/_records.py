"""Conformance checks on a whole match: it ends, repeats, and can be stored, described and drawn."""

from collections.abc import Sequence

from arena.games.conformance._play import SampleTable, play_out, require, snapshot
from arena.games.conformance._positions import is_plain_data, over_the_wire
from arena.games.dice import Dice
from arena.games.protocol import IllegalMove, State, places_by
from arena.games.scene import Scene
from arena.games.values import Action, Event, Faulted


class _WatchedDice:
    """A wrapper for dice that fails the check if a game uses the same roll identifier twice.

    The identifier, (major, minor), fixes the faces, so such a roll would repeat the earlier one.
    """

    def __init__(self, dice: Dice) -> None:
        self._dice = dice
        self._used: set[tuple[int, int]] = set()

    def roll(self, count: int, major: int, minor: int) -> tuple[int, ...]:
        require(
            (major, minor) not in self._used,
            f"The address ({major}, {minor}) is rolled twice, which gives the same dice twice.",
        )
        self._used.add((major, minor))
        return self._dice.roll(count, major, minor)


def check_record(table: SampleTable, state: State, moves: Sequence[Action]) -> None:
    """Check a finished match's places, events, counters and scenes, and that it is repeatable.

    Also check that fallback moves can finish the match after a forfeit.
    """
    _check_end(table, state)
    _check_events(table, state.events)
    _check_style(table, state.events)
    _check_drawing(table, state.events)

    again = table.start(_WatchedDice(table.dice))
    require(
        table.play_at_random(again) == moves and snapshot(again) == snapshot(state),
        "The same dice and moves must give the same match. Take all chance from the dice.",
    )

    # As after a forfeit: the referee adds its own event, and fallback moves play on.
    forfeited = table.start()
    for move in moves[: len(moves) // 2]:
        forfeited.apply(move)
    forfeited.events.append(Faulted(forfeited.to_move or 0, "error"))
    play_out(forfeited, table.game.fallback, "fallback moves")
    _check_drawing(table, forfeited.events)


def _check_end(table: SampleTable, state: State) -> None:
    places = state.places or ()
    require(
        len(places) == table.players and places == places_by([-place for place in places]),
        f"places must be a tuple with each seat's place, as in (1, 1, 3), and not {state.places}.",
    )
    for move in table.game.actions:
        try:
            state.copy().apply(move)
        except IllegalMove:
            continue
        require(False, f"{move} is accepted after the match is over.")


def _check_events(table: SampleTable, events: Sequence[Event]) -> None:
    for event in events:
        kind = type(event)
        require(kind in table.game.event_types, f"{kind.__name__} must be in event_types.")
        require(
            is_plain_data(event) and over_the_wire(event, kind) == event,
            f"{kind.__name__} must hold immutable, plain data that matches its annotations.",
        )
        sentence = table.game.describe(event, table.names)
        require(len(sentence.splitlines()) == 1, f"describe must return one line for {event.type}.")


def _check_style(table: SampleTable, events: Sequence[Event]) -> None:
    counts = table.game.count_style(events, table.players)
    require(
        [len(own) for own in counts] == [len(table.game.counters)] * table.players
        and all(type(count) is int for own in counts for count in own),
        "count_style must return, for each seat, one whole number for each of counters.",
    )


def _check_drawing(table: SampleTable, events: Sequence[Event]) -> None:
    scenes = list(table.game.draw(table.rules, table.players, events))
    require(
        len(scenes) == len(events), "draw must yield one scene for each event, faults included."
    )
    for scene in scenes:
        require(over_the_wire(scene, Scene) == scene, "A scene must be a tuple of Row and Piece.")
        for row in scene:
            require(
                row.seat in range(table.players) or (row.seat is None and not row.secret),
                "A row's seat must be at the table, and a secret row must have one.",
            )
