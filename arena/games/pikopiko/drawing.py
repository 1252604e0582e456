"""Draw a Piko Piko match as scenes, for replays and for people who play."""

from collections.abc import Iterable, Iterator, Sequence

from arena.games.pikopiko.events import Busted, Kept, Rolled, Took
from arena.games.pikopiko.rules import TILES, WORM, total_of, worms
from arena.games.scene import Piece, Row, Scene
from arena.games.values import Event
from arena.text import counted


def _dice(faces: Iterable[int], marked: int | None = None) -> tuple[Piece, ...]:
    return tuple(Piece("die", "W" if f == WORM else f, marked=f == marked) for f in faces)


def _tiles(tiles: Iterable[int], marked: int | None) -> tuple[Piece, ...]:
    return tuple(Piece("tile", tile, "•" * worms(tile), tile == marked) for tile in tiles)


def _stack_label(stack: Sequence[int], stacks: Sequence[Sequence[int]]) -> str:
    """Return a caption for a player's tiles: the worms, and the highest tile if a rival ties."""
    held = sum(map(worms, stack))
    level = stack and sum(sum(map(worms, each)) == held for each in stacks) > 1
    return counted(held, "worm") + (f", highest tile {max(stack)}" if level else "")


def draw(players: int, events: Sequence[Event]) -> Iterator[Scene]:
    """Yield the table after each event: the grill, the roll, the dice set aside and each stack."""
    grill = set(TILES)
    stacks: list[list[int]] = [[] for _ in range(players)]
    roll: tuple[int, ...] = ()
    kept: tuple[int, ...] = ()
    for event in events:
        moved_tile: int | None = None
        kept_face: int | None = None
        match event:
            case Rolled(_, dice):
                roll = dice
            case Kept(_, face, _):
                kept += (face,) * roll.count(face)
                roll = tuple(other for other in roll if other != face)
                kept_face = face
            case Took(seat, tile, victim):
                (grill if victim is None else stacks[victim]).remove(tile)
                stacks[seat].append(tile)
                moved_tile = tile
            case Busted(seat, moved_tile, flipped) if moved_tile is not None:
                grill.add(stacks[seat].pop())
                grill -= {flipped}
        yield (
            Row("Grill", _tiles(sorted(grill), moved_tile)),
            Row("Roll", _dice(roll)),
            Row(f"Aside: {total_of(kept)}", _dice(kept, kept_face)),
            *(
                Row(_stack_label(stack, stacks), _tiles(stack, moved_tile), seat)
                for seat, stack in enumerate(stacks)
            ),
        )
        if isinstance(event, Took | Busted):
            roll = kept = ()
