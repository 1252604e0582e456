"""Convert between a game's `Rules` and the named options that configs and stores hold."""

from collections.abc import Mapping
from typing import Any

import msgspec

from arena.errors import UsageError
from arena.games.protocol import Game
from arena.games.values import Rules
from arena.text import did_you_mean, listing


def make_rules(game: Game, choice: Rules | str | Mapping[str, Any] | None = None) -> Rules:
    """Build and validate a game's rules from a preset's name or a mapping of options.

    The mapping may name a `preset` to start from. None means the default preset. Raises UsageError
    for an unknown preset or option, or an invalid value.
    """
    if isinstance(choice, Rules):
        choice = options_of(choice)
    options = {"preset": choice} if isinstance(choice, str) else dict(choice or {})
    preset = options.pop("preset", next(iter(game.presets)))
    if not isinstance(preset, str) or preset not in game.presets:
        cure = did_you_mean(str(preset), game.presets) or f" Choose {listing(game.presets, 'or')}."
        raise UsageError(f"{game.name} has no preset {preset!r}.{cure}")
    rules = game.presets[preset]
    types = {field.name: field.type for field in msgspec.structs.fields(rules)}
    for name, value in options.items():
        if name not in types:
            cure = did_you_mean(str(name), types) or f" Its options are {listing(types) or 'none'}."
            raise UsageError(f"{game.name} has no option {name!r}.{cure}")
        try:
            options[name] = msgspec.convert(value, types[name])
        except msgspec.ValidationError as error:
            kind = msgspec.inspect.type_info(types[name])
            choices = kind.values if isinstance(kind, msgspec.inspect.LiteralType) else ()
            why = f"Choose {listing(map(str, choices), 'or')}" if choices else error
            raise UsageError(f"{name} cannot be {value!r} in {game.name}. {why}.") from None
    return msgspec.structs.replace(rules, **options)


def options_of(rules: Rules) -> dict[str, Any]:
    """Return every option of the rules as a dict, by name."""
    return msgspec.structs.asdict(rules)


def name_rules(game: Game, choice: Mapping[str, Any]) -> str:
    """Name rules by the nearest preset and any changes, as in 'classic with calza=false'."""
    options = options_of(make_rules(game, choice))
    changes = {
        name: [
            f"{key}={str(value).lower() if isinstance(value, bool) else value}"
            for key, value in options.items()
            if value != getattr(preset, key)
        ]
        for name, preset in game.presets.items()
    }
    nearest = min(changes, key=lambda name: len(changes[name]))
    return f"{nearest} with {listing(changes[nearest])}" if changes[nearest] else nearest


def changed_options(rules: Rules) -> dict[str, Any]:
    """Return only the options that differ from their defaults.

    Stored keys are hashed from these, so adding an option to a game changes no existing key.
    """
    defaults = options_of(type(rules)())
    return {name: value for name, value in options_of(rules).items() if value != defaults[name]}
