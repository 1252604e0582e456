"""Every seat of a table, as a PettingZoo AEC environment."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv  # type: ignore[import-untyped]

from arena.games.encoding import action_mask, encode
from arena.lab.episodes import RENDER_MODES, Episodes, RulesChoice


class WholeTableEnv(AECEnv):  # type: ignore[misc]
    """A PettingZoo environment in which the agent `player_n` plays seat n.

    All agents are rewarded and terminated when the match ends. A bot sees the table only on its
    turn, so an agent that is not to move observes what it last saw (zeros before its first turn)
    and has no legal move.
    """

    def __init__(self, game: str, players: int, rules: RulesChoice, render_mode: str | None):
        self._episodes = episodes = Episodes(game, players, rules, render_mode)
        self.render_mode = render_mode
        self.metadata = {
            "name": f"{episodes.game.name}_v0",
            "render_modes": RENDER_MODES,
            "is_parallelizable": False,
        }
        self.possible_agents = [f"player_{seat}" for seat in range(players)]
        self._spaces = {
            agent: (
                spaces.Dict(
                    observation=episodes.observation_space(),
                    action_mask=spaces.Box(0, 1, (episodes.indices,), np.int8),
                ),
                spaces.Discrete(episodes.indices),
            )
            for agent in self.possible_agents
        }
        self._rng = np.random.default_rng()

    def observation_space(self, agent: str) -> spaces.Dict:
        return self._spaces[agent][0]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self._spaces[agent][1]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._rng = np.random.default_rng(seed)
        self._episodes.deal(self._rng)
        self.agents = agents = self.possible_agents.copy()
        self.rewards = dict.fromkeys(agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(agents, 0.0)
        self.terminations = dict.fromkeys(agents, False)
        self.truncations = dict.fromkeys(agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in agents}
        self._views: dict[str, Any] = {}
        self._select()

    def observe(self, agent: str) -> dict[str, NDArray[Any]]:
        episodes = self._episodes
        to_move = episodes.match.to_move is not None and agent == self.agent_selection
        view = self._views.get(agent)
        seen = np.zeros(episodes.features, np.float32) if view is None else encode(view)
        mask = action_mask(view).view(np.int8) if to_move else np.zeros(episodes.indices, np.int8)
        return {"observation": seen, "action_mask": mask}

    def step(self, action: Any) -> None:
        if self._episodes.match.to_move is None and self.agents:
            self._was_dead_step(action)
        else:
            self._episodes.play(self._views.get(self.agent_selection), action)
            self._select()

    def view(self) -> Any:
        """Return the view that a bot in the selected seat would get, to ask a bot for a move."""
        return self._views.get(self.agent_selection)

    def render(self) -> str | None:
        return self._episodes.transcript() if self.render_mode else None

    def close(self) -> None:
        """Do nothing, since the environment holds no resources."""

    def _select(self) -> None:
        """Select the agent to move next or, if the match is over, reward and terminate them all."""
        match = self._episodes.match
        if match.to_move is not None:
            self.agent_selection = self.possible_agents[match.to_move]
            self._views[self.agent_selection] = match.view()
            return
        for seat, agent in enumerate(self.agents):
            self.rewards[agent], self.infos[agent] = self._episodes.outcome(seat)
            self.terminations[agent] = True
        self._accumulate_rewards()
        self.agent_selection = self.agents[0]
