"""What happens in Perudo."""

from typing import ClassVar

from arena.games.values import Event


class RoundBegan(Event, tag="round", frozen=True):
    private: ClassVar[bool] = True

    opener: int
    palifico: bool
    dice: tuple[tuple[int, ...], ...]


class BidMade(Event, tag="bid", frozen=True):
    seat: int
    quantity: int
    face: int


class Challenged(Event, tag="challenge", frozen=True):
    seat: int


class CalledCalza(Event, tag="calza", frozen=True):
    seat: int


class Revealed(Event, tag="reveal", frozen=True):
    dice: tuple[tuple[int, ...], ...]
    count: int
    loser: int | None
    gainer: int | None
