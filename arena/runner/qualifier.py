"""Trying an entrant out before the league: does it load, and can it finish one match?"""

import math

import msgspec

from arena.hosting.memory import own_memory
from arena.hosting.pool import Conditions, HostPool
from arena.hosting.watch import HostLost
from arena.house import VERSIONS
from arena.match import Fault, Strikes, Table
from arena.match.seeds import dice_key, table_key
from arena.plugins.entrant import Entrant, Plugin
from arena.runner.units import Deals, Pace, Unit, play_unit

_SEED = "qualifier"
_MOST_MATCHES = 12
_MOST_STRIKES = 3  # each may take seconds


class Trial(msgspec.Struct, frozen=True, tag=True):
    entrant: Entrant
    tables: tuple[Table, ...]
    conditions: Conditions


class Qualification(msgspec.Struct, tag=True):
    bot: str
    failure: str = ""
    """Why it did not load."""
    games: list[str] = []
    passed: dict[str, Pace] = {}
    """By table, as is `failed`, which has the reasons."""
    failed: dict[str, str] = {}
    output: dict[str, bytes] = {}


def sparring_partners(count: int) -> list[Entrant]:
    """Copies of `random`, under names that no entrant can have."""
    plugin = Plugin("house", "random", str(VERSIONS["random"]))
    return [Entrant.of(f"\trandom {number}", plugin, {}, "house") for number in range(count)]


def try_out(trial: Trial, pool: HostPool) -> Qualification:
    found = Qualification(trial.entrant.name)
    output = b""
    with pool.batch():
        try:
            host = pool.host(trial.entrant, None, trial.conditions, "listing")
            found.games = host.ready.games
            host.stop()
        except HostLost as loss:
            found.failure = loss.detail
    for table in trial.tables:
        if table.game in found.games:
            output += _qualify(trial, table, pool, found)
    found.output = {found.bot: output + pool.take_output().get(found.bot, b"")}
    return found


def _qualify(trial: Trial, table: Table, pool: HostPool, found: Qualification) -> bytes:
    """Adds to `found`, and gives what the bot printed."""
    entrant, players = trial.entrant, table.players
    with pool.batch():
        try:
            host = pool.host(entrant, table.game, trial.conditions, (0, None))
        except HostLost as loss:
            found.failed[table.name] = loss.detail
            return b""

    too_heavy = players * own_memory(host.memory) > pool.budget
    bots = (entrant, *sparring_partners(players - 1))
    names = tuple(bot.name for bot in bots)
    dice = dice_key(table_key(_SEED, table), names[1:])  # the same trial for everyone
    faults: list[Fault] = []
    strikes = Strikes(_MOST_STRIKES)
    output = b""
    for deal in range(math.ceil(_MOST_MATCHES / players)):
        unit = Unit(table, bots, trial.conditions, [Deals(0, names, dice, [deal])], int(too_heavy))
        played = play_unit(unit, pool)
        output += played.output.get(entrant.name, b"")
        own = [each for row in played.rows for each in row.faults_of(names) if each[0] == names[0]]
        if len(own) < players:
            found.passed[table.name] = played.paces[entrant.name]
            return output
        faults += (fault for _, fault in own)
        strikes.add(own)
        if strikes.out:
            break
    first = faults[0]
    found.failed[table.name] = (
        f"It faulted in all {len(faults)} qualifying matches ({first.kind}). {first.detail}"
    )
    return output
