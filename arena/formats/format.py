"""The base class of tournament formats, and the types that they share."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

from arena.formats.strikes import Strike, StrikeOuts, judge
from arena.standings import Standings
from arena.store.records import Design, Division, Manifest

DealCounts = Mapping[tuple[str, ...], int]
"""The number of deals of each line-up, keyed by its bots' names."""


class LineupDeals(NamedTuple):
    """A request that the bots at one table play a range of deals (numbered sets of dice).

    Each deal is played once in every rotation of the bots round the seats.
    """

    bots: tuple[str, ...]
    deals: range


class TooFewEntrants(NamedTuple):
    """Why a division has too few entrants to play, and how to fix that, as parts of a message."""

    need: str
    """The words that follow the division's name in the message, as in 'needs 4 entrants'."""
    cure: str = "Add more bots"


class Option(NamedTuple):
    """A key that a division's config may have only with one format."""

    key: str
    default: int | float | str | tuple[str, ...]
    """Its type is the option's: a whole number, a number, a name, or a list of entrants' names."""
    description: str
    least: float | None = None
    most: float | None = None
    unit: str = ""
    """A word that may follow the number, in lower case."""


class Format(ABC):
    """A tournament format: it decides which deals a division plays, one step (batch) at a time.

    A format decides only between whole steps and from results alone, never from timing. `arena
    verify` asks it again for every step of a stored schedule, so its answers must not change
    between releases.
    """

    name: ClassVar[str]
    """The format's name in a config and in the store."""
    summary: ClassVar[str] = ""
    """What the format does, for the config's schema. Without it, no config can choose it."""
    options: ClassVar[tuple[Option, ...]] = ()
    """The format's own keys. Their values are read with `self.division.option`."""
    is_rated: ClassVar[bool] = True
    """Whether its matches give Elo ratings, which count towards the overall score."""
    has_draw: ClassVar[bool] = False
    """Whether it needs `draw` before it can play. It is then played after the other divisions."""

    @classmethod
    def mistake_in(cls, options: Mapping[str, Any]) -> tuple[str, str] | None:
        """Return (the config's key, a message) if these values of its options cannot be played."""
        return None

    def __init__(self, division: Division) -> None:
        self.division = division
        self.settled = False
        """Whether the format has ended the division early, because the result is already clear."""

    @abstractmethod
    def next(self, standings: Standings) -> list[LineupDeals]:
        """Return the deals to play next, given the results of all earlier steps.

        An empty list ends the division.
        """

    @abstractmethod
    def design(self, names: Sequence[str]) -> Design:
        """Return the kind of schedule, such as "complete" or "sampled", used for these entrants."""

    def draw(self, run: Manifest, ranks: Mapping[str, int | None]) -> Division:
        """Return the division with its `seeds` set.

        `ranks` are those of the division that seeds it, by bot, and are empty if none does.
        """
        return self.division

    def inherit(self, played: DealCounts, outdated: DealCounts) -> list[LineupDeals]:
        """Return matches from earlier runs with which to begin a new schedule, so they are reused.

        Return an empty list if `next` alone would lose none of them. `played` counts the stored
        deals (sets of dice) of the bots' current versions, and `outdated` the deals that the same
        entrants played before one of them changed.
        """
        return []

    def has_seen_enough(self, standings: Standings) -> bool:
        """Return whether the rest of the current step can be skipped. Called as results come in."""
        return False

    def strike_outs(self, strikes: Iterable[Strike], limit: int) -> StrikeOuts:
        """Decide who leaves the division for having more than `limit` strikes.

        The matches of a bot that leaves are not rated. A format in which a strike-out does
        something else, such as losing one heat, lets nobody leave and acts on `strikes` itself.
        """
        return judge(strikes, limit)

    def ranks(self, standings: Standings) -> Sequence[int | None]:
        """Return the final rank of each of `standings.names`, or None for one that has no rank."""
        return [line.rank for line in standings.ratings.bots]

    def dice(self, bots: tuple[str, ...]) -> Sequence[str | None]:
        """Return the names that are hashed to choose a line-up's dice.

        A leading None gives every challenger, the line-up's first bot, the same dice.
        """
        return bots

    def shortage(self, names: Sequence[str]) -> TooFewEntrants | None:
        """Return why these entrants are too few for the format, or None if they are enough."""
        players, game = self.division.players, self.division.game
        if len(names) < players:
            return TooFewEntrants(
                f"needs {players} entrants that play {game}, and has {len(names)}"
            )
        return None


def lines_beyond(have: DealCounts, wanted: DealCounts) -> list[LineupDeals]:
    """Return what each table of bots must still play to get from `have` to `wanted`.

    Both count deals (sets of dice) by table.
    """
    lines = (LineupDeals(bots, range(have.get(bots, 0), deals)) for bots, deals in wanted.items())
    return [line for line in lines if line.deals]
