"""Validating YAML nodes against pydantic models, with errors that name the key and its line."""

from collections.abc import Iterable
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from arena.config.document import repeated
from arena.config.nodes import (
    ConfigError,
    MapNode,
    Node,
    Scalar,
    is_blank,
    line_of,
    shown,
    squeezed,
)
from arena.text import did_you_mean, listing


class UnknownKey(ValueError):
    """Raised for a key in a YAML file that its section does not allow.

    The caller, which knows the section's name, turns this into a ConfigError with `placed`.
    """

    def __init__(self, key: Scalar, cure: str) -> None:
        self.key = key
        self.cure = cure

    def placed(self, place: str) -> ConfigError:
        """Return this error as a ConfigError. `place` names the section, as in " in limits"."""
        return ConfigError(self.key.line, f"unknown key {shown(self.key)}{place}.{self.cure}")


def known_keys(
    node: MapNode, keys: Iterable[str], homes: dict[str, str] | None = None
) -> dict[str, Node]:
    """Return a mapping's non-blank values, under the spellings that their keys have in `keys`.

    An unknown key raises UnknownKey, with the advice in `homes` if the key belongs in another
    section. A repeated key raises ConfigError.
    """
    proper = {squeezed(key): key for key in keys}
    seen: dict[str, Scalar] = {}
    values: dict[str, Node] = {}
    for key, value in node.pairs:
        word = squeezed(key.text)
        if word not in proper:
            cure = (
                (" Put a space after the colon." if ":" in word else "")
                or (homes or {}).get(word)
                or did_you_mean(key.text.lower()[:60], proper.values())
                or f" The keys are {listing(proper.values()) or 'none'}."
            )
            raise UnknownKey(key, cure)
        if word in seen:
            raise repeated(key, seen[word])
        seen[word] = key
        if not is_blank(value):
            values[proper[word]] = value
    return values


class Section(BaseModel):
    """The base of pydantic models that are read from a YAML mapping.

    A key with no value counts as left out.
    """

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)
    shorthand: ClassVar[str | None] = None
    """The key that gets the value when the section is written as one bare value."""
    example: ClassVar[str]
    """A sample line of the section, for error messages."""

    @classmethod
    def homes(cls) -> dict[str, str]:
        """Return advice on where each key belongs, for keys written in the wrong section."""
        return {}

    @model_validator(mode="before")
    @classmethod
    def _spell_keys(cls, node: Node) -> dict[str, Node]:
        if isinstance(node, Scalar) and cls.shorthand:
            return {cls.shorthand: node}
        if not isinstance(node, MapNode):
            raise ValueError(f"must be keys and values, not {shown(node)}. Write '{cls.example}'.")
        return known_keys(node, cls.model_fields, cls.homes())

    @classmethod
    def read(cls, root: Node) -> Self:
        """Validate a parsed document as this model. Raise ConfigError for the earliest mistake."""
        try:
            return cls.model_validate(root)
        except ValidationError as error:
            mistakes = [_explain(root, dict(details)) for details in error.errors()]
            raise min(mistakes, key=lambda mistake: mistake.line) from None


def _called(path: tuple[str | int, ...]) -> str:
    """Return what a message calls the value at `path`: 'the file', 'limits' or 'division 2'."""
    if path and isinstance(path[-1], int):
        return f"{str(path[-2]).removesuffix('s')} {path[-1] + 1}"
    return str(path[-1]) if path else "the file"


def _within(path: tuple[str | int, ...]) -> str:
    return f" in {_called(path)}" if path else ""


def _explain(root: Node, error: dict[str, Any]) -> ConfigError:
    """Turn one of pydantic's validation errors into a ConfigError in plain words."""
    path, facts = error["loc"], error.get("ctx", {})
    if isinstance(cause := facts.get("error"), UnknownKey):
        return cause.placed(_within(path))
    subject = _called(path) + _within(path[: -2 if path and isinstance(path[-1], int) else -1])
    match error["type"]:
        case "missing":
            said = f"{_called(path[:-1])} has no '{path[-1]}'. Add that key, with a value."
        case "greater_than_equal":
            said = f"{subject} is too small. The least is {facts['ge']:,}."
        case "less_than_equal":
            said = f"{subject} is too large. The most is {facts['le']:,.0f}."
        case "too_short":
            said = f"{subject} is empty. List at least one."
        case "too_long" | "string_too_long":
            said = f"{subject} is too long. The maximum length is {facts['max_length']:,}."
        case _:
            said = f"{subject} {cause or error['msg']}"
    return ConfigError(line_of(root, *path), said)
