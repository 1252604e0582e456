"""A league as the rest of Arena knows it, once its config has been read and checked.

Each `where` is the `file:line` that an error about that part should name.
"""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from arena.match import Limits


@dataclass(frozen=True)
class BotChoice:
    use: str
    """A house or installed bot's name, a plugin's path, or a glob."""
    where: str
    name: str | None = None
    params: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class DivisionChoice:
    name: str
    game: str
    """The game's own name, whichever of its names the config used."""
    players: int
    rules: dict[str, Any]
    """Every option."""
    where: str
    matches_per_bot: int = 1000
    score: Literal["places", "wins"] = "places"
    format: Literal["round-robin", "gauntlet", "adaptive"] = "round-robin"
    opponents: tuple[str, ...] = ()
    opponents_where: str = ""
    luck: Literal["raw", "adjusted"] = "raw"
    prizes: int = 1
    margin: float = 20.0


@dataclass(frozen=True)
class GradeChoice:
    name: str
    division: str
    beats: str
    """An entrant's name, or a house bot's."""
    max_deals: int
    where: str


@dataclass(frozen=True)
class ContestChoice:
    """How `arena serve` runs the contest."""

    deadline: datetime | None = None
    freeze_seconds: float = 0.0
    uploads_per_day: int = 20
    joining: Literal["invite", "code"] = "invite"


@dataclass(frozen=True)
class NamedFile:
    """A file that the config names. It need not exist until it is used."""

    path: Path
    where: str


@dataclass(frozen=True)
class League:
    name: str
    path: Path
    """The config file, as it was given. Plugins' paths are relative to its folder."""
    text: str
    bots: tuple[BotChoice, ...]
    divisions: tuple[DivisionChoice, ...]
    seed: str | None = None
    anchor: str | None = None
    anchor_where: str = ""
    limits: Limits = field(default_factory=Limits)
    sandbox: Literal["auto", "required", "off"] = "auto"
    roster: NamedFile | None = None
    starter: NamedFile | None = None
    house_code: Literal["allowed", "forbidden"] = "allowed"
    grades: tuple[GradeChoice, ...] = ()
    contest: ContestChoice = field(default_factory=ContestChoice)
