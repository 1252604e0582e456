"""`Results`, the input to every rating: a division's matches as arrays of places."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Results:
    """The finishing places in every match of one division, from which its bots are rated.

    Matches are grouped by deal: the same bots on the same dice, once for each rotation of seats.

    Attributes:
        bots: Entrants are numbered 0 to `bots - 1`. Some may have no match.
        tables: Shape (deals, seats): the entrants of each deal.
        places: Shape (deals, rotations, seats): `places[d, r, j]` is the place of entrant
            `tables[d, j]` in rotation `r`. 1 is best, and ties share the better place.
        clusters: Shape (deals,), in any order and with any gaps. Deals with one number may
            depend on each other, through shared dice or a sampled line-up; others may not.
        score: "places" counts every pair in a match, and "wins" only pairs that include a winner.
        luck: What the dice added in each deal, summed over its rotations, as `deal_luck` packs it.
            Shape (deals, pairs of columns of `tables`), or under `score: wins` (deals, seats).
        weights: Shape (deals,): each deal's weight in the ratings. Only their ratios matter.
    """

    bots: int
    tables: NDArray[np.int32]
    places: NDArray[np.int8]
    clusters: NDArray[np.int32]
    score: Literal["places", "wins"] = "places"
    luck: NDArray[np.float32] | None = None
    weights: NDArray[np.float64] | None = None

    def __post_init__(self) -> None:
        if self.tables.ndim != 2 or self.seats < 2:
            raise ValueError(f"tables must be (deals, 2 or more seats), not {self.tables.shape}")
        if self.places.ndim != 3 or self.places.shape[::2] != self.tables.shape:
            raise ValueError(
                f"places must be ({self.deals}, rotations, {self.seats}), not {self.places.shape}"
            )
        if self.clusters.shape != (self.deals,):
            raise ValueError(f"clusters must be ({self.deals},), not {self.clusters.shape}")
        if self.score not in ("places", "wins"):
            raise ValueError(f"score must be 'places' or 'wins', not {self.score!r}")
        if self.deals and not self.rotations:
            raise ValueError("places must hold at least one rotation of each deal")
        if self.deals and not 0 <= self.tables.min() <= self.tables.max() < self.bots:
            raise ValueError(f"tables must hold entrants from 0 to {self.bots - 1}")
        if self.luck is not None:
            columns = self.seats if self.score == "wins" else math.comb(self.seats, 2)
            if self.luck.shape != (self.deals, columns):
                raise ValueError(f"luck must be ({self.deals}, {columns}), not {self.luck.shape}")
            if not np.isfinite(self.luck).all():
                raise ValueError("luck must be finite")
        if self.weights is not None:
            if self.weights.shape != (self.deals,):
                raise ValueError(f"weights must be ({self.deals},), not {self.weights.shape}")
            if not (np.isfinite(self.weights) & (self.weights > 0)).all():
                raise ValueError("weights must be positive and finite")

    def of_deals(self, deals: NDArray[np.intp]) -> "Results":
        """Return the results of only the deals with these indices."""
        luck = None if self.luck is None else self.luck[deals]
        weights = None if self.weights is None else self.weights[deals]
        columns = self.tables[deals], self.places[deals], self.clusters[deals]
        return Results(self.bots, *columns, self.score, luck, weights)

    @property
    def deals(self) -> int:
        return int(self.tables.shape[0])

    @property
    def seats(self) -> int:
        return int(self.tables.shape[1])

    @property
    def rotations(self) -> int:
        return int(self.places.shape[1])
