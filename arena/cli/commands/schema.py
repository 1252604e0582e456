from arena.cli.commands import ORGANISERS

AUDIENCE = ORGANISERS


def command() -> None:
    """Print the config's JSON Schema, for editors."""
    import json

    from arena.config.schema import make_schema

    print(json.dumps(make_schema(), indent=2))
