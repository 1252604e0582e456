"""The interface of a player at the Perudo training tables, and the players that do not learn."""

import numpy as np

from arena.house.expert.perudo import endgames, network
from arena.house.expert.perudo.appraisal import RAREST
from arena.house.expert.perudo.features import CALZA, CHALLENGE, RECALL, Features
from arena.house.expert.perudo.odds import Array
from training.perudo import population
from training.perudo.batch_features import batch_features
from training.perudo.spots import Spots
from training.perudo.tables import CALZA_MOVE, CHALLENGE_MOVE, SEATS, FinishedRounds, Simulator


class Player:
    """The base class of a training player, which moves at many tables at once."""

    def sit(self, tables: Simulator, rows: Array) -> None:
        """Prepare for the new matches that have just begun at the tables `rows`."""

    def move(self, tables: Simulator, rows: Array) -> tuple[Array, Array]:
        """Return the move of the seat to move at each of the tables `rows`, as arrays of quantities
        and faces."""
        raise NotImplementedError

    def hear(self, endings: FinishedRounds) -> None:
        """Take note of the rounds that just ended. This is called after every move of all the
        tables."""


class Partners(Player):
    """Rule-of-thumb sparring partners, with a new random style for each seat in each match."""

    def __init__(self, size: int) -> None:
        self._styles = np.zeros((size, SEATS, len(population.Style._fields)))

    def sit(self, tables: Simulator, rows: Array) -> None:
        styles = population.draw_styles(tables.rng, len(rows) * SEATS)
        self._styles[rows] = styles.reshape(len(rows), *self._styles.shape[1:])

    def move(self, tables: Simulator, rows: Array) -> tuple[Array, Array]:
        styles = self._styles[rows, tables.seat[rows]]
        return population.choose(tables.spots(rows), styles, tables.rng)


class Frozen(Player):
    """A player with a fixed network. Like the shipped expert, it drops rare moves and plays the
    solved endgames."""

    def __init__(self, weights: network.Weights, rarest: float = RAREST) -> None:
        self._weights = {name: layer.astype(np.float32) for name, layer in weights.items()}
        self._rarest = rarest

    def move(self, tables: Simulator, rows: Array) -> tuple[Array, Array]:
        spots, seen = look(tables, rows, self._weights)
        policy = network.judge(network.run(self._weights, seen).outputs, seen).policy
        chances = policy * (policy >= self._rarest * policy.max((0, 1)))
        quantity, face = as_moves(draw(chances, tables.rng), seen)
        play_endgames(spots, quantity, face, tables.rng)
        return quantity, face


def look(tables: Simulator, rows: Array, weights: network.Weights) -> tuple[Spots, Features]:
    """Return the decisions waiting at the tables `rows`, both as `Spots` and as the inputs of the
    network `weights`."""
    spots = tables.spots(rows)
    own_habits = tables.habits[rows, tables.seat[rows]].T
    return spots, network.inputs(weights, batch_features(spots, np.float32), own_habits)


def draw(chances: Array, rng: np.random.Generator) -> Array:
    """Sample one move for each decision from [slot, face, decision] `chances`, and return the moves
    as indices into the flattened array."""
    size = chances.shape[-1]
    running = chances.reshape(-1, size).cumsum(0)
    move = (running < (1 - rng.random(size, np.float32)) * running[-1]).sum(0)
    chosen: Array = move * size + np.arange(size)
    return chosen


def as_moves(chosen: Array, seen: Features) -> tuple[Array, Array]:
    """Convert the indices that `draw` returns into the quantities and faces that `Simulator.play`
    takes."""
    slot, face = np.divmod(chosen // len(chosen), 6)
    calls = [slot == CHALLENGE, slot == CALZA], [CHALLENGE_MOVE, CALZA_MOVE]
    return np.select(*calls, seen.quantities.take(chosen)), face


def play_endgames(spots: Spots, quantity: Array, face: Array, rng: np.random.Generator) -> None:
    """Overwrite `quantity` and `face` with a move drawn from the solved strategy, wherever the
    decision is an endgame. This is a vectorised `endgames.solved_mix`."""
    _, _, total, players, _, palifico, _, free, high = spots.table
    at = np.flatnonzero((total <= endgames.MOST_DICE) & (players == 2) & (palifico == 0))
    if not len(at):
        return
    shown = spots.held[:, at]
    shown[1:] -= shown[0]
    lowest, highest = (shown > 0).argmax(0) + 1, 6 - (shown[::-1] > 0).argmax(0)
    hand = lowest + 7 * highest * (shown.sum(0) == 2)
    numbers = 6 * spots.quantities[:RECALL, at] + spots.faces[:RECALL, at] - 6
    bids = ((numbers >= 0) << np.maximum(numbers, 0)).sum(0)
    key = ((4 * total + 2 * free + high)[at] * 49 + hand) << len(endgames.MOVES) | bids

    keys, moves, weights = endgames._table()
    first, end = keys.searchsorted(key), keys.searchsorted(key + 1)
    before = np.concatenate(([0], weights.cumsum(dtype=np.int64)))
    ticket = before[first] + rng.random(len(at)) * (before[end] - before[first])
    number = moves.take(before.searchsorted(ticket, "right") - 1, mode="clip")
    calls = (first == end) | (number == len(endgames.MOVES) - 1)
    quantity[at], face[at] = np.where(calls, CHALLENGE_MOVE, number // 6 + 1), number % 6
