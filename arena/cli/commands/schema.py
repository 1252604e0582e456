"""The `arena schema` command, which prints the JSON Schema of a league's config."""

from arena.cli.commands import ORGANISERS

AUDIENCE = ORGANISERS


def command() -> None:
    """Print the JSON Schema of a league's YAML file, for an editor to check it with."""
    import json

    from arena.config.schema import make_schema

    print(json.dumps(make_schema(), indent=2))
