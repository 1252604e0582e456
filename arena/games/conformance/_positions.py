"""Conformance checks on single positions: their views, moves, copies and samples."""

import json
from collections.abc import Sequence
from random import Random
from typing import Any

import msgspec

from arena.games.conformance._play import SampleTable, apply_listed, require, snapshot
from arena.games.protocol import IllegalMove, State
from arena.games.values import Action, plain

_POSITIONS_A_MATCH = 25
_SAMPLED_MOVES = 8


def check_positions(table: SampleTable, moves: Sequence[Action]) -> None:
    """Replay a match's moves, and check evenly spaced positions in it, including the last."""
    state = table.start()
    stride = len(moves) // _POSITIONS_A_MATCH + 1
    for number, move in enumerate(moves):
        if number % stride and number < len(moves) - 1:
            state.apply(move)
            continue
        view = state.view()
        _check_view(table, state, view)
        _check_moves(table, state, view)
        _check_samples(table, state, view)
        _check_words(table, view)
        twin = state.copy()
        state.apply(move)
        twin.apply(move)
        require(
            snapshot(twin) == snapshot(state), "A copy must roll the same dice as its original."
        )


def over_the_wire(value: Any, kind: Any) -> Any:
    """Return `value` after a msgpack round trip as the type `kind`, or the error if that fails."""
    try:
        return msgspec.msgpack.decode(msgspec.msgpack.encode(value), type=kind)
    except (TypeError, msgspec.MsgspecError) as error:
        return error


def is_plain_data(value: Any) -> bool:
    """Return whether `value` is hashable and can be written as JSON."""
    try:
        hash(value)
        json.dumps(plain(value), allow_nan=False)
    except (TypeError, ValueError):
        return False
    return True


def _check_view(table: SampleTable, state: State, view: Any) -> None:
    require(type(view) is table.game.view_type, "view() must return a view_type.")
    require(view.seat == state.to_move, "A view's seat must be the seat to move.")
    require(view.rules == table.rules, "A view's rules must be the match's.")
    require(isinstance(view.legal_actions, tuple), "legal_actions must be a tuple.")
    require(is_plain_data(view), "A view must hold only numbers, text, tuples and frozen structs.")
    arrived = over_the_wire(view, type(view))
    require(arrived == view, f"A view must match its annotations: {view} arrives as {arrived}.")


def _check_moves(table: SampleTable, state: State, view: Any) -> None:
    legal = set(view.legal_actions)
    require(len(legal) == len(view.legal_actions), "legal_actions must list each move once.")
    require(legal <= set(table.game.actions), "Every legal move must be in the game's actions.")
    require(table.game.fallback(view) in legal, "The fallback move must be in legal_actions.")

    before = snapshot(state)
    outcomes = []
    for move in view.legal_actions:
        twin = state.copy()
        require(snapshot(twin) == before, "A copy must equal its original.")
        apply_listed(twin, move)
        require(snapshot(state) == before, "A move on a copy must not change the original.")
        outcomes.append(snapshot(twin))

    twin = state.copy()
    for move in table.game.actions:
        if move in legal:
            continue
        try:
            twin.apply(move)
        except IllegalMove as error:
            require(str(error), "IllegalMove must say which rule forbids the move.")
            require(snapshot(twin) == before, f"Refusing {move} must change nothing.")
        else:  # it may be another spelling of a listed move
            require(snapshot(twin) in outcomes, f"{move} is accepted, but is not in legal_actions.")
            twin = state.copy()


def _check_samples(table: SampleTable, state: State, view: Any) -> None:
    before = snapshot(state)
    ends = []
    for source in (view, over_the_wire(view, type(view))):
        sample = source.sample(Random(table.seed))
        require(sample.to_move == view.seat, "A sample must have the view's seat to move.")
        require(sample.view() == view, "A sample must agree with its view.")
        rng = Random(table.seed)
        for _ in range(_SAMPLED_MOVES):
            if sample.to_move is not None:
                apply_listed(sample, rng.choice(sample.view().legal_actions))
        ends.append(snapshot(sample))
    require(ends[0] == ends[1], "A sample must draw all its dice from the generator it is given.")
    require(snapshot(state) == before, "Playing a sample must not change the real match.")


def _check_words(table: SampleTable, view: Any) -> None:
    game = table.game
    require(game.describe_view(view, table.names).strip(), "describe_view must return some text.")
    for move in view.legal_actions:
        typed = game.write_move(move)
        require(game.read_move(typed, view) == move, f"read_move must read {typed!r} as {move}.")
    require(game.read_move("", view) is None, "read_move must return None for an empty line.")
