"""What a host is asked about: one seat of one match."""

from arena.match import Match
from arena.match.seeds import bot_seed


class Seat:
    """A seat, with the time that its bot has used in this match so far."""

    __slots__ = ("asleep", "match", "number", "seconds", "seed")

    def __init__(self, match: Match, number: int) -> None:
        self.match, self.number = match, number
        self.seed = bot_seed(match.key, number)
        self.seconds = 0.0
        self.asleep = 0.0
