"""Scenes: pictures of a game's table as plain data, which web pages and the terminal render."""

from typing import Literal

import msgspec


class Piece(msgspec.Struct, frozen=True):
    """One item in a row of a scene: a die, a tile or a piece of text."""

    kind: Literal["die", "tile", "text"]
    value: int | str
    """What the piece shows. A die draws a number as pips, and text (such as a symbol) as it is."""
    note: str = ""
    """Small print under a tile's value."""
    marked: bool = False
    """Whether to highlight the piece, such as a die that counts or a tile just taken."""


class Row(msgspec.Struct, frozen=True):
    """One labelled row of pieces in a scene, such as a player's cup."""

    label: str
    pieces: tuple[Piece, ...]
    seat: int | None = None
    """The seat that owns the row, if any. The renderer puts that player's name before the label."""
    secret: bool = False
    """Whether the pieces' values are hidden from everyone but `seat`."""


Scene = tuple[Row, ...]
