"""Playing a bot's test matches within a time budget, and recording what happened."""

import time
from collections import Counter
from collections.abc import Sequence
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
from arena.runner.qualifier import NotLoaded, Trial, load, try_out

MATCHES_A_GAME = 200
# Hard deadlines for the matches and then for the qualifiers, as shares of the time budget.
_END_OF_PLAY, _END_OF_QUALIFIERS = 0.6, 0.85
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
    """Whether the bot passed the league's qualifier, by table name, where one was played."""
    repeats: Repeats = field(default_factory=Repeats)
    restarts: int = 0
    """How often the bot's process had to be started again, though no match was to blame."""
    usage: PeakUsage = field(default_factory=PeakUsage)
    noticed: dict[str, Notice] = field(default_factory=dict)
    """The first notice of each kind from the audit, which watches for forbidden calls."""


class Examination:
    """The part of `arena check` that loads a bot and plays its test matches, within `seconds`."""

    def __init__(
        self, pool: MeteredPool, conditions: Conditions, league: League | None, seconds: float
    ) -> None:
        self._pool, self._conditions, self._league = pool, conditions, league
        self._seconds = seconds
        self._evidence = Findings(league is not None, usage=pool.usage, noticed=pool.output.noticed)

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
        end_of_qualifiers, end = self._after(_END_OF_QUALIFIERS), self._after(1)
        with suppress(OutOfTime):
            pool.deadline = self._after(_END_OF_PLAY)
            self._spar(sparring)
        first_matches = list(sparring.matches)
        with suppress(OutOfTime):
            pool.deadline = end_of_qualifiers
            self._qualify(first_matches)
        pool.deadline = end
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
        evidence.games = sorted(self._try_loading(None))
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
        self._evidence.build = pool.build(pool.bot, self._conditions)
        return games

    def _spar(self, sparring: Sparring) -> None:
        """Play one practice match in each game setup, then more until enough or time is short."""
        tables = self._evidence.tables
        per_game = Counter(table.game for table in tables)
        wanted = {t.name: max(MATCHES_A_GAME // per_game[t.game], 2 * t.players) for t in tables}
        dealt: Counter[str] = Counter()
        while unfinished := [table for table in tables if dealt[table.name] < wanted[table.name]]:
            for table in unfinished:
                first = dealt[table.name]
                if first and sparring.seconds > _FOR_MORE_MATCHES * self._seconds:
                    return
                if sparring.seconds_on_strikes > _FOR_STRIKES * self._seconds:
                    return
                dealt[table.name] = min(first + sparring.batch_size(table), wanted[table.name])
                sparring.play(table, range(first, dealt[table.name]))

    def _qualify(self, matches: Sequence[SparringMatch]) -> None:
        """Play a league's qualifying matches in each game setup where the bot failed in practice.

        The setup with the highest rate of faults goes first. A fault only costs a match. It takes a
        failed qualifier to show that a league would exclude the bot.
        """
        played = Counter(match.table.name for match in matches)
        faulted = Counter(match.table.name for match in matches if match.fault)
        tables = [table for table in self._evidence.tables if faulted[table.name]]
        tables.sort(key=lambda table: -faulted[table.name] / played[table.name])
        hangs = any(match.fault and match.fault.kind == "timeout" for match in matches)
        enough_at = self._after(_FOR_STRIKES if hangs else _FOR_QUALIFIERS)
        for table in tables:
            result = try_out(Trial(self._pool.bot, (table,), self._conditions), self._pool)
            self._evidence.qualified[table.name] = table.name in result.passed
            if time.monotonic() > enough_at:
                return

    def _find_examples(self, sparring: Sparring) -> None:
        """Record the first match with each kind of fault in each game, and the bot's output."""
        firsts: dict[tuple[str, str], SparringMatch] = {}
        for match in self._evidence.matches:
            if match.fault:
                firsts.setdefault((match.table.game, match.fault.kind), match)
        for match in firsts.values():
            # A batch mixes the output of many matches, so play this match again on its own.
            output = ""
            with suppress(OutOfTime):
                self._pool.start_afresh()
                again = sparring.play(match.table, [match.number])[0]
                if again.fault and again.played.moves == match.played.moves:
                    output = self._pool.output.last()
            self._evidence.examples.append((match, output))
