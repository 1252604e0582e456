"""Describe Perudo's events, views and moves as text, and parse the moves that a person types."""

import re
from collections.abc import Iterable, Sequence

from arena.games.perudo.bidding import JOKER, Action, Bid, Calza, Challenge
from arena.games.perudo.events import BidMade, CalledCalza, Challenged, Revealed, RoundBegan
from arena.games.perudo.rules import View
from arena.games.values import Event
from arena.text import counted

MOVE_HELP = "Type a quantity and a face (3x4, or three fours; ones are jokers), or c to challenge."
_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_SINGULARS = ("", "joker", *_NUMBERS[1:6])
_PLURALS = ("", "jokers", "twos", "threes", "fours", "fives", "sixes")
_NUMBER_OF_WORD = (
    {word: number for number, word in enumerate(_NUMBERS, 1)}
    | {word: face for face, word in enumerate(_PLURALS) if face}
    | dict.fromkeys(("j", "joker", "ones", "ace", "aces"), JOKER)
)


def say_bid(quantity: int, face: int) -> str:
    """Return a bid in words, such as '3 fours' or '1 joker'."""
    return counted(quantity, _SINGULARS[face], _PLURALS[face])


def _faces(dice: Iterable[int]) -> str:
    return " ".join(map(str, dice))


def _cups(dice: Sequence[Sequence[int]], names: Sequence[str]) -> str:
    return "; ".join(f"{name} {_faces(cup)}" for name, cup in zip(names, dice, strict=True) if cup)


def describe(event: Event, names: Sequence[str]) -> str:
    """Describe an event in one sentence. `names` has a name for each seat."""
    match event:
        case RoundBegan(opener, palifico, _):
            return f"{names[opener]} opens a {'palifico' if palifico else 'new'} round."
        case BidMade(seat, quantity, face):
            return f"{names[seat]} bids {say_bid(quantity, face)}."
        case Challenged(seat):
            return f"{names[seat]} challenges."
        case CalledCalza(seat):
            return f"{names[seat]} calls calza."
        case Revealed(dice, count, loser, gainer):
            if loser is not None:
                last = len(dice[loser]) == 1
                outcome = f"{names[loser]} loses {'the last die and is out' if last else 'a die'}"
            elif gainer is not None:
                outcome = f"{names[gainer]} gains a die"
            else:
                outcome = "exactly right, but the caller's cup is full"
            return f"Cups up: {_cups(dice, names)}. The count is {count}: {outcome}."
    raise TypeError(f"{event!r} is not a Perudo event")


def describe_view(view: View, names: Sequence[str]) -> str:
    """Describe the dice in play, the bids and the player's own cup, in a few lines."""
    counts = ", ".join(f"{n}: {c}" for n, c in zip(names, view.dice_counts, strict=True) if c)
    bids = ", ".join(f"{names[s]}: {say_bid(bid.quantity, bid.face)}" for s, bid in view.bids)
    lines = [
        f"Dice in play: {view.total_dice} ({counts})",
        f"Bids: {bids or 'none yet'}",
        f"Own cup: {_faces(view.dice)}",
    ]
    if view.palifico:
        lines.insert(0, "Palifico: jokers are not wild, and a raise keeps the face.")
    return "\n".join(lines)


def write_move(action: Action) -> str:
    """Return a move as a person would type it, such as '3x4' or 'challenge'."""
    return f"{action.quantity}x{action.face}" if isinstance(action, Bid) else action.type


def read_move(text: str) -> Action | None:
    """Parse text such as '3 4', 'three fours' or 'c' as a move. Return None if it is unclear."""
    words = re.findall(r"\d{1,4}|[a-z]+", text.lower())
    words = [word for word in words if word not in ("bid", "b", "x", "of", "s")]
    if words in (["c"], ["challenge"], ["d"], ["dudo"], ["doubt"], ["liar"], ["call"]):
        return Challenge()
    if words in (["calza"], ["exact"], ["z"]):
        return Calza()
    match [int(word) if word.isdigit() else _NUMBER_OF_WORD.get(word) for word in words]:
        case [int(quantity), int(face)]:
            return Bid(quantity, face)
    return None
