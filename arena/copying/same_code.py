"""Entries whose code is the same but for names, comments and order, or nearly so."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations

from arena.copying.outline import Outline, OutlineStatement

_LITTLE = 40  # operators and operands: about three lines
_MUCH = 300
_MOST_HOLDERS = 3  # a statement that more entries have is a shared idea
_NEARLY_ALL = 0.7


def crowd(entries: int) -> int:
    """What more entries than this have in common is what everyone does, and no sign of copying."""
    return max(4, entries // 4)


def shape_of(outline: Outline) -> tuple[int, ...]:
    """Equal for code that differs only in its numbers."""
    return tuple(sorted(statement.shape for statement in outline))


def same_code(
    outlines: Mapping[str, Outline], starters: Sequence[Outline]
) -> Iterator[tuple[str, str, str]]:
    """Pairs of names, each with its evidence."""
    groups: dict[Outline, list[str]] = defaultdict(list)
    for name, outline in outlines.items():
        if outline and outline not in starters:
            groups[outline].append(name)
    own = _own_statements(groups, starters)

    for code, names in groups.items():
        evidence = "their code is the same but for names, comments and order"
        if _size(own[code]) < _LITTLE:
            evidence += ", though so little of it is their own that this may be chance"
        if len(names) <= crowd(len(outlines)):
            yield from ((one, other, evidence) for one, other in combinations(names, 2))

    for one, other, share in _overlaps([own[code] for code in groups]):
        evidence = (
            f"{share:.0%} of the shorter one's own code is in the other, "
            "but for names, comments and order"
        )
        holders = list(groups.values())
        yield holders[one][0], holders[other][0], evidence


def rare_parts_of_small_edits(
    outlines: Mapping[str, Outline], starters: Sequence[Outline]
) -> dict[str, set[OutlineStatement]]:
    """For each entry that is a starter with a few lines changed: those of them that few have."""
    shapes = [set(shape_of(starter)) for starter in starters if starter]
    own = _own_statements(outlines.values(), starters)
    holders = Counter(each for statements in own.values() for each in statements)
    parts = {}
    for name, code in outlines.items():
        kept = set(shape_of(code))
        if _size(own[code]) < _MUCH and any(len(kept & all_) >= len(all_) / 2 for all_ in shapes):
            parts[name] = {each for each in own[code] if holders[each] <= 2}
    return parts


def _own_statements(
    codes: Iterable[Outline], starters: Sequence[Outline]
) -> dict[Outline, set[OutlineStatement]]:
    """Of each code, those that no starter has the like of."""
    given = {statement.shape for starter in starters for statement in starter}
    return {code: {each for each in code if each.shape not in given} for code in codes}


def _overlaps(codes: Sequence[set[OutlineStatement]]) -> Iterator[tuple[int, int, float]]:
    holders: dict[OutlineStatement, list[int]] = defaultdict(list)
    for number, code in enumerate(codes):
        for statement in code:
            holders[statement].append(number)
    rare = Counter[tuple[int, int]]()
    for statement, numbers in holders.items():
        if len(numbers) <= _MOST_HOLDERS:
            rare.update(dict.fromkeys(combinations(numbers, 2), statement.size))
    for (one, other), size in rare.items():
        if size >= _MUCH:
            share = _size(codes[one] & codes[other]) / min(_size(codes[one]), _size(codes[other]))
            if share >= _NEARLY_ALL:
                yield one, other, share


def _size(statements: set[OutlineStatement]) -> int:
    return sum(statement.size for statement in statements)
