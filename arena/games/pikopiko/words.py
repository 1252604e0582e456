"""Describe Piko Piko's events, views and moves as text, and parse the moves that a person types."""

import re
from collections.abc import Iterable, Sequence

from arena.games.pikopiko.events import Busted, Kept, Rolled, Took
from arena.games.pikopiko.rules import WORM, Keep, View, worms
from arena.games.values import Event
from arena.text import counted

MOVE_HELP = "Type a face to keep it and roll on (5, or w for worms). Add 'stop' to stop: w stop."
_PLURALS = ("", "ones", "twos", "threes", "fours", "fives", "worms")
_FACE_OF_WORD = {
    word: face
    for face in range(1, 7)
    for word in (str(face), f"{face}s", _PLURALS[face], _PLURALS[face][:-1])
} | {"w": WORM}


def _faces(dice: Iterable[int]) -> str:
    return " ".join("W" if face == WORM else str(face) for face in dice)


def describe(event: Event, names: Sequence[str]) -> str:
    """Describe an event in one sentence. `names` has a name for each seat."""
    match event:
        case Rolled(seat, dice):
            return f"{names[seat]} rolls {_faces(dice)}."
        case Kept(seat, face, stop):
            return f"{names[seat]} keeps the {_PLURALS[face]}{' and stops' if stop else ''}."
        case Took(seat, tile, victim):
            prize = f"{tile} ({counted(worms(tile), 'worm')})"
            if victim is None:
                return f"{names[seat]} takes {prize}."
            return f"{names[seat]} steals {prize} from {names[victim]}."
        case Busted(seat, returned, flipped):
            loss = f" and returns {returned}" if returned else ""
            return f"{names[seat]} busts{loss}" + (f"; {flipped} is flipped." if flipped else ".")
    raise TypeError(f"{event!r} is not a Piko Piko event")


def describe_view(view: View, names: Sequence[str]) -> str:
    """Describe the grill, the stacks, the dice set aside and the roll, in a few lines."""
    lines = ["Grill: " + " ".join(map(str, view.grill))]
    for name, stack in zip(names, view.stacks, strict=True):
        held = f"{counted(sum(map(worms, stack)), 'worm')}, {stack[-1]} on top" if stack else ""
        lines.append(f"{name}: {held or 'no tiles'}")
    if view.kept:
        worm = "" if view.has_worm or not view.rules.need_worm else ", no worm yet"
        lines.append(f"Aside: {_faces(view.kept)} (total {view.total}{worm})")
    lines.append(f"Roll: {_faces(view.roll)}")
    return "\n".join(lines)


def write_move(action: Keep) -> str:
    """Return a move as a person would type it, such as '5' or 'w stop'."""
    return _faces([action.face]).lower() + (" stop" if action.stop else "")


def read_move(text: str) -> Keep | None:
    """Parse text such as '5', 'fives' or 'w stop' as a move. Return None if it is unclear."""
    # A lone "s" after a digit is "stop" only when set apart: "5s" is how people write fives.
    words = re.findall(r"\ds\b|\d+|[a-z]+", text.lower().replace("ws", "w s"))
    faces = {_FACE_OF_WORD[word] for word in words if word in _FACE_OF_WORD}
    rest = {word for word in words if word not in _FACE_OF_WORD}
    rest -= {"keep", "k", "the", "and", "then", "roll", "r", "on", "again"}
    if len(faces) != 1 or not rest <= {"s", "stop"}:
        return None
    return Keep(faces.pop(), stop=bool(rest))
