"""The contestant's lab: tuning a bot, and training one. See docs/lab.md."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from arena.games import Rules
from arena.lab.extra import require

if TYPE_CHECKING:
    from arena.lab.one_seat import OneSeatEnv
    from arena.lab.whole_table import WholeTableEnv

__all__ = ["aec_env", "gym_env"]


def aec_env(
    game: str,
    players: int = 2,
    rules: Rules | str | Mapping[str, Any] | None = None,
    *,
    render_mode: str | None = None,
) -> "WholeTableEnv":
    """A PettingZoo AEC environment, in which the caller plays every seat."""
    require("pettingzoo", "aec_env needs PettingZoo")
    from arena.lab.whole_table import WholeTableEnv

    return WholeTableEnv(game, players, rules, render_mode)


def gym_env(
    game: str,
    opponents: Sequence[object] = ("steady",),
    rules: Rules | str | Mapping[str, Any] | None = None,
    *,
    render_mode: str | None = None,
) -> "OneSeatEnv":
    """A Gymnasium environment for one seat. `opponents` are as the bots of `play_match`."""
    require("gymnasium", "gym_env needs Gymnasium")
    from arena.lab.one_seat import OneSeatEnv

    return OneSeatEnv(game, opponents, rules, render_mode)
