"""Choose which bots an adaptive league plays next, favouring those that may still win a prize.

Every deal (a set of matches on the same dice) is played for one bot, which is listed first, against
rivals drawn at random from the whole field. So the chance of any group of bots is known, and
weights can undo the uneven play.
"""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from arena.rating._covariance import covariance, half_widths
from arena.rating._evidence import Evidence
from arena.rating._luck import fit_results
from arena.rating._ratings import ranks
from arena.rating._results import Results
from arena.rating._scale import ELO_PER_STRENGTH, ERROR_RATE, Floats, Ints

# The first step gives each bot about this many matches, or half its budget if that is less.
FIRST_MATCHES = 80
# What one step multiplies a contender's evidence by: enough to be worth a step, and not so much
# that it overshoots on an early, rough gap.
LEAST_GROWTH, MOST_GROWTH = 1.3, 2.0
# A step plays at least this share of the deals so far.
SMALLEST_STEP = 0.05


@dataclass(frozen=True, eq=False)
class Step:
    """The groups of bots that an adaptive league plays next, or its reason for stopping.

    Attributes:
        tables: Shape (deals, seats): the line-up of each new deal, which gets dice of its own. A
            line-up may repeat. Keep its first bot first in `Results.tables`. Empty after a stop.
        contenders: The bots that are still in contention for an unsettled prize.
        stop: Why nothing more is played: the prizes are `settled`, or the `budget` is spent.
    """

    tables: NDArray[np.int32]
    contenders: tuple[int, ...]
    stop: Literal["settled", "budget"] | None


def field_weights(tables: NDArray[np.int32]) -> Floats:
    """Return rating weights that correct for an adaptive league playing some bots more than others.

    The result is `Results.weights` for the `tables` chosen by `next_step`. A group of bots could
    have been drawn for any of its members, so its chance is proportional to the number of draws
    made for all of them. Its weight is the inverse of that chance.
    """
    played = np.bincount(tables[:, 0], minlength=tables.max(initial=0) + 1)
    weights: Floats = 1 / played[tables].sum(axis=1)
    weights /= weights.max(initial=0)
    return weights


def next_step(
    results: Results, *, matches_per_bot: int, prizes: int = 1, margin: float = 20.0, seed: int = 0
) -> Step:
    """Choose which bots an adaptive league plays next, from its results so far (possibly none).

    A prize is settled when no bot ranked below its holder can be `margin` Elo stronger.
    `matches_per_bot` is the budget, as an average over the bots. `seed`, which must not be
    negative, draws the rivals.
    """
    if prizes < 1:
        raise ValueError(f"prizes must be at least 1, not {prizes}")
    if not 0 < margin < math.inf:
        raise ValueError(f"the margin must be a positive number of Elo, not {margin}")
    bots, seats = results.bots, results.seats
    nothing = np.zeros((0, seats), dtype=np.int32)
    if bots < seats:
        return Step(nothing, (), "settled")
    played = np.bincount(results.tables[:, 0], minlength=bots)
    # A deal is one match in each rotation for each bot at the table.
    first = max(1, min(FIRST_MATCHES, matches_per_bot // 2) // seats**2)
    if not played.all():
        return Step(_draw(played, first * (played == 0), seats, seed), tuple(range(bots)), None)

    weighted = replace(results, weights=field_weights(results.tables))
    fitted = fit_results(weighted)
    evidence = Evidence(fitted, *covariance(weighted, fitted))
    growth = _growth_needed(evidence, min(prizes, bots - 1), margin / ELO_PER_STRENGTH)
    contenders = tuple(np.flatnonzero(growth).tolist())
    if not contenders:
        return Step(nothing, (), "settled")
    left = bots * matches_per_bot // seats**2 - results.deals
    if left <= 0:
        return Step(nothing, contenders, "budget")
    return Step(_draw(played, _allot(growth, played, seats, left), seats, seed), contenders, None)


def _growth_needed(evidence: Evidence, prizes: int, margin: float) -> Floats:
    """Return the factor by which each bot's match count must grow to be sure who wins the prizes.

    This assumes that the gaps stay as they are. The factor is 0 for a bot that is not in
    contention.
    """
    strengths, own = evidence.fitted.strengths, np.diag(evidence.covariance)
    order = np.argsort(ranks(strengths), kind="stable")
    # A prize goes wrong if its rightful holder loses to any one rival, and only that side counts.
    error_rate = 2 * ERROR_RATE / (prizes * (len(order) - 1))
    growth = np.zeros(len(order))
    for place, holder in enumerate(order[:prizes]):
        rivals = order[place + 1 :]
        contrasts, clusters = evidence.gaps(np.full_like(rivals, holder), rivals)
        variances = evidence.variances_below(contrasts, clusters, error_rate)
        widths = half_widths(variances, clusters, error_rate)
        widths[~evidence.fitted.scored_on[holder, rivals]] = np.inf
        excess = (widths / (np.maximum(contrasts @ strengths, 0) + margin)) ** 2
        rivals, excess = rivals[excess > 1], excess[excess > 1]
        # Each of the two is allowed half of the variance that would settle their gap.
        holders_part = own[holder] / (own[holder] + own[rivals])
        growth[rivals] = np.maximum(growth[rivals], 2 * excess * (1 - holders_part))
        growth[holder] = (2 * excess * holders_part).max(initial=growth[holder])
    return growth


def _allot(growth: Floats, played: Ints, seats: int, left: int) -> Ints:
    """Share out at most `left` new deals (sets of matches on the same dice) among the bots.

    Bots whose results are furthest from deciding a prize get more.
    """
    # A bot also learns from deals played for its rivals, but the weights favour the least played.
    worth = played + (seats - 1) * played.min()
    wanted = worth * np.where(growth > 1, np.clip(growth, LEAST_GROWTH, MOST_GROWTH) - 1, 0)
    total = math.ceil(max(wanted.sum(), SMALLEST_STEP * played.sum()))
    # Leave no remainder too small to be worth a step.
    total = left if total * (1 + SMALLEST_STEP) + SMALLEST_STEP * played.sum() > left else total
    # An irrational offset keeps the rounding away from exact halves, where machines could differ.
    ends = np.floor(np.cumsum(wanted) / wanted.sum() * total + 1 / math.e)
    deals: Ints = np.diff(ends, prepend=0).astype(np.int64)
    return deals


def _draw(played: Ints, deals: Ints, seats: int, seed: int) -> NDArray[np.int32]:
    """Draw opponents: `deals[i]` rows for each bot i, with i and then distinct random rivals."""
    tables = np.repeat(np.arange(len(deals)), deals)[:, None]
    # Unlike a Generator's methods, these raw bits are the same in every version of numpy.
    bits = np.random.PCG64([seed, int(played.sum())])
    for seat in range(1, seats):
        rivals = (bits.random_raw(len(tables)) % np.uint64(len(deals) - seat)).astype(np.int64)
        for taken in np.sort(tables, axis=1).T:
            rivals += rivals >= taken
        tables = np.column_stack([tables, rivals])
    return tables[np.lexsort(tables.T[::-1])].astype(np.int32)
