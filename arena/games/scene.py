"""How a game draws itself: plain data that the page and the terminal both render."""

from typing import Literal

import msgspec


class Piece(msgspec.Struct, frozen=True):
    kind: Literal["die", "tile", "text"]
    value: int | str
    """A die shows a number as pips, and text (such as one symbol) as it is."""
    note: str = ""
    """Small print under a tile's value."""
    marked: bool = False
    """Drawn with emphasis: a die that counts, a tile just taken."""


class Row(msgspec.Struct, frozen=True):
    label: str
    pieces: tuple[Piece, ...]
    seat: int | None = None
    """Whose row it is. The renderer puts that player's name before the label."""
    secret: bool = False
    """Only `seat` may see the pieces' values."""


Scene = tuple[Row, ...]
