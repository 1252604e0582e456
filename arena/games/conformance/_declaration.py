"""Conformance checks on a game's class attributes."""

import re

import msgspec

from arena.games.conformance._play import require
from arena.games.options import make_rules, options_of
from arena.games.protocol import Game, missing_parts
from arena.games.values import Action, Faulted
from arena.text import listing


def check_declaration(game: Game) -> None:
    """Check the game's name, players, presets, actions, event types and statistics."""
    missing = missing_parts(game)
    require(not missing, f"{type(game).__name__} must set {listing(missing)}.")
    require(
        re.fullmatch(r"[a-z][a-z0-9_-]*", game.name),
        "name goes into configs and file names: use small letters, digits, - and _.",
    )
    require(game.players[0] >= 2, "players must start at 2 or more.")
    require(
        game.default_rules == type(game.default_rules)(),
        "The first preset must have every option at its default.",
    )
    for preset, rules in game.presets.items():
        stored = msgspec.json.decode(msgspec.json.encode(options_of(rules)))
        require(
            make_rules(game, stored) == rules,
            f"The preset {preset} must be the same after it is saved as JSON and read back.",
        )

    require(all(isinstance(a, Action) for a in game.actions), "actions must extend Action.")
    require(len(set(game.actions)) == len(game.actions), "actions must list each move once.")
    require(
        len({action.type for action in game.actions}) == len(set(map(type, game.actions))),
        "Each class of action needs a name of its own.",
    )
    tags = [kind.__struct_config__.tag for kind in game.event_types]
    tags.append(Faulted.__struct_config__.tag)
    require(
        all(isinstance(tag, str) for tag in tags) and len(set(tags)) == len(tags),
        "Each of event_types needs a tag of its own, and 'fault' is the referee's.",
    )

    for statistic in game.statistics:
        require(
            {statistic.count, statistic.out_of} <= set(game.counters),
            f"The statistic {statistic.key} must be a ratio of two of counters.",
        )
    keys = [statistic.key for statistic in game.statistics]
    require(len(set(keys)) == len(keys), "Each statistic needs a key of its own.")
