"""The nodes of a parsed YAML document. Each knows its line, and scalars are still text."""

import re
import unicodedata
from dataclasses import dataclass, field

from arena.text import shorten


class ConfigError(Exception):
    """A mistake on a given line of a YAML file.

    The message says what is wrong and how to fix it.
    """

    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


@dataclass(frozen=True)
class Scalar:
    """A single YAML value, as text that has not yet been given a type."""

    text: str
    line: int = field(compare=False)
    quoted: bool = False


@dataclass(frozen=True)
class ListNode:
    """A YAML list."""

    values: tuple["Node", ...]
    line: int = field(compare=False)


@dataclass(frozen=True)
class MapNode:
    """A YAML mapping, as (key, value) pairs."""

    pairs: tuple[tuple[Scalar, "Node"], ...]
    line: int = field(compare=False)

    def get(self, key: str) -> "Node | None":
        """Return the value of a key, ignoring case and word separators, or None if it is absent."""
        return next((v for k, v in self.pairs if squeezed(k.text) == squeezed(key)), None)


Node = Scalar | ListNode | MapNode


def squeezed(word: str) -> str:
    """Normalise a key or keyword for comparison, by dropping case and word separators.

    `Matches per bot`, `matches-per-bot` and `matchesPerBot` all become `matchesperbot`.
    """
    return re.sub(r"[\s_'’-]", "", unicodedata.normalize("NFKC", word).casefold())


def is_blank(node: Node) -> bool:
    """Return whether a node is YAML's null: nothing, `~` or `null`, without quotes."""
    return isinstance(node, Scalar) and not node.quoted and node.text.lower() in ("", "~", "null")


def shown(node: Node) -> str:
    """Describe a node for an error message: its quoted text, "a list" or "a set of keys"."""
    if isinstance(node, Scalar):
        return repr(shorten(node.text, 60)) if node.text else "nothing"
    return "a list" if isinstance(node, ListNode) else "a set of keys"


def items(node: Node) -> list[Node]:
    """Return a list node's items, skipping empty ones. Any other node counts as a list of one."""
    values = node.values if isinstance(node, ListNode) else (node,)
    return [value for value in values if value != Scalar("", 0)]


def node_at(node: Node, *path: str | int) -> Node:
    """Return the node at a path of keys and list positions.

    A missing key is skipped, so that an error about it can point to the enclosing node.
    """
    for step in path:
        if isinstance(step, int):
            node = items(node)[step]
        elif isinstance(node, MapNode):
            node = node.get(step) or node
    return node


def line_of(node: Node, *path: str | int) -> int:
    """Return the line of the node at `path`, or of the enclosing node if the key is missing."""
    return node_at(node, *path).line
