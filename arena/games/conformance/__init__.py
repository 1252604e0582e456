"""Conformance checks that every game must pass. They are plain functions, for any test runner."""

from collections.abc import Mapping
from typing import Any

from arena.games.conformance._declaration import check_declaration
from arena.games.conformance._play import ConformanceError, SampleTable
from arena.games.conformance._positions import check_positions
from arena.games.conformance._records import check_record
from arena.games.options import make_rules
from arena.games.protocol import Game
from arena.games.values import Rules

__all__ = ["ConformanceError", "check_game", "check_match", "playthrough"]

_RulesChoice = Rules | str | Mapping[str, Any] | None


def check_game(game: Game, matches: int = 2) -> None:
    """Check a game's attributes, and `matches` random matches at each preset and table size.

    Raises ConformanceError at the first requirement that the game breaks.
    """
    check_declaration(game)
    for preset in game.presets:
        for players in game.players:
            for seed in range(matches):
                check_match(game, preset, players, seed)


def check_match(
    game: Game, rules: _RulesChoice = None, players: int | None = None, seed: int = 0
) -> None:
    """Play one match of random moves, and raise ConformanceError if the game misbehaves in it."""
    table = _table(game, rules, players, seed)
    try:
        state = table.start()
        moves = table.play_at_random(state)
        check_record(table, state, moves)
        check_positions(table, moves)
    except Exception as error:
        call = f"check_match(game, {rules!r}, {table.players}, seed={seed})"
        error.add_note(f"In {game.name}. To see it again: {call}")
        raise


def playthrough(
    game: Game, rules: _RulesChoice = None, players: int | None = None, seed: int = 0
) -> str:
    """Play one match of random moves, and return a transcript of it as text.

    Commit the transcript, and any change to the rules will show as a diff.
    """
    table = _table(game, rules, players, seed)
    moves = table.play_at_random(table.start())
    state = table.start()
    lines = [f"{game.title}, version {game.version}: {table.rules}"]
    lines += [game.describe(event, table.names) for event in state.events]
    for move in moves:
        lines.append(f"  > {game.write_move(move)} ({len(state.view().legal_actions)} legal)")
        told = len(state.events)
        state.apply(move)
        lines += [game.describe(event, table.names) for event in state.events[told:]]
    return "\n".join([*lines, f"Places: {state.places}", ""])


def _table(game: Game, rules: _RulesChoice, players: int | None, seed: int) -> SampleTable:
    players = game.players[0] if players is None else players
    if players not in game.players:
        raise ValueError(f"{game.name} takes {game.players[0]} to {game.players[-1]} players")
    return SampleTable(game, make_rules(game, rules), players, seed)
