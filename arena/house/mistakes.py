"""The kinds of mistake that the coach reports, and how a move is classified as one of them.

The kind depends on how the move played differs from the expert's move.
"""

from collections.abc import Callable
from random import Random
from typing import Any, NamedTuple

from arena.games import perudo, pikopiko
from arena.games.perudo.bidding import JOKER


class Mistake(NamedTuple):
    """A kind of mistake: its name, and a line of advice on how to avoid it."""

    name: str
    cure: str


STOPS_WITH_NOTHING = Mistake(
    "Stopping with no tile to take",
    "That is a bust. Before you stop, check that your dice win a tile.",
)
STOPS_EARLY = Mistake(
    "Stopping too early", "Roll on when the chance of a better tile outweighs that of a bust."
)
ROLLS_ON = Mistake(
    "Rolling on when it is time to stop",
    "Take the tile when few dice or few faces are left, or when a bust would cost a good one.",
)
PASSES_WORMS = Mistake(
    "Passing over the worms", "They score five each, and a later roll may show none."
)
TAKES_WORMS_EARLY = Mistake(
    "Keeping worms too soon", "A face can be kept only once, so wait for a roll with more of them."
)
SPENDS_DICE = Mistake(
    "Setting aside too many dice", "Keep fewer, so that more are left to roll for high faces."
)
WRONG_FACE = Mistake(
    "Keeping the wrong face", "Weigh a face's points now against never keeping it again this turn."
)

CHALLENGES_READILY = Mistake(
    "Challenging too readily", "Count your own dice and the jokers, and raise if the bid is likely."
)
BELIEVES_READILY = Mistake(
    "Raising instead of challenging",
    "Challenge when every raise is more likely to cost you a die than a challenge is.",
)
CALLS_CALZA = Mistake("Calling calza at poor odds", "An exact count is rarer than it seems.")
MISSES_CALZA = Mistake("Missing a calza", "Call it when the bid is the likeliest count.")
BIDS_WEAK_FACE = Mistake(
    "Bidding on a face that you hold few of", "Prefer the faces that your own cup backs up."
)
BIDS_HIGH = Mistake(
    "Bidding too high",
    "In these positions a lower bid, even a bluff, was less likely to cost you a die.",
)
BIDS_TAMELY = Mistake(
    "Bidding too tamely",
    "Raise further, so that the next player must take a risk before your turn comes again.",
)


def _in_pikopiko(view: pikopiko.View, played: pikopiko.Keep, best: pikopiko.Keep) -> Mistake:
    if _stops_and_busts(view, played):
        return STOPS_WITH_NOTHING
    if played.face == best.face:
        return STOPS_EARLY if played.stop else ROLLS_ON
    if best.face == pikopiko.WORM:
        return PASSES_WORMS
    if best.stop:
        return WRONG_FACE
    if played.face == pikopiko.WORM:
        return TAKES_WORMS_EARLY
    return SPENDS_DICE if view.roll.count(played.face) > view.roll.count(best.face) else WRONG_FACE


def _stops_and_busts(view: pikopiko.View, played: pikopiko.Keep) -> bool:
    """Return whether the move stops with no tile to take, although rolling on was legal."""
    if not played.stop or pikopiko.Keep(played.face) not in view.legal_actions:
        return False
    state = view.sample(Random(0))
    state.apply(played)
    return any(event.type == "bust" for event in state.events[:2])


def _in_perudo(view: perudo.View, played: perudo.Action, best: perudo.Action) -> Mistake:
    if isinstance(played, perudo.Calza):
        return CALLS_CALZA
    if isinstance(best, perudo.Calza):
        return MISSES_CALZA
    if not isinstance(played, perudo.Bid):
        return CHALLENGES_READILY
    if not isinstance(best, perudo.Bid):
        return BELIEVES_READILY
    wild = view.rules.jokers and not view.palifico

    def held(bid: perudo.Bid) -> int:
        return sum(die == bid.face or (wild and die == JOKER) for die in view.dice)

    def height(bid: perudo.Bid) -> int:
        return bid.quantity * (2 if wild and bid.face == JOKER else 1)

    if height(played) > height(best):
        return BIDS_HIGH
    return BIDS_WEAK_FACE if held(played) < held(best) else BIDS_TAMELY


KIND_OF_MISTAKE: dict[str, Callable[[Any, Any, Any], Mistake]] = {
    "pikopiko": _in_pikopiko,
    "perudo": _in_perudo,
}
"""The function that classifies a mistake, for each game that the coach knows. Its arguments are the
view, the move played and the expert's move."""
