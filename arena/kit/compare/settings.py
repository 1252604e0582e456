"""Parsing bot parameters and game rules from the command line. Values are read as in a config."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from arena.config import document
from arena.config.nodes import ConfigError, MapNode, Node, Scalar, is_blank
from arena.config.rules import read_rules
from arena.config.scalars import plain_data
from arena.errors import UsageError
from arena.games import Game
from arena.text import shorten

_FIRST_KEY = re.compile(r"\s*[\w-]+\s*=")
_TOKEN = re.compile(r""""[^"]*"|'[^']*'|(?:^|[,\s])([\w-]+)\s*=""")


def read_params(option: str, texts: Sequence[str]) -> dict[str, Any]:
    """Parse the values given for a command-line option into one dict of bot parameters.

    Each text is `limit=0.5,depth=2` or `{limit: 0.5, depth: 2}`. Errors quote `option`.
    """
    params: dict[str, Any] = {}
    for text in texts:
        with _as_usage_error(option, text):
            node = _node(text)
            if not isinstance(node, MapNode) or any(_is_run_together(*pair) for pair in node.pairs):
                raise ConfigError(1, "write keys and values, as in limit=0.5,depth=2.")
            for key, value in node.pairs:
                if key.text in params:
                    raise ConfigError(1, f"{key.text!r} is given twice. Keep one.")
                params[key.text] = plain_data(value)
    return params


def read_value(option: str, text: str) -> Any:
    """Parse one value as a config would. Errors quote the command-line `option`."""
    with _as_usage_error(option, text):
        return plain_data(_value(text))


def read_rule_choice(game: Game, text: str | None) -> dict[str, Any]:
    """Parse --rules, and return the value of every rule option of the game.

    The text is a preset's name, or options such as `preset=classic,calza=false`. None means the
    default rules.
    """
    with _as_usage_error("--rules", text or ""):
        return read_rules(game, None if text is None else _node(text))


@contextmanager
def _as_usage_error(option: str, text: str) -> Iterator[None]:
    """Turn a ConfigError into a UsageError that quotes the option and what was typed for it."""
    try:
        yield
    except ConfigError as mistake:
        raise UsageError(f"{option} {shorten(text, 60)!r}: {mistake}") from None


def _is_run_together(key: Scalar, value: Node) -> bool:
    """Return whether YAML read a key and its value as one key, as it does with `{limit:0.5}`."""
    return is_blank(value) and (":" in key.text or "=" in key.text)


def _node(text: str) -> Node:
    """Parse `key=value,...` into a mapping node, and any other text as YAML."""
    if not _FIRST_KEY.match(text):
        return _value(text)
    keys = [token for token in _TOKEN.finditer(text) if token[1]]
    ends = [key.start() for key in keys[1:]] + [len(text)]
    return MapNode(
        tuple(
            (Scalar(key[1], 1), _value(text[key.end() : end].strip().rstrip(",")))
            for key, end in zip(keys, ends, strict=True)
        ),
        1,
    )


def _value(text: str) -> Node:
    if not text.strip():
        raise ConfigError(1, "a value is missing. Write it, or '' for empty text.")
    return document.parse(document.text_of(text.encode(errors="replace")))
