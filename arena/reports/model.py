"""The summary that every format is rendered from. Figures are rounded here, once.

Names, reasons, notes and fault texts are other people's: each renderer makes them safe.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from arena.games import Game
from arena.match import Fault, Limits, Sandbox
from arena.plugins.entrant import Exclusion
from arena.standings.rounds import RoundRanking
from arena.store.match import StoredMatch


@dataclass(frozen=True)
class FaultGroup:
    """A bot's faults of one kind that read alike, with the first as an example."""

    count: int
    example: Fault
    match_id: str | None
    mixed: bool = False
    """The rest of its kind, whatever they read like."""


@dataclass(frozen=True)
class Gap:
    """How far a bot is above `other` in Elo, with the 95% interval of that difference."""

    other: str
    elo: float
    low: float | None
    high: float | None
    clear: bool
    more_matches: int | None
    """Roughly how many more each must play for it to be clear, if that can be told."""


@dataclass(frozen=True)
class Meeting:
    """A bot's mean score against one opponent: 1 for the better place, ½ for a tie."""

    score: float
    matches: int


@dataclass(frozen=True)
class Standing:
    bot: str
    version: int
    rank: int | None
    rank_low: int | None
    rank_high: int | None
    elo: float | None
    low: float | None
    high: float | None
    open_reasons: tuple[str, ...]
    """Why `low` or `high` is None: values of `arena.rating.OpenReason`."""
    group: int | None
    """From 1. Bots in different groups never met, even through others, and are ranked apart."""
    matches: int
    wins: int
    move_ms: float | None
    style: dict[str, float | None]
    meetings: dict[str, Meeting]
    fault_groups: tuple[FaultGroup, ...]
    lead: Gap | None
    """Over the next bot down."""
    history: tuple[float | None, ...]
    """Its Elo at each of the division's `checkpoints`."""

    @property
    def faults(self) -> dict[str, int]:
        counts: dict[str, int] = {}
        for group in self.fault_groups:
            counts[group.example.kind] = counts.get(group.example.kind, 0) + group.count
        return dict(sorted(counts.items()))

    @property
    def fault_count(self) -> int:
        return sum(group.count for group in self.fault_groups)


@dataclass(frozen=True)
class Share:
    """The share of wins that went to one seat, with its 95% interval."""

    share: float
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Featured:
    """A match worth watching. Its `key` is as secret as the seed."""

    title: str
    why: str
    match: StoredMatch
    faulty_bot: str | None = None


@dataclass(frozen=True)
class Prizes:
    """What an adaptive division set out to settle, and whether it did."""

    places: int
    margin: float
    settled: bool


@dataclass(frozen=True)
class DivisionSummary:
    name: str
    game: Game
    players: int
    rules: dict[str, Any]
    score: str
    design: str
    depends_on_history: bool
    """A first run with the same seed, config and entries would play other deals."""
    luck: Literal["raw", "adjusted"]
    prizes: Prizes | None
    opponents: tuple[str, ...]
    anchor: str | None
    """Only if it has a rating here."""
    scheduled: int
    matches: int
    decisions: int
    digest: str
    ranking: tuple[Standing, ...]
    """Best first, group by group, and last the bots with no match."""
    chasers: tuple[Gap, ...]
    """The leader's gap over each other bot of its group, nearest first."""
    seats: tuple[Share, ...]
    cycles: tuple[tuple[str, ...], ...]
    checkpoints: tuple[int, ...]
    featured: tuple[Featured, ...]

    @property
    def rated(self) -> tuple[Standing, ...]:
        return tuple(line for line in self.ranking if line.elo is not None)

    @property
    def groups(self) -> int:
        return max((line.group or 0 for line in self.ranking), default=0)


@dataclass(frozen=True)
class OverallStanding:
    bot: str
    rank: int | None
    score: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True)
class EntrantDetails:
    version: int
    source: str
    fingerprint: str
    params: dict[str, Any]


@dataclass(frozen=True)
class Origin:
    """Where the results came from: all that an anonymous copy leaves out."""

    folder: str
    config_path: str
    config_text: str
    seed: str | None
    seed_hash: str
    entries: dict[str, EntrantDetails]
    student_ids: frozenset[str] = frozenset()
    """The roster's, so that they can be kept out of whatever is shared."""


@dataclass(frozen=True)
class Summary:
    name: str
    complete: bool
    sandbox: Sandbox
    limits: Limits
    arena_version: str
    python_version: str
    scheduled: int
    played: int
    reused: int
    divisions: tuple[DivisionSummary, ...]
    overall: tuple[OverallStanding, ...]
    excluded: tuple[Exclusion, ...]
    notes: tuple[str, ...]
    rounds: tuple[RoundRanking, ...]
    """Each division of each round so far, oldest first."""
    is_round: bool
    """This run is the last of those rounds."""
    origin: Origin | None
    """None in an anonymous copy."""

    @property
    def matches(self) -> int:
        return self.played + self.reused

    @cached_property
    def competitors(self) -> frozenset[str]:
        """The bots that some division lists."""
        return frozenset(line.bot for division in self.divisions for line in division.ranking)

    @property
    def has_overall(self) -> bool:
        """Whether an overall table would say more than one division's ranking does."""
        return len(self.divisions) > 1 and any(line.rank for line in self.overall)
