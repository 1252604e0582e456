"""Testing that a bot plays a match the same way again, whatever other matches it has played."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import zip_longest
from typing import Literal

from arena.kit.check.meter import OutOfTime
from arena.kit.check.sparring import Sparring, SparringMatch
from arena.match import first_difference

_MOST_ALONE = 4


@dataclass(frozen=True)
class RepeatDifference:
    """A position at which the bot did different things in two plays of the same match."""

    table: str
    position: str
    first: str
    second: str
    """What the bot did the second time, as in 'played Bid(2, 3)'. `first` has the same form."""


@dataclass
class Repeats:
    """The result of playing matches again: how many, the first difference, and its likely cause."""

    matches: int = 0
    departure: RepeatDifference | None = None
    cause: Literal["chance", "other matches"] | None = None


def play_again(sparring: Sparring, matches: Sequence[SparringMatch], seconds: float) -> Repeats:
    """Play matches again in new bot processes, and return any difference in the bot's moves.

    This takes about `seconds`. The matches are replayed last first: a few alone, and then many in
    batches of another size. That exposes a bot whose moves depend on its other matches.
    """
    repeats, enough = Repeats(), sparring.seconds + seconds
    done: list[tuple[list[SparringMatch], list[SparringMatch]]] = []
    with suppress(OutOfTime):
        sparring.pool.start_afresh()
        for batch in _batches(sparring, matches):
            again = _replay(sparring, batch)
            done.append((batch, again))
            repeats.matches += len(again)
            repeats.departure = _first_departure(batch, again)
            if repeats.departure or sparring.seconds > enough:
                break
        if repeats.departure:
            # Find the cause by running the same batches once more. A bot that only carries state
            # between matches now repeats itself, and one that uses chance does not.
            sparring.pool.start_afresh()
            erratic = any(_first_departure(was, _replay(sparring, batch)) for batch, was in done)
            repeats.cause = "chance" if erratic else "other matches"
    return repeats


def _batches(sparring: Sparring, matches: Sequence[SparringMatch]) -> list[list[SparringMatch]]:
    """Group the matches into batches to replay, alternating games so that each gets a turn."""
    by_game = defaultdict(list)
    for match in reversed(matches):
        if not match.struck:  # a strike may be the machine's doing, and is slow to play again
            by_game[match.table.game].append(match)
    in_turn = zip_longest(*(_batches_of_a_game(sparring, own) for own in by_game.values()))
    return [batch for batches in in_turn for batch in batches if batch]


def _batches_of_a_game(
    sparring: Sparring, matches: Sequence[SparringMatch]
) -> Iterator[list[SparringMatch]]:
    """Yield batches of one game's matches to play again, to test that the bot repeats its moves.

    The first few matches come singly. Of the rest, about half of those with the same rules and
    number of seats come in larger batches.
    """
    yield from ([match] for match in matches[:_MOST_ALONE])
    by_table = defaultdict(list)
    for match in matches[_MOST_ALONE:]:
        by_table[match.table.name].append(match)
    for table in by_table.values():
        half = table[: len(table) // 2 + 1]
        size = sparring.batch_size(table[0].table)
        yield from (half[first : first + size] for first in range(0, len(half), size))


def _replay(sparring: Sparring, batch: Sequence[SparringMatch]) -> list[SparringMatch]:
    return sparring.play(batch[0].table, [match.seating for match in batch])


def _first_departure(
    before: Sequence[SparringMatch], after: Sequence[SparringMatch]
) -> RepeatDifference | None:
    """Return the first difference between two plays of the same matches, or None.

    Matches with a strike (a timeout, crash or memory fault) are ignored.
    """
    earlier = {match.seating: match for match in before if not match.struck}
    for second in after:
        first = earlier.get(second.seating)
        if first is None or second.struck:
            continue
        if found := first_difference(first, second):
            position = found.position
            did, then = (_describe_move(each, len(position.moves)) for each in (first, second))
            names = [f"seat {number}" for number in range(first.table.players)]
            over = position.state.to_move is None
            view = "" if over else position.game.describe_view(position.view(), names)
            if did != then:  # they are equal if it forfeited both times, in different ways
                return RepeatDifference(first.table.name, view, did, then)
    return None


def _describe_move(match: SparringMatch, made: int) -> str:
    """Describe what the bot did after `made` moves: 'played ...', 'forfeited' or 'finished'."""
    moves, actions = match.moves, match.game.actions
    if match.fault and match.fault.at <= made:
        return "forfeited"
    return f"played {actions[moves[made]]!r}" if moves[made:] else "finished"
