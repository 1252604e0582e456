"""The game tree of one two-player Perudo round, stored level by level in arrays that cover every
pair of cups."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement, permutations

import numpy as np

from arena.games.perudo import Action, Bid, Challenge, Rules
from arena.games.perudo.bidding import FACES, legal_actions
from arena.house.expert.perudo.endgames import MOVES, NUMBERS
from arena.house.expert.perudo.habits import matching
from arena.house.expert.perudo.odds import Array

EXPERT, RIVAL = 0, 1
Strategy = Sequence[Array]
"""One player's strategy: for each level of the tree, the chance of making each move, as
[move, cup]. The entries for the other player's levels are unused."""


@dataclass
class Level:
    """One depth of the game tree: every position after the same number of bids, and every move from
    those positions. Moves from one position are adjacent."""

    mover: int
    positions: list[tuple[Bid, ...]]
    moves: list[Action]
    origins: Array
    """For each move, the index of the position that it is made from."""
    firsts: Array
    """For each position, the index of its first move."""
    calls: Array
    """For each move, whether it is a challenge. The other moves lead to the next level."""
    payoffs: Array
    """[challenge, expert's cup, rival's cup]: 1 if the expert wins and -1 if it loses, times the
    chance of that pair of cups."""

    def totals(self, by_move: Array) -> Array:
        """Sum `by_move` over the moves of each position."""
        return np.add.reduceat(by_move, self.firsts)

    def shares(self, by_move: Array) -> Array:
        """Normalise `by_move` to sum to 1 over each position's moves. All zeros become equal
        shares."""
        by_move = by_move + 1e-30
        shares: Array = by_move / self.totals(by_move)[self.origins]
        return shares


class Tree:
    """The game tree of one Perudo round between the expert and a rival, who hold `dice` dice.

    To keep the tree small, the expert must challenge once it has made `most_bids` bids. The rival
    has no such limit.
    """

    def __init__(self, rules: Rules, dice: tuple[int, int], opener: int, most_bids: int) -> None:
        self.rules, self.dice = rules, dice
        self.cups = [list(combinations_with_replacement(FACES, count)) for count in dice]
        truth = self._truth()
        self.levels: list[Level] = []
        positions: list[tuple[Bid, ...]] = [()]
        while positions:
            mover = (opener + len(self.levels)) % 2
            spent = mover == EXPERT and len(self.levels) // 2 >= most_bids
            edges = [
                (origin, move)
                for origin, bids in enumerate(positions)
                for move in legal_actions(
                    bids[-1] if bids else None, rules, sum(dice), False, False
                )
                if not spent or move == Challenge()
            ]
            origins, moves = np.array([o for o, _ in edges]), [move for _, move in edges]
            firsts = np.flatnonzero(np.diff(origins, prepend=-1))
            calls = np.array([move == Challenge() for move in moves])
            called = [NUMBERS[positions[origin][-1]] for origin in origins[calls]]
            payoffs = truth[called] * (-1 if mover == EXPERT else 1)
            self.levels.append(Level(mover, positions, moves, origins, firsts, calls, payoffs))
            positions = [(*positions[o], move) for o, move in edges if isinstance(move, Bid)]

    def _truth(self) -> Array:
        """Return 1 where a bid is true and -1 where it is false, times the chance of the cups, as
        [bid, expert's cup, rival's cup]."""
        ways = [[len(set(permutations(cup))) for cup in cups] for cups in self.cups]
        truth = [
            [
                [
                    matching(ours + theirs, bid.face, False) >= bid.quantity
                    for theirs in self.cups[1]
                ]
                for ours in self.cups[0]
            ]
            for bid in MOVES
            if isinstance(bid, Bid)
        ]
        signed: Array = np.where(truth, 1, -1) * np.outer(ways[0], ways[1]) / 6 ** sum(self.dice)
        return signed

    def zeros(self, player: int) -> list[Array]:
        """Return an array of zeros for each level, shaped [move, cup] for the cups of `player`."""
        return [np.zeros((len(level.moves), len(self.cups[player]))) for level in self.levels]

    def strategy(self, player: int, weights: Sequence[Array]) -> Strategy:
        """Return the strategy in which `player` plays each move in proportion to its weight."""
        pairs = zip(self.levels, weights, strict=True)
        return [level.shares(w) if level.mover == player else w for level, w in pairs]

    def reach(self, player: int, strategy: Strategy) -> list[Array]:
        """Return the reach probabilities of `player` under `strategy`, as [move, cup] for each
        level.

        Each is the chance that the player makes all its own moves on the path up to and including
        that move.
        """
        reached, here = [], np.ones((1, len(self.cups[player])))
        for level, chances in zip(self.levels, strategy, strict=True):
            here = here[level.origins] * chances if level.mover == player else here[level.origins]
            reached.append(here)
            here = here[~level.calls]
        return reached

    def value(
        self, player: int, other: Sequence[Array], choose: Callable[[int, Array], Array]
    ) -> float:
        """Return the expected payoff of `player` by backward induction, against an opponent with
        the reach probabilities `other`.

        At each of the player's levels, `choose(depth, values of the moves)` must return the values
        of the positions.
        """
        ahead = np.zeros((0, len(self.cups[player])))
        for depth, level in reversed(list(enumerate(self.levels))):
            values = np.empty((len(level.moves), len(self.cups[player])))
            values[~level.calls] = ahead
            if player == EXPERT:
                called = np.einsum("ner,nr->ne", level.payoffs, other[depth][level.calls])
            else:
                called = -np.einsum("ner,ne->nr", level.payoffs, other[depth][level.calls])
            values[level.calls] = called
            ahead = choose(depth, values) if level.mover == player else level.totals(values)
        return float(ahead.sum())

    def guarantee(self, strategy: Strategy) -> float:
        """Return the expert's expected payoff from `strategy` against a best response."""

        def best(depth: int, values: Array) -> Array:
            return np.maximum.reduceat(values, self.levels[depth].firsts)

        return -self.value(RIVAL, self.reach(EXPERT, strategy), best)
