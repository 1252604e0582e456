"""The config's JSON Schema, for editors.

To regenerate schema.json: python -m arena.config.schema
"""

import json
from pathlib import Path
from typing import Any

import msgspec

from arena.config.models import LeagueSection
from arena.games.protocol import Game
from arena.games.registry import all_games


def _for_game(game: Game) -> dict[str, Any]:
    """Return the schema clause that limits `players` and `rules` in a division of this game."""
    rules_type = type(game.default_rules)
    options = {f.name: msgspec.json.schema(f.type) for f in msgspec.structs.fields(rules_type)}
    preset = {"enum": list(game.presets)}
    changes = {
        "type": ["object", "null"],
        "properties": {"preset": preset, **options},
        "additionalProperties": False,
    }
    return {
        "if": {"properties": {"game": {"const": game.name}}, "required": ["game"]},
        "then": {
            "properties": {
                "players": {"minimum": game.players[0], "maximum": game.players[-1]},
                "rules": {"anyOf": [preset, changes]},
            }
        },
    }


def make_schema() -> dict[str, Any]:
    """Return the config's JSON Schema. It covers the plain spellings; the reader accepts more."""
    schema = LeagueSection.model_json_schema()
    games = all_games()
    division = schema["$defs"]["DivisionSection"]
    division["properties"]["game"]["examples"] = list(games)
    division["allOf"] = [_for_game(game) for game in games.values()]
    for key in ("bots", "divisions"):
        listed = schema["properties"][key]
        listed["items"] = {"anyOf": [{"type": "string"}, listed["items"]]}
    # To an editor that reads YAML 1.1, `off` is false.
    schema["properties"]["sandbox"]["enum"].append(False)
    schema["properties"]["sandbox"]["type"] = ["string", "boolean"]
    dialect = "https://json-schema.org/draft/2020-12/schema"
    return {"$schema": dialect, **schema, "title": "An Arena league"}


if __name__ == "__main__":
    text = json.dumps(make_schema(), indent=2) + "\n"
    Path(__file__).with_suffix(".json").write_text(text, encoding="utf-8", newline="\n")
