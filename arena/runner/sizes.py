"""The limits on a unit's size, and estimates of the time and memory that deals will take."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from arena.hosting.memory import own_memory
from arena.runner.units import Deals, Pace

Member = tuple[str, str | None]
"""An (entrant's name, host group) pair, which stands for one bot that needs hosts in a unit.

The group is `Deals.hosts`. An entrant in two groups needs separate hosts, so it counts twice.
"""
ShouldSkip = Callable[[Deals], bool]
"""A callback that returns True for deals that no longer need playing, as when a bot is out."""


@dataclass(frozen=True)
class UnitSize:
    """The limits on how much one unit (a worker's task) may hold: hosts, memory, matches, time."""

    hosts: int
    """The most bot processes that one worker may run."""
    memory: int
    """The bytes that one worker's bot processes may take together."""
    matches: int = 16_000
    """The most matches that one worker may have in progress at once."""
    matches_per_host: int = 64
    """The most matches that a unit may have in progress for each of its hosts.

    With fewer, each message to a host carries little. With more, the matches fall out of the CPU
    cache between moves.
    """
    seconds: float = 0.8
    """The playing time to aim for in one unit, before `seconds_per_host` is added."""
    seconds_per_host: float = 0.05
    """The extra playing time that a unit is allowed for each of its hosts.

    A unit with many hosts needs many matches, or each message would carry only one view.
    """
    allowance: float = math.inf
    """The seconds that one bot may take over a unit of several deals, before it is abandoned.

    A unit of a single deal is never abandoned, so that the slowest bot still gets its matches.
    """
    workers: int = 0
    """The number of workers on this machine. It is 0 for a cluster, which always keeps hosts."""
    machine_memory: int = 0
    """The bytes that this machine can spare for all workers' bot processes together."""

    @property
    def pooled_memory(self) -> int:
        """The memory budget, in bytes, that all workers share when a league has very many bots.

        It covers the units that do not keep their hosts. A single unit may take the whole amount,
        and the others then wait.
        """
        return min(max(self.workers, 2) * self.memory, self.machine_memory)


def members_of(deals: Deals) -> set[Member]:
    """Return the bots that need processes to play these matches, as (bot, process group) pairs."""
    return {(bot, deals.hosts) for bot in deals.bots}


def memory_of(members: Iterable[Member], paces: Mapping[str, Pace]) -> int:
    """Estimate the bytes of memory needed to run one process for each of these bots."""
    return sum(own_memory(paces[bot].memory) for bot, _ in members)


def seconds_per_deal(deals: Deals, paces: Mapping[str, Pace]) -> float:
    """Estimate the seconds that these bots take to play one set of dice from every seat.

    The estimate is never 0.
    """
    return len(deals.bots) * sum(paces[bot].seconds for bot in deals.bots) + 1e-6
