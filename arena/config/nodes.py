"""A YAML document's values, each with its line, and with no guess yet made at its type."""

import re
import unicodedata
from dataclasses import dataclass, field

from arena.text import shorten


class ConfigError(Exception):
    """Something wrong on a line of a file: what it is, and its cure."""

    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


@dataclass(frozen=True)
class Scalar:
    text: str
    line: int = field(compare=False)
    quoted: bool = False


@dataclass(frozen=True)
class ListNode:
    values: tuple["Node", ...]
    line: int = field(compare=False)


@dataclass(frozen=True)
class MapNode:
    pairs: tuple[tuple[Scalar, "Node"], ...]
    line: int = field(compare=False)

    def get(self, key: str) -> "Node | None":
        """The value of a key, however the key is spelt."""
        return next((v for k, v in self.pairs if squeezed(k.text) == squeezed(key)), None)


Node = Scalar | ListNode | MapNode


def squeezed(word: str) -> str:
    """What `Matches per bot`, `matches-per-bot` and `matchesPerBot` have in common."""
    return re.sub(r"[\s_'’-]", "", unicodedata.normalize("NFKC", word).casefold())


def is_blank(node: Node) -> bool:
    return isinstance(node, Scalar) and not node.quoted and node.text.lower() in ("", "~", "null")


def shown(node: Node) -> str:
    """A value as an error message calls it."""
    if isinstance(node, Scalar):
        return repr(shorten(node.text, 60)) if node.text else "nothing"
    return "a list" if isinstance(node, ListNode) else "a set of keys"


def items(node: Node) -> list[Node]:
    """A list's items, less any dash with nothing after it. A single value is a list of one."""
    values = node.values if isinstance(node, ListNode) else (node,)
    return [value for value in values if value != Scalar("", 0)]


def node_at(node: Node, *path: str | int) -> Node:
    """The value at `path`, or the nearest value round it."""
    for step in path:
        if isinstance(step, int):
            node = items(node)[step]
        elif isinstance(node, MapNode):
            node = node.get(step) or node
    return node


def line_of(node: Node, *path: str | int) -> int:
    return node_at(node, *path).line
