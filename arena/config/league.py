"""A league as the rest of Arena knows it, once its config has been read and checked.

Each `where` is the `file:line` that an error about that part should name.
"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from arena.hosting.limits import Limits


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
    format: Literal["round-robin", "gauntlet"] = "round-robin"
    opponents: tuple[str, ...] = ()
    opponents_where: str = ""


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
