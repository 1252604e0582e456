"""Build Perudo positions by hand, for tests and notebooks."""

from collections.abc import Iterable, Sequence

from arena.games.perudo.bidding import FACES, MOST_PLAYERS, Bid, Rules, legal_actions
from arena.games.perudo.rules import View


def position(
    dice: Iterable[int],
    *,
    dice_counts: Sequence[int] | None = None,
    bids: Iterable[Bid | tuple[int, int]] = (),
    seat: int = 0,
    palifico: bool = False,
    rules: Rules | None = None,
) -> View:
    """Build the view of a player who holds `dice`, by default against one rival with a full cup.

    `dice_counts` has each seat's number of dice. `bids` are this round's bids, oldest first, each a
    Bid or (quantity, face). They are taken to have been made in turn, the last by the player before
    `seat`. Raises ValueError if the position is impossible.
    """
    rules = rules or Rules()
    cup = tuple(dice)
    counts = tuple(dice_counts or [len(cup) if s == seat else rules.dice for s in range(2)])
    if not 2 <= len(counts) <= MOST_PLAYERS or not 0 <= seat < len(counts):
        raise ValueError("give dice_counts for 2 to 6 seats, and a seat among them")
    if not cup or counts[seat] != len(cup) or not set(cup) <= set(FACES):
        raise ValueError("dice must hold dice_counts[seat] faces from 1 to 6, and at least one")
    still_in = [s for s, count in enumerate(counts) if count]
    if len(still_in) < 2 or not all(0 <= count <= rules.dice for count in counts):
        raise ValueError(f"two seats or more must have dice, and none more than {rules.dice}")

    made = [bid if isinstance(bid, Bid) else Bid(*bid) for bid in bids]
    for last, bid in zip([None, *made], made, strict=False):
        if bid not in legal_actions(last, rules, sum(counts), palifico, False):
            raise ValueError(f"{bid} is not a legal bid after {last or 'no bid'}")
    opener = still_in.index(seat) - len(made)
    history = tuple((still_in[(opener + n) % len(still_in)], bid) for n, bid in enumerate(made))
    out = tuple(s for s, count in enumerate(counts) if not count)
    had_palifico = tuple(s for s, count in enumerate(counts) if count == 1 and rules.palifico)
    return View(seat, rules, tuple(sorted(cup)), counts, history, palifico, out, had_palifico)
