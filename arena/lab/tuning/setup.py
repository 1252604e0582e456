"""From what was typed to who sits at the tables. Every mistake shows here, before any play."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import msgspec

from arena.errors import UsageError
from arena.hosting.pool import Conditions, HostPool
from arena.kit.compare.matchup import Matchup, MatchupArguments, load_or_explain, prepare
from arena.lab.tuning.space import Choices, Space
from arena.league.admission import luck_version_of
from arena.league.comparing import NEW, OLD
from arena.plugins.entrant import Entrant
from arena.submissions import resolve_bot
from arena.text import listing

_STRIKES = 5  # each may take seconds, and a search may try many candidates that hang


@dataclass(frozen=True)
class TuningSetup:
    name: str
    space: Space
    matchup: Matchup
    """The bot against itself as it starts, which becomes the retest."""
    opponents: tuple[Entrant, ...]
    """Named after their roles, since one bot may take several seats."""
    labels: Mapping[str, str]
    """What to call each of those roles."""
    tables: tuple[tuple[str, ...], ...]
    """The roles that follow a candidate round each table."""
    luck: int
    """The version of the measure of luck that results are adjusted by, or 0."""

    @property
    def start(self) -> Entrant:
        return self.matchup.entrants[1]

    @property
    def search_conditions(self) -> Conditions:
        conditions = self.matchup.conditions
        limits = msgspec.structs.replace(conditions.limits, strikes=_STRIKES)
        return msgspec.structs.replace(conditions, limits=limits)

    def bot(self, name: str, params: Mapping[str, Any]) -> Entrant:
        return Entrant.of(
            name, self.start.plugin, {**self.start.params, **params}, self.start.source
        )

    def retest(self, params: Mapping[str, Any]) -> Matchup:
        return replace(self.matchup, entrants=(self.bot(NEW, params), *self.matchup.entrants[1:]))


def set_up(
    request: MatchupArguments,
    against: Sequence[str],
    space: Space,
    pool: HostPool,
    conditions: Conditions,
    *,
    adjusted: bool = False,
) -> TuningSetup:
    """Both sides of the request are the bot, which is also the opponent if none is given.

    Without a field, any opponents that are given fill the other seats too.
    """
    crowded = (request.players or 2) > 2
    request = replace(request, field=request.field or (against if crowded else ()))
    matchup = prepare(request, pool, conditions)
    game, seats = matchup.table.game, matchup.table.players - 1
    name = resolve_bot(request.new, pool.submissions, say=lambda _: None).name
    labels = {**matchup.labels, NEW: f"the tuned {name}", OLD: f"the untuned {name}"}
    _, untuned, *field = (msgspec.structs.replace(b, name=labels[b.name]) for b in matchup.entrants)
    rivals = [resolve_bot(use, pool.submissions) for use in against]
    for rival in rivals:
        if game not in (games := load_or_explain(rival, None, pool, conditions).ready.games):
            raise UsageError(f"{rival.name} plays {listing(games)}, not {game}. Choose another.")
    rivals = rivals or [untuned]

    opponents: dict[str, Entrant] = {}
    tables = []
    for turn in range(math.lcm(len(rivals), len(field) or 1)):
        others = (field[(turn + seat) % len(field)] for seat in range(1, seats))
        bots = [rivals[turn % len(rivals)], *others]
        roles = [f"{bot.fingerprint} {bots[:seat].count(bot)}" for seat, bot in enumerate(bots)]
        opponents |= zip(roles, bots, strict=True)
        tables.append(tuple(roles))
    setup = TuningSetup(
        name,
        space,
        replace(matchup, labels=labels),
        tuple(msgspec.structs.replace(bot, name=role) for role, bot in opponents.items()),
        {role: bot.name for role, bot in opponents.items()},
        tuple(dict.fromkeys(tables)),
        luck_version_of(game) if adjusted else 0,
    )
    some = {
        k: each.values[0] if isinstance(each, Choices) else each.low for k, each in space.items()
    }
    load_or_explain(setup.bot(name, some), game, pool, conditions)  # are the names right?
    return setup
