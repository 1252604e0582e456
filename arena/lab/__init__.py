"""Tools for tuning a bot's parameters and for training a bot. See docs/lab.md."""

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
    """Return a PettingZoo AEC environment for the game, in which the caller plays every seat."""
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
    """Return a Gymnasium environment in which the caller plays one seat against `opponents`.

    Each opponent is given as for `play_match`: a class, a name, a path or a (bot, params) pair.
    """
    require("gymnasium", "gym_env needs Gymnasium")
    from arena.lab.one_seat import OneSeatEnv

    return OneSeatEnv(game, opponents, rules, render_mode)
