"""One seat of one match, which is what the referee asks a bot's process about."""

from arena.match import Match
from arena.match.seeds import bot_seed


class Seat:
    """One seat of a match, with its bot's seed and the CPU and sleep time that the bot has used."""

    __slots__ = ("asleep", "match", "number", "seconds", "seed")

    def __init__(self, match: Match, number: int) -> None:
        self.match, self.number = match, number
        self.seed = bot_seed(match.key, number)
        self.seconds = 0.0
        self.asleep = 0.0
