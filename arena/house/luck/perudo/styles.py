"""Rule-of-thumb styles of playing a two-seat Perudo round, as lookup tables of their moves.

A bidding style says which raise to make, and a calling style when to challenge instead. A situation
is the rival's number of dice, the player's cup and the last bid. The tables are built from whole
numbers, so that every machine breaks a tie alike.
"""

from collections.abc import Iterator
from functools import cache
from itertools import combinations_with_replacement, product
from typing import NamedTuple

import numpy as np

from arena.games.perudo import JOKER, Bid
from arena.games.perudo.bidding import FACES, Jokers, Raises, actions_after
from arena.house.expert.pikopiko.dice import Array
from arena.house.luck.perudo.cups import at_least, matching_dice

MOST_DICE = 5
"""The most dice in one cup that the tables cover. Larger tables would take too long to build."""
CUPS = np.array(
    [
        list(map(cup.count, FACES))
        for dice in range(1, MOST_DICE + 1)
        for cup in combinations_with_replacement(FACES, dice)
    ]
)
"""Every cup of up to `MOST_DICE` dice, as [cup, face - 1]: how many dice show the face."""
BIDS = 2 * MOST_DICE * len(FACES) + 1
_SHAPE = MOST_DICE, len(CUPS), BIDS
SITUATIONS = int(np.prod(_SHAPE))
_DIE = 60  # margins are in sixtieths of a die
_REACH = 12  # the lowest raises, which are all that a style weighs
_ILLEGAL = -1000


class Styles(NamedTuple):
    """The lookup tables of what each rule-of-thumb style does in every situation of a duel."""

    bids: Array
    """[variant, situation]: the number of the bid to make. A style that bids at random has several
    deterministic variants."""
    variants: Array
    """[bidding style, variant]: the chance that the style follows the variant."""
    calls: Array
    """[calling style, situation]: whether the style challenges."""


def bid_number(quantity: Array, face: Array) -> Array:
    """Encode each bid as one number from 1 upwards, with 0 for no bid."""
    numbers: Array = (quantity - 1).clip(0) * len(FACES) + face
    return numbers


def quantity_and_face(number: Array) -> tuple[Array, Array]:
    """Decode bid numbers into quantities and faces. This is the inverse of `bid_number`."""
    return (number - 1) // len(FACES) + 1, (number - 1) % len(FACES) + 1


def situation(rival_dice: Array, cup: Array) -> Array:
    """Return the index of a two-player Perudo position in the lookup tables of simple strategies.

    The position is holding `cup` against `rival_dice` dice, before any bid. For the position after
    a bid, add that bid's number.
    """
    numbers: Array = ((rival_dice - 1) * len(CUPS) + cup) * BIDS
    return numbers


def _legal_raises(raises: Raises, jokers: Jokers) -> Array:
    """Return a table of the legal raises, as bid numbers in
    [option, dice in play * `BIDS` + last bid].

    Each column holds the last bid itself, then its raises in order, and then zeros.
    """
    legal = np.zeros((BIDS, (2 * MOST_DICE + 1) * BIDS), np.int8)
    for total, last in product(range(2, 2 * MOST_DICE + 1), range(BIDS)):
        quantity, face = divmod(last + len(FACES) - 1, len(FACES))
        moves = actions_after(quantity, face + 1, raises, jokers, total, False, False)
        bids = [(m.quantity - 1) * len(FACES) + m.face for m in moves if isinstance(m, Bid)]
        legal[: len(bids) + 1, total * BIDS + last] = last, *bids
    return legal


class _Options:
    """The bids that a simple strategy chooses among in every two-player Perudo position.

    The arrays are [option, situation]. Option 0 is the last bid, and the other options are the
    lowest legal raises.
    """

    def __init__(self, raises: Raises, jokers: Jokers) -> None:
        self._legal = _legal_raises(raises, jokers)
        rival, cup, last = np.indices(_SHAPE, np.int16).reshape(len(_SHAPE), -1)
        self.hidden, self.last = rival + 1, last
        self.total = self.hidden + CUPS.sum(axis=1)[cup]
        self._column = self.total * BIDS + last
        self.count = (self._legal[1:] > 0).sum(axis=0)[self._column]
        """The number of legal raises in each situation, including those too high to be options."""
        bids = self._legal[: _REACH + 1, self._column].astype(np.int16, order="C")
        self.quantity, face = quantity_and_face(bids)
        self.wild, self.same_face, self._allowed = face != JOKER, face == face[0], bids > 0
        self.same_face &= last > 0
        self._needed = self.quantity - matching_dice(CUPS, 1).astype(np.int16)[face - 1, cup]

    def margins(self, hope: int, trust: int = 0, joker_hope: int | None = None) -> Array:
        """Return each option's margin: the matching dice expected, less the dice that the bid
        needs.

        All figures are in sixtieths of a die. `hope` is what a hidden die adds to one face, where
        10 is fair, and `joker_hope` replaces it for a bid on jokers. `trust` is what the last bid
        adds to its face.
        """
        unwild = hope if joker_hope is None else joker_hope
        share = np.where(self.wild, np.int16(2 * hope), np.int16(unwild))
        spare = share * self.hidden + self.same_face * np.int16(trust) - _DIE * self._needed
        return np.where(self._allowed, spare, _ILLEGAL)

    def chances(self) -> Array:
        """Return the chance that each option's bid is true, in thousandths."""
        chances = at_least(self._needed, self.hidden, self.wild.astype(np.int8))
        return np.where(self._allowed, np.rint(1000 * chances).astype(np.int16), _ILLEGAL)

    def nth_raise(self, n: Array) -> Array:
        """Return the bid number of the `n`th lowest legal raise (from 0) in each situation."""
        bids: Array = self._legal[1 + n, self._column]
        return bids

    def best_raise(self, appeal: Array, reach: int = _REACH, highest: bool = False) -> Array:
        """Return the raise with most `appeal` among the lowest `reach` raises, in each situation.

        Ties go to the lowest raise, or to the highest if `highest` is set.
        """
        order = np.arange(reach, dtype=np.int16)[:, None] * (1 if highest else -1)
        best = (appeal[1 : reach + 1] * 16 + order).max(axis=0)
        return self.nth_raise((best if highest else -best) % 16 * (self.count > 0))


def _bidding(options: _Options, chances: Array) -> Iterator[list[Array]]:
    """Yield each rule-of-thumb way to bid in Perudo, as lookup tables from position to bid.

    Each way is a list of tables, one for each of its variants.
    """
    for hope, trust in product((8, 10, 12), (0, 27)):
        margins = options.margins(hope, trust)
        yield from ([options.best_raise(margins, reach)] for reach in (4, 8, 12))
    for joker_hope, trust in (0, 0), (10, 0), (10, 27):
        margins = options.margins(10, trust, joker_hope)
        yield from ([options.best_raise(margins.clip(max=enough))] for enough in (0, 25))
        yield [options.best_raise(margins.clip(max=0), highest=True)]
    yield [options.best_raise(chances)]
    yield [options.best_raise(chances), options.best_raise(chances, highest=True)]
    for reach in 1, 2, 4, 6:  # without a look at the cup
        choice = options.count.clip(1, reach)
        yield [options.nth_raise((n + options.last) % choice) for n in range(reach)]
    yield [options.nth_raise((n + options.last) % 8 * options.count // 8) for n in range(8)]


def _calling(options: _Options, chances: Array) -> Iterator[Array]:
    """Yield each calling style as an array that says whether to challenge in every situation."""
    for hope, trust in (8, 0), (10, 0), (12, 0), (10, 27):
        margins = options.margins(hope, trust)
        last, best = margins[0], margins[1:].max(axis=0)
        yield from (last < -patience for patience in (0, 18, 36, 54))
        yield from (last + best < -patience for patience in (30, 60, 90))
    for joker_hope, patience in product((0, 10), (0, 25)):
        yield options.margins(10, 0, joker_hope)[1:].max(axis=0) < -patience
    yield from (chances[0] < least for least in (300, 400, 500))
    yield chances[0] + chances[1:].max(axis=0) < 1000
    yield from (10 * options.quantity[0] > tenths * options.total for tenths in (3, 4, 5))


@cache
def styles(raises: Raises, jokers: Jokers) -> Styles:
    """Build the tables of all the bidding and calling styles for these bidding rules."""
    options = _Options(raises, jokers)
    chances = options.chances()
    bidding = list(_bidding(options, chances))
    sizes = np.array([len(variants) for variants in bidding])
    calls = np.array(list(_calling(options, chances)))
    return Styles(
        np.concatenate(bidding),
        np.diag(1 / sizes).repeat(sizes, axis=1),
        (calls | (options.count == 0)) & (options.last > 0),
    )
