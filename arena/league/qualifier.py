"""Trying an entrant out before the league: does it load, and can it finish one match?"""

import math

import msgspec

from arena.hosting.limits import STRIKE_KINDS
from arena.hosting.pool import Conditions, HostPool
from arena.hosting.watch import HostLost
from arena.house import VERSIONS
from arena.league.units import Pace, Slice, Unit, play_unit
from arena.plugins.entrant import Entrant, Plugin
from arena.store.keys import DivisionKeys
from arena.store.records import Division, Fault, decode_faults

_SEED = "qualifier"
_MOST_MATCHES = 12
_MOST_STRIKES = 4  # each may take seconds


class Trial(msgspec.Struct, frozen=True, tag=True):
    entrant: Entrant
    divisions: tuple[Division, ...]
    conditions: Conditions


class Verdict(msgspec.Struct, tag=True):
    bot: str
    failure: str = ""
    """Why it did not load."""
    games: list[str] = []
    passed: dict[str, Pace] = {}
    """By division, as is `failed`, which has the reasons."""
    failed: dict[str, str] = {}
    output: dict[str, bytes] = {}


def sparring_partners(count: int) -> list[Entrant]:
    """Copies of `random`, under names that no entrant can have."""
    plugin = Plugin("house", "random", str(VERSIONS["random"]))
    return [Entrant.of(f"\trandom {number}", plugin, {}, "house") for number in range(count)]


def try_out(trial: Trial, pool: HostPool) -> Verdict:
    verdict = Verdict(trial.entrant.name)
    output = b""
    with pool.batch():
        try:
            host = pool.host(trial.entrant, None, trial.conditions, "listing")
            verdict.games = host.ready.games
            host.stop()
        except HostLost as loss:
            verdict.failure = loss.detail
    for division in trial.divisions:
        if division.game in verdict.games:
            output += _qualify(trial, division, pool, verdict)
    verdict.output = {verdict.bot: output + pool.take_output().get(verdict.bot, b"")}
    return verdict


def _qualify(trial: Trial, division: Division, pool: HostPool, verdict: Verdict) -> bytes:
    """Adds to `verdict`, and gives what the bot printed."""
    entrant, players = trial.entrant, division.players
    with pool.batch():
        try:
            pool.host(entrant, division.game, trial.conditions, (0, None))
        except HostLost as loss:
            verdict.failed[division.name] = loss.detail
            return b""

    table = (entrant, *sparring_partners(players - 1))
    names = tuple(member.name for member in table)
    division = msgspec.structs.replace(division, design="complete")
    dice = DivisionKeys(_SEED, division).dice(names[1:])  # the same trial for everyone
    faults: list[Fault] = []
    output = b""
    for deal in range(math.ceil(_MOST_MATCHES / players)):
        played = play_unit(
            Unit(division, table, trial.conditions, [Slice(0, names, dice, [deal])]), pool
        )
        output += played.output.get(entrant.name, b"")
        own = [
            fault
            for _, _, rotation, _, _, _, packed, _ in played.rows
            for fault in (decode_faults(packed) if packed else ())
            if (fault.seat + rotation) % players == 0
        ]
        if len(own) < players:
            verdict.passed[division.name] = played.paces[entrant.name]
            return output
        faults += own
        if sum(fault.kind in STRIKE_KINDS for fault in faults) >= _MOST_STRIKES:
            break
    first = faults[0]
    verdict.failed[division.name] = (
        f"It faulted in all {len(faults)} qualifying matches ({first.kind}). {first.detail}"
    )
    return output
