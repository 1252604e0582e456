"""Building a League from a config file, with the checks that involve more than one key."""

import os
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from arena.config import document
from arena.config.league import (
    BotChoice,
    ContestChoice,
    DivisionChoice,
    GradeChoice,
    League,
    NamedFile,
)
from arena.config.models import DivisionSection, LeagueSection
from arena.config.nodes import ConfigError, Node, items, line_of, node_at
from arena.config.rules import read_rules
from arena.errors import UsageError
from arena.files.names import folder_name
from arena.games.registry import find_game
from arena.match import Limits
from arena.text import did_you_mean, listing

_GRADEBOOK_COLUMNS = ("id", "name", "bot", "status", "reason", "version")


def read_league(path: Path) -> League:
    """Read a YAML config as a League. A mistake raises UsageError, with its line and its fix."""
    try:
        text = document.text_of(_contents(path))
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
    divisions: dict[str, DivisionChoice] = {}
    for section, node in zip(config.divisions, items(node_at(root, "divisions")), strict=True):
        division = _division(path, section, node)
        first = divisions.setdefault(division.name.casefold(), division)
        if first is not division:
            raise ConfigError(
                line_of(node, "name"),
                f"the division at {first.where} is also called {first.name!r}. "
                f"Give this one a name of its own, as in 'name: {division.name}-b'.",
            )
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
        contest=ContestChoice(*dict(config.contest).values())
        if config.contest
        else ContestChoice(),
    )


def _named_file(config: Path, written: str | None, line: int) -> NamedFile | None:
    """Resolve a path written in the config against the config's folder. None stays None."""
    if written is None:
        return None
    path = Path(os.path.expanduser(written.strip().replace("\\", "/")))  # noqa: PTH111 never raises
    return NamedFile(config.parent / path, f"{config}:{line}")


def _grades(
    path: Path, config: LeagueSection, root: Node, divisions: Mapping[str, DivisionChoice]
) -> tuple[GradeChoice, ...]:
    names = [division.name for division in divisions.values()]
    taken, grades = set(_GRADEBOOK_COLUMNS), []
    for number, grade in enumerate(config.grades):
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
        where = f"{path}:{line('beats')}"
        grades.append(GradeChoice(grade.name, division.name, grade.beats, grade.max_deals, where))
    return tuple(grades)


def _division(path: Path, section: DivisionSection, node: Node) -> DivisionChoice:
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
    opponents_line = line_of(node, "opponents")
    if section.format == "gauntlet" and not section.opponents:
        raise ConfigError(
            line_of(node, "format"),
            "a gauntlet needs opponents. Name some entrants, as in 'opponents: [steady]'.",
        )
    if section.opponents and section.format != "gauntlet":
        raise ConfigError(
            opponents_line, "only a gauntlet has opponents. Add 'format: gauntlet', or remove them."
        )
    for key in sorted({"prizes", "margin"} & section.model_fields_set):
        if section.format != "adaptive":
            cure = "Add 'format: adaptive', or remove it."
            raise ConfigError(line_of(node, key), f"only an adaptive division has '{key}'. {cure}")
    if len(set(section.opponents)) < len(section.opponents):
        raise ConfigError(opponents_line, "an opponent is listed twice. List each once.")
    return DivisionChoice(
        name=section.name or f"{game.name}-{section.players}p",
        game=game.name,
        players=section.players,
        rules=read_rules(game, section.rules),
        where=f"{path}:{node.line}",
        matches_per_bot=section.matches_per_bot,
        score=section.score,
        format=section.format,
        opponents=tuple(section.opponents),
        opponents_where=f"{path}:{opponents_line}" if section.opponents else "",
        luck=section.luck,
        prizes=section.prizes,
        margin=float(section.margin),
    )
