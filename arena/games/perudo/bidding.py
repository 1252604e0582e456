"""Perudo's options and moves, and the rules for which bid may follow which."""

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
    """The options of a Perudo match. A bot reads them as `view.rules`.

    Attributes:
        dice: The number of dice that each player starts with.
        raises: Under "strict", a raise adds dice of the same face, or keeps the quantity with a
            higher face. Under "free", a higher quantity may also name any face from 2 to 6.
        jokers: Under "double", a switch to jokers needs half the quantity, rounded up, a switch
            back needs twice the quantity plus one, and a round may not open on jokers. Under
            "high", jokers rank as a face above six, and may open.
        palifico: Whether a player's first drop to one die starts a palifico round, in which jokers
            are not wild and a raise must keep the face. It needs three or more players still in.
        calza: Whether the move `Calza` is allowed.
    """

    dice: Annotated[int, Meta(ge=1, le=MOST_DICE_EACH)] = 5
    raises: Raises = "strict"
    jokers: Jokers = "double"
    palifico: bool = False
    calza: bool = False


class Bid(values.Action, frozen=True):
    """The move that claims that at least `quantity` of all the dice in play show `face`.

    Jokers (face 1) count towards every face, except in a palifico round.
    """

    quantity: int
    face: int


class Challenge(values.Action, frozen=True):
    """The move that claims that the last bid is too high, and ends the round.

    All cups are shown. The bidder loses a die if the bid was too high, and otherwise the
    challenger.
    """


class Calza(values.Action, frozen=True):
    """The move that claims that the last bid is exactly right, and ends the round.

    If so, the caller gains a die, up to the starting number. If not, the caller loses one. The move
    needs `rules.calza` and three or more players still in, and is illegal in a palifico round.
    """


Action = Bid | Challenge | Calza
BIDS = tuple(Bid(q, face) for q in range(1, MOST_PLAYERS * MOST_DICE_EACH + 1) for face in FACES)
ACTIONS: tuple[Action, ...] = (Challenge(), Calza(), *BIDS)


def objection(bid: Bid, last: Bid | None, rules: Rules, palifico: bool) -> str | None:
    """Return the rule that forbids `bid` after `last`, as a sentence, or None if it is allowed.

    This does not check the quantity against the number of dice in play.
    """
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
    """Return the legal moves after the bid `last`: the raises, then Challenge and Calza if legal.

    `last` is None for the opener. `calza` says whether Calza is allowed in this round.
    """
    raises = _raises(last, rules, palifico, total_dice + -total_dice % 10)
    bids = raises[: bisect_right(raises, total_dice, key=attrgetter("quantity"))]
    calls = () if last is None else ACTIONS[:2] if calza else ACTIONS[:1]
    return bids + calls


@lru_cache(maxsize=1 << 12)
def _raises(last: Bid | None, rules: Rules, palifico: bool, most: int) -> tuple[Bid, ...]:
    """Return the bids of up to `most` dice that may follow `last`.

    The caller rounds `most` up to a multiple of ten, so that a new process has few results to
    compute and cache.
    """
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
    """Return the legal moves after a bid of `quantity` and `face`, with `total` dice in play.

    This is `legal_actions` cached on plain values, which hash fast. A quantity of 0 means that
    nobody has bid yet.
    """
    last = Bid(quantity, face) if quantity else None
    return legal_actions(last, Rules(raises=raises, jokers=jokers), total, palifico, calza)
