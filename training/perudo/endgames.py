"""Solves the two-player Perudo endgames by CFR+ (counterfactual regret minimisation).

A game has many equilibria, and most leave a weak rival's mistakes unpunished. So the rival is a
rule-of-thumb sparring partner some of the time, and a best response otherwise. This is a restricted
Nash response (Johanson, Zinkevich and Bowling, 2007).
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product

import numpy as np

from arena.games.perudo import Bid, position
from arena.house.expert.perudo.endgames import MOVES, NUMBERS, position_key
from arena.house.expert.perudo.features import FACES
from arena.house.expert.perudo.habits import Habits, matching
from arena.house.expert.perudo.odds import Array
from training.perudo import population
from training.perudo.endgame_tree import EXPERT, RIVAL, Level, Strategy, Tree
from training.perudo.spots import Spots, spot
from training.perudo.tables import BIDDING_RULES

# By the expert's dice and its rival's: the most bids that the expert makes in a round, the
# sparring partners' share, and the iterations.
SETTINGS = {(1, 1): (3, 0.1, 1200), (1, 2): (2, 0.3, 250), (2, 1): (2, 0.3, 250)}
PARTNERS = 200
TREMBLE = 0.05
"""The share of random play mixed into the sparring partners' play, so that every position is
reached and gets a sensible answer."""
RAREST = 0.01


def partners_reach(tree: Tree, rng: np.random.Generator) -> list[Array]:
    """Estimate the rule-of-thumb sparring partners' reach probabilities in `tree`, as [move, cup]
    for each level.

    Each of `PARTNERS` random styles is simulated with every cup, against all the expert's moves.
    """
    cups = tree.cups[RIVAL]
    held = np.array([[matching(cup, face, False) for cup in cups] for face in FACES])
    styles = population.draw_styles(rng, PARTNERS)
    style, cup = np.indices((PARTNERS, len(cups))).reshape(2, -1)
    at, reached = np.zeros_like(cup), tree.zeros(RIVAL)
    for level, counts in zip(tree.levels, reached, strict=True):
        if not len(at):
            break
        onward = np.full((len(level.positions), len(MOVES)), -1)
        onward[level.origins, [NUMBERS[move] for move in level.moves]] = range(len(level.moves))
        if level.mover == RIVAL:
            spots = _spots(tree, level, at)._replace(held=held[:, cup])
            quantity, face = population.choose(spots, styles[style], rng)
            who, number = np.arange(len(at)), np.where(quantity > 0, 6 * quantity + face - 6, -1)
        else:
            who, number = np.nonzero(onward[at] >= 0)
        move = onward[at[who], number]
        np.add.at(counts, (move, cup[who]), 1 / PARTNERS)
        going_on = ~level.calls[move]
        at = (np.cumsum(~level.calls) - 1)[move[going_on]]
        style, cup = style[who[going_on]], cup[who[going_on]]
    at_random = tree.reach(RIVAL, tree.strategy(RIVAL, tree.zeros(RIVAL)))
    return _blend(reached, at_random, TREMBLE)


def _spots(tree: Tree, level: Level, at: Array) -> Spots:
    """Return the rival's decisions at the level's positions `at`. They all have a placeholder cup,
    which the caller replaces."""
    distinct, which = np.unique(at, return_inverse=True)
    view = partial(position, tree.cups[RIVAL][0], dice_counts=tree.dice, seat=RIVAL)
    spots = [spot(view(bids=level.positions[n], rules=tree.rules), Habits()) for n in distinct]
    return Spots(*(np.hstack(field)[:, which] for field in zip(*spots, strict=True)))


def _blend(first: Sequence[Array], second: Sequence[Array], share: float) -> list[Array]:
    return [a + share * (b - a) for a, b in zip(first, second, strict=True)]


def solve(tree: Tree, partners: Sequence[Array], share: float, iterations: int) -> Strategy:
    """Run CFR+ on `tree`, and return the expert's average strategy without its rarest moves.

    The rival follows the reach probabilities `partners` with probability `share`.
    """
    regrets = [tree.zeros(EXPERT), tree.zeros(RIVAL)]
    playing = [tree.strategy(player, regrets[player]) for player in (EXPERT, RIVAL)]

    def improve(player: int, other: Sequence[Array]) -> list[Array]:
        """Update the player's regrets and strategy against `other`, and return its new reach."""

        def choose(depth: int, values: Array) -> Array:
            level, regret = tree.levels[depth], regrets[player][depth]
            expected = level.totals(playing[player][depth] * values)
            np.maximum(regret + values - expected[level.origins], 0, out=regret)
            return expected

        tree.value(player, other, choose)
        playing[player] = tree.strategy(player, regrets[player])
        return tree.reach(player, playing[player])

    average, rival = tree.zeros(EXPERT), tree.reach(RIVAL, playing[RIVAL])
    for iteration in range(1, iterations + 1):
        expert = improve(EXPERT, _blend(rival, partners, share))
        rival = improve(RIVAL, expert)
        average = _blend(average, expert, 4 / (iteration + 3))
    weights = [np.round(255 * p) * (p >= RAREST) for p in tree.strategy(EXPERT, average)]
    return tree.strategy(EXPERT, weights)


def _rows(tree: Tree, strategy: Strategy) -> Iterator[tuple[int, int, int]]:
    """Yield the endgame table's rows for `strategy`, as (position key, move number, weight).

    Positions that the strategy never reaches are left out, and so are those where it always
    challenges.
    """
    for level, chances, reached in zip(
        tree.levels, strategy, tree.reach(EXPERT, strategy), strict=True
    ):
        if level.mover != EXPERT:
            continue
        for edge, cup in np.argwhere(reached > 1e-15):
            move, weight = level.moves[edge], round(255 * chances[edge, cup])
            if isinstance(move, Bid) or weight < 255:
                bids = level.positions[level.origins[edge]]
                key = position_key(tree.rules, tree.cups[EXPERT][cup], sum(tree.dice), bids)
                yield key, NUMBERS[move], weight


def solve_all(seed: int) -> dict[str, Array]:
    """Solve every endgame under all bidding rules, and return the arrays of endgames.npz."""
    rng = np.random.default_rng(seed)
    rows: list[tuple[int, int, int]] = []
    for rules, dice, opener in product(BIDDING_RULES, SETTINGS, (EXPERT, RIVAL)):
        most_bids, share, iterations = SETTINGS[dice]
        tree = Tree(rules, dice, opener, most_bids)
        strategy = solve(tree, partners_reach(tree, rng), share, iterations)
        rows += _rows(tree, strategy)
        print(
            f"perudo: {dice[0]} v {dice[1]} dice, {rules.raises} raises, {rules.jokers} jokers, "
            f"{'opening' if opener == EXPERT else 'answering'}: "
            f"at least {tree.guarantee(strategy):+.4f}",
            flush=True,
        )
    keys, moves, weights = np.array(sorted(rows), np.int64).T
    return {"keys": keys, "moves": moves.astype(np.uint8), "weights": weights.astype(np.uint8)}
