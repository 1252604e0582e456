"""Reads the book once, when the bot is loaded, and not once a match."""

import tomllib
from pathlib import Path

_BOOK = tomllib.loads(Path(__file__).with_name("book.toml").read_text(encoding="utf-8"))

KEEP_WORTH: dict[int, list[float]] = {int(face): row for face, row in _BOOK["keep_worth"].items()}
SAFE_SHARE: dict[str, float] = _BOOK["safe_share"]
