"""Perudo's options and moves, and which bid may follow which."""

from bisect import bisect_right
from functools import lru_cache
from operator import attrgetter
from typing import Annotated, Literal

from msgspec import Meta

from arena.games import values

JOKER = 1
FACES = (JOKER, 2, 3, 4, 5, 6)
MOST_PLAYERS = 6
MOST_DICE_EACH = 10
Raises = Literal["strict", "free"]
Jokers = Literal["double", "high"]


class Rules(values.Rules, frozen=True):
    dice: Annotated[int, Meta(ge=1, le=MOST_DICE_EACH)] = 5
    """Dice each at the start."""
    raises: Raises = "strict"
    """`free`: a higher quantity may name any face from 2 to 6."""
    jokers: Jokers = "double"
    """`high`: no halving; jokers rank as a face above six, and may open."""
    palifico: bool = False
    calza: bool = False


class Bid(values.Action, frozen=True):
    """At least `quantity` of all the dice in play show `face`, wild jokers included."""

    quantity: int
    face: int


class Challenge(values.Action, frozen=True):
    """The last bid is too high."""


class Calza(values.Action, frozen=True):
    """The last bid is exactly right."""


Action = Bid | Challenge | Calza
BIDS = tuple(Bid(q, face) for q in range(1, MOST_PLAYERS * MOST_DICE_EACH + 1) for face in FACES)
ACTIONS: tuple[Action, ...] = (Challenge(), Calza(), *BIDS)


def objection(bid: Bid, last: Bid | None, rules: Rules, palifico: bool) -> str | None:
    """The rule that forbids `bid` after `last`, or None if it may be made."""
    halving = rules.jokers == "double"
    if last is None:
        if bid.face == JOKER and halving and not palifico:
            return "A round may not open on jokers."
        return None

    more = bid.quantity > last.quantity
    if bid.face == last.face:
        return None if more else "A raise on the same face must add dice."
    if palifico:
        return "In a palifico round a raise keeps the face and adds dice."
    if halving and bid.face == JOKER:
        if 2 * bid.quantity >= last.quantity:
            return None
        return "A switch to jokers needs at least half the quantity, rounded up."
    if halving and last.face == JOKER:
        if bid.quantity > 2 * last.quantity:
            return None
        return "A switch from jokers needs twice the quantity, plus one."

    higher_face = bid.face == JOKER or JOKER != last.face < bid.face  # high jokers outrank six
    if bid.quantity == last.quantity and higher_face:
        return None
    if rules.raises == "free":
        return None if more else "A raise adds dice, or keeps the quantity with a higher face."
    return (
        "Under `raises: strict` a raise adds dice of the same face, "
        "or keeps the quantity with a higher face."
    )


def legal_actions(
    last: Bid | None, rules: Rules, total_dice: int, palifico: bool, calza: bool
) -> tuple[Action, ...]:
    raises = _raises(last, rules, palifico, total_dice + -total_dice % 10)
    bids = raises[: bisect_right(raises, total_dice, key=attrgetter("quantity"))]
    calls = () if last is None else ACTIONS[:2] if calza else ACTIONS[:1]
    return bids + calls


@lru_cache(maxsize=1 << 12)
def _raises(last: Bid | None, rules: Rules, palifico: bool, most: int) -> tuple[Bid, ...]:
    """Those of up to `most` dice. Rounded up, that lets a new host work out few of these."""
    within_reach = BIDS[: most * len(FACES)]
    return tuple([bid for bid in within_reach if not objection(bid, last, rules, palifico)])


@lru_cache(maxsize=1 << 14)
def actions_after(
    quantity: int,
    face: int,
    raises: Raises,
    jokers: Jokers,
    total: int,
    palifico: bool,
    calza: bool,
) -> tuple[Action, ...]:
    """`legal_actions`, remembered by plain values, which hash fast. No bid yet is quantity 0."""
    last = Bid(quantity, face) if quantity else None
    return legal_actions(last, Rules(raises=raises, jokers=jokers), total, palifico, calza)
