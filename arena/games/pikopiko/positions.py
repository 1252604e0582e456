"""Build Piko Piko positions by hand, for tests and notebooks."""

from collections.abc import Iterable, Sequence

from arena.games.pikopiko.rules import DICE, FACES, TILES, Rules, View


def position(
    roll: Iterable[int],
    *,
    kept: Iterable[int] = (),
    grill: Iterable[int] | None = None,
    stacks: Sequence[Iterable[int]] = ((), ()),
    seat: int = 0,
    turn: int = 0,
    rules: Rules | None = None,
) -> View:
    """Build the view of a player who has just rolled `roll`, with the dice `kept` already aside.

    `roll` and `kept` hold eight dice between them. `stacks` has each seat's tiles, top last, and
    `grill` defaults to every tile not in a stack. Raises ValueError if the position is impossible.
    """
    roll, kept = tuple(roll), tuple(kept)
    if len(roll + kept) != DICE or not set(roll + kept) <= set(FACES):
        raise ValueError(
            f"roll and kept must hold {DICE} dice between them, with faces 1 to 6; a worm is 6"
        )
    piles = tuple(tuple(stack) for stack in stacks)
    held = [tile for pile in piles for tile in pile]
    on_grill = tuple(sorted(set(TILES) - set(held) if grill is None else grill))
    view = View(seat, rules or Rules(), tuple(sorted(roll)), kept, on_grill, piles, turn)

    tiles = [*on_grill, *held]
    if set(view.roll) <= set(view.kept):
        raise ValueError("the roll shows no new face, so the turn is a bust and nobody moves")
    if len(set(tiles)) < len(tiles) or not set(tiles) <= set(TILES):
        raise ValueError("tiles run from 21 to 36, and each can be in one place only")
    if not on_grill:
        raise ValueError("the grill is empty, so the match is over")
    if not 2 <= len(piles) <= 7 or not 0 <= seat < len(piles):
        raise ValueError("give a stack for each of 2 to 7 seats, and a seat among them")
    return view
