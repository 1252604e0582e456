"""What the store holds. These shapes are its format: add fields only with defaults."""

from typing import Any, Literal, NamedTuple

import msgspec

from arena.match import Limits, Sandbox, Table
from arena.plugins.entrant import Entrant, Exclusion

Design = Literal["complete", "sampled", "gauntlet", "adaptive"]
GradeResult = Literal["yes", "no", "undecided"]


class Division(Table, frozen=True, kw_only=True):
    entrants: tuple[str, ...] = ()
    """Those admitted, in name order. Strikes may exclude some of them later."""
    score: Literal["places", "wins"] = "places"
    format: str = "round-robin"
    opponents: tuple[str, ...] = ()
    matches_per_bot: int = 0
    """As the config asked."""
    luck: int = 0
    """The version of the game's measure of luck that its results are adjusted by, or 0."""
    prizes: int = 1
    margin: float = 20.0

    # The rest is what came of the above.
    design: Design = "complete"
    schedule: int = 0
    """Which of the store's schedules it plays."""
    inherited: bool = False
    """The schedule's first step was taken over from earlier runs."""
    redealt: bool = False
    """Some version came after its dice had been dealt, and so was given others."""
    settled: bool = False
    """Its format stopped before the budget was spent."""

    def table(self) -> Table:
        return Table(*(getattr(self, name) for name in Table.__struct_fields__))


class Grade(msgspec.Struct, frozen=True):
    """Whether one contestant beats one named bot, with its lead in Elo if the two played."""

    bot: str
    name: str
    division: str
    beats: str
    result: GradeResult
    elo: float | None = None
    low: float | None = None
    high: float | None = None
    matches: int = 0
    key: str = ""
    """A hash of all that the comparison depended on."""


class Manifest(msgspec.Struct, frozen=True):
    """One run."""

    name: str
    arena_version: str
    python_version: str
    config_path: str
    config_text: str
    seed: str
    """Not for showing: use `Archive.public_seed`."""
    secret: bool
    """The seed was drawn, not given."""
    sandbox: Sandbox
    limits: Limits
    anchor: str | None
    entrants: tuple[Entrant, ...]
    """Every entry that could be frozen, admitted or not."""
    divisions: tuple[Division, ...]
    excluded: tuple[Exclusion, ...]
    notes: tuple[str, ...] = ()
    """Things that the organiser should know, such as identical submissions."""
    reused: int = 0
    """Rated matches that were in the store before this run."""
    finished: bool = False
    """The run played its schedule to the end."""
    versions: dict[str, int] = {}
    """The version number of each entrant, and of each house bot that a grade needs."""
    grade_names: tuple[str, ...] = ()
    grades: tuple[Grade, ...] = ()

    def contestants(self) -> list[str]:
        """Every entry but the house bots, admitted or not."""
        house = {each.name for each in self.entrants if each.plugin.kind == "house"}
        names = {each.name for each in self.entrants} | {each.bot for each in self.excluded}
        return sorted(names - house)

    def rated(self, division: Division) -> tuple[str, ...]:
        """The division's entrants, less those excluded for strikes."""
        out = {each.bot for each in self.excluded if each.division in (None, division.name)}
        return tuple(name for name in division.entrants if name not in out)


class Version(NamedTuple):
    """One state of an entrant's code and params."""

    entrant: Entrant
    number: int
    """From 1, under its name."""
    arrival: int = 0
    """How many runs had played under the secret seed when it was handed in."""
    replaces: bool = False
    """Another version had this name before it."""


class Lineup(msgspec.Struct, frozen=True, gc=False):
    """A line of a schedule: some deals of these versions of these entrants, in this order."""

    id: int
    bots: tuple[str, ...]
    versions: tuple[int, ...]
    dice: bytes
    label: str
    """With the dice it makes the ids of the line-up's matches, which no other line-up's have."""
    deals: range

    def with_deals(self, deals: range) -> "Lineup":
        return msgspec.structs.replace(self, deals=deals)


class Round(NamedTuple):
    name: str
    run: int
    rankings: list[dict[str, Any]]
    """Its divisions as its own report.json had them."""

    def is_called(self, name: str) -> bool:
        """In any case, since a round names a folder."""
        return self.name.casefold() == name.casefold()


decode_names = msgspec.json.Decoder(tuple[str, ...]).decode


def to_json(value: object) -> str:
    return msgspec.json.encode(value).decode()
