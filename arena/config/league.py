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
    """One item of the config's `bots`: which bot or bots to enter, with what name and params."""

    use: str
    """A house or installed bot's name, a plugin's path, or a glob."""
    where: str
    name: str | None = None
    params: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class DivisionChoice:
    """One item of the config's `divisions`: a game, its rules and seats, and how to rank bots."""

    name: str
    game: str
    """The game's canonical name, whichever of its names the config used."""
    players: int
    rules: dict[str, Any]
    """The value of every rule option of the game, defaults included."""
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
    """One item of the config's `grades`: a gradebook column for beating a given bot."""

    name: str
    division: str
    beats: str
    """The name of the entrant or house bot that a student must beat."""
    max_deals: int
    where: str


@dataclass(frozen=True)
class ContestChoice:
    """The config's `contest` section: how `arena serve` runs the contest."""

    deadline: datetime | None = None
    freeze_seconds: float = 0.0
    uploads_per_day: int = 20
    joining: Literal["invite", "code"] = "invite"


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
