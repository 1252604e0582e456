"""Gathering a league's hints of copying, from its entries' code and from their moves."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from arena.classroom.same_code import rare_starter_edits, same_code, shape_of
from arena.classroom.same_moves import (
    Sample,
    Sampler,
    arena_starter,
    expert_evidence,
    house_bot,
    same_moves,
    same_moves_evidence,
    steady_plays,
    worth_more_matches,
)
from arena.config.league import League
from arena.copying.cache import Cache
from arena.copying.reading import outline_of_sources, read_entry
from arena.errors import ArenaError
from arena.house.starters import source_files
from arena.plugins.entrant import Entrant
from arena.plugins.languages import LANGUAGES
from arena.runner.qualifier import Qualification
from arena.runner.workers import Executor
from arena.store.database import SUBMISSIONS_NAME
from arena.store.records import Division, Manifest
from arena.submissions import resolve_bot

EXPERT, STEADY, STARTER = "expert", "steady", "starter"

_Finding = tuple[str, str, str]
"""(bot, what it resembles, evidence)."""


class Hint(NamedTuple):
    """A sign that a bot may be copied from another, which is one row of similar.csv."""

    bot: str
    other: str
    """What the bot resembles: the name of an entry or a house bot, or `starter`."""
    evidence: str


def find_hints(
    league: League,
    folder: Path,
    manifest: Manifest,
    executor: Executor | None = None,
    tried: Mapping[str, Qualification] | None = None,
    say: Callable[[str], None] = lambda words: None,
) -> list[Hint]:
    """Return the hints of copying for one run of a league, those about the house expert first.

    With no executor nothing is played, and only the moves cached by earlier runs are compared.
    `tried` has the speeds measured in the qualifier, which keep a slow bot's sample short.
    """
    if all(entrant.plugin.kind == "house" for entrant in manifest.entrants):
        return []
    with Cache(folder) as cache:
        search = _CopySearch(league, folder / SUBMISSIONS_NAME, manifest, cache, say)
        findings = list(search.code_findings())
        for division in search.divisions():
            findings += search.move_findings(division, executor, tried or {})
    # Two entries that both resemble the expert are bound to resemble each other: skip that pair.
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


class _CopySearch:
    """One search of a league's entries for copying, holding the analysis of each entry's code."""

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
        self._analyses = {
            name: read_entry(entry.plugin, submissions, cache)
            for name, entry in self._entries.items()
        }
        self._configured = _configured_starter(league, submissions, say)
        games = sorted({division.game for division in manifest.divisions})
        self._starters = [
            read_entry(starter.plugin, submissions, cache).outline
            for starter in (*self._configured, *map(arena_starter, games))
        ]
        if any(entry.plugin.kind == "program" for entry in self._entries.values()):
            self._starters += [
                outline_of_sources(source_files(language.name, game).values())
                for language in LANGUAGES
                for game in games
            ]
        self._shapes = {name: shape_of(each.outline) for name, each in self._analyses.items()}
        codes = {analysis.outline for analysis in self._analyses.values() if analysis.outline}
        holders = Counter(map(shape_of, codes))
        self._common_shapes = {shape for shape, count in holders.items() if count > 2}
        self._common_shapes.update(map(shape_of, filter(None, self._starters)))
        self._outlines = {name: analysis.outline for name, analysis in self._analyses.items()}
        self._rare_edits = rare_starter_edits(self._outlines, self._starters)

    def are_variants(self, bot: str, other: str) -> bool:
        """Return whether two entrants are the same submission, entered twice."""
        return other in self._entries and self._entries[bot].source == self._entries[other].source

    def code_findings(self) -> Iterator[_Finding]:
        """Yield each entry whose code resembles the house expert, the starter or another entry."""
        for name, analysis in self._analyses.items():
            if analysis.house_code:
                yield name, EXPERT, analysis.house_code.evidence
            elif self._configured and analysis.outline and analysis.outline == self._starters[0]:
                yield name, STARTER, "it is the starter, but for names, comments and order"
        yield from same_code(self._outlines, self._starters)

    def divisions(self) -> list[Division]:
        """Return the divisions in which to compare bots' moves for copying, one for each game.

        Each is the game's division with the fewest seats, among those with a contestant's bot.
        """
        chosen: dict[str, Division] = {}
        for division in sorted(self._manifest.divisions, key=lambda each: each.players):
            if self._entries.keys() & self._manifest.rated(division):
                chosen.setdefault(division.game, division)
        return list(chosen.values())

    def move_findings(
        self, division: Division, executor: Executor | None, tried: Mapping[str, Qualification]
    ) -> Iterator[_Finding]:
        """Yield the signs of copying in the moves that a division's entries make.

        An entry is flagged if it moves like another entry, or like the house bot `expert` or
        `steady`. All entries play a few sample matches, and only the suspects play more.
        """
        game = division.game
        rated = [self._entries[n] for n in self._manifest.rated(division) if n in self._entries]
        steady = [house_bot("\tsteady", STEADY)] if steady_plays(game) else []
        starters = [house_bot("\trandom", "random"), arena_starter(game), *self._configured]
        sampler = Sampler(self._manifest, division, self._cache, executor)

        def samples_of(bots: list[Entrant]) -> dict[str, Sample]:
            return {bot.name: found[bot.name] for bot in bots if bot.name in found}

        def suspects() -> set[str]:
            given, house = samples_of(starters).values(), samples_of(steady).values()
            return worth_more_matches(samples_of(rated), [*given], [*house])

        found = sampler.first_matches([*rated, *steady])
        if suspects():  # the starters' moves can only clear a suspect
            found |= sampler.first_matches(starters)
        if names := suspects():
            bots = [*(bot for bot in rated if bot.name in names), *steady, *starters]
            here = {n: pace for n, own in tried.items() if (pace := own.passed.get(division.name))}
            more = sampler.further_matches([bot for bot in bots if bot.name in found], here)
            found |= {name: found[name].extended(sample) for name, sample in more.items()}
        if sampler.failure:
            self._say(f"Some moves were not compared for hints of copying. {sampler.failure}")
        samples = samples_of(rated)
        given, house = [*samples_of(starters).values()], [*samples_of(steady).values()]
        for name, sample in samples.items():
            if any(same_moves_evidence(sample, starter) for starter in given):
                continue
            if evidence := expert_evidence(sample):
                yield name, EXPERT, f"in {game}, {evidence}"
            elif house and (evidence := same_moves_evidence(sample, house[0])):
                yield name, STEADY, f"in {game}, {evidence}"
        for one, other, evidence in same_moves(samples, given + house):
            if not (
                self._differ_only_in_numbers(one, other) or self._edited_independently(one, other)
            ):
                yield one, other, f"in {game}, {evidence}"

    def _edited_independently(self, one: str, other: str) -> bool:
        """Return whether two entries look like independent small edits of a starter bot.

        They do if their edits share no rare statement. A starter has few obvious improvements, so
        independent edits often play alike.
        """
        edits, differ = self._rare_edits, self._outlines[one] != self._outlines[other]
        return differ and one in edits and other in edits and not edits[one] & edits[other]

    def _differ_only_in_numbers(self, one: str, other: str) -> bool:
        """Return whether two entries are the same widespread code, with only its numbers tuned.

        Such entries often play alike without being copies.
        """
        shape = self._shapes[one]
        differ = self._outlines[one] != self._outlines[other]
        given = shape in map(shape_of, filter(None, self._starters))
        return shape == self._shapes[other] and shape in self._common_shapes and (differ or given)


def _configured_starter(
    league: League, submissions: Path, say: Callable[[str], None]
) -> list[Entrant]:
    """Return a list of the starter that the config names, or an empty list if there is none.

    A starter that cannot be read is reported through `say` and left out.
    """
    if league.starter is None:
        return []
    try:
        path = str(league.starter.path.absolute())
        starter = resolve_bot(path, submissions, say=lambda words: None)
    except (ArenaError, OSError) as error:
        found = os.path.lexists(league.starter.path)
        why = str(error) if found else f"there is nothing at {league.starter.path}."
        say(
            f"{league.starter.where}: the starter cannot be read: {why} Fix it, or delete "
            "`starter`. Until then, hints of copying may flag code that came from the starter."
        )
        return []
    return [Entrant.of("\tgiven starter", starter.plugin, {}, starter.source)]
