"""A config's keys, defaults and bounds. The JSON Schema for editors is made from these."""

from datetime import datetime
from decimal import Decimal
from functools import partial
from typing import Annotated, Any, ClassVar, Literal, get_args

from pydantic import BeforeValidator, Field, WithJsonSchema, create_model

from arena.config import scalars, times
from arena.config.league import MOST_ROUNDS, USUAL_MATCHES_PER_BOT
from arena.config.nodes import MapNode, Node, is_blank, items, shown, squeezed
from arena.config.sections import Section
from arena.files.names import LONGEST_NAME
from arena.formats import FORMATS
from arena.formats.format import Option
from arena.match import Limits

MOST_MATCHES_PER_BOT = 100_000_000
MOST_DIVISIONS = 100

Score = Literal["places", "wins"]
_FORMATS = [each for each in FORMATS.values() if each.summary]
_FORMAT_NAMES = [each.name for each in _FORMATS]
Luck = Literal["raw", "adjusted"]
SandboxChoice = Literal["auto", "required", "off"]
HouseCode = Literal["allowed", "forbidden"]
Joining = Literal["invite", "code"]
_DEFAULT = Limits()
_SANDBOX_SYNONYMS = dict.fromkeys(("false", "no", "none"), "off")


def _one_of(choices: Any, synonyms: dict[str, str] | None = None) -> BeforeValidator:
    """Return a validator that accepts the values of the Literal type `choices`, or `synonyms`."""
    return BeforeValidator(partial(scalars.choice, choices=get_args(choices), synonyms=synonyms))


def _params(node: Node) -> Any:
    if not isinstance(node, MapNode):
        raise ValueError(f"must be keys and values, not {shown(node)}. Write {{limit: 0.5}}.")
    for key, value in node.pairs:
        if is_blank(value) and (":" in key.text or "=" in key.text):
            raise ValueError(f"has {shown(key)}. Write 'key: value', with a space after the colon.")
    return scalars.plain_data(node)


Text = Annotated[str, Field(max_length=1000), BeforeValidator(scalars.text)]
Name = Annotated[str, Field(max_length=LONGEST_NAME), BeforeValidator(scalars.label)]
Keyword = Annotated[str, Field(max_length=1000), BeforeValidator(scalars.keyword)]
EntrantName = Annotated[str, BeforeValidator(scalars.label)]
Seconds = Annotated[
    float,
    Field(ge=0.001, le=86_400),
    BeforeValidator(partial(scalars.number, units=scalars.SECONDS)),
]
Whole = BeforeValidator(scalars.whole_number)
Listed = BeforeValidator(items)
Moment = Annotated[
    datetime | None,
    BeforeValidator(lambda node: times.moment(scalars.keyword(node))),
    WithJsonSchema({"type": ["string", "null"]}),
]
Percentage = Annotated[
    float, BeforeValidator(scalars.percentage), WithJsonSchema({"type": ["string", "number"]})
]
Duration = Annotated[
    float,
    Field(ge=0, le=366 * 86_400),
    BeforeValidator(times.duration),
    WithJsonSchema({"type": ["string", "number"]}),
]


class _ConfigSection(Section):
    """A section of a league's config, which can say where a misplaced key belongs."""

    home: ClassVar[str]
    """Where this section's keys go, in words that follow "It belongs"."""

    @classmethod
    def homes(cls) -> dict[str, str]:
        return {
            squeezed(key): f" It belongs {section.home}."
            for section in (DivisionWithOptions, GradeWithShares, *_ConfigSection.__subclasses__())
            for key in section.model_fields
        } | {"seats": " A division's number of seats is called 'players'."}


class BotSection(_ConfigSection):
    """One item of `bots`: a bot, or a glob or folder of bots, to enter."""

    shorthand = "use"
    example = "use: steady"
    home = "in an item of 'bots'"

    use: Text = Field(
        description="A house or installed bot's name, or a path or glob relative to this file."
    )
    name: Name | None = Field(
        None, description="The entrant's name. Default: the name of its file or folder."
    )
    params: Annotated[dict[str, Any], BeforeValidator(_params)] = Field(
        {}, description="Keyword arguments for the bot's class."
    )


class DivisionSection(_ConfigSection):
    """One item of `divisions`: a ranking of the entrants at one game and number of seats."""

    shorthand = "game"
    example = "game: NAME"
    home = "in an item of 'divisions'"

    game: Keyword = Field(description="A game, by any of its names.")
    players: Annotated[int, Field(ge=1, le=1000), Whole] = Field(
        2, description="The number of seats at a table."
    )
    name: Name | None = Field(None, description="The division's name. Default: <game>-<players>p.")
    rules: Annotated[Any, WithJsonSchema({"type": ["string", "object", "null"]})] = Field(
        None, description="The game's rules: a preset's name, or options that may include 'preset'."
    )
    matches_per_bot: Annotated[int, Field(ge=1, le=MOST_MATCHES_PER_BOT), Whole] = Field(
        USUAL_MATCHES_PER_BOT,
        description="The matches that each bot plays, rounded up to a balanced schedule.",
    )
    score: Annotated[Score, _one_of(Score)] = Field(
        "places", description="places: rate the whole finishing order. wins: rate only who won."
    )
    format: Annotated[
        str,
        BeforeValidator(partial(scalars.choice, choices=_FORMAT_NAMES)),
        WithJsonSchema({"enum": [*_FORMAT_NAMES], "type": "string"}),
    ] = Field(
        "round-robin", description=" ".join(f"{each.name}: {each.summary}." for each in _FORMATS)
    )
    luck: Annotated[Luck, _one_of(Luck)] = Field(
        "raw",
        description="raw: rate the results as they are. adjusted: correct them for dice luck.",
    )


def _option_field(option: Option) -> Any:
    """Return the (type, field) pair that declares a format's option to pydantic."""
    bounds, units = Field(ge=option.least, le=option.most), {option.unit: Decimal(1)}
    kinds = {
        tuple: Annotated[tuple[EntrantName, ...], Listed],
        str: Name,
        int: Annotated[int, bounds, Whole],
        float: Annotated[float, bounds, BeforeValidator(partial(scalars.number, units=units))],
    }
    return kinds[type(option.default)], Field(option.default, description=option.description)


DivisionWithOptions = create_model(
    "DivisionSection",
    __base__=DivisionSection,
    __doc__=DivisionSection.__doc__,
    **{option.key: _option_field(option) for each in _FORMATS for option in each.options},
)
"""DivisionSection, with the keys that each format declares."""


class LimitsSection(_ConfigSection):
    """The time, memory and strikes that each bot is allowed."""

    example = "move_seconds: 1"
    home = "under 'limits'"

    move_seconds: Seconds = Field(
        _DEFAULT.move_seconds, description="The CPU seconds allowed for one move."
    )
    match_seconds: Seconds = Field(
        _DEFAULT.match_seconds, description="The CPU seconds allowed for one match."
    )
    startup_seconds: Seconds = Field(
        _DEFAULT.startup_seconds, description="The CPU seconds allowed for loading."
    )
    build_seconds: Seconds = Field(
        _DEFAULT.build_seconds, description="The seconds allowed for building a bot from source."
    )
    memory_mb: Annotated[
        int,
        Field(ge=32, le=1_048_576),
        BeforeValidator(partial(scalars.whole_number, units=scalars.MEGABYTES)),
    ] = Field(_DEFAULT.memory_mb, description="The resident memory allowed to one bot's process.")
    strikes: Annotated[int, Field(ge=0, le=1_000_000_000), Whole] = Field(
        _DEFAULT.strikes, description="Timeouts, memory faults and crashes allowed in a division."
    )


class GradeSection(_ConfigSection):
    """One item of `grades`: points for beating a given bot, or for the matches won against it."""

    example = "beats: steady"
    home = "in an item of 'grades'"

    name: Name = Field(description="The heading of the grade's column in gradebook.csv.")
    division: Name | None = Field(
        None, description="The division to grade in. Required if there are several."
    )
    points: Annotated[float, Field(ge=0, le=1_000_000), BeforeValidator(scalars.number)] = Field(
        1, description="The most points that the grade gives."
    )
    beats: EntrantName | None = Field(
        None, description="An entrant or house bot that a student must beat, for all the points."
    )
    max_deals: Annotated[int, Field(ge=1, le=MOST_MATCHES_PER_BOT), Whole] = Field(
        20_000, description="With beats: the grade is undecided after this many deals."
    )
    against: EntrantName | None = Field(
        None, description="An entrant or house bot to play, for points by the share of matches won."
    )


_SHARES: dict[str, Any] = {  # declared apart, since `from` is one of Python's keywords
    "from": (Percentage, Field(0, description="With against: the share that gives no points.")),
    "to": (Percentage, Field("100%", description="With against: the share that gives all.")),
}
GradeWithShares = create_model(
    "GradeSection", __base__=GradeSection, __doc__=GradeSection.__doc__, **_SHARES
)


class LateSection(_ConfigSection):
    """What late work costs."""

    example = "per_day: 10%"
    home = "under 'late'"

    per_day: Percentage = Field(
        0, description="The part of the points earned that is lost for each day begun, as in 10%."
    )
    grace: Duration = Field(0, description="How late work may be at no cost, as in 15 min.")
    due: Moment = Field(
        None, description="When the work was due, for downloads that give times and not lateness."
    )


class RoundSection(_ConfigSection):
    """One item of `rounds`: a deadline, and the final that follows it."""

    example = "{name: week-1, deadline: 2027-03-01 18:00 Europe/Berlin}"
    home = "in an item of 'rounds'"

    name: Name = Field(description="The round's name, which everyone sees.")
    deadline: Moment = Field(description="When the round's uploads close and its final is played.")
    freeze: Duration = Field(0, description="This round's freeze. Default: the contest's.")


class ContestSection(_ConfigSection):
    """The settings for a contest that `arena serve` runs."""

    example = "deadline: 2027-03-01 18:00 Europe/Berlin"
    home = "under 'contest'"

    deadline: Moment = Field(None, description="When uploads close and the final is played.")
    freeze: Duration = Field(
        0, description="How long before the deadline the public ladder stops changing, as in 1 h."
    )
    rounds: Annotated[list[RoundSection], Field(max_length=MOST_ROUNDS), Listed] = Field(
        [], description="Several rounds in place of one deadline, oldest first."
    )
    uploads_per_day: Annotated[int, Field(ge=1, le=100_000), Whole] = Field(
        20, description="How many uploads each contestant may make in any 24 hours."
    )
    joining: Annotated[Joining, _one_of(Joining)] = Field(
        "invite",
        description="invite: people join by personal links. code: anyone with the code joins.",
    )


class LeagueSection(_ConfigSection):
    """The top level of a league's config."""

    example = "bots: [random, steady]"
    home = "at the top level, with no indent"

    name: Name | None = Field(
        None, description="The league's name, as in results/<name>. Default: this file's stem."
    )
    seed: Annotated[Text | None, WithJsonSchema({"type": ["string", "number", "null"]})] = Field(
        None, description="The seed of the dice. Leave it out for a contest, to get a secret seed."
    )
    bots: Annotated[list[BotSection], Field(min_length=1), Listed] = Field(
        description="The bots to enter."
    )
    divisions: Annotated[
        list[DivisionWithOptions],  # type: ignore[valid-type]
        Field(min_length=1, max_length=MOST_DIVISIONS),
        Listed,
    ] = Field(description="The rankings to play for. Each takes every entrant that plays its game.")
    anchor: EntrantName | None = Field(
        None, description="The entrant whose rating is fixed at 1500."
    )
    limits: LimitsSection | None = Field(None, description="The limits on each bot.")
    sandbox: Annotated[SandboxChoice, _one_of(SandboxChoice, _SANDBOX_SYNONYMS)] = Field(
        "auto",
        description="auto: use the best sandbox that this system has. "
        "required: refuse to run unless bots are confined. off: run bots as plain processes.",
    )
    roster: Text | None = Field(
        None, description="The path of the class list: a CSV or .xlsx file with id and name."
    )
    starter: Text | None = Field(
        None, description="The path of code that everyone was given, which is no sign of copying."
    )
    house_code: Annotated[HouseCode, _one_of(HouseCode)] = Field(
        "allowed",
        description="forbidden: exclude an entry that uses the house expert to choose its moves.",
    )
    grades: Annotated[
        list[GradeWithShares],  # type: ignore[valid-type]
        Field(max_length=MOST_DIVISIONS),
        Listed,
    ] = Field([], description="The grades to give. Each is a column of gradebook.csv.")
    late: LateSection | None = Field(None, description="What late work costs.")
    adjustments: Text | None = Field(
        None,
        description="The path of a CSV file with the columns id, points, excused_days, reason.",
    )
    contest: ContestSection | None = Field(None, description="The settings for arena serve.")
