"""Playing a bot's test matches, and recording what happened.

First comes the league's own qualifier, at every table. The time budget cuts that short only once
the bot has faulted, so no bot is accepted without it. Practice matches then use the budget.
"""

import math
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field

import msgspec

from arena.config.league import League
from arena.hosting.audit import Notice
from arena.hosting.builds.building import Built
from arena.hosting.pool import Conditions
from arena.kit.check.loading import house_bots
from arena.kit.check.meter import MeteredPool, OutOfTime, PeakUsage
from arena.kit.check.repeats import Repeats, play_again
from arena.kit.check.setting import tables_for
from arena.kit.check.sparring import Sparring, SparringMatch
from arena.match import Table
from arena.match.rows import MatchRow
from arena.runner.qualifier import NotLoaded, Trial, load, try_out

MATCHES_A_GAME = 200
_FEW_MATCHES = 30
_END_OF_PLAY = 0.7  # a hard deadline, as a share of the time budget
# Soft limits, as shares of the time budget: once an activity has used its share, no more of that
# activity is started.
_FOR_MORE_MATCHES, _FOR_REPEATS, _FOR_STRIKES, _FOR_QUALIFIERS = 0.08, 0.04, 0.04, 0.2


@dataclass
class LoadFailure:
    """Why the bot failed to load, with the last that it printed."""

    game: str | None
    """The game that the bot failed to load for, or None if it does not load at all."""
    reason: str
    output: str = ""
    needs: str = ""
    """What to install, if the fault lies with this machine and not with the bot."""


@dataclass
class Findings:
    """Everything that a check observed about a bot, from which the report is written."""

    by_config: bool = False
    """Whether the bot was checked against a league's config, rather than at every table."""
    forbidden: bool = False
    """Whether the config's `house_code` rule excludes the bot, in which case it was not run."""
    games: list[str] = field(default_factory=list)
    build: Built | None = None
    load_failures: list[LoadFailure] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    """The tables to check, for the games that the bot loads for. Time may run out before some."""
    matches: list[SparringMatch] = field(default_factory=list)
    """Every match played, including those played again to test that the bot repeats itself."""
    examples: list[tuple[SparringMatch, str]] = field(default_factory=list)
    """The first match with each kind of fault in each game, and what the bot printed in it."""
    qualified: dict[str, bool] = field(default_factory=dict)
    """Whether the bot passed the league's qualifier, by table name, where one was finished."""
    repeats: Repeats = field(default_factory=Repeats)
    restarts: int = 0
    """How often the bot's process had to be started again, though no match was to blame."""
    usage: PeakUsage = field(default_factory=PeakUsage)
    noticed: dict[str, Notice] = field(default_factory=dict)
    """The first notice of each kind from the audit, which watches for forbidden calls."""

    @property
    def is_thin(self) -> bool:
        """Whether time ran out after so few matches that even a common fault could be missed."""
        return len(self.matches) < min(_FEW_MATCHES, MATCHES_A_GAME)


class Examination:
    """The part of `arena check` that loads a bot and plays its test matches, within `seconds`."""

    def __init__(
        self, pool: MeteredPool, conditions: Conditions, league: League | None, seconds: float
    ) -> None:
        self._pool, self._conditions, self._league = pool, conditions, league
        self._seconds = seconds
        self._evidence = Findings(league is not None, usage=pool.usage, noticed=pool.output.noticed)
        self._printed: dict[SparringMatch, str] = {}
        """What the bot printed in each qualifying match."""

    def run(self) -> Findings:
        """Load the bot, play it against house bots, replay some matches, and return findings."""
        evidence, pool = self._evidence, self._pool
        self._load()
        games = {table.game for table in evidence.tables}
        partners = {
            # Rename the house bots, since the bot being checked may be one of them.
            game: [
                msgspec.structs.replace(bot, name=f"\t{bot.name}")
                for bot in house_bots(game, pool, self._conditions)
            ]
            for game in games
        }
        sparring = Sparring(pool, self._conditions, partners)
        with suppress(OutOfTime):
            self._qualify(sparring)
        end_of_play, end = (min(self._after(share), pool.deadline) for share in (_END_OF_PLAY, 1))
        with suppress(OutOfTime):
            pool.deadline = end_of_play
            self._spar(sparring)
        first_matches, pool.deadline = list(sparring.matches), end
        if any(not match.fault for match in first_matches):
            evidence.repeats = play_again(sparring, first_matches, _FOR_REPEATS * self._seconds)
        evidence.matches, evidence.restarts = list(sparring.matches), sparring.restarts
        self._find_examples(sparring)
        return evidence

    def _after(self, share: float) -> float:
        """Return the monotonic time that lies this share of the check's time budget from now."""
        return time.monotonic() + share * self._seconds

    def _load(self) -> None:
        """Load the bot, and record which games it plays and the setups in which to test it.

        A setup is a game's rules and number of seats. A game that the bot fails to load for gets
        none.
        """
        evidence = self._evidence
        evidence.games = self._pool.bot.plugin.games_of_parts or sorted(self._try_loading(None))
        tables = tables_for(evidence.games, self._league)
        games = [game for game in dict.fromkeys(t.game for t in tables) if self._try_loading(game)]
        evidence.tables = [table for table in tables if table.game in games]

    def _try_loading(self, game: str | None) -> list[str]:
        """Load the bot and return its games. If it fails, record why and return an empty list."""
        pool = self._pool
        try:
            games = load(pool.bot, game, pool, self._conditions).ready.games
        except NotLoaded as failure:
            why, output = failure.reason.private, failure.build_output or pool.output.last()
            self._evidence.load_failures.append(LoadFailure(game, why, output, failure.needs))
            return []
        self._evidence.build = self._evidence.build or pool.build(pool.bot, self._conditions, game)
        return games

    def _qualify(self, sparring: Sparring) -> None:
        """Play the league's qualifier at each table. After a fault, stop when time is short."""
        evidence, pool, began = self._evidence, self._pool, time.monotonic()
        enough = math.inf

        def watch(table: Table, key: bytes, row: MatchRow) -> None:
            nonlocal enough
            match = sparring.add_qualifying(table, key, row)
            self._printed[match] = pool.output.last()
            pool.output.clear()
            if match.fault:
                share = _FOR_STRIKES if match.fault.kind == "timeout" else _FOR_QUALIFIERS
                enough = min(enough, began + share * self._seconds)
                pool.deadline = began + self._seconds

        for table in evidence.tables:
            result = try_out(Trial(pool.bot, (table,), self._conditions), pool, watch)
            why = result.failure or result.failed.get(table.name)
            if why and why.kind != "qualifier":  # it loaded a moment ago, but not this time
                evidence.load_failures.append(LoadFailure(table.game, why.private))
                return
            evidence.qualified[table.name] = table.name in result.passed
            if time.monotonic() > enough:
                return

    def _spar(self, sparring: Sparring) -> None:
        """Play practice matches wherever the bot has qualified, until enough or time is short."""
        tables = [each for each in self._evidence.tables if self._evidence.qualified.get(each.name)]
        per_game = Counter(table.game for table in tables)
        wanted = {t.name: max(MATCHES_A_GAME // per_game[t.game], 2 * t.players) for t in tables}
        # The qualifier has tried seat 0 against `random`, so begin with the next seat.
        dealt = dict.fromkeys(wanted, 1)
        while unfinished := [table for table in tables if dealt[table.name] < wanted[table.name]]:
            for table in unfinished:
                if sparring.seconds > _FOR_MORE_MATCHES * self._seconds:
                    return
                if sparring.seconds_on_strikes > _FOR_STRIKES * self._seconds:
                    return
                first = dealt[table.name]
                dealt[table.name] = min(first + sparring.batch_size(table), wanted[table.name])
                sparring.play(table, sparring.seatings(table, range(first, dealt[table.name])))

    def _find_examples(self, sparring: Sparring) -> None:
        """Record the first match with each kind of fault in each game, and the bot's output."""
        firsts: dict[tuple[str, str], SparringMatch] = {}
        for match in self._evidence.matches:
            if match.fault:
                firsts.setdefault((match.table.game, match.fault.kind), match)
        for match in firsts.values():
            known = self._printed.get(match)
            output = self._output_alone(sparring, match) if known is None else known
            self._evidence.examples.append((match, output))

    def _output_alone(self, sparring: Sparring, match: SparringMatch) -> str:
        """Play a faulted match again by itself, since a batch mixes the output of many matches."""
        with suppress(OutOfTime):
            self._pool.start_afresh()
            again = sparring.play(match.table, [match.seating])[0]
            if again.fault and again.moves == match.moves:
                return self._pool.output.last()
        return ""
