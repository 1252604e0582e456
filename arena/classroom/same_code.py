"""Finding entries whose code is the same, or nearly so, apart from names, comments and order."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations

from arena.copying.outline import Outline, OutlineStatement

# Code is measured in operators and operands. 40 is about three lines.
_SMALL_CODE = 40
_LARGE_CODE = 300
_MAX_HOLDERS = 3  # a statement found in more entries than this is a common idea, not a copy
_MIN_OVERLAP = 0.7  # the share of the shorter entry's own code that a near copy has


def max_suspect_group(entries: int) -> int:
    """Return the most entries that can share code or moves and still be suspected of copying.

    What a larger group shares is just the usual way to write the bot.
    """
    return max(4, entries // 4)


def shape_of(outline: Outline) -> tuple[int, ...]:
    """Return a key that is equal for two bots whose code differs only in its numbers."""
    return tuple(sorted(statement.shape for statement in outline))


def same_code(
    outlines: Mapping[str, Outline], starters: Sequence[Outline]
) -> Iterator[tuple[str, str, str]]:
    """Yield (name, other name, evidence) for each pair of entries with equal or nearly equal code.

    Code from a starter, which everyone was given, is no evidence.
    """
    groups: dict[Outline, list[str]] = defaultdict(list)
    for name, outline in outlines.items():
        if outline and outline not in starters:
            groups[outline].append(name)
    own = _own_statements(groups, starters)

    for code, names in groups.items():
        evidence = "their code is the same but for names, comments and order"
        if _size(own[code]) < _SMALL_CODE:
            evidence += ", though so little of it is their own that this may be chance"
        if len(names) <= max_suspect_group(len(outlines)):
            yield from ((one, other, evidence) for one, other in combinations(names, 2))

    for one, other, share in _near_copies([own[code] for code in groups]):
        evidence = (
            f"{share:.0%} of the shorter one's own code is in the other, "
            "but for names, comments and order"
        )
        holders = list(groups.values())
        yield holders[one][0], holders[other][0], evidence


def rare_starter_edits(
    outlines: Mapping[str, Outline], starters: Sequence[Outline]
) -> dict[str, set[OutlineStatement]]:
    """Map each entry that is a lightly edited starter bot to the unusual statements it added.

    A statement is unusual if at most two entries have it, counting entries with equal code once.
    """
    shapes = [set(shape_of(starter)) for starter in starters if starter]
    own = _own_statements(outlines.values(), starters)
    holders = Counter(each for statements in own.values() for each in statements)
    parts = {}
    for name, code in outlines.items():
        kept = set(shape_of(code))
        if _size(own[code]) < _LARGE_CODE and any(
            len(kept & all_) >= len(all_) / 2 for all_ in shapes
        ):
            parts[name] = {each for each in own[code] if holders[each] <= 2}
    return parts


def _own_statements(
    codes: Iterable[Outline], starters: Sequence[Outline]
) -> dict[Outline, set[OutlineStatement]]:
    """Map each entry's hashed code to the statements that its author added to the starter bots.

    A starter's statement with only its numbers changed still counts as the starter's.
    """
    starter_shapes = {statement.shape for starter in starters for statement in starter}
    return {code: {each for each in code if each.shape not in starter_shapes} for code in codes}


def _near_copies(codes: Sequence[set[OutlineStatement]]) -> Iterator[tuple[int, int, float]]:
    """Yield (index, other index, share) for each pair of entries that are near copies.

    Such a pair has many rare statements in common, and `share`, the part of the shorter entry's
    code that is also in the other, is high.
    """
    holders: dict[OutlineStatement, list[int]] = defaultdict(list)
    for number, code in enumerate(codes):
        for statement in code:
            holders[statement].append(number)
    rare = Counter[tuple[int, int]]()
    for statement, numbers in holders.items():
        if len(numbers) <= _MAX_HOLDERS:
            rare.update(dict.fromkeys(combinations(numbers, 2), statement.size))
    for (one, other), size in rare.items():
        if size >= _LARGE_CODE:
            share = _size(codes[one] & codes[other]) / min(_size(codes[one]), _size(codes[other]))
            if share >= _MIN_OVERLAP:
                yield one, other, share


def _size(statements: set[OutlineStatement]) -> int:
    return sum(statement.size for statement in statements)
