"""Building a League from a config file, with the checks that involve more than one key."""

import os
from collections.abc import Callable, Collection, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from arena.config import document
from arena.config.league import (
    BotChoice,
    ContestChoice,
    GradeChoice,
    LateChoice,
    League,
    NamedFile,
    RoundChoice,
)
from arena.config.models import (
    ContestSection,
    DivisionSection,
    DivisionWithOptions,
    GradeSection,
    LeagueSection,
)
from arena.config.nodes import ConfigError, Node, items, line_of, node_at
from arena.config.rules import read_rules
from arena.errors import UsageError
from arena.files.names import folder_name
from arena.formats import FORMATS
from arena.games.registry import find_game
from arena.match import Limits
from arena.store.records import Division, Worth
from arena.text import did_you_mean, listing

_GRADEBOOK_COLUMNS = ("id", "name", "bot", "status", "reason", "version")


def read_league(path: Path) -> League:
    """Read a YAML config as a League. A mistake raises UsageError, with its line and its fix."""
    return league_of(path, _contents(path))


def league_of(path: Path, contents: bytes) -> League:
    """Read a config's contents as a League, as if they were in the file `path`."""
    try:
        text = document.text_of(contents)
        return _league(path, text, document.parse(text))
    except ConfigError as mistake:
        raise UsageError(f"{path}:{mistake.line}: {mistake}") from None


def _contents(path: Path) -> bytes:
    try:
        if path.is_dir():
            raise UsageError(f"{path}: this is a folder. Give the path of a league's YAML file.")
        with path.open("rb") as file:
            return file.read(document.MOST_BYTES + 1)
    except FileNotFoundError:
        nearby = [str(other) for other in path.parent.glob("*.y*ml*")]
        cure = (
            did_you_mean(str(path), nearby) or " Check the path, or start with: arena init FOLDER"
        )
        raise UsageError(f"{path}: there is no such file.{cure}") from None
    except OSError as error:
        raise UsageError(
            f"{path}: cannot read it ({error.strerror}). Check the path and its permissions."
        ) from None


def _league(path: Path, text: str, root: Node) -> League:
    config = LeagueSection.read(root)
    if config.name and config.name != folder_name(config.name):
        raise ConfigError(
            line_of(root, "name"),
            f"the name {config.name!r} cannot name a results folder on every system. "
            f"Try {folder_name(config.name)!r}.",
        )
    bots = tuple(
        BotChoice(bot.use.strip(), f"{path}:{line_of(node, 'use')}", bot.name, bot.params)
        for bot, node in zip(config.bots, items(node_at(root, "bots")), strict=True)
    )
    divisions: dict[str, Division] = {}
    lines: dict[tuple[str, str], int] = {}
    for section, node in zip(config.divisions, items(node_at(root, "divisions")), strict=True):
        division = _division(section, node, divisions.values())
        first = divisions.setdefault(division.name.casefold(), division)
        if first is not division:
            raise ConfigError(
                line_of(node, "name"),
                f"the division at {path}:{lines[first.name, '']} is also called {first.name!r}. "
                f"Give this one a name of its own, as in 'name: {division.name}-b'.",
            )
        keys = "", *DivisionWithOptions.model_fields
        lines |= {(division.name, key): line_of(node, key) for key in keys}
    late = config.late
    return League(
        name=config.name or folder_name(path.stem),
        path=path,
        text=text,
        bots=bots,
        divisions=tuple(divisions.values()),
        seed=config.seed,
        anchor=config.anchor,
        anchor_where=f"{path}:{line_of(root, 'anchor')}" if config.anchor else "",
        limits=Limits(**config.limits.model_dump()) if config.limits else Limits(),
        sandbox=config.sandbox,
        roster=_named_file(path, config.roster, line_of(root, "roster")),
        starter=_named_file(path, config.starter, line_of(root, "starter")),
        house_code=config.house_code,
        grades=_grades(path, config, root, divisions),
        late=LateChoice(late.per_day, late.grace, late.due) if late else LateChoice(),
        adjustments=_named_file(path, config.adjustments, line_of(root, "adjustments")),
        contest=_contest(path, config.contest, node_at(root, "contest")),
        division_lines=lines,
    )


def _contest(path: Path, section: ContestSection | None, node: Node) -> ContestChoice:
    section = section or ContestSection.model_construct()
    if section.rounds and section.deadline:
        cure = "Make that deadline the first of the rounds."
        raise ConfigError(line_of(node, "deadline"), f"there is a deadline beside rounds. {cure}")
    rounds: list[RoundChoice] = []
    for number, each in enumerate(section.rounds):
        line = partial(line_of, node, "rounds", number)
        if any(each.name.casefold() == other.name.casefold() for other in rounds):
            raise ConfigError(line("name"), f"two rounds are called {each.name!r}. Rename one.")
        before = rounds[-1].deadline if rounds else None
        if before and each.deadline and each.deadline.timestamp() <= before.timestamp():
            raise ConfigError(
                line("deadline"),
                f"{each.name} does not end after {rounds[-1].name}. List the rounds oldest first.",
            )
        freeze = each.freeze if "freeze" in each.model_fields_set else section.freeze
        rounds.append(RoundChoice(each.name, each.deadline, freeze, f"{path}:{line('deadline')}"))
    where = f"{path}:{line_of(node, 'deadline')}"
    rounds = rounds or [RoundChoice("final", section.deadline, section.freeze, where)]
    return ContestChoice(
        section.deadline, section.freeze, section.uploads_per_day, section.joining, tuple(rounds)
    )


def _named_file(config: Path, written: str | None, line: int) -> NamedFile | None:
    """Resolve a path written in the config against the config's folder. None stays None."""
    if written is None:
        return None
    path = Path(os.path.expanduser(written.strip().replace("\\", "/")))  # noqa: PTH111 never raises
    return NamedFile(config.parent / path, f"{config}:{line}")


def _grades(
    path: Path, config: LeagueSection, root: Node, divisions: Mapping[str, Division]
) -> tuple[GradeChoice, ...]:
    names = [division.name for division in divisions.values()]
    taken, grades = set(_GRADEBOOK_COLUMNS), []
    sections: list[GradeSection] = config.grades
    for number, grade in enumerate(sections):
        line = partial(line_of, root, "grades", number)
        division = divisions.get((grade.division or names[0]).casefold())
        if division is None or (grade.division is None and len(names) > 1):
            cure = did_you_mean(grade.division or "", names) or f" Choose {listing(names, 'or')}."
            lacks = f"is no division {grade.division!r}" if grade.division else "is no 'division'"
            raise ConfigError(
                line("division"), f"there {lacks} for the grade {grade.name!r}.{cure}"
            )
        if grade.name.casefold() in taken:
            raise ConfigError(
                line("name"), f"the gradebook already has a column {grade.name!r}. Choose another."
            )
        taken.add(grade.name.casefold())
        worth, examiner = _worth(grade, line), grade.beats or grade.against or ""
        where = f"{path}:{line('beats' if grade.beats else 'against')}"
        grades.append(
            GradeChoice(grade.name, division.name, examiner, grade.max_deals, where, worth)
        )
    return tuple(grades)


def _worth(grade: GradeSection, line: Callable[..., int]) -> Worth:
    """Return what a grade can earn, and refuse the keys that belong to the other kind of grade."""
    if bool(grade.beats) == bool(grade.against):
        raise ConfigError(
            line("against"),
            f"the grade {grade.name!r} has {'both' if grade.beats else 'no'} 'beats' "
            f"{'and' if grade.beats else 'or'} 'against'. Write 'beats: steady' for all or "
            "nothing, or 'against: steady' for points by the share of matches won.",
        )
    kind, other = ("beats", "against") if grade.beats else ("against", "beats")
    given = {key: getattr(grade, key) for key in grade.model_fields_set}
    for key in sorted(given.keys() & ({"from", "to"} if grade.beats else {"max_deals"})):
        cure = f"Remove it, or write '{other}' in place of '{kind}'."
        raise ConfigError(line(key), f"a grade with '{kind}' has no '{key}'. {cure}")
    low, high = given.get("from", 0.0), given.get("to", 1.0)
    if low >= high:
        raise ConfigError(line("from"), "'from' is not below 'to'. Lower it, or raise 'to'.")
    return Worth(float(grade.points), None if grade.beats else (low, high))


def _division(section: DivisionSection, node: Node, earlier: Collection[Division]) -> Division:
    try:
        game = find_game(section.game)
    except UsageError as error:
        raise ConfigError(line_of(node, "game"), str(error)) from None
    if section.players not in game.players:
        raise ConfigError(
            line_of(node, "players"),
            f"{game.name} cannot seat {section.players}. "
            f"Set players from {game.players[0]} to {game.players[-1]}.",
        )
    rules = read_rules(game, section.rules)
    twin = sum((d.game, d.players, d.rules) == (game.name, section.players, rules) for d in earlier)
    name = section.name or f"{game.name}-{section.players}p"
    division = Division(
        name, game.name, game.version, section.players, rules, twin,
        score=section.score, format=section.format, matches_per_bot=section.matches_per_bot,
    )  # fmt: skip
    if section.luck == "adjusted":
        from arena.house.luck import luck_version  # imported here, since it loads numpy

        try:
            division = replace(division, luck=luck_version(game))
        except UsageError as error:
            raise ConfigError(node.line, str(error)) from None
    if not FORMATS[section.format].is_rated:
        division = _unrated(division, section, node)
    options = _options(section, node)
    if source := options.get("seeded_by"):
        options["seeded_by"] = _earlier_name(source, earlier, line_of(node, "seeded_by"))
    return division.with_options(options)


def _unrated(division: Division, section: DivisionSection, node: Node) -> Division:
    """Refuse the keys that only make sense for ratings, and return the division without them."""
    if "matches_per_bot" in section.model_fields_set:
        raise ConfigError(
            line_of(node, "matches_per_bot"),
            f"a {section.format} has no 'matches_per_bot'. Set the length of a heat with 'deals'.",
        )
    if division.luck:
        raise ConfigError(
            line_of(node, "luck"),
            f"a {section.format} counts its matches as they are played. Remove 'luck'.",
        )
    return replace(division, matches_per_bot=0)


def _earlier_name(typed: str, earlier: Collection[Division], line: int) -> str:
    """Return the name of the earlier division that `seeded_by` means, in whatever case."""
    names = {division.name.casefold(): division.name for division in earlier}
    if typed.casefold() in names:
        return names[typed.casefold()]
    cure = did_you_mean(typed, names.values()) or (
        " List the cup after its league, or remove 'seeded_by' to draw by lot."
        + (f" You can name {listing(names.values(), 'or')}." if names else "")
    )
    raise ConfigError(line, f"no division before this one is called {typed!r}.{cure}")


def _options(section: DivisionSection, node: Node) -> dict[str, Any]:
    """Return the values of the options of a division's format, and refuse any other format's."""
    format = FORMATS[section.format]
    values = {option.key: getattr(section, option.key) for option in format.options}
    for other in FORMATS.values():
        for key in (option.key for option in other.options if option.key not in values):
            if key in section.model_fields_set and getattr(section, key) != ():
                cure = f"Add 'format: {other.name}', or remove it."
                raise ConfigError(line_of(node, key), f"{format.name} has no '{key}'. {cure}")
    if mistake := format.mistake_in(values):
        raise ConfigError(line_of(node, mistake[0]), mistake[1])
    return values
