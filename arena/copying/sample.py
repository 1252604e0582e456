"""A sample of each entry's play: the same few deals for all, against the same house bot.

Two entries meet the same positions for as long as they move alike. The matches are played by the
league's workers, under its limits and in its sandbox, and are neither stored nor rated.
"""

import math
import zlib
from collections.abc import Iterator, Mapping, Sequence
from importlib.util import find_spec
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import msgspec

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

_FIRST_MATCHES, _MATCHES = 4, 24
_LEAGUE_MATCHES_FOR_ONE = 10
_QUICK_SECONDS = 2.0  # a sample that costs no more is played in full, however small the league
_ENOUGH_CHOICES = 60
_CLEARLY_NOT_THE_EXPERT = 0.55
_LEEWAY = 3  # of choices, before an unlucky start ends the comparison


class Sample(msgspec.Struct, frozen=True):
    matches: tuple[int | None, ...]
    """A checksum of each match's moves, or None if it had a fault."""
    choices: int
    """How many of its moves were put to the house expert, less the good ones that are obvious."""
    as_expert: int
    """How many of those the expert might have made."""

    def then(self, more: "Sample") -> "Sample":
        choices, as_expert = self.choices + more.choices, self.as_expert + more.as_expert
        return Sample(self.matches + more.matches, choices, as_expert)

    @property
    def may_be_expert(self) -> bool:
        return self.choices > 0 and self.as_expert >= _CLEARLY_NOT_THE_EXPERT * self.choices


class _Transcript(NamedTuple):
    game: Game
    rules: Rules
    players: int
    key: bytes
    moves: Sequence[int]
    faults: Sequence[Fault] = ()


def house_bot(name: str, module: str) -> Entrant:
    return Entrant.of(name, Plugin("house", module, str(VERSIONS.get(module))), {}, "house")


def own_starter(game: str) -> Entrant:
    """What `arena new` writes."""
    has_one = game.isidentifier() and find_spec(f"arena.house.starters.{game}")
    return house_bot("\tstarter", f"starters.{game if has_one else 'any_game'}")


def steady_plays(game: str) -> bool:
    return any(kind.game == game for kind in steady.arena_bots())


class Sampler:
    """Plays what the cache lacks, if it has an executor.

    Attributes:
        failure: Why the workers could not go on, if they could not.
    """

    def __init__(
        self, manifest: Manifest, division: Division, cache: Cache, executor: Executor | None
    ) -> None:
        self.failure = ""
        self._table = table = division.table()
        self._cache, self._executor = cache, executor
        self._conditions = Conditions(manifest.limits, manifest.sandbox == "confined")
        self._share_of_league = division.matches_per_bot / _LEAGUE_MATCHES_FOR_ONE
        self._dice = dice_key(table_key(manifest.seed, table), ["\tsample"])
        self._setting = hashed(self._dice.hex(), msgspec.to_builtins([table, self._conditions]))
        rival = "steady" if steady_plays(table.game) else "random"
        self._rivals = [house_bot(f"\t{rival} {n}", rival) for n in range(1, table.players)]

    def glance(self, entrants: Sequence[Entrant]) -> dict[str, Sample]:
        """The first few matches of each, which tell most bots apart. One seat needs one host."""
        return self._samples([(entrant, range(_FIRST_MATCHES)) for entrant in entrants], 0)

    def more(self, entrants: Sequence[Entrant], paces: Mapping[str, Pace]) -> dict[str, Sample]:
        """The matches after those. A slow bot plays a small share of what the league asks of it."""
        wanted = []
        for entrant in entrants:
            seconds = paces[entrant.name].seconds if entrant.name in paces else 0.0
            affordable = max(_QUICK_SECONDS / max(seconds, 1e-6), self._share_of_league)
            deals = math.ceil((min(_MATCHES, affordable) - _FIRST_MATCHES) / self._table.players)
            wanted.append((entrant, range(_FIRST_MATCHES, _FIRST_MATCHES + deals)))
        return self._samples(wanted, None)

    def _samples(
        self, wanted: Sequence[tuple[Entrant, range]], only_rotation: int | None
    ) -> dict[str, Sample]:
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
        choices = as_expert = 0
        judged = entrant.plugin.kind != "house" and steady_plays(self._table.game)
        sound = (row for row in rows if judged and not row.faults)
        for agrees in chain.from_iterable(map(self._put_to_expert, sound)):
            choices, as_expert = choices + 1, as_expert + agrees
            if (
                choices >= _ENOUGH_CHOICES
                or as_expert + _LEEWAY < _CLEARLY_NOT_THE_EXPERT * choices
            ):
                break
        checksums = tuple(None if row.faults else zlib.crc32(row.moves) for row in rows)
        return Sample(checksums, choices, as_expert)

    def _put_to_expert(self, row: MatchRow) -> Iterator[bool]:
        """For each of the entry's moves, whether the expert might have made it.

        A good move that the starter or `steady` finds too says nothing, and is left out.
        """
        from arena.house.coach import verdicts  # late, since numpy is slow to import

        game, rules = self._table.game_and_rules()
        players, key = self._table.players, deal_key(self._dice, row.deal)
        played = _Transcript(game, rules, players, key, decode_numbers(row.moves))
        steps = ((match.state, action) for match, action in replay(played))
        plugins = (bot.plugin for bot in (own_starter(game.name), self._rivals[0]))
        plain = [load_bots(plugin, Path())[game.name]() for plugin in plugins]
        for each in verdicts(game, steps, -row.rotation % players):
            agrees = each.advice.best == each.played
            if not agrees or all(bot.act(each.view) != each.played for bot in plain):
                yield agrees
