"""Turning the arguments of `arena tune` into a bot, its opponents and a game, validated first."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import msgspec

from arena.errors import UsageError
from arena.formats.compare import NEW, OLD
from arena.hosting.pool import Conditions, HostPool
from arena.kit.compare.matchup import Matchup, MatchupArguments, load_with_params, prepare
from arena.lab.tuning.space import Choices, Space
from arena.league.admission import luck_version_of
from arena.plugins.entrant import Entrant
from arena.runner.qualifier import load
from arena.text import listing

_STRIKES = 5  # kept low: a strike may take seconds, and many candidates may hang


@dataclass(frozen=True)
class TuningSetup:
    """A validated tuning, ready to play: the bot, the params to search and the opponents."""

    name: str
    space: Space
    matchup: Matchup
    """The untuned bot against itself. The retest puts the winner in place of the new side."""
    opponents: tuple[Entrant, ...]
    """The candidates' opponents, each named by its role since one bot may fill several seats."""
    labels: Mapping[str, str]
    """The name to show the user for each opponent's role."""
    tables: tuple[tuple[str, ...], ...]
    """For each line-up that a candidate plays in, the roles of the opponents seated after it."""
    luck: int
    """The version of the game's measure of luck that adjusts the results, or 0 for raw results."""

    @property
    def start(self) -> Entrant:
        """The untuned bot, with its starting params."""
        return self.matchup.entrants[1]

    @property
    def search_conditions(self) -> Conditions:
        """The limits and sandbox setting for the matches of the parameter search.

        The search has its own limit on a bot's timeouts, crashes and memory faults.
        """
        conditions = self.matchup.conditions
        limits = msgspec.structs.replace(conditions.limits, strikes=_STRIKES)
        return msgspec.structs.replace(conditions, limits=limits)

    def bot(self, name: str, params: Mapping[str, Any]) -> Entrant:
        """Return the bot being tuned as `name`, with `params` overriding its starting params."""
        return Entrant.of(
            name, self.start.plugin, {**self.start.params, **params}, self.start.source
        )

    def retest(self, params: Mapping[str, Any]) -> Matchup:
        """Return the setup for comparing the bot, given these params, with the untuned bot."""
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
    """Find and load the bot and its opponents, seat them, and return the tuning's setup.

    `request` names the bot as both new and old. If `against` is empty, the opponent is the untuned
    bot. If the request has no `field`, the bots in `against` fill the other seats too.
    """
    find = request.finder(pool.submissions)
    matchup = prepare(request, pool, conditions, find)
    if against and not request.field and matchup.table.players > 2:
        matchup = prepare(replace(request, field=against), pool, conditions, find)
    game, seats = matchup.table.game, matchup.table.players - 1
    name = find(request.new).name
    labels = {**matchup.labels, NEW: f"the tuned {name}", OLD: f"the untuned {name}"}
    _, untuned, *field = (msgspec.structs.replace(b, name=labels[b.name]) for b in matchup.entrants)
    rivals = [find(use) for use in against]
    for rival in rivals:
        if game not in (games := load(rival, None, pool, conditions).ready.games):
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
    sample = {
        k: each.values[0] if isinstance(each, Choices) else each.low for k, each in space.items()
    }
    # Load the bot with sample values, to check that it takes params of these names.
    load_with_params(setup.bot(name, sample), game, pool, conditions)
    return setup
