"""Outlines: code reduced to a sorted list of its statements' hashes, for comparing entries.

Renaming variables, editing comments and reordering statements leave an outline unchanged.
"""

import ast
import builtins
import math
import re
from collections.abc import Iterable, Iterator
from functools import cache
from hashlib import blake2s
from random import Random
from typing import NamedTuple

from arena.copying.statements import Scope, SourceStatement, code_children
from arena.games.registry import all_games

_IGNORED_STATEMENTS = (ast.Pass, ast.Import, ast.ImportFrom, ast.Global, ast.Assert)
_TOKENS = re.compile(
    r"""//.*|\#.*|/\*[\s\S]*?(?:\*/|\Z)|"[^"\n]*"?|'[^'\n]*'?|\d[\w.]*|[\w$]+|\S"""
)
_KEYWORDS = frozenset({"if", "else", "for", "while", "return", "switch", "true", "false"})


class OutlineStatement(NamedTuple):
    """One statement of an entry's code, hashed without the names that its author chose."""

    exact: int
    """The hash of the statement, including its numeric constants."""
    shape: int
    """The hash of the statement, ignoring the values of its numeric constants."""
    size: int
    """The number of operators and operands in the statement."""


Outline = tuple[OutlineStatement, ...]


def outline_python(statements: Iterable[SourceStatement]) -> Outline:
    """Hash Python statements into a sorted outline, skipping prints, imports, asserts and such."""
    found = []
    for statement in statements:
        match statement.node:
            case ast.Expr(value=ast.Call(func=ast.Name(id="print"))):
                continue
            case node if not isinstance(node, _IGNORED_STATEMENTS):
                try:
                    exact, shape, size = _canonical(node, statement.context.scope)
                except RecursionError:
                    continue
                found.append(OutlineStatement(_hash(exact), _hash(shape), size))
    return tuple(sorted(found))


def outline_other(source: str) -> Outline:
    """Hash source code in any language but Python into a rough, sorted outline of its statements.

    A statement ends at `;`, `{` or `}`. In a file with no semicolon, it also ends with its line.
    """
    ends = ";{}" if ";" in source else "¶{}"
    tokens = _TOKENS.findall(source if ";" in source else source.replace("\n", "\n¶"))
    found = []
    for words in _split_statements(tokens, ends):
        shape = ["0" if word[0].isdigit() else word for word in words]
        found.append(
            OutlineStatement(_hash(" ".join(words)), _hash(" ".join(shape)), len(words) // 2 + 1)
        )
    return tuple(sorted(found))


def _split_statements(tokens: list[str], ends: str) -> Iterator[list[str]]:
    """Split tokens into statements at `ends`, dropping comments and replacing names with `_`."""
    words: list[str] = []
    for token in (*tokens, "}"):
        if token in ends:
            if words:
                yield words
            words = []
        elif not token.startswith(("//", "#", "/*")):
            is_name = (token[0].isalpha() or token[0] in "_$") and token not in _KEYWORDS
            words.append("_" if is_name else token.replace("'", '"'))


def _canonical(node: ast.AST, scope: Scope) -> tuple[str, str, int]:
    """Convert a syntax node to text that ignores its author's choice of names, for hashing.

    Return that text, the same text with its numbers blanked, and the count of nodes.
    """
    match node:
        case ast.Constant(value=bool() | None | str() as value):
            return repr(value), repr(value), 1
        case ast.Constant(value=int(number) | float(number)):
            return f"#{hash(number)}", "#", 1
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant() as constant):
            exact, shape, _ = _canonical(constant, scope)
            return f"-{exact}", shape, 1
    children = [_canonical(child, scope) for child in code_children(node)]
    if isinstance(getattr(node, "op", None), ast.Add | ast.Mult | ast.And | ast.Or):
        children.sort(key=lambda child: (child[1], child[0]))
    label = _label(node, scope)
    exact, shape = ",".join(c[0] for c in children), ",".join(c[1] for c in children)
    return f"{label}({exact})", f"{label}({shape})", 1 + sum(c[2] for c in children)


def _label(node: ast.AST, scope: Scope) -> str:
    """Return the text that stands for one syntax node in a statement's hash.

    A name is kept only if the author could not choose it, as with `max` or `view.dice`.
    """
    match node:
        case ast.Name():
            referent = scope.dotted_name(node)
            standard = referent in vars(builtins) or referent.startswith(("arena.games.", "math."))
            return referent.rpartition(".")[2] if standard else ""
        case ast.Attribute(value=ast.Name(id="self")):
            return "."
        case ast.Attribute(attr=name):
            return f".{name}" if name in _standard_attributes() else "."
        case ast.AnnAssign():
            return "Assign"
    return type(node).__name__


@cache
def _standard_attributes() -> frozenset[str]:
    """Return the attribute names that Python and the games define, which cannot be renamed."""
    kinds: list[object] = [list, dict, set, Random, math]
    for game in all_games().values():
        kinds += [game.view_type, *game.event_types, *{type(each) for each in game.actions}]
    return frozenset(name for kind in kinds for name in dir(kind))


def _hash(text: str) -> int:
    return int.from_bytes(blake2s(text.encode(errors="replace"), digest_size=6).digest())
