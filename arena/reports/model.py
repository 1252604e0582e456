"""The summary of a league that every report format is rendered from. Its figures are rounded.

Names, reasons, notes and fault texts are untrusted, so each renderer must escape them.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, takewhile
from typing import Any, Literal

from arena.games import Game
from arena.match import Fault, Limits, Sandbox
from arena.plugins.entrant import Exclusion
from arena.standings.rounds import RoundRanking
from arena.store.match import StoredMatch

LINES_ON_A_SCREEN = 16
"""How many bots one column of a bracket can list."""


@dataclass(frozen=True)
class FaultGroup:
    """A count of one bot's faults of the same kind and similar wording, with an example."""

    count: int
    example: Fault
    match_id: str | None
    mixed: bool = False
    """Whether this group collects all the remaining faults of its kind, however worded."""


@dataclass(frozen=True)
class Gap:
    """How far a bot is above `other` in Elo, with the 95% interval of that difference."""

    other: str
    elo: float
    low: float | None
    high: float | None
    clear: bool
    """Whether the gap is more than luck explains."""
    more_matches: int | None
    """Roughly how many more matches each bot needs for the gap to be clear. None if unknown."""


@dataclass(frozen=True)
class Meeting:
    """A bot's mean score against one opponent: 1 for the better place, ½ for a tie."""

    score: float
    matches: int


@dataclass(frozen=True)
class Standing:
    """One bot's row in a division's ranking: its rank, Elo, 95% interval and record of play."""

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
    """The bot's group, from 1. Groups never met, even through others, so each is ranked apart."""
    matches: int
    wins: int
    move_ms: float | None
    style: dict[str, float | None]
    meetings: dict[str, Meeting]
    fault_groups: tuple[FaultGroup, ...]
    lead: Gap | None
    """The bot's lead in Elo over the next bot down the ranking."""
    history: tuple[float | None, ...]
    """The bot's Elo at each of the division's `checkpoints`, as matches were added."""

    @property
    def faults(self) -> dict[str, int]:
        """The number of the bot's faults of each kind."""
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
    """A match that a report offers as a replay, with a title and the reason to watch it.

    The match's `key` gives away its dice, so the key must be kept as secret as the seed.
    """

    title: str
    why: str
    match: StoredMatch
    faulty_bot: str | None = None
    heat: tuple[str, int] | None = None
    """In a cup, the title of the match's heat, and the match's index in that heat."""


@dataclass(frozen=True)
class Prizes:
    """How many top places a division played extra matches to decide, and whether it succeeded."""

    places: int
    margin: float
    """The gap in Elo below which the order of two bots need not be settled."""
    settled: bool


@dataclass(frozen=True)
class HeatLine:
    """One bot's line in a heat of a cup."""

    bot: str
    seed: int
    points: float
    through: bool
    struck_out: int
    """The number of the match in which it struck out, from 1, or 0 if it did not."""
    odds: float | None
    """The chance of going through that the seeding league gave it, if there is such a league."""


@dataclass(frozen=True)
class HeatSummary:
    """One heat of a cup: who met, how the score went, and who went through. A bye has one line."""

    title: str
    """A name that no other heat of the cup has, such as "Semi-final 2". A bye has none."""
    lines: tuple[HeatLine, ...]
    places: int
    """How many of the bots go through."""
    order: tuple[int, ...]
    """The indices of `lines`, from best to worst. Empty if the heat is not over."""
    scores: tuple[tuple[float, ...], ...]
    """Each line's total points after each match."""
    match_ids: tuple[str, ...]
    match_points: tuple[int, ...]
    """The indices of the heat's match points: the matches whose result could have decided it."""
    deciding: int | None
    """The index of the match that decided the heat. None for a bye or an unfinished heat."""
    by_seed: bool
    """Whether the heat was still level after its last extra deal, so that the seeds decided."""

    @property
    def is_bye(self) -> bool:
        return len(self.lines) == 1

    @property
    def through(self) -> list[str]:
        """The names of the bots that go through, best first."""
        return [self.lines[at].bot for at in self.order[: self.places]]

    def points_after(self, matches: int) -> tuple[float, ...]:
        """Return each line's total points after this many of the heat's matches."""
        return self.scores[matches - 1] if matches else (0.0,) * len(self.lines)

    @property
    def winners(self) -> list[int | None]:
        """For each match, the index of the line that won it, or None if the win was shared."""
        steps = pairwise([self.points_after(0), *self.scores])
        gains = ([b - a for a, b in zip(*step, strict=True)] for step in steps)
        return [won.index(max(won)) if won.count(max(won)) == 1 else None for won in gains]


@dataclass(frozen=True)
class StageSummary:
    """The heats of a cup that were played side by side, in the bracket's order."""

    name: str
    heats: tuple[HeatSummary, ...]

    @property
    def played(self) -> list[HeatSummary]:
        """The heats that are not byes."""
        return [heat for heat in self.heats if not heat.is_bye]


@dataclass(frozen=True)
class Cup:
    """A knockout's bracket, as far as it has been played."""

    seeded_by: str | None
    deals: int
    stages: tuple[StageSummary, ...]
    champion: str | None
    rough_odds: bool
    """Whether the odds come from a league with other rules or another number of seats."""

    @property
    def heats(self) -> list[HeatSummary]:
        """The heats that are not byes, first stage first."""
        return [heat for stage in self.stages for heat in stage.played]

    @property
    def is_pairs(self) -> bool:
        """Whether each heat is between two bots, so that lines can join the heats in a drawing."""
        return all(len(heat.lines) == 2 for heat in self.heats)

    @property
    def tree(self) -> tuple[StageSummary, ...]:
        """The last stages, which are small enough to draw side by side on one screen or page."""

        def fits(stage: StageSummary) -> bool:
            if self.is_pairs:  # a tree of pairs keeps a gap for each bye
                return 2 * len(stage.heats) <= LINES_ON_A_SCREEN
            return sum(len(heat.lines) for heat in stage.played) <= LINES_ON_A_SCREEN

        return tuple(reversed([*takewhile(fits, reversed(self.stages))]))

    @property
    def before_the_tree(self) -> tuple[StageSummary, ...]:
        """The early stages, which are too large for `tree` and are shown as lists of heats."""
        return self.stages[: len(self.stages) - len(self.tree)]


@dataclass(frozen=True)
class DivisionSummary:
    """Everything that the reports show about one division: its setup, ranking and replays."""

    name: str
    game: Game
    players: int
    rules: dict[str, Any]
    score: str
    design: str
    depends_on_history: bool
    """Whether earlier runs shaped the schedule, so that a fresh run would play other deals."""
    luck: Literal["raw", "adjusted"]
    prizes: Prizes | None
    opponents: tuple[str, ...]
    anchor: str | None
    """The bot whose Elo is fixed, or None if no such bot is rated in this division."""
    scheduled: int
    matches: int
    decisions: int
    digest: str
    ranking: tuple[Standing, ...]
    """The bots' rows, best first within each group. Bots with no match come last."""
    chasers: tuple[Gap, ...]
    """The leader's lead in Elo over each other bot of its group, nearest first."""
    seats: tuple[Share, ...]
    cycles: tuple[tuple[str, ...], ...]
    """Loops of bots in which each beats the next, as in rock, paper, scissors."""
    checkpoints: tuple[int, ...]
    """The numbers of matches after which Elo was fitted, to plot how it settled."""
    featured: tuple[Featured, ...]
    cup: Cup | None = None
    """The bracket of a knockout, whose ranking has no ratings. None for any other format."""
    repeats: int = 0
    """How many of the matches repeat another move for move, with no dice, and so are not rated."""

    @property
    def rated(self) -> tuple[Standing, ...]:
        return tuple(line for line in self.ranking if line.elo is not None)

    @property
    def groups(self) -> int:
        """The number of groups of bots that are ranked apart because they never met."""
        return max((line.group or 0 for line in self.ranking), default=0)


@dataclass(frozen=True)
class OverallStanding:
    """One bot's row in the ranking over all divisions: its mean score, with a 95% interval."""

    bot: str
    rank: int | None
    score: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True)
class EntrantDetails:
    """What identifies one entrant's code: its version, source, fingerprint and parameters."""

    version: int
    source: str
    fingerprint: str
    params: dict[str, Any]


@dataclass(frozen=True)
class Origin:
    """Where the results came from: the folder, config, seed and entries.

    An anonymous copy leaves all of this out.
    """

    folder: str
    config_path: str
    config_text: str
    seed: str | None
    seed_hash: str
    entries: dict[str, EntrantDetails]
    student_ids: frozenset[str] = frozenset()
    """The student ids on the roster, so that they can be removed from shared reports."""


@dataclass(frozen=True)
class Summary:
    """The results of one run of a league, from which every report is rendered."""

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
    """The ranking of each division in each round so far, oldest first."""
    is_round: bool
    """Whether this run was kept as a round, and so is the last in `rounds`."""
    origin: Origin | None
    """Where the results came from, or None in an anonymous copy."""

    @property
    def matches(self) -> int:
        return self.played + self.reused

    @cached_property
    def competitors(self) -> frozenset[str]:
        """The names of the bots that appear in at least one division's ranking."""
        return frozenset(line.bot for division in self.divisions for line in division.ranking)

    @property
    def leagues(self) -> list[DivisionSummary]:
        """The divisions that have ratings, which are all but the cups."""
        return [division for division in self.divisions if not division.cup]

    @property
    def finished_cups(self) -> list[DivisionSummary]:
        return [division for division in self.divisions if division.cup and division.cup.champion]

    @property
    def has_overall(self) -> bool:
        """Whether to show a ranking over all leagues: there are several, and it ranks a bot."""
        return len(self.leagues) > 1 and any(line.rank for line in self.overall)
