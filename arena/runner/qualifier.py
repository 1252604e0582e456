"""The qualifier, which checks before a league that an entrant loads and can finish a match."""

import math
from collections.abc import Callable, Collection, Hashable
from contextlib import suppress
from itertools import product

import msgspec

from arena.errors import ArenaError
from arena.hosting.builds.messages import BuildFailed
from arena.hosting.handle import Host
from arena.hosting.missing import MissingRuntime
from arena.hosting.pool import Conditions, HostPool
from arena.hosting.watch import HostLost
from arena.house import VERSIONS
from arena.match import Fault, Strikes, Table
from arena.match.rows import MatchRow
from arena.match.seeds import deal_key, dice_key, table_key
from arena.plugins.entrant import BETWEEN_TOOLCHAINS, Entrant, Plugin, Reason
from arena.plugins.tracebacks import public_summary
from arena.runner.units import Deals, Pace, Unit, play_unit

_SEED = "qualifier"
_MOST_MATCHES = 12
_MOST_STRIKES = 3  # kept low, since each strike may take seconds

Watcher = Callable[[Table, bytes, MatchRow], None]
"""A function that is shown each qualifying match: its table, the key to its dice, and its row."""


class Trial(msgspec.Struct, frozen=True, tag=True):
    """A worker's task of checking that one bot loads and can finish a match in each division."""

    entrant: Entrant
    tables: tuple[Table, ...]
    conditions: Conditions


class Qualification(msgspec.Struct, tag=True):
    """The result of trying one entrant out: the games it plays, and where it passed or failed."""

    bot: str
    failure: Reason | None = None
    """Why the bot cannot play at any table, as when it does not load."""
    games: list[str] = []
    passed: dict[str, Pace] = {}
    """The bot's measured time and memory at each table where it passed, by the table's name."""
    failed: dict[str, Reason] = {}
    """The reason for failing at each table where the bot failed, by the table's name."""
    output: dict[str, bytes] = {}
    toolchain: str = ""
    """The compilers that built the bot, if it needed building."""

    def applied_to(self, entrant: Entrant) -> Entrant:
        """Return the entrant with a record of the toolchain that built it."""
        return msgspec.structs.replace(entrant, toolchain=self.toolchain)


def sparring_partners(count: int) -> list[Entrant]:
    """Return `count` copies of the house bot `random`, under names that no entrant can have."""
    plugin = Plugin("house", "random", str(VERSIONS["random"]))
    return [Entrant.of(f"\trandom {number}", plugin, {}, "house") for number in range(count)]


class NotLoaded(ArenaError):
    """A bot does not load. The message names the bot, and says why."""

    def __init__(self, bot: str, loss: HostLost) -> None:
        super().__init__(f"{bot} does not load. {loss.detail}")
        self.needs = loss.needs if isinstance(loss, MissingRuntime) else ""
        """What to install, if the fault lies with this machine and not with the bot."""
        self.reason = Reason("toolchain" if self.needs else "loading", loss.public, loss.detail)
        self.build_output = loss.excerpt if isinstance(loss, BuildFailed) else ""
        self.is_error = loss.kind == "error"
        """Whether its code or its params are wrong, as opposed to its breaking a limit."""


def load(
    entrant: Entrant,
    game: str | None,
    pool: HostPool,
    conditions: Conditions,
    place: Hashable = (0, None),
) -> Host:
    """Load a bot in a process, by default for seat 0, and return its handle. Or raise NotLoaded.

    The process is paused until it is needed. If `game` is None or a game that the bot does not
    play, it is already stopped, and the handle is good only for reading `ready.games`.
    """
    with pool.batch():
        try:
            host = pool.host(entrant, game, conditions, place)
        except HostLost as loss:
            failure = NotLoaded(entrant.name, loss)  # raised here, it would end every host
        else:
            if game not in host.ready.games:
                host.stop()
            return host
    raise failure


def try_out(trial: Trial, pool: HostPool, watch: Watcher = lambda *_: None) -> Qualification:
    """Load the trial's entrant, and play it against `random` at each table of a game it plays."""
    found = Qualification(trial.entrant.name)
    output = b""
    try:
        found.games = _games_of(trial, pool)
    except NotLoaded as failure:
        found.failure = failure.reason
    else:
        found.toolchain = _toolchains(trial, found.games, pool)
    for table in trial.tables:
        if table.game in found.games:
            output += _qualify(trial, table, pool, found, watch)
    found.output = {found.bot: output + pool.take_output().get(found.bot, b"")}
    return found


def _toolchains(trial: Trial, games: Collection[str], pool: HostPool) -> str:
    """Name what the entrant's bots for the trial's games were built with, or return ""."""
    builds = []
    for game in sorted({table.game for table in trial.tables if table.game in games}):
        with suppress(HostLost):  # that game's qualifier will say why
            builds.append(pool.build(trial.entrant, trial.conditions, game))
    described = dict.fromkeys(build.toolchain.description() for build in builds if build)
    return BETWEEN_TOOLCHAINS.join(described)


def _games_of(trial: Trial, pool: HostPool) -> list[str]:
    """Return the games that the entrant says it plays. Raise NotLoaded if it does not load.

    Where possible this asks the host that will play the first match, to save loading the bot twice.
    """
    if games := trial.entrant.plugin.games_of_parts:
        return games
    for table in trial.tables[:1]:
        try:
            return load(trial.entrant, table.game, pool, trial.conditions).ready.games
        except NotLoaded as failure:
            # Only a Python bot's error may come from this game's `params`.
            if not failure.is_error or trial.entrant.plugin.kind == "program":
                raise
            pool.take_output()  # discard the output, which the next load will repeat
    return load(trial.entrant, None, pool, trial.conditions).ready.games


def _qualify(
    trial: Trial, table: Table, pool: HostPool, found: Qualification, watch: Watcher
) -> bytes:
    """Try the entrant at one table, record the verdict in `found`, and return the bot's output.

    The entrant passes as soon as it finishes one match without a fault.
    """
    entrant, players = trial.entrant, table.players
    try:
        load(entrant, table.game, pool, trial.conditions)
    except NotLoaded as failure:
        found.failed[table.name] = failure.reason
        return b""

    bots = (entrant, *sparring_partners(players - 1))
    names = tuple(bot.name for bot in bots)
    dice = dice_key(table_key(_SEED, table), names[1:])  # the same trial for everyone
    faults: list[Fault] = []
    strikes = Strikes(_MOST_STRIKES)
    output = b""
    for deal, rotation in product(range(math.ceil(_MOST_MATCHES / players)), range(players)):
        deals = [Deals(0, names, dice, [deal])]
        played = play_unit(Unit(table, bots, trial.conditions, deals, only_rotation=rotation), pool)
        output += played.output.get(entrant.name, b"")
        [row] = played.rows
        watch(table, deal_key(dice, deal), row)
        own = [each for each in row.faults_of(names) if each[0] == names[0]]
        if not own:
            found.passed[table.name] = played.paces[entrant.name]
            return output
        faults += (fault for _, fault in own)
        strikes.add(own)
        if strikes.out and rotation == players - 1:
            break
    first = faults[0]
    said = f"It faulted in all {len(faults)} qualifying matches ({first.kind})."
    cause = public_summary(first.detail) if first.kind == "error" else first.in_public().detail
    found.failed[table.name] = Reason("qualifier", f"{said} {cause}", f"{said} {first.detail}")
    return output
