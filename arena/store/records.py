"""The records that the store holds. They are its file format, so give any new field a default."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

import msgspec

from arena.match import Limits, Sandbox, Table
from arena.plugins.entrant import Entrant, Exclusion

Design = Literal["complete", "sampled", "gauntlet", "adaptive", "knockout"]
GradeResult = Literal["yes", "no", "undecided"]


class Division(Table, frozen=True, kw_only=True):
    """One ranking of a league: its game, rules and seats, its entrants and how it is scheduled."""

    entrants: tuple[str, ...] = ()
    """The names of the admitted bots, sorted. Some may be excluded later for strikes."""
    score: Literal["places", "wins"] = "places"
    format: str = "round-robin"
    opponents: tuple[str, ...] = ()
    matches_per_bot: int = 0
    """The number of matches for each bot that the config asked for."""
    luck: int = 0
    """The version of the game's measure of luck that adjusts the results, or 0 for none."""
    prizes: int = 1
    margin: float = 20.0
    options: dict[str, Any] = msgspec.field(default_factory=dict)
    """The values of the format's options, apart from those that have a field above."""

    # The fields above are settings. Those below record what happened when they were played.
    design: Design = "complete"
    schedule: int = 0
    """The number of the stored schedule that this division plays."""
    inherited: bool = False
    """Whether the schedule's first step was taken over from earlier runs."""
    redealt: bool = False
    """Whether some version of a bot got new dice, because it arrived after the usual were dealt."""
    settled: bool = False
    """Whether the format had its answer, and stopped, before the budget of matches was spent."""
    seeds: tuple[str, ...] = ()
    """The entrants that play in a knockout, best seed first. Empty until it is drawn."""
    strikes: int = 0
    """The most strikes that a bot may have in a knockout, which is recorded with the draw."""

    @property
    def seeded_by(self) -> str:
        """The name of the earlier division whose ranking seeds this one, or "" if none does."""
        return str(self.options.get("seeded_by", ""))

    def option(self, key: str) -> Any:
        """Return the value of one of the format's options."""
        return self.options[key] if key in self.options else getattr(self, key)

    def with_options(self, values: Mapping[str, Any]) -> "Division":
        """Return a copy of the division with these values of its format's options."""
        fields = {key: values[key] for key in values.keys() & {"opponents", "prizes", "margin"}}
        others = {key: value for key, value in values.items() if key not in fields}
        return msgspec.structs.replace(self, **fields, options=others)

    def table(self) -> Table:
        """Return only what a match needs from the division: its name, game, rules and seats."""
        return Table(*(getattr(self, name) for name in Table.__struct_fields__))


class Worth(msgspec.Struct, frozen=True):
    """The points that one grade can earn."""

    points: float = 1.0
    shares: tuple[float, float] | None = None
    """The shares of matches won that earn none and all of the points. None if all or nothing."""


class Grade(msgspec.Struct, frozen=True):
    """How one contestant did against the bot that a grade names, which is called the examiner."""

    bot: str
    name: str
    division: str
    beats: str
    """The examiner's name."""
    result: GradeResult
    """Whether the bot beat the examiner. A grade by share is "yes" once it has its `share`."""
    elo: float | None = None
    low: float | None = None
    high: float | None = None
    matches: int = 0
    key: str = ""
    """A hash of all that the result depended on, so that a later run can reuse it."""
    share: float | None = None
    """For a grade by share, the share of its matches that the bot won."""
    struck_out: str = ""
    """The entrant of `played` that ended the matches early with too many strikes, if any."""
    last_strike: str = ""
    """What the last strike was, if the contestant struck out. This is for its author alone."""
    played: Division | None = None
    """The division in which the grade's matches are stored. Earlier releases kept no matches."""
    deals: int = 0
    """How many deals of that division count. More may be stored, from before play was stopped."""
    repeats: int = 0
    """How many of the matches repeat another move for move, and so do not count."""


def seat_names(bots: Sequence[str]) -> tuple[str, ...]:
    """Return a different name for each seat of a grade's table, at which a bot may sit twice.

    A repeated name gets a line break and its position, since no entrant's name has a line break.
    """
    return tuple(f"{bot}\n{at}" if bot in bots[:at] else bot for at, bot in enumerate(bots))


def bot_in(seat: str) -> str:
    """Return the name of the bot behind one of the `seat_names`."""
    return seat.partition("\n")[0]


class Manifest(msgspec.Struct, frozen=True):
    """The record of one run of a league: its config, seed, entrants, divisions and grades."""

    name: str
    arena_version: str
    python_version: str
    config_path: str
    config_text: str
    seed: str
    """The run's seed, which may be secret. To show it, use `Archive.public_seed`."""
    secret: bool
    """Whether Arena drew a secret seed at random, instead of being given a seed."""
    sandbox: Sandbox
    limits: Limits
    anchor: str | None
    entrants: tuple[Entrant, ...]
    """Every entry that could be frozen (copied for play), whether or not it was admitted."""
    divisions: tuple[Division, ...]
    excluded: tuple[Exclusion, ...]
    notes: tuple[str, ...] = ()
    """Things that the organiser should know, such as identical submissions."""
    reused: int = 0
    """The number of rated matches that were already in the store before this run."""
    finished: bool = False
    """Whether the run played its schedule to the end."""
    versions: dict[str, int] = {}
    """The version number of each entrant, and of each house bot that a grade needs."""
    grade_names: tuple[str, ...] = ()
    grades: tuple[Grade, ...] = ()
    store_format: int = 2
    """The format that the store had when the run was played. Only a migration sets it to 1."""

    worths: dict[str, Worth] = {}
    """What each grade can earn, by its name. Read it with `worth`."""
    late_per_day: float = 0.0
    """The fraction of the points earned that each day of lateness costs."""

    def worth(self, grade: str) -> Worth:
        """Return what a grade can earn. In a run from before there were points, that is 1."""
        return self.worths.get(grade, Worth())

    @property
    def full_marks(self) -> float:
        """The points of all the grades together."""
        return sum(self.worth(name).points for name in self.grade_names)

    def contestants(self) -> list[str]:
        """Return the sorted names of all entries but the house bots, whether admitted or not."""
        house = {each.name for each in self.entrants if each.plugin.kind == "house"}
        names = {each.name for each in self.entrants} | {each.bot for each in self.excluded}
        return sorted(names - house)

    def division(self, name: str) -> Division:
        return next(each for each in self.divisions if each.name == name)

    def rated(self, division: Division) -> tuple[str, ...]:
        """Return the names of the division's entrants, without those excluded for strikes."""
        out = {each.bot for each in self.excluded if each.division in (None, division.name)}
        return tuple(name for name in division.entrants if name not in out)


class Version(NamedTuple):
    """One version of an entrant: its code and params as they were at one time."""

    entrant: Entrant
    number: int
    """The version's number, counted from 1 for each entrant's name."""
    arrival: int = 0
    """How many runs had been played under the secret seed when this version was handed in."""
    replaces: bool = False
    """Whether an earlier version was entered under the same name."""


class Lineup(msgspec.Struct, frozen=True, gc=False):
    """One line of a schedule: the bots at a table, in order, with their versions and deals."""

    id: int
    bots: tuple[str, ...]
    versions: tuple[int, ...]
    dice: bytes
    label: str
    """Text that is hashed with the dice into match ids, so that no two line-ups share an id."""
    deals: range

    def with_deals(self, deals: range) -> "Lineup":
        return msgspec.structs.replace(self, deals=deals)


class Round(NamedTuple):
    """A run that was saved under a name, with its rankings at the time."""

    name: str
    run: int
    rankings: list[dict[str, Any]]
    """The round's divisions, as they appeared in its own report.json."""

    def is_called(self, name: str) -> bool:
        """Return whether this saved run has the given name.

        Case is ignored, since the name becomes a folder.
        """
        return self.name.casefold() == name.casefold()


decode_names = msgspec.json.Decoder(tuple[str, ...]).decode


def to_json(value: object) -> str:
    return msgspec.json.encode(value).decode()
