"""What the Gymnasium and PettingZoo environments share: matches, moves by index, and rewards."""

import operator
from collections.abc import Mapping
from typing import Any, SupportsIndex

import numpy as np
from gymnasium import spaces

from arena.errors import UsageError
from arena.games import Faulted, IllegalMove, Rules
from arena.games.encoding import action_mask, decode, encode
from arena.games.options import make_rules
from arena.games.registry import find_game
from arena.kit.local import check_table
from arena.match import Match, public
from arena.plugins.moves import MoveCodes

RulesChoice = Rules | str | Mapping[str, Any] | None
RENDER_MODES = ["ansi"]
_KEY_BYTES = 32


class Episodes:
    """A series of matches at one table, played as reinforcement-learning episodes."""

    def __init__(self, game: str, players: int, rules: RulesChoice, render_mode: str | None):
        if render_mode not in (None, *RENDER_MODES):
            raise UsageError(f"render_mode cannot be {render_mode!r}. Choose 'ansi' or None.")
        self.game, self.players = find_game(game), players
        check_table(self.game, players)
        self._rules = make_rules(self.game, rules)
        self._codes = MoveCodes(self.game)
        self._match: Match | None = None
        view = Match(self.game, self._rules, players, b"").view()
        self.features, self.indices = len(encode(view)), len(action_mask(view))

    def observation_space(self) -> spaces.Space[Any]:
        return spaces.Box(-1, 1, (self.features,), np.float32)

    @property
    def match(self) -> Match:
        """The current match. Raises UsageError if no match has been started."""
        if self._match is None:
            raise UsageError("No match has begun. Call reset() first.")
        return self._match

    def deal(self, rng: np.random.Generator) -> Match:
        """Start a new match with dice drawn from `rng`, and return it."""
        self._match = Match(self.game, self._rules, self.players, rng.bytes(_KEY_BYTES))
        return self._match

    def play(self, view: Any, index: SupportsIndex) -> None:
        """Play the move with this action index for the seat that `view` belongs to.

        A move that the action mask rules out forfeits the match, as in a league.
        """
        match = self.match
        if match.to_move is None:
            raise UsageError("The match is over. Call reset() for another.")
        try:
            move = decode(view, index)
        except IllegalMove as error:
            if not 0 <= operator.index(index) < self.indices:
                raise
            match.forfeit(view.seat, "illegal", str(error))
        else:
            code = self._codes.by_identity.get(id(move))
            match.play(self._codes.code(move) if code is None else code)

    def outcome(self, seat: int) -> tuple[float, dict[str, Any]]:
        """Return a seat's reward and info dict for the finished match.

        The reward runs from 1 for finishing ahead of every rival to -1 for finishing behind them
        all.
        """
        places = self.match.result
        own = places[seat]
        lead = sum((own < place) - (own > place) for place in places)
        return lead / (len(places) - 1), {"place": own, "forfeited": self.match.has_forfeited(seat)}

    def transcript(self) -> str:
        """Return the match's public events so far as text, one to a line."""
        names = [f"player_{seat}" for seat in range(self.players)]
        return "\n".join(
            f"{names[event.seat]} forfeits."
            if isinstance(event, Faulted)
            else self.game.describe(event, names)
            for event in public(self.match.state.events)
        )
