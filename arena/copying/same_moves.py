"""Entries that move alike on the same positions."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

from arena.copying.same_code import crowd
from arena.copying.sample import Sample

_ALIKE = 0.95
"""Of whole matches."""
_LEAST_MATCHES = 10
_THEIRS_ALONE = 0.5
_AS_EXPERT = 0.75  # the best honest bots in tests/benchmarks/opponents reach 0.6
_LEAST_CHOICES = 40


def like_expert(sample: Sample) -> str:
    """The evidence that it moves as the house expert does, if there is any."""
    if sample.choices < _LEAST_CHOICES or sample.as_expert < _AS_EXPERT * sample.choices:
        return ""
    share = f"{sample.as_expert} of {sample.choices}"
    return f"it moved as the house expert might in {share} positions, obvious moves aside"


def alike(one: Sample, other: Sample) -> str:
    """The evidence that two bots move alike, if there is any."""
    both = [(a, b) for a, b in zip(one.matches, other.matches, strict=False) if a and b]
    same = sum(a == b for a, b in both)
    if same < _LEAST_MATCHES or same < _ALIKE * len(both):
        return ""
    return f"given the same dice, they made the same moves throughout {same} of {len(both)} matches"


def worth_more(
    glances: Mapping[str, Sample], starters: Sequence[Sample], house: Sequence[Sample]
) -> set[str]:
    """The entries whose first matches are like the expert's, a house bot's or another entry's."""
    seen = Counter(each.matches for each in (*glances.values(), *house))
    shared = {name for group in _groups(glances, starters) for name in group}
    return {
        name
        for name, glance in glances.items()
        if glance.may_be_expert
        or (any(glance.matches) and any(glance.matches == each.matches for each in house))
        or (name in shared and seen[glance.matches] > 1)
    }


def same_moves(
    samples: Mapping[str, Sample], starters: Sequence[Sample]
) -> Iterator[tuple[str, str, str]]:
    """Pairs that move alike, in matches that the starter and the other entries play otherwise."""
    for names, matches in _groups(samples, starters).items():
        for one, other in combinations(names, 2):
            fewest = min(len(samples[one].matches), len(samples[other].matches))
            if matches >= _THEIRS_ALONE * fewest and (said := alike(samples[one], samples[other])):
                yield one, other, said


def _groups(samples: Mapping[str, Sample], starters: Sequence[Sample]) -> Counter[tuple[str, ...]]:
    """How many matches each small group plays alike, and unlike everyone else."""
    given = {match for starter in starters for match in enumerate(starter.matches)}
    players: dict[tuple[int, int], list[str]] = defaultdict(list)
    for name, sample in samples.items():
        for number, moves in enumerate(sample.matches):
            if moves and (number, moves) not in given:
                players[number, moves].append(name)
    most = crowd(len(samples))
    return Counter(tuple(names) for names in players.values() if 1 < len(names) <= most)
