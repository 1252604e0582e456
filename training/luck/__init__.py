"""Fits the weights that value a Perudo cup, by least squares on who lost each round.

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
"""For one table size and set of rules, in each helping of lessons."""


class Lessons(NamedTuple):
    """The last axis of each array is the look."""

    features: Array
    traits: Array
    transfers: Array
    losses: Array
    """[seat, look]: 1 for the seat that lost the round, less an even share."""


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


def _lessons(seats: int, rng: Random) -> Lessons:
    rules = _draw_rules(rng)
    rounds, looks, habits, *_ = read([play(rules, seats, rng) for _ in range(_MATCHES[seats])])
    known = Knowledge(rounds, looks)
    still_in, loser = known.dice.T > 0, rounds.loser[looks.round]
    losses = (loser == np.arange(len(still_in))[:, None]) - still_in / still_in.sum(axis=0)
    parts = known.features(rules, habits), known.traits(), known.transfers(), losses
    return Lessons(*(part[..., loser != NOBODY].astype(np.float16) for part in parts))


def train(helpings: int = 160, passes: int = 8, path: Path = WEIGHTS_FILE) -> None:
    np.empty(30_000_000, np.uint8)  # as in training.pikopiko, so that glibc reuses its blocks
    rng, shuffler = Random(_SEED), np.random.default_rng(_SEED)
    tables = [_lessons(seats, rng) for _ in range(helpings) for seats in _MATCHES]
    # With the look as the first axis, a random batch is quick to gather.
    lessons = [np.concatenate([a.T for a in part]) for part in zip(*tables, strict=True)]
    del tables
    count, _, features = lessons[0].shape
    traits, transfers = lessons[1].shape[-1], lessons[2].shape[-1]
    # One more trait, always 1, takes up what was to be expected before the look. It is not shipped.
    network = new_network(_WIDTHS, shuffler, features, transfers * (traits + 1))
    adam, steps = Adam(network), passes * count // _BATCH
    for step in range(steps):
        chosen = shuffler.integers(count, size=_BATCH)
        batch = Lessons(*(part[chosen].T.astype(np.float32, order="C") for part in lessons))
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
