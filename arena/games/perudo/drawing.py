"""The Perudo table after each event."""

from collections.abc import Iterator, Sequence

from arena.games.perudo.bidding import JOKER
from arena.games.perudo.events import BidMade, Revealed, RoundBegan
from arena.games.scene import Piece, Row, Scene
from arena.games.values import Event
from arena.text import counted


def draw(events: Sequence[Event]) -> Iterator[Scene]:
    cups: tuple[tuple[int, ...], ...] = ()
    bid: BidMade | None = None
    palifico = False
    for event in events:
        counting: set[int] = set()
        match event:
            case RoundBegan(_, palifico, cups):
                bid = None
            case BidMade():
                bid = event
            case Revealed() if bid:
                counting = {bid.face} if palifico else {bid.face, JOKER}
        claim = (Piece("text", f"{bid.quantity} ×"), Piece("die", bid.face)) if bid else ()
        yield (
            Row("Bid (palifico)" if palifico else "Bid", claim),
            *(
                Row(
                    counted(len(cup), "die", "dice") if cup else "out",
                    tuple(Piece("die", face, marked=face in counting) for face in cup),
                    seat,
                    secret=not counting,
                )
                for seat, cup in enumerate(cups)
            ),
        )
