"""Finding entries that move alike, or like the house expert, from a sample of their play.

Every entry plays the same few deals against the same house bot, so two entries meet the same
positions for as long as they move alike. `Sampler` has the matches played, and the functions after
it compare the samples. The league's workers play the matches, under its limits and in its sandbox.
They are neither stored nor rated.
"""

import math
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from importlib.util import find_spec
from itertools import chain, combinations
from pathlib import Path
from typing import NamedTuple

import msgspec

from arena.classroom.same_code import max_suspect_group
from arena.copying.cache import Cache
from arena.errors import ArenaError
from arena.games import Game, Rules
from arena.hosting.pool import Conditions
from arena.house import VERSIONS, steady
from arena.match import Fault, replay
from arena.match.rows import MatchRow, decode_numbers
from arena.match.seeds import deal_key, dice_key, hashed, table_key
from arena.plugins.entrant import Entrant, Plugin
from arena.plugins.loader import load_bots
from arena.runner.units import Deals, Pace, Played, Unit
from arena.runner.workers import Executor
from arena.store.records import Division, Manifest

_FIRST_MATCHES, _MAX_MATCHES = 4, 24
_LEAGUE_MATCHES_PER_SAMPLE_MATCH = 10  # caps the sample of a slow bot
_QUICK_SECONDS = 2.0  # a sample this quick is played in full, however small the league
# Comparing a bot's moves with the expert's stops after enough moves, or once the share that agree
# is clearly too low. The leeway, in moves, keeps an unlucky start from ending the comparison.
_ENOUGH_CHOICES = 60
_CLEARLY_NOT_THE_EXPERT = 0.55
_LEEWAY = 3

# Two bots move alike if this share of their matches, and at least this many, are identical.
_MIN_IDENTICAL_SHARE = 0.95
_MIN_IDENTICAL_MATCHES = 10
# The share of its matches that a flagged group must play differently from everyone else.
_MIN_DISTINCTIVE_SHARE = 0.5
# A bot moves like the expert if this share of its moves agree, out of at least this many.
_MIN_EXPERT_SHARE = 0.75  # the best honest bots in tests/benchmarks/opponents reach 0.6
_MIN_CHOICES = 40


class Sample(msgspec.Struct, frozen=True):
    """A summary of one bot's play in a few sample matches, used to detect copying.

    It holds checksums of the moves, and how many of them the house expert might have made too.
    """

    matches: tuple[int | None, ...]
    """A checksum of each match's moves, or None if it had a fault."""
    choices: int
    """How many of the bot's moves were compared with the expert's, not counting obvious ones."""
    as_expert: int
    """How many of the compared moves the house expert might have made too."""

    def extended(self, more: "Sample") -> "Sample":
        """Return this sample combined with a sample of the bot's later matches."""
        choices, as_expert = self.choices + more.choices, self.as_expert + more.as_expert
        return Sample(self.matches + more.matches, choices, as_expert)

    @property
    def may_be_expert(self) -> bool:
        """Whether enough moves agree with the house expert's to justify a longer sample."""
        return self.choices > 0 and self.as_expert >= _CLEARLY_NOT_THE_EXPERT * self.choices


class _Transcript(NamedTuple):
    """The parts of a sample match that `replay` needs to play it back."""

    game: Game
    rules: Rules
    players: int
    key: bytes
    moves: Sequence[int]
    faults: Sequence[Fault] = ()


def house_bot(name: str, module: str) -> Entrant:
    """Return one of Arena's built-in bots, the one in `module`, as an entrant called `name`.

    Callers start `name` with a tab, so that it cannot clash with a real entrant's.
    """
    return Entrant.of(name, Plugin("house", module, str(VERSIONS.get(module))), {}, "house")


def arena_starter(game: str) -> Entrant:
    """Return Arena's starter bot for a game, the one that `arena new` writes, as an entrant."""
    has_one = game.isidentifier() and find_spec(f"arena.house.starters.{game}")
    return house_bot("\tstarter", f"starters.{game if has_one else 'any_game'}")


def steady_plays(game: str) -> bool:
    """Return whether the house bot `steady` can play this game."""
    return any(kind.game == game for kind in steady.arena_bots())


class Sampler:
    """Collects samples of bots' moves in one division, to compare them for signs of copying.

    With no executor, only cached samples are returned.

    Attributes:
        failure: The error that stopped the workers, or an empty string.
    """

    def __init__(
        self, manifest: Manifest, division: Division, cache: Cache, executor: Executor | None
    ) -> None:
        self.failure = ""
        self._table = table = division.table()
        self._cache, self._executor = cache, executor
        self._conditions = Conditions(manifest.limits, manifest.sandbox == "confined")
        self._share_of_league = division.matches_per_bot / _LEAGUE_MATCHES_PER_SAMPLE_MATCH
        self._dice = dice_key(table_key(manifest.seed, table), ["\tsample"])
        self._setting = hashed(self._dice.hex(), msgspec.to_builtins([table, self._conditions]))
        rival = "steady" if steady_plays(table.game) else "random"
        self._rivals = [house_bot(f"\t{rival} {n}", rival) for n in range(1, table.players)]

    def first_matches(self, entrants: Sequence[Entrant]) -> dict[str, Sample]:
        """Return a sample of each bot's first few matches, which is enough to tell most bots apart.

        Each bot plays from one seat only, so that it needs only one host process.
        """
        return self._samples([(entrant, range(_FIRST_MATCHES)) for entrant in entrants], 0)

    def further_matches(
        self, entrants: Sequence[Entrant], paces: Mapping[str, Pace]
    ) -> dict[str, Sample]:
        """Return a sample of each bot's further matches, played from every seat.

        A slow bot plays fewer: only a small share of the matches that the league asks of it.
        """
        wanted = []
        for entrant in entrants:
            seconds = paces[entrant.name].seconds if entrant.name in paces else 0.0
            affordable = max(_QUICK_SECONDS / max(seconds, 1e-6), self._share_of_league)
            deals = math.ceil(
                (min(_MAX_MATCHES, affordable) - _FIRST_MATCHES) / self._table.players
            )
            wanted.append((entrant, range(_FIRST_MATCHES, _FIRST_MATCHES + deals)))
        return self._samples(wanted, None)

    def _samples(
        self, wanted: Sequence[tuple[Entrant, range]], only_rotation: int | None
    ) -> dict[str, Sample]:
        """Return a summary of each bot's moves in the wanted matches, playing any not cached."""
        keys = {
            bot.name: ("moves", bot.fingerprint, deals.start, self._setting)
            for bot, deals in wanted
        }
        missing = {
            keys[bot.name]: (bot, deals)
            for bot, deals in wanted
            if deals and self._cache.get(keys[bot.name], Sample) is None
        }
        bots = list(missing.values())
        units = (self._unit(number, *each, only_rotation) for number, each in enumerate(bots))
        try:
            for played in self._executor.run(units) if self._executor else ():
                assert isinstance(played, Played)
                if played.rows:
                    bot = bots[played.rows[0].lineup][0]
                    self._cache.put(keys[bot.name], self._sample(played.rows, bot))
        except ArenaError as error:
            self.failure, self._executor = str(error), None
        return {name: got for name, key in keys.items() if (got := self._cache.get(key, Sample))}

    def _unit(self, number: int, entrant: Entrant, deals: range, only_rotation: int | None) -> Unit:
        bots = (entrant, *self._rivals)
        lineup = Deals(number, tuple(bot.name for bot in bots), self._dice, list(deals))
        return Unit(self._table, bots, self._conditions, [lineup], only_rotation=only_rotation)

    def _sample(self, rows: Sequence[MatchRow], entrant: Entrant) -> Sample:
        """Summarise a bot's matches as checksums of the moves, for comparing with other bots'.

        The summary also counts the moves that the house expert might have made too.
        """
        choices = as_expert = 0
        judged = entrant.plugin.kind != "house" and steady_plays(self._table.game)
        faultless = (row for row in rows if judged and not row.faults)
        for agrees in chain.from_iterable(map(self._agreements_with_expert, faultless)):
            choices, as_expert = choices + 1, as_expert + agrees
            if (
                choices >= _ENOUGH_CHOICES
                or as_expert + _LEEWAY < _CLEARLY_NOT_THE_EXPERT * choices
            ):
                break
        checksums = tuple(None if row.faults else zlib.crc32(row.moves) for row in rows)
        return Sample(checksums, choices, as_expert)

    def _agreements_with_expert(self, row: MatchRow) -> Iterator[bool]:
        """Yield, for each of the entry's moves in a match, whether the expert might have made it.

        An expert move that the starter or `steady` also finds is obvious, and is skipped.
        """
        from arena.house.coach import verdicts  # late, since numpy is slow to import

        game, rules = self._table.game_and_rules()
        players, key = self._table.players, deal_key(self._dice, row.deal)
        played = _Transcript(game, rules, players, key, decode_numbers(row.moves))
        steps = ((match.state, action) for match, action in replay(played))
        plugins = (bot.plugin for bot in (arena_starter(game.name), self._rivals[0]))
        plain = [load_bots(plugin, Path())[game.name]() for plugin in plugins]
        for each in verdicts(game, steps, -row.rotation % players):
            agrees = each.advice.best == each.played
            if not agrees or all(bot.act(each.view) != each.played for bot in plain):
                yield agrees


def expert_evidence(sample: Sample) -> str:
    """Return the evidence that a bot moves like the house expert, or an empty string if none."""
    if sample.choices < _MIN_CHOICES or sample.as_expert < _MIN_EXPERT_SHARE * sample.choices:
        return ""
    share = f"{sample.as_expert} of {sample.choices}"
    return f"it moved as the house expert might in {share} positions, obvious moves aside"


def same_moves_evidence(one: Sample, other: Sample) -> str:
    """Return the evidence that two bots make the same moves, or an empty string if none."""
    both = [(a, b) for a, b in zip(one.matches, other.matches, strict=False) if a and b]
    same = sum(a == b for a, b in both)
    if same < _MIN_IDENTICAL_MATCHES or same < _MIN_IDENTICAL_SHARE * len(both):
        return ""
    return f"given the same dice, they made the same moves throughout {same} of {len(both)} matches"


def worth_more_matches(
    samples: Mapping[str, Sample], starters: Sequence[Sample], house: Sequence[Sample]
) -> set[str]:
    """Return the names of the entries that need more sample matches, as they may be copies.

    In their first matches, they played like the expert, like a house bot or like another entry.
    """
    seen = Counter(each.matches for each in (*samples.values(), *house))
    shared = {name for group in _identical_groups(samples, starters) for name in group}
    return {
        name
        for name, sample in samples.items()
        if sample.may_be_expert
        or (any(sample.matches) and any(sample.matches == each.matches for each in house))
        or (name in shared and seen[sample.matches] > 1)
    }


def same_moves(
    samples: Mapping[str, Sample], starters: Sequence[Sample]
) -> Iterator[tuple[str, str, str]]:
    """Yield (name, other name, evidence) for each pair of entries that make the same moves.

    A pair is flagged only if the starters and most other entries play those matches differently.
    """
    for names, matches in _identical_groups(samples, starters).items():
        for one, other in combinations(names, 2):
            fewest = min(len(samples[one].matches), len(samples[other].matches))
            if matches >= _MIN_DISTINCTIVE_SHARE * fewest and (
                said := same_moves_evidence(samples[one], samples[other])
            ):
                yield one, other, said


def _identical_groups(
    samples: Mapping[str, Sample], starters: Sequence[Sample]
) -> Counter[tuple[str, ...]]:
    """Count the sample matches in which a few entries, and no others, made identical moves.

    The counts are keyed by those entries' names, and are evidence of copying.
    """
    starter_matches = {match for starter in starters for match in enumerate(starter.matches)}
    players: dict[tuple[int, int], list[str]] = defaultdict(list)
    for name, sample in samples.items():
        for number, moves in enumerate(sample.matches):
            if moves and (number, moves) not in starter_matches:
                players[number, moves].append(name)
    most = max_suspect_group(len(samples))
    return Counter(tuple(names) for names in players.values() if 1 < len(names) <= most)
