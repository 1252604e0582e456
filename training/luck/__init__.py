"""Trains the network that measures the luck of a Perudo cup, by least squares on who lost a round.

    python -m training luck

It takes about four minutes and 4 GB. Raise Perudo's number in `arena.house.luck.VERSIONS` when new
weights are shipped.
"""

from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from arena.games.perudo import Rules
from arena.games.perudo.game import Perudo
from arena.house.expert.pikopiko.dice import Array
from arena.house.luck.perudo.cups import WEIGHTS_FILE, Knowledge
from arena.house.luck.perudo.looks import NOBODY, read
from training.luck.players import play
from training.pikopiko.learning import Adam, backpropagate, new_network

_SEED = 2026
_WIDTHS = 64, 64, 48
_BATCH = 512
_RATE = 3e-3
_USUAL_RULES = [Rules(), *(rules for rules in Perudo.presets.values() if isinstance(rules, Rules))]
_MATCHES = {2: 400, 3: 25, 4: 25, 5: 4, 6: 4}
"""The number of matches to simulate under one draw of the rules, by the number of seats."""


class TrainingData(NamedTuple):
    """Training examples for the luck network, one for each look (a seat's first sight of its cup).

    The first three fields come from the `Knowledge` methods of the same names. The last axis of
    each array is the look.
    """

    features: Array
    traits: Array
    transfers: Array
    losses: Array
    """[seat, look]: the target, which is 1 for the seat that lost the round and 0 for the rest,
    less an even share for each seat still in."""


def _draw_rules(rng: Random) -> Rules:
    if rng.random() < 0.8:
        return rng.choice(_USUAL_RULES)
    return Rules(
        rng.randint(1, 10),
        "strict" if rng.random() < 0.5 else "free",
        "double" if rng.random() < 0.5 else "high",
        palifico=rng.random() < 0.5,
        calza=rng.random() < 0.5,
    )


def _training_data(seats: int, rng: Random) -> TrainingData:
    """Simulate matches at `seats` seats under randomly drawn rules, and return their training
    examples."""
    rules = _draw_rules(rng)
    rounds, looks, habits, *_ = read([play(rules, seats, rng) for _ in range(_MATCHES[seats])])
    known = Knowledge(rounds, looks)
    still_in, loser = known.dice.T > 0, rounds.loser[looks.round]
    losses = (loser == np.arange(len(still_in))[:, None]) - still_in / still_in.sum(axis=0)
    parts = known.features(rules, habits), known.traits(), known.transfers(), losses
    return TrainingData(*(part[..., loser != NOBODY].astype(np.float16) for part in parts))


def train(helpings: int = 160, passes: int = 8, path: Path = WEIGHTS_FILE) -> None:
    """Simulate Perudo matches, fit the luck network to them with Adam, and save it at `path`.

    `helpings` is how many sets of matches to simulate at each table size, and `passes` is the
    number of epochs.
    """
    np.empty(30_000_000, np.uint8)  # for speed: see the same line in training.pikopiko
    rng, shuffler = Random(_SEED), np.random.default_rng(_SEED)
    tables = [_training_data(seats, rng) for _ in range(helpings) for seats in _MATCHES]
    # With the look as the first axis, a random batch is quick to gather.
    lessons = [np.concatenate([a.T for a in part]) for part in zip(*tables, strict=True)]
    del tables
    count, _, features = lessons[0].shape
    traits, transfers = lessons[1].shape[-1], lessons[2].shape[-1]
    # An extra, constant trait acts as an intercept: it absorbs the risk that was to be expected
    # before the look. That is not luck, so its weights are not saved.
    network = new_network(_WIDTHS, shuffler, features, transfers * (traits + 1))
    adam, steps = Adam(network), passes * count // _BATCH
    for step in range(steps):
        chosen = shuffler.integers(count, size=_BATCH)
        batch = TrainingData(*(part[chosen].T.astype(np.float32, order="C") for part in lessons))
        terms = np.concatenate([batch.traits, np.full_like(batch.traits[:1], 0.3)])
        *hidden, outputs = network.activations(batch.features)
        moved = (outputs.reshape(transfers, *terms.shape) * terms).sum(axis=(1, 2))
        errors = (moved[:, None] * batch.transfers).sum(axis=0) - batch.losses
        at_last = (errors * batch.transfers).sum(axis=1)[:, None, None] * terms / _BATCH
        slopes = backpropagate(network, batch.features, hidden, at_last.reshape(outputs.shape))
        adam.step(slopes, _RATE * (1 - step / steps))
    last = network.last.reshape(transfers, traits + 1, -1)[:, :-1].reshape(transfers * traits, -1)
    shipped = network._replace(last=last)._asdict()
    np.savez_compressed(path, **{name: layer.astype(np.float16) for name, layer in shipped.items()})
