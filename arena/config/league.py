"""A league as the rest of Arena knows it, once its config has been read and checked.

Each `where` is the `file:line` that an error about that part should name.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from msgspec.structs import replace

from arena.formats import format_of
from arena.match import Limits
from arena.store.records import Division, Worth

USUAL_MATCHES_PER_BOT = 1000
MOST_ROUNDS = 100


@dataclass(frozen=True)
class BotChoice:
    """One item of the config's `bots`: which bot or bots to enter, with what name and params."""

    use: str
    """A house or installed bot's name, a plugin's path, or a glob."""
    where: str
    name: str | None = None
    params: dict[str, Any] = field(default_factory=dict)
    handed_in_as: str = ""
    """The name that its author gave the file, if a site keeps it under another."""


@dataclass(frozen=True)
class GradeChoice:
    """One item of the config's `grades`: whom a student's bot plays, and what it can earn."""

    name: str
    division: str
    beats: str
    """The name of the entrant or house bot to play, whether from `beats` or from `against`."""
    max_deals: int
    where: str
    worth: Worth = field(default_factory=Worth)


@dataclass(frozen=True)
class LateChoice:
    """The config's `late` section: what late work costs."""

    per_day: float = 0.0
    """The fraction of the points earned that each day begun costs."""
    grace_seconds: float = 0.0
    due: datetime | None = None
    """When the work was due. With no `tzinfo`, it is in this machine's time zone."""


@dataclass(frozen=True)
class RoundChoice:
    """One round that the config proposes for a served contest."""

    name: str
    deadline: datetime | None
    """When the round closes. With no `tzinfo`, it is in this machine's time zone."""
    freeze_seconds: float
    where: str


@dataclass(frozen=True)
class ContestChoice:
    """The config's `contest` section: how `arena serve` runs the contest."""

    deadline: datetime | None = None
    freeze_seconds: float = 0.0
    uploads_per_day: int = 20
    joining: Literal["invite", "code"] = "invite"
    rounds: tuple[RoundChoice, ...] = ()
    """The rounds, oldest first. A plain `deadline`, or none, is one round called final."""


@dataclass(frozen=True)
class NamedFile:
    """A path that the config gives, with the line that gives it. The file may not exist yet."""

    path: Path
    where: str


@dataclass(frozen=True)
class League:
    """A league's whole config, validated and with its defaults filled in."""

    name: str
    path: Path
    """The path of the config file, as it was given. Plugins' paths are relative to its folder."""
    text: str
    """The text of the config file."""
    bots: tuple[BotChoice, ...]
    divisions: tuple[Division, ...]
    """The divisions' settings, with no entrants yet."""
    seed: str | None = None
    anchor: str | None = None
    anchor_where: str = ""
    limits: Limits = field(default_factory=Limits)
    sandbox: Literal["auto", "required", "off"] = "auto"
    roster: NamedFile | None = None
    starter: NamedFile | None = None
    house_code: Literal["allowed", "forbidden"] = "allowed"
    grades: tuple[GradeChoice, ...] = ()
    late: LateChoice = field(default_factory=LateChoice)
    adjustments: NamedFile | None = None
    contest: ContestChoice = field(default_factory=ContestChoice)
    division_lines: Mapping[tuple[str, str], int] = field(default_factory=dict)
    """The line of each key of each division, by (name, key). The key "" is the division itself."""

    @property
    def full_marks(self) -> float:
        """The points of all the grades together."""
        return sum(grade.worth.points for grade in self.grades)

    @property
    def reference_bots(self) -> set[str]:
        """The names of the bots that are in the league for comparison, and are no student's work.

        They are the bots that grades name, the divisions' `opponents` and the rating's anchor.
        """
        names = {name for division in self.divisions for name in division.opponents}
        return names | {grade.beats for grade in self.grades} | ({self.anchor or ""} - {""})

    @property
    def games(self) -> tuple[str, ...]:
        """The names of the divisions' games, each once, in the order of the config."""
        return tuple(dict.fromkeys(division.game for division in self.divisions))

    @property
    def practice_divisions(self) -> list[Division]:
        """The divisions as rankings to practise in, for a site's ladder and its starter kit.

        A cup is left out if a league has its game, and otherwise stands in for one.
        """
        rated = {each.game for each in self.divisions if format_of(each).is_rated}
        return [
            replace(each, matches_per_bot=each.matches_per_bot or USUAL_MATCHES_PER_BOT)
            for each in self.divisions
            if format_of(each).is_rated or each.game not in rated
        ]

    def where(self, division: Division, key: str = "") -> str:
        """Return the `file:line` of a division, or of one of its keys, to begin an error with."""
        return f"{self.path}:{self.division_lines[division.name, key]}"
