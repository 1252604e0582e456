"""Draw a Perudo match as scenes, for replays and for people who play."""

from collections.abc import Iterator, Sequence

from arena.games.perudo.bidding import JOKER
from arena.games.perudo.events import BidMade, Revealed, RoundBegan
from arena.games.scene import Piece, Row, Scene
from arena.games.values import Event
from arena.text import counted


def _cup_label(cup: Sequence[int], *, lost: bool) -> str:
    return counted(len(cup), "die", "dice") + (", now out" if lost else "") if cup else "out"


def draw(events: Sequence[Event]) -> Iterator[Scene]:
    """Yield the table after each event: the current bid, and each seat's cup."""
    cups: tuple[tuple[int, ...], ...] = ()
    bid: BidMade | None = None
    palifico = False
    counting: set[int] = set()
    out: int | None = None  # the seat just knocked out, whose last die is still shown
    for event in events:
        match event:
            case RoundBegan(_, palifico, cups):
                bid, counting, out = None, set(), None
            case BidMade():
                bid = event
            case Revealed(loser=loser) if bid:
                out = loser if loser is not None and len(cups[loser]) == 1 else None
                counting = {bid.face} if palifico else {bid.face, JOKER}
        claim = (Piece("text", f"{bid.quantity} ×"), Piece("die", bid.face)) if bid else ()
        yield (
            Row("Bid (palifico)" if palifico else "Bid", claim),
            *(
                Row(
                    _cup_label(cup, lost=seat == out),
                    tuple(Piece("die", face, marked=face in counting) for face in cup),
                    seat,
                    secret=not counting,
                )
                for seat, cup in enumerate(cups)
            ),
        )
