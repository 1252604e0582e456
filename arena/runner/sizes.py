"""How big a unit may be, and what some deals are expected to cost."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from arena.hosting.memory import own_memory
from arena.runner.units import Deals, Pace

Member = tuple[str, str | None]
"""An entrant, and its group of hosts."""
GiveUp = Callable[[Deals], bool]


@dataclass(frozen=True)
class UnitSize:
    """The most that a unit may hold."""

    hosts: int
    memory: int
    matches: int = 16_000
    """In flight at once."""
    matches_by_seat: int = 2000
    matches_per_host: int = 64
    """Fewer make short messages, and more fall out of the processor's cache between moves."""
    seconds: float = 0.8
    seconds_per_host: float = 0.05
    """A unit with many hosts needs many matches, or each message would carry only one view."""
    workers: int = 0
    """How many share this machine. A cluster gives 0, and its units are all played by seat."""
    machine_memory: int = 0
    """What the machine can spare for hosts."""

    @property
    def pooled_memory(self) -> int:
        """What all units played by rotation may take together. One of them may take it all."""
        return min(max(self.workers, 2) * self.memory, self.machine_memory)


def members_of(deals: Deals) -> set[Member]:
    return {(bot, deals.hosts) for bot in deals.bots}


def weight(members: Iterable[Member], paces: Mapping[str, Pace]) -> int:
    """The memory of one host for each."""
    return sum(own_memory(paces[bot].memory) for bot, _ in members)


def seconds_a_deal(deals: Deals, paces: Mapping[str, Pace]) -> float:
    return len(deals.bots) * sum(paces[bot].seconds for bot in deals.bots) + 1e-6
