"""The events of a Perudo match. A bot's `observe` receives all of them but `RoundBegan`."""

from typing import ClassVar

from arena.games.values import Event


class RoundBegan(Event, tag="round", frozen=True):
    """The `round` event: the cups were rolled for a new round, in which `opener` bids first.

    `dice` holds each seat's cup, empty if the seat is out, so this event is hidden from bots.
    """

    private: ClassVar[bool] = True

    opener: int
    palifico: bool
    dice: tuple[tuple[int, ...], ...]


class BidMade(Event, tag="bid", frozen=True):
    """The `bid` event: `seat` bid that at least `quantity` dice show `face`."""

    seat: int
    quantity: int
    face: int


class Challenged(Event, tag="challenge", frozen=True):
    """The `challenge` event: `seat` challenged the last bid. A `reveal` event follows."""

    seat: int


class CalledCalza(Event, tag="calza", frozen=True):
    """The `calza` event: `seat` called the last bid exactly right. A `reveal` event follows."""

    seat: int


class Revealed(Event, tag="reveal", frozen=True):
    """The `reveal` event: all cups were shown after a challenge or a calza, which ends the round.

    Attributes:
        dice: Each seat's cup, empty if the seat was already out.
        count: The number of dice that matched the bid's face, wild jokers included.
        loser: The seat that loses a die, or None after a correct calza.
        gainer: The seat that gains a die by a correct calza, or None.
    """

    dice: tuple[tuple[int, ...], ...]
    count: int
    loser: int | None
    gainer: int | None
