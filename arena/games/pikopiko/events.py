"""The events of a Piko Piko match. All are public, so a bot's `observe` receives every one."""

from arena.games.values import Event


class Rolled(Event, tag="roll", frozen=True):
    """The `roll` event: `seat` rolled the dice not yet set aside, and got the faces `dice`."""

    seat: int
    dice: tuple[int, ...]


class Kept(Event, tag="keep", frozen=True):
    """The `keep` event: `seat` set aside the dice that show `face`.

    `stop` is True if that ended the turn, whether by choice or because no further roll was
    possible.
    """

    seat: int
    face: int
    stop: bool


class Took(Event, tag="take", frozen=True):
    """The `take` event: `seat` ended its turn by winning `tile`.

    `victim` is the seat that the tile was stolen from, or None if it came from the grill.
    """

    seat: int
    tile: int
    victim: int | None


class Busted(Event, tag="bust", frozen=True):
    """The `bust` event: `seat` ended its turn without winning a tile.

    `returned` is the tile that it put back on the grill, and `flipped` is the grill tile that left
    the game. Each is None if there was no such tile.
    """

    seat: int
    returned: int | None
    flipped: int | None
