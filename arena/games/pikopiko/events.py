"""What happens in Piko Piko. Every event is public."""

from arena.games.values import Event


class Rolled(Event, tag="roll", frozen=True):
    seat: int
    dice: tuple[int, ...]


class Kept(Event, tag="keep", frozen=True):
    seat: int
    face: int
    stop: bool


class Took(Event, tag="take", frozen=True):
    seat: int
    tile: int
    victim: int | None
    """The seat robbed, or None for a tile from the grill."""


class Busted(Event, tag="bust", frozen=True):
    seat: int
    returned: int | None
    flipped: int | None
