"""Does the bot play the same match the same way, whatever was played before and beside it?"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import zip_longest
from typing import Literal

from arena.games.dice import SeededDice
from arena.kit.check.meter import OutOfTime
from arena.kit.check.sparring import Bout, Sparring
from arena.store.match import game_of, steps_of

_MOST_ALONE = 4


@dataclass(frozen=True)
class Departure:
    table: str
    position: str
    first: str
    second: str
    """What it did each time, as in 'played Bid(2, 3)'."""


@dataclass
class Repeats:
    matches: int = 0
    departure: Departure | None = None
    cause: Literal["chance", "other matches"] | None = None


def play_again(sparring: Sparring, bouts: Sequence[Bout], seconds: float) -> Repeats:
    """On fresh hosts, last first: a few matches alone, and then many in batches of another size."""
    repeats, enough = Repeats(), sparring.seconds + seconds
    done: list[tuple[list[Bout], list[Bout]]] = []
    with suppress(OutOfTime):
        sparring.pool.start_afresh()
        for batch in _batches(sparring, bouts):
            again = _replay(sparring, batch)
            done.append((batch, again))
            repeats.matches += len(again)
            repeats.departure = _first_departure(batch, again)
            if repeats.departure or sparring.seconds > enough:
                break
        if repeats.departure:
            # A bot that only remembers does repeat itself when all that came before is the same.
            sparring.pool.start_afresh()
            erratic = any(_first_departure(was, _replay(sparring, batch)) for batch, was in done)
            repeats.cause = "chance" if erratic else "other matches"
    return repeats


def _batches(sparring: Sparring, bouts: Sequence[Bout]) -> list[list[Bout]]:
    """Games take turns, so that each is tried before time runs out."""
    by_game = defaultdict(list)
    for bout in reversed(bouts):
        if not bout.struck:  # a strike may be the machine's doing, and is slow to play again
            by_game[bout.table.game].append(bout)
    in_turn = zip_longest(*(_batches_of_a_game(sparring, own) for own in by_game.values()))
    return [batch for batches in in_turn for batch in batches if batch]


def _batches_of_a_game(sparring: Sparring, bouts: Sequence[Bout]) -> Iterator[list[Bout]]:
    yield from ([bout] for bout in bouts[:_MOST_ALONE])
    by_table = defaultdict(list)
    for bout in bouts[_MOST_ALONE:]:
        by_table[bout.table.name].append(bout)
    for table in by_table.values():
        half = table[: len(table) // 2 + 1]
        size = sparring.batch_size(table[0].table)
        yield from (half[first : first + size] for first in range(0, len(half), size))


def _replay(sparring: Sparring, batch: Sequence[Bout]) -> list[Bout]:
    return sparring.play(batch[0].table, [bout.number for bout in batch])


def _first_departure(before: Sequence[Bout], after: Sequence[Bout]) -> Departure | None:
    earlier = {bout.number: bout for bout in before if not bout.struck}
    for second in after:
        first = earlier.get(second.number)
        if first is None or second.struck:
            continue
        alike = (first.moves, first.faults) == (second.moves, second.faults)
        if not alike and _doings(first) != _doings(second):
            return _departure(first, second)
    return None


def _doings(bout: Bout) -> list[str]:
    actions = game_of(bout.table)[0].actions
    fault = bout.fault
    moves = [f"played {actions[code]!r}" for code in bout.moves[: fault.at if fault else None]]
    return [*moves, "forfeited" if fault else "finished"]


def _departure(first: Bout, second: Bout) -> Departure:
    pairs = enumerate(zip(_doings(first), _doings(second), strict=False))
    at, (did, then) = next((at, pair) for at, pair in pairs if pair[0] != pair[1])
    game, rules = game_of(first.table)
    start = game.start(rules, first.table.players, SeededDice(first.key))
    *_, (state, _) = steps_of(game, start, first.moves[:at], ())
    names = [f"seat {number}" for number in range(first.table.players)]
    position = "" if state.to_move is None else game.describe_view(state.view(), names)
    return Departure(first.table.name, position, did, then)
