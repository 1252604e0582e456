"""A league's hints of copying, from its entries' code and from their moves."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from arena.config.league import League
from arena.copying.cache import Cache
from arena.copying.reading import read_entry
from arena.copying.same_code import rare_parts_of_small_edits, same_code, shape_of
from arena.copying.same_moves import alike, like_expert, same_moves, worth_more
from arena.copying.sample import Sample, Sampler, house_bot, own_starter, steady_plays
from arena.errors import ArenaError
from arena.plugins.entrant import Entrant
from arena.runner.units import Pace
from arena.runner.workers import Executor
from arena.store.database import SUBMISSIONS_NAME
from arena.store.records import Division, Manifest
from arena.submissions import resolve_bot

EXPERT, STEADY, STARTER = "expert", "steady", "starter"

_Finding = tuple[str, str, str]
Paces = Mapping[str, Mapping[str, Pace]]
"""By bot, and then by division."""


class Hint(NamedTuple):
    """A line of similar.csv."""

    bot: str
    other: str
    """An entry, a house bot or `starter`."""
    evidence: str


def find_hints(
    league: League,
    folder: Path,
    manifest: Manifest,
    executor: Executor | None = None,
    paces: Paces | None = None,
    say: Callable[[str], None] = lambda words: None,
) -> list[Hint]:
    """The hints for one run in a results folder, those about the house expert first.

    With no executor nothing is played, and only the samples of earlier runs are compared.
    `paces`, from the qualifier, keeps a slow bot's sample short.
    """
    if all(entrant.plugin.kind == "house" for entrant in manifest.entrants):
        return []
    with Cache(folder) as cache:
        search = _Search(league, folder / SUBMISSIONS_NAME, manifest, cache, say)
        findings = list(search.in_code())
        for division in search.divisions():
            findings += search.in_moves(division, executor, paces or {})
    like_house = {bot for bot, other, _ in findings if other == EXPERT}
    evidence: dict[tuple[str, str], list[str]] = defaultdict(list)
    for bot, other, words in findings:
        if not ({bot, other} <= like_house or search.are_variants(bot, other)):
            pair = (other, bot) if (other, bot) in evidence else (bot, other)
            evidence[pair].append(words)
    hints = (
        Hint(*pair, f"A hint, not proof: {'; '.join(words)}.") for pair, words in evidence.items()
    )
    return sorted(hints, key=lambda hint: (hint.other != EXPERT, hint.other == STARTER, hint))


class _Search:
    def __init__(
        self,
        league: League,
        submissions: Path,
        manifest: Manifest,
        cache: Cache,
        say: Callable[[str], None],
    ) -> None:
        self._manifest, self._cache, self._say = manifest, cache, say
        self._entries = {e.name: e for e in manifest.entrants if e.plugin.kind != "house"}
        self._readings = {
            name: read_entry(entry.plugin, submissions, cache)
            for name, entry in self._entries.items()
        }
        self._given = _given_starter(league, submissions, say)
        games = sorted({division.game for division in manifest.divisions})
        self._starters = [
            read_entry(starter.plugin, submissions, cache).outline
            for starter in (*self._given, *map(own_starter, games))
        ]
        self._shapes = {name: shape_of(each.outline) for name, each in self._readings.items()}
        codes = {reading.outline for reading in self._readings.values() if reading.outline}
        holders = Counter(map(shape_of, codes))
        self._common_shapes = {shape for shape, count in holders.items() if count > 2}
        self._common_shapes.update(map(shape_of, filter(None, self._starters)))
        self._outlines = {name: reading.outline for name, reading in self._readings.items()}
        self._small_edits = rare_parts_of_small_edits(self._outlines, self._starters)

    def are_variants(self, bot: str, other: str) -> bool:
        """Whether they are one submission, entered twice."""
        return other in self._entries and self._entries[bot].source == self._entries[other].source

    def in_code(self) -> Iterator[_Finding]:
        for name, reading in self._readings.items():
            if reading.house_code:
                yield name, EXPERT, reading.house_code.evidence
            elif self._given and reading.outline and reading.outline == self._starters[0]:
                yield name, STARTER, "it is the starter, but for names, comments and order"
        yield from same_code(self._outlines, self._starters)

    def divisions(self) -> list[Division]:
        """For each game, the division with the fewest seats in which an entry plays."""
        chosen: dict[str, Division] = {}
        for division in sorted(self._manifest.divisions, key=lambda each: each.players):
            if self._entries.keys() & self._manifest.rated(division):
                chosen.setdefault(division.game, division)
        return list(chosen.values())

    def in_moves(
        self, division: Division, executor: Executor | None, paces: Paces
    ) -> Iterator[_Finding]:
        game = division.game
        rated = [self._entries[n] for n in self._manifest.rated(division) if n in self._entries]
        steady = [house_bot("\tsteady", STEADY)] if steady_plays(game) else []
        starters = [house_bot("\trandom", "random"), own_starter(game), *self._given]
        sampler = Sampler(self._manifest, division, self._cache, executor)

        def among(bots: list[Entrant]) -> dict[str, Sample]:
            return {bot.name: found[bot.name] for bot in bots if bot.name in found}

        found = sampler.glance([*rated, *steady, *starters])
        if names := worth_more(
            among(rated), [*among(starters).values()], [*among(steady).values()]
        ):
            bots = [*(bot for bot in rated if bot.name in names), *steady, *starters]
            here = {name: own[division.name] for name, own in paces.items() if division.name in own}
            more = sampler.more([bot for bot in bots if bot.name in found], here)
            found |= {name: found[name].then(sample) for name, sample in more.items()}
        if sampler.failure:
            self._say(f"Some moves were not compared for hints of copying. {sampler.failure}")
        samples, given, house = among(rated), [*among(starters).values()], [*among(steady).values()]
        for name, sample in samples.items():
            if any(alike(sample, starter) for starter in given):
                continue
            if evidence := like_expert(sample):
                yield name, EXPERT, f"in {game}, {evidence}"
            elif house and (evidence := alike(sample, house[0])):
                yield name, STEADY, f"in {game}, {evidence}"
        for one, other, evidence in same_moves(samples, given + house):
            if not (self._differ_only_in_numbers(one, other) or self._edited_apart(one, other)):
                yield one, other, f"in {game}, {evidence}"

    def _edited_apart(self, one: str, other: str) -> bool:
        """A starter has few obvious improvements, so two wordings of one often play alike."""
        edits, differ = self._small_edits, self._outlines[one] != self._outlines[other]
        return differ and one in edits and other in edits and not edits[one] & edits[other]

    def _differ_only_in_numbers(self, one: str, other: str) -> bool:
        """Two settings of a widespread idea often play alike."""
        shape = self._shapes[one]
        differ = self._outlines[one] != self._outlines[other]
        given = shape in map(shape_of, filter(None, self._starters))
        return shape == self._shapes[other] and shape in self._common_shapes and (differ or given)


def _given_starter(league: League, submissions: Path, say: Callable[[str], None]) -> list[Entrant]:
    if league.starter is None:
        return []
    try:
        path = str(league.starter.path.absolute())
        starter = resolve_bot(path, submissions, say=lambda words: None)
    except (ArenaError, OSError) as error:
        say(f"{league.starter.where}: the hints of copying do without the starter. {error}")
        return []
    return [Entrant.of("\tgiven starter", starter.plugin, {}, starter.source)]
