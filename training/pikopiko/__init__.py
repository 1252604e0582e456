"""Learns the Piko Piko expert's two networks by self-play, starting from random weights."""

from typing import NamedTuple

import numpy as np
from tqdm import trange

from arena.house.expert.pikopiko.network import Network, weights_file
from training.pikopiko.learning import Adam, gradients, new_network
from training.pikopiko.selfplay import SelfPlay

SEED = 1
_MATCHES = 256
_TURNS = 8
_BATCH = 256
_MEMORY = 24
_RATE = 2e-3


class Course(NamedTuple):
    """The training settings for one Piko Piko network."""

    seats: tuple[int, ...]
    """The numbers of players to train for, which successive rounds cycle through."""
    widths: tuple[int, int, int]
    """The number of units in each of the three hidden layers."""
    rounds: int
    """The number of training rounds. Each plays `_TURNS` turns of `_MATCHES` matches, and then
    takes `steps` steps of Adam."""
    steps: int


COURSES = (
    Course((2,), (96, 64, 32), rounds=2000, steps=24),
    Course((3, 4, 5, 6, 7), (64, 48, 32), rounds=1000, steps=16),
)


def learn(course: Course, seed: int) -> Network:
    """Train a network from random weights by TD(lambda) in self-play, with a replay buffer."""
    rng = np.random.default_rng(seed)
    network = new_network(course.widths, rng)
    optimiser = Adam(network)
    matches = [SelfPlay(players, _MATCHES, rng) for players in course.seats]
    batches = []
    for done in trange(course.rounds, desc=f"Seats {course.seats}", disable=None):
        lessons = matches[done % len(matches)].lessons(network, _TURNS)
        for batch in rng.permutation(_MATCHES * _TURNS).reshape(-1, _BATCH):
            batches.append([part.take(batch, axis=-1) for part in lessons])
        del batches[: -_MEMORY * _TURNS]
        rate = _RATE * min(1, 1.25 * (1 - done / course.rounds))
        for number in rng.integers(len(batches), size=course.steps):
            optimiser.step(gradients(network, *batches[number]), rate)
    return network


def train() -> None:
    """Train the two-player network and the network for larger tables, and overwrite their files."""
    # For speed: once glibc has freed a block this big, it reuses memory for smaller arrays.
    np.empty(30_000_000, np.uint8)
    for course in COURSES:
        np.savez(weights_file(course.seats[0]), **learn(course, SEED)._asdict())
