"""Putting a bot through its paces within a set time, and keeping all that was seen."""

import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import msgspec

from arena.config.league import League
from arena.hosting.audit import Notice
from arena.hosting.pool import Conditions
from arena.hosting.watch import HostLost
from arena.kit.check.loading import house_bots
from arena.kit.check.meter import MeteredPool, OutOfTime, PeakUsage
from arena.kit.check.repeats import Repeats, play_again
from arena.kit.check.setting import tables_for
from arena.kit.check.sparring import Sparring, SparringMatch
from arena.match import Table
from arena.runner.qualifier import Trial, load, try_out

MATCHES_A_GAME = 200
# Shares of the time allowed. Play, and then the qualifiers, are cut off at these points.
_END_OF_PLAY, _END_OF_QUALIFIERS = 0.6, 0.85
# Once this much has gone on each, no more of it is begun.
_FOR_MORE_MATCHES, _FOR_REPEATS, _FOR_STRIKES, _FOR_QUALIFIERS = 0.08, 0.04, 0.04, 0.2


@dataclass
class LoadFailure:
    game: str | None
    """None if it does not load at all."""
    reason: str
    output: str = ""


@dataclass
class Findings:
    by_config: bool = False
    forbidden: bool = False
    """The config's `house_code` keeps it out, so it was not run."""
    games: list[str] = field(default_factory=list)
    load_failures: list[LoadFailure] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    """Those of the games that it loads for, whether reached or not."""
    matches: list[SparringMatch] = field(default_factory=list)
    """Repeats included."""
    examples: list[tuple[SparringMatch, str]] = field(default_factory=list)
    """The first fault of each kind in each game, with what the bot printed in that match."""
    qualified: dict[str, bool] = field(default_factory=dict)
    """By table: how the league's own qualifier went, where it was played."""
    repeats: Repeats = field(default_factory=Repeats)
    usage: PeakUsage = field(default_factory=PeakUsage)
    noticed: dict[str, Notice] = field(default_factory=dict)


class Examination:
    def __init__(
        self, pool: MeteredPool, conditions: Conditions, league: League | None, seconds: float
    ) -> None:
        self._pool, self._conditions, self._league = pool, conditions, league
        self._seconds = seconds
        self._evidence = Findings(league is not None, usage=pool.usage, noticed=pool.output.noticed)

    def run(self) -> Findings:
        evidence, pool = self._evidence, self._pool
        self._load()
        games = {table.game for table in evidence.tables}
        partners = {
            # Renamed, since the bot may be one of them.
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
        evidence.matches = list(sparring.matches)
        self._find_examples(sparring)
        return evidence

    def _after(self, share: float) -> float:
        return time.monotonic() + share * self._seconds

    def _load(self) -> None:
        evidence = self._evidence
        evidence.games = sorted(self._loads(None))
        tables = tables_for(evidence.games, self._league)
        games = [game for game in dict.fromkeys(t.game for t in tables) if self._loads(game)]
        evidence.tables = [table for table in tables if table.game in games]

    def _loads(self, game: str | None) -> list[str]:
        pool = self._pool
        try:
            return load(pool.bot, game, pool, self._conditions).ready.games
        except HostLost as loss:
            self._evidence.load_failures.append(LoadFailure(game, loss.detail, pool.output.last()))
            return []

    def _spar(self, sparring: Sparring) -> None:
        """One match at every table, and then more while they come quickly."""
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
        """Only the league's own qualifier can say that a bot would be excluded."""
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
        firsts: dict[tuple[str, str], SparringMatch] = {}
        for match in self._evidence.matches:
            if match.fault:
                firsts.setdefault((match.table.game, match.fault.kind), match)
        for match in firsts.values():
            # In a batch, what it printed is mixed up with other matches. So play this one alone.
            output = ""
            with suppress(OutOfTime):
                self._pool.start_afresh()
                again = sparring.play(match.table, [match.number])[0]
                if again.fault and again.played.moves == match.played.moves:
                    output = self._pool.output.last()
            self._evidence.examples.append((match, output))
