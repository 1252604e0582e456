"""An entrant, as plain data that says where its code is without running any of it."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any, Literal

import msgspec


class Plugin(msgspec.Struct, frozen=True):
    kind: Literal["house", "file", "folder", "package", "program"]
    target: str
    """A house bot's name, a file's name, an entry point's `module[:attribute]`, or nothing."""
    content: str
    """The digest that names its frozen folder. For a house bot, its declared version."""
    command: tuple[str, ...] = ()
    """A program's command, from its bot.yaml."""
    games: tuple[str, ...] = ()
    """A program's games, from its bot.yaml."""


class Entrant(msgspec.Struct, frozen=True):
    name: str
    plugin: Plugin
    params: dict[str, Any]
    source: str
    """Where it came from, for people: `house`, a path, or a distribution and its version."""
    fingerprint: str

    @classmethod
    def of(cls, name: str, plugin: Plugin, params: Mapping[str, Any], source: str) -> "Entrant":
        identity = json.dumps([plugin.kind, plugin.target, plugin.content, params], sort_keys=True)
        fingerprint = hashlib.sha256(identity.encode()).hexdigest()[:32]
        return cls(name, plugin, dict(params), source, fingerprint)


class Exclusion(msgspec.Struct, frozen=True):
    bot: str
    division: str | None
    """None when it is out of the whole league."""
    reason: str
    """One or two sentences: what went wrong, where in the bot's code, and the cure."""
