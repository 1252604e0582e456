"""Statistics of a Perudo player's style, counted from the events of a match."""

from collections.abc import Sequence

from arena.games.perudo.events import BidMade, Challenged, Revealed, RoundBegan
from arena.games.protocol import Statistic
from arena.games.values import Event

COUNTERS = ("bids", "bluffs", "challenges", "right_challenges")
_BIDS, _BLUFFS, _CHALLENGES, _RIGHT_CHALLENGES = range(len(COUNTERS))

STATISTICS = (
    Statistic(
        "bluff_rate",
        "Bluff rate",
        "Bids on a face that none of the bidder's own dice shows.",
        "bluffs",
        "bids",
    ),
    Statistic(
        "challenge_accuracy",
        "Challenges right",
        "Challenges that cost the bidder a die.",
        "right_challenges",
        "challenges",
    ),
)


def count_style(events: Sequence[Event], players: int) -> list[list[int]]:
    """Count each seat's bids, bluffs, challenges and correct challenges in a match."""
    counts = [[0, 0, 0, 0] for _ in range(players)]
    cups: tuple[tuple[int, ...], ...] = ()
    challenger = None
    for event in events:
        if type(event) is BidMade:
            own = counts[event.seat]
            own[_BIDS] += 1
            if event.face not in cups[event.seat]:
                own[_BLUFFS] += 1
        elif type(event) is RoundBegan:
            cups, challenger = event.dice, None
        elif type(event) is Challenged:
            challenger = event.seat
        elif type(event) is Revealed and challenger is not None:
            own = counts[challenger]
            own[_CHALLENGES] += 1
            if event.loser != challenger:
                own[_RIGHT_CHALLENGES] += 1
    return counts
