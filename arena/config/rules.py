"""Reading a division's `rules`, using the option types that its game declares."""

from typing import Any

import msgspec
from msgspec import inspect

from arena.config import scalars
from arena.config.nodes import ConfigError, MapNode, Node
from arena.config.sections import UnknownKey, known_keys
from arena.errors import UsageError
from arena.games.options import make_rules, options_of
from arena.games.protocol import Game


def _option(node: Node, kind: inspect.Type) -> Any:
    """Parse the value of one rule option as the type that the game declares for it."""
    match kind:
        case inspect.Metadata():
            return _option(node, kind.type)
        case inspect.BoolType():
            return scalars.truth(node)
        case inspect.IntType():
            value = scalars.whole_number(node)
            if kind.ge is not None and kind.le is not None and not kind.ge <= value <= kind.le:
                raise ValueError(f"is out of range. Choose from {kind.ge:,} to {kind.le:,}.")
            return value
        case inspect.FloatType():
            return scalars.number(node)
        case inspect.StrType():
            return scalars.text(node)
        case inspect.LiteralType() if all(isinstance(value, str) for value in kind.values):
            return scalars.choice(node, map(str, kind.values))
    return scalars.plain_data(node)


def read_rules(game: Game, node: Node | None) -> dict[str, Any]:
    """Return the value of every rule option of `game`, as a `rules` node sets them.

    The node is a preset's name, or a mapping of options that may include `preset`. None means the
    default rules.
    """
    if node is None:
        return options_of(game.default_rules)
    kinds = {
        field.name: inspect.type_info(field.type)
        for field in msgspec.structs.fields(game.default_rules)
    }
    kinds["preset"] = inspect.LiteralType(tuple(game.presets))
    given = {"preset": node}
    if isinstance(node, MapNode):
        try:
            given = known_keys(node, kinds)
        except UnknownKey as unknown:
            raise unknown.placed(f" in the rules of {game.name}") from None
    options = {}
    for name, value in given.items():
        try:
            options[name] = _option(value, kinds[name])
        except ValueError as error:
            raise ConfigError(value.line, f"{name} in the rules of {game.name} {error}") from None
    try:
        return options_of(make_rules(game, options))
    except (UsageError, ValueError) as error:
        raise ConfigError(node.line, str(error)) from None
