"""The shape of a knockout's bracket: which slots meet in which stage, for any field and table.

Slots are numbered from 0, and the best seed starts in slot 0. The bots that go through from a heat
take its lowest slots, in order of their seeds. So the top two seeds keep slots 0 and 1 for as long
as they stay in, and those two slots meet only in the final.
"""

from typing import NamedTuple

FINAL = "Final"
_NAMES_FROM_THE_END = (FINAL, "Semi-finals", "Quarter-finals")


class Pairing(NamedTuple):
    """The slots that meet in one heat, and how many go through. One slot alone has a bye."""

    slots: tuple[int, ...]
    through: int


def bracket_for(entrants: int, seats: int) -> list[tuple[str, list[Pairing]]]:
    """Return each stage's name and pairings, first stage first. `entrants` must fill a table.

    Every table is full, and its better half, rounded down, goes through. If that cannot end in a
    full final, the lowest seeds first meet in a play-in, which only the surplus bots leave. A
    stage's pairings are listed in the order of the heats that they lead to.
    """
    half = seats // 2
    leave = seats - half
    surplus = (entrants - seats) % leave
    stages, field = [(FINAL, [Pairing(tuple(range(seats)), 1)])], seats
    while field < entrants:
        tables = min(field // half, (entrants - field) // leave)
        through = half if tables else seats - surplus
        field += tables * leave or surplus
        later = [slot for pairing in stages[0][1] for slot in pairing.slots]
        pairings = _pairings(field, tables or 1, seats, through)
        pairings.sort(key=lambda pairing: later.index(pairing.slots[0]))
        name = next(iter(_NAMES_FROM_THE_END[len(stages) :]), f"Last {field}")
        stages.insert(0, (name if tables else "Play-in", pairings))
    return stages


def _pairings(field: int, tables: int, seats: int, through: int) -> list[Pairing]:
    """Give the best slots the byes, and deal the rest to the tables, back and forth."""
    byes = field - tables * seats
    rows = [range(first, first + tables) for first in range(byes, field, tables)]
    snaked = (row[::-1] if number % 2 else row for number, row in enumerate(rows))
    played = (Pairing(slots, through) for slots in zip(*snaked, strict=True))
    return [*(Pairing((slot,), 1) for slot in range(byes)), *played]
