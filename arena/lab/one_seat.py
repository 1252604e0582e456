"""One seat at a table of bots, as a Gymnasium environment."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from arena.errors import ArenaError, UsageError
from arena.games.encoding import action_mask, encode
from arena.kit.local import LocalBots
from arena.lab.episodes import RENDER_MODES, Episodes, RulesChoice

Observation = NDArray[np.float32]
_MOST_DEALS = 1000


class OneSeatEnv(gymnasium.Env[Observation, Any]):
    """A Gymnasium environment in which the agent plays one seat against bots.

    An episode is one match. The agent's seat is drawn at random, unless `reset` is given
    `options={"seat": n}`. The opponents sit after that seat in order, and run in this process with
    no sandbox.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": 1}  # noqa: RUF012

    def __init__(
        self, game: str, opponents: Sequence[object], rules: RulesChoice, render_mode: str | None
    ) -> None:
        if not isinstance(opponents, list | tuple):
            raise UsageError("Give a list of opponents: gym_env(GAME, ['steady']).")
        self._episodes = Episodes(game, 1 + len(opponents), rules, render_mode)
        self._opponents = LocalBots(self._episodes.game, opponents)
        self._view: Any = None
        self.render_mode = render_mode
        self.observation_space = self._episodes.observation_space()
        self.action_space = gymnasium.spaces.Discrete(self._episodes.indices)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Start a new match, and play the opponents' moves up to the agent's first turn."""
        super().reset(seed=seed)
        players = self._episodes.players
        seat = (options or {}).get("seat", int(self.np_random.integers(players)))
        if seat not in range(players):
            raise UsageError(f"seat cannot be {seat!r}. Choose 0 to {players - 1}.")
        for _ in range(_MOST_DEALS):  # a match may end before this seat's first turn
            match = self._episodes.deal(self.np_random)
            self._opponents.sit(match, ((seat + later) % players for later in range(1, players)))
            self._opponents.play()
            if match.to_move is not None:
                self._view = match.view()
                return encode(self._view), self._info()
        raise ArenaError(f"Under these rules seat {seat} never gets a turn. Choose other rules.")

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Play the agent's move, and then the opponents' moves up to the agent's next turn.

        When the match ends, the observation is the one from the agent's last turn.
        """
        episodes, match = self._episodes, self._episodes.match
        episodes.play(self._view, action)
        self._opponents.play()
        if match.to_move is None:
            reward, info = episodes.outcome(self._view.seat)
            return encode(self._view), reward, True, False, info | self._info()
        self._view = match.view()
        return encode(self._view), 0.0, False, False, self._info()

    def action_masks(self) -> NDArray[np.bool_]:
        """Return the mask of legal actions. sb3-contrib looks for a method of this name."""
        return action_mask(self.view())

    def view(self) -> Any:
        """Return the view that a bot in the agent's seat would get, to ask a bot for its move."""
        if self._view is None:
            raise UsageError("No match has begun. Call reset() first.")
        return self._view

    def render(self) -> Any:
        return self._episodes.transcript() if self.render_mode else None

    def _info(self) -> dict[str, Any]:
        return {"action_mask": action_mask(self._view).view(np.int8)}  # `Space.sample` needs int8
