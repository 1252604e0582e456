"""A sequential test of which of two bots is stronger, which may be checked after every deal.

The test bets against claims about the mean score. While a claim is true, betting against it is at
best a fair game, so by Ville's inequality the chance that the capital ever grows n-fold is at most
1/n. A claim is rejected when the capital has grown enough.
"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from arena.rating._scale import ELO_PER_STRENGTH, ERROR_RATE, Floats

Verdict = Literal["better", "worse", "equal", "undecided"]

LARGEST_BET = 1.5
# The most of its capital that a bet may lose on one deal.
LARGEST_LOSS = 0.9
# The verdict's bet is sized for a gap of one margin. The interval keeps a little capital for
# bolder ones, which bound a wide gap far more tightly.
BOLD_BETS = (0.15, 0.4, 1.0, 4.0)
BOLD_SHARE = 0.1
REJECTING_GROWTH = 2 / ERROR_RATE
# Enough for the verdict's bet to reject a claim alone, so the interval never contradicts it.
DECISIVE = math.log(REJECTING_GROWTH / (1 - BOLD_SHARE))
# How far outside 0 to 1 the bets allow for a score to lie, once its luck is taken out.
OVERSHOOT = 0.5
# The share of luck to remove starts at 1. That prior weighs as much as this sum of squared luck.
LUCK_PRIOR = 0.25


@dataclass(frozen=True)
class Estimate:
    """The new bot's lead in Elo, and a 95% interval that holds whenever the test is stopped.

    A side that the deals cannot bound is None. Stopping as soon as a bot leads exaggerates `elo`,
    but the interval still holds.
    """

    elo: float
    low: float | None
    high: float | None


class SequentialTest:
    """A test of whether a new bot is better than an old one, worse, or within `margin` Elo of it.

    Add deals until `done`, in seed order, since the order in which they finish may depend on who
    wins. An `adjusted` test also takes each deal's luck, and needs fewer deals the more of the
    scores that luck explains.
    """

    def __init__(
        self, margin: float = 10.0, max_deals: int = 20_000, *, adjusted: bool = False
    ) -> None:
        if not 0 < margin < math.inf:
            raise ValueError(f"the margin must be a positive number of Elo, not {margin}")
        if max_deals < 1:
            raise ValueError(f"max_deals must be at least 1, not {max_deals}")
        self.margin = margin
        self.max_deals = max_deals
        self.adjusted = adjusted
        self._edge = 1 / (1 + math.exp(-margin / ELO_PER_STRENGTH)) - 0.5
        self._luck = _LuckRemover() if adjusted else None
        self._overshoot = OVERSHOOT if adjusted else 0.0
        self._largest_bet = (
            LARGEST_LOSS / (0.5 + self._edge + OVERSHOOT) if adjusted else LARGEST_BET
        )
        self._squares = 0.25
        self._scores: list[float] = []
        self._bets: list[float] = []
        # The logarithm of the capital made by betting on each of four claims.
        self._gain = self._loss = self._gain_below_margin = self._loss_below_margin = 0.0

    @property
    def deals(self) -> int:
        return len(self._scores)

    @property
    def verdict(self) -> Verdict:
        """The test's conclusion so far.

        It stays `undecided` if `max_deals` deals settle nothing.
        """
        if self._gain >= DECISIVE:
            return "better"
        if self._loss >= DECISIVE:
            return "worse"
        if min(self._gain_below_margin, self._loss_below_margin) >= DECISIVE:
            return "equal"
        return "undecided"

    @property
    def done(self) -> bool:
        """Whether the test has reached a verdict or used up `max_deals`."""
        return self.deals >= self.max_deals or self.verdict != "undecided"

    def add(self, score: float, luck: float = 0.0) -> None:
        """Record the new bot's mean score against its rivals in the next set of same-dice matches.

        `luck` is what the dice added to that mean. Does nothing once the test is `done`.
        """
        if not math.isfinite(luck):
            raise ValueError(f"a deal's luck must be finite, not {luck}")
        if luck and not self._luck:
            raise ValueError("only a test made with adjusted=True takes luck")
        if not 0 <= score <= 1:
            raise ValueError(f"a deal's score must be from 0 to 1, not {score}")
        if self.done:
            return
        if self._luck:
            score = self._luck.adjust(score, luck)
        bet = min(self._edge * (self.deals + 1) / self._squares, self._largest_bet)
        lead = score - 0.5
        self._gain += math.log1p(bet * lead)
        self._loss += math.log1p(-bet * lead)
        self._gain_below_margin += math.log1p(bet * (self._edge - lead))
        self._loss_below_margin += math.log1p(bet * (self._edge + lead))
        self._squares += lead**2
        self._scores.append(score)
        self._bets.append(bet)

    def estimate(self) -> Estimate:
        """Return the new bot's lead in Elo so far, with its interval.

        This reads every deal, so call it when showing progress and not after each deal.
        """
        scores, bets = np.array(self._scores, dtype=np.float64), np.array(self._bets)
        least, least_conceded = (
            _lowest_mean(side, bets, self._overshoot) for side in (scores, 1 - scores)
        )
        # One drawn deal keeps a clean sweep finite.
        mean = (min(max(float(scores.sum()), 0), self.deals) + 0.5) / (self.deals + 1)
        return Estimate(
            elo=_elo(min(max(mean, least), 1 - least_conceded)),
            low=_elo(least) if least else None,
            high=-_elo(least_conceded) if least_conceded else None,
        )


class _LuckRemover:
    """Reduces the noise in a series of scores by subtracting a share of each deal's luck.

    The share is the one that best fits the earlier deals. It is fixed before a deal is seen, so the
    expected score does not change.
    """

    def __init__(self) -> None:
        self._deals, self._total = 1, 0.5
        self._products = self._squares = LUCK_PRIOR
        self._carried = 0.0

    def adjust(self, score: float, luck: float) -> float:
        share = min(max(self._products / self._squares, 0), 1)
        self._products += luck * (score - self._total / self._deals)
        self._squares += luck**2
        self._deals, self._total = self._deals + 1, self._total + score
        # Carry any excess over to the next deal. Dropping it would add bias when luck is skewed.
        owed = score - share * luck + self._carried
        adjusted = min(max(owed, -OVERSHOOT), 1 + OVERSHOOT)
        self._carried = owed - adjusted
        return adjusted


def _elo(score: float) -> float:
    return ELO_PER_STRENGTH * math.log(score / (1 - score))


def _lowest_mean(scores: Floats, bets: Floats, overshoot: float) -> float:
    """Return the lower confidence bound on the mean score, or 0 if there is none.

    The bound is the highest mean that the bets reject as too low.
    """
    values, counts = np.unique(scores, return_counts=True)
    bold_bets = np.array(BOLD_BETS)[:, None]
    shares = np.log([1 - BOLD_SHARE] + [BOLD_SHARE / len(BOLD_BETS)] * len(BOLD_BETS))
    rejected, allowed = 0.0, 1.0
    for _ in range(30):
        mean = (rejected + allowed) / 2
        limit = LARGEST_LOSS / (mean + overshoot)
        tuned = np.log1p(np.minimum(bets, limit) * (scores - mean)).sum()
        bold = np.log1p(np.minimum(bold_bets, limit) * (values - mean)) @ counts
        if np.logaddexp.reduce(shares + np.append(tuned, bold)) >= math.log(REJECTING_GROWTH):
            rejected = mean
        else:
            allowed = mean
    return rejected
