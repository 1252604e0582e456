"""The Perudo sparring partners: rule-of-thumb players, each with a random style for its match.

Self-play alone teaches the network only to play against itself. These players teach it what
revealed cups say about an unknown rival, and how to profit from that.
"""

from typing import NamedTuple

import numpy as np

from arena.house.expert.perudo.features import RECALL
from arena.house.expert.perudo.odds import Array
from training.perudo.spots import Spots, at_least
from training.perudo.tables import CALZA_MOVE, CHALLENGE_MOVE


class Style(NamedTuple):
    """The parameters of rule-of-thumb Perudo players. Each field has one value for each player."""

    trust: Array
    """How many dice of a face the player assumes that a rival holds, for each bid on that face."""
    bluffing: Array
    """The chance that the player bids as if it held a different, random cup."""
    opening_nerve: Array
    """The quantity of an opening bid, in standard deviations above the count that the player
    expects."""
    nerve: Array
    """The quantity of a raise, in standard deviations above the expected count. A very low nerve
    always makes the smallest raise."""
    content: Array
    """The chance of a bid being true above which the player does not prefer a safer bid."""
    ambition: Array
    """The player's preference for higher bids."""
    loyalty: Array
    """The player's preference for faces that it holds."""
    following: Array
    """The player's preference for the last bid's face."""
    joker_fear: Array
    """The player's reluctance to bid on jokers."""
    whim: Array
    """The amount of noise in the player's choice of face."""
    weighing: Array
    """What the last bid's chance of being false must exceed for a challenge: at 1, the chance that
    the best raise is true; at 0, `patience`; in between, a blend."""
    patience: Array
    """The fixed threshold for a challenge: how likely the last bid must be to be false."""
    margin: Array
    """What is added to the best raise's chance when a challenge is weighed against it."""
    jitter: Array
    """The amount of noise in the player's threshold for a challenge."""
    calza_bar: Array
    """How likely the last bid must be to be exact for the player to call calza."""
    folly: Array
    """The chance that the player makes a random legal move."""


def draw_styles(rng: np.random.Generator, size: int) -> Array:
    """Draw `size` random styles, as [player, trait], with the traits in the order of `Style`."""

    def trait(low: float, high: float, share: float = 1.0, otherwise: float = 0.0) -> Array:
        return np.where(rng.random(size) < share, rng.uniform(low, high, size), otherwise)

    style = Style(
        trust=trait(0.2, 1.3, 0.6),
        bluffing=trait(0.05, 0.7, 0.45),
        opening_nerve=trait(-1.8, 0.3, 0.8, -9),
        nerve=trait(-1.5, 0.1, 0.5, -9),
        content=trait(0.55, 1, 0.5, 1),
        ambition=trait(-0.03, 0.08),
        loyalty=trait(0, 0.15, 0.4, 0.005),
        following=trait(0, 0.2, 0.2),
        joker_fear=trait(0, 0.4, 0.25),
        whim=trait(0, 0.12, 0.4, 0.001),
        weighing=trait(0, 1, 0.2) + (rng.random(size) < 0.6),
        patience=trait(0.42, 0.8),
        margin=trait(-0.2, 0.2, 0.5),
        jitter=trait(0, 0.15, 0.4),
        calza_bar=trait(0.22, 0.45, 0.4, 1),
        folly=trait(0, 1.5, 0.03),
    )
    return np.array(style).T


def choose(spots: Spots, traits: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """Return the rule-of-thumb move for each decision in `spots`, as arrays of quantities and
    faces.

    `traits` has the style of each decision's player, from `draw_styles`.
    """
    style, size = Style(*traits.T), len(traits)
    own, _, total, players, made, palifico, calza = spots.table[:7]
    each, unseen = np.arange(size), total - own
    wild = (np.arange(6) > 0)[:, None] * (1 - palifico)
    share, legal = (1 + wild) / 6, spots.most > 0

    named = spots.faces[:, None] == np.arange(6)[:, None]
    by_rival = (np.arange(1, RECALL + 1)[:, None] % players > 0) * np.sqrt(spots.cups / 4)
    claims = np.minimum(np.einsum("bfd,bd->fd", named, by_rival), 0.7 * players)
    credit = np.minimum(style.trust * claims, 0.85 * unseen)
    whole = credit.astype(np.int64)

    def chance(needed: Array) -> Array:
        low, high = (at_least(needed - k, unseen - k, wild) for k in (whole, whole + 1))
        mixed: Array = low + (credit - whole) * (high - low)
        return mixed

    held = spots.held.copy()
    bluffers = np.flatnonzero(rng.random(size) < style.bluffing)
    held[:, bluffers] = rng.binomial(own[bluffers], share[:, bluffers])
    nerve = np.where(made > 0, style.nerve, style.opening_nerve) + rng.uniform(-0.2, 0.2, size)
    expected = held + credit + (unseen - credit) * share
    aim = (expected + nerve * np.sqrt(unseen * share * (1 - share)) + 0.5).astype(np.int64)
    quantity = np.maximum(np.minimum(aim, spots.most), spots.least)

    appeal = np.minimum(chance(quantity - held), style.content) + style.loyalty * held
    appeal += style.ambition * (quantity / share - total) / np.sqrt(9 * total)
    appeal += style.following * named[0] + style.whim * rng.standard_normal((6, size))
    appeal[0] -= style.joker_fear
    foolish = rng.random(size) < style.folly
    face = (np.where(foolish, rng.random((6, size)), appeal) - 99 * ~legal).argmax(0)
    least, most = spots.least[face, each], spots.most[face, each]
    anything = least + (rng.random(size) * (most - least + 1)).astype(np.int64)
    quantity = np.where(foolish, anything, quantity[face, each])

    short_by = spots.quantities[0] - spots.held
    stands, exceeded = (chance(short_by + k)[spots.faces[0], each] for k in (0, 1))
    best_raise = (chance(spots.least - spots.held) * legal).max(0)
    weighing = np.minimum(style.weighing, 1)
    bar = weighing * (best_raise + style.margin) + (1 - weighing) * style.patience
    doubts = 1 - stands > np.maximum(bar + style.jitter * rng.standard_normal(size), 0)
    doubts = np.where(foolish, rng.random(size) < 0.15, doubts)
    quantity[(made > 0) & (doubts | ~legal.any(0))] = CHALLENGE_MOVE
    quantity[(calza > 0) & (stands - exceeded > style.calza_bar) & (best_raise < 0.6)] = CALZA_MOVE
    return quantity, face
