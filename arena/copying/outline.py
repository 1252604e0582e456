"""Code with its names, comments and order taken out: a sorted list of its statements' hashes."""

import ast
import builtins
import math
import re
from collections.abc import Iterable, Iterator
from functools import cache
from hashlib import blake2s
from random import Random
from typing import NamedTuple

from arena.copying.lines import SourceStatement, parts
from arena.copying.names import Scope
from arena.games.registry import all_games

_NOTHING_DONE = (ast.Pass, ast.Import, ast.ImportFrom, ast.Global, ast.Assert)
_TOKENS = re.compile(
    r"""//.*|\#.*|/\*[\s\S]*?(?:\*/|\Z)|"[^"\n]*"?|'[^'\n]*'?|\d[\w.]*|[\w$]+|\S"""
)
_KEYWORDS = frozenset({"if", "else", "for", "while", "return", "switch", "true", "false"})


class OutlineStatement(NamedTuple):
    exact: int
    shape: int
    """The same, whatever its numbers."""
    size: int
    """How many operators and operands it has."""


Outline = tuple[OutlineStatement, ...]


def outline_python(lines: Iterable[SourceStatement]) -> Outline:
    found = []
    for line in lines:
        match line.node:
            case ast.Expr(value=ast.Call(func=ast.Name(id="print"))):
                continue
            case node if not isinstance(node, _NOTHING_DONE):
                try:
                    exact, shape, size = _spelt(node, line.place.scope)
                except RecursionError:
                    continue
                found.append(OutlineStatement(_hash(exact), _hash(shape), size))
    return tuple(sorted(found))


def outline_other(source: str) -> Outline:
    """For any language, roughly: statements end at `;`, `{` and `}`, or else with their lines."""
    ends = ";{}" if ";" in source else "¶{}"
    tokens = _TOKENS.findall(source if ";" in source else source.replace("\n", "\n¶"))
    found = []
    for words in _statements(tokens, ends):
        shape = ["0" if word[0].isdigit() else word for word in words]
        found.append(
            OutlineStatement(_hash(" ".join(words)), _hash(" ".join(shape)), len(words) // 2 + 1)
        )
    return tuple(sorted(found))


def _statements(tokens: list[str], ends: str) -> Iterator[list[str]]:
    words: list[str] = []
    for token in (*tokens, "}"):
        if token in ends:
            if words:
                yield words
            words = []
        elif not token.startswith(("//", "#", "/*")):
            is_name = (token[0].isalpha() or token[0] in "_$") and token not in _KEYWORDS
            words.append("_" if is_name else token.replace("'", '"'))


def _spelt(node: ast.AST, scope: Scope) -> tuple[str, str, int]:
    """A node as text, with its numbers and without them, and its size."""
    match node:
        case ast.Constant(value=bool() | None | str() as value):
            return repr(value), repr(value), 1
        case ast.Constant(value=int(number) | float(number)):
            return f"#{hash(number)}", "#", 1
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant() as constant):
            exact, shape, _ = _spelt(constant, scope)
            return f"-{exact}", shape, 1
    children = [_spelt(child, scope) for child in parts(node)]
    if isinstance(getattr(node, "op", None), ast.Add | ast.Mult | ast.And | ast.Or):
        children.sort(key=lambda child: (child[1], child[0]))
    label = _label(node, scope)
    exact, shape = ",".join(c[0] for c in children), ",".join(c[1] for c in children)
    return f"{label}({exact})", f"{label}({shape})", 1 + sum(c[2] for c in children)


def _label(node: ast.AST, scope: Scope) -> str:
    """A name counts only where its author had no choice of it, as with `max` or `view.dice`."""
    match node:
        case ast.Name():
            meaning = scope.dotted(node)
            given = meaning in vars(builtins) or meaning.startswith(("arena.games.", "math."))
            return meaning.rpartition(".")[2] if given else ""
        case ast.Attribute(value=ast.Name(id="self")):
            return "."
        case ast.Attribute(attr=name):
            return f".{name}" if name in _given_attributes() else "."
        case ast.AnnAssign():
            return "Assign"
    return type(node).__name__


@cache
def _given_attributes() -> frozenset[str]:
    kinds: list[object] = [list, dict, set, Random, math]
    for game in all_games().values():
        kinds += [game.view_type, *game.event_types, *{type(each) for each in game.actions}]
    return frozenset(name for kind in kinds for name in dir(kind))


def _hash(text: str) -> int:
    return int.from_bytes(blake2s(text.encode(errors="replace"), digest_size=6).digest())
