"""How often the intervals and tests are wrong, in leagues whose truth is known."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit, ndtri
from scipy.stats import binom

from arena.rating import SequentialTest, cycles, overall, rate
from arena.rating._centre import centre
from tests.rating.fields import NOISE, Field
from tests.rating.leagues import ELO, Floats, League, results_of, round_robin


def holds(low: float | None, truth: float, high: float | None) -> bool:
    return (low is None or low <= truth + 1e-9) and (high is None or truth - 1e-9 <= high)


@dataclass(frozen=True)
class Coverage:
    """The share of intervals that held the truth.

    `worst_bot` is the least `elo` of any one bot, and `rank` is the least of any bot too.
    """

    elo: float
    worst_bot: float
    difference: float
    rank: float


def coverage(league: League, runs: int, seed: int = 0) -> Coverage:
    rng = np.random.default_rng(seed)
    truth = league.true_elos(rng)
    true_ranks = 1 + (truth > truth[:, None]).sum(axis=1)
    elos, differences, ranks = [], [], []
    for _ in range(runs):
        ratings = rate(league.play(rng), league.anchor)
        # A sparse draw of line-ups may fall apart, and the parts then have no common truth.
        while len(ratings.parts) > 1:
            ratings = rate(league.play(rng), league.anchor)
        core = centre(ratings.evidence.fitted, np.arange(len(truth)), league.anchor)
        centred = 1500 + truth - truth[core].mean()
        lines = list(enumerate(ratings.bots))
        elos.append(
            [holds(r.low, centred[bot], r.high) for bot, r in lines if bot != league.anchor]
        )
        ranks.append([holds(r.rank_low, true_ranks[bot], r.rank_high) for bot, r in lines])
        shuffled = rng.permutation(len(truth)).tolist()
        for bot, other in zip(shuffled[0:8:2], shuffled[1::2], strict=False):
            gap = ratings.difference(bot, other)
            assert gap is not None
            differences.append(holds(gap.low, truth[bot] - truth[other], gap.high))
    by_bot = np.mean(elos, axis=0)
    return Coverage(
        by_bot.mean(), by_bot.min(), float(np.mean(differences)), np.mean(ranks, 0).min()
    )


def least_exact_coverage(deals: int, clones: bool) -> float:
    """The worst coverage of two bots' gap over 2,000 true gaps, summed over every outcome.

    The first bot wins some deals 2-0. It splits the rest if they are `clones`, or else loses them.
    """
    won, rest = [(1, 2), (1, 2)], [(1, 2) if clones else (2, 1), (2, 1)]
    chances = np.linspace(0.0005, 0.9995, 2000)
    truths = ELO * logit((1 + chances) / 2 if clones else chances)
    held = np.zeros(len(chances))
    for wins in range(deals + 1):
        results = results_of(2, [(0, 1)] * deals, [won] * wins + [rest] * (deals - wins))
        gap = rate(results).difference(0, 1)
        inside = np.array([holds(gap.low, truth, gap.high) for truth in truths.tolist()])
        held += binom.pmf(wins, deals, chances) * inside
    return held.min()


def overall_coverage(leagues: list[League], runs: int, seed: int = 0) -> Floats:
    """For each bot, the share of overall intervals that held its true score."""
    rng = np.random.default_rng(seed)
    elos = np.array([league.true_elos(rng) for league in leagues])
    bots = elos.shape[1]
    chances = 1 / (1 + 10 ** ((elos[:, None, :] - elos[:, :, None]) / 400))
    truth = ((chances.sum(axis=2) - 0.5) / (bots - 1)).mean(axis=0)
    held = np.zeros(bots)
    for _ in range(runs):
        table = overall([(rate(league.play(rng)), range(bots)) for league in leagues], bots)
        held += [holds(line.low, true, line.high) for line, true in zip(table, truth, strict=True)]
    return held / runs


def false_cycles(league: League, runs: int, seed: int = 0) -> float:
    """The share of runs that report a loop, though strength alone decides every match."""
    rng = np.random.default_rng(seed)
    return sum(bool(cycles(league.play(rng))) for _ in range(runs)) / runs


@dataclass(frozen=True)
class Comparisons:
    """Shares of runs: with each verdict, and whose interval held the truth at the stop."""

    verdicts: dict[str, float]
    held: float
    mean_deals: float


def comparisons(
    elo: float, decisive: float, runs: int, margin: float = 10.0, seed: int = 0
) -> Comparisons:
    """Test a bot `elo` ahead, where a share `decisive` of deals end 2-0 or 0-2."""
    rng = np.random.default_rng(seed)
    lead = 1 / (1 + 10 ** (-elo / 400)) - 0.5
    chances = [decisive / 2 - lead, 1 - decisive, decisive / 2 + lead]

    def deals():
        return ((score, 0.0) for score in rng.choice([0.0, 0.5, 1.0], size=200, p=chances).tolist())

    return _compare(deals, elo, runs, margin, adjusted=False)


def lucky_comparisons(
    elo: float, dice: float | None, runs: int, margin: float = 10.0, seed: int = 0
) -> Comparisons:
    """Test a bot `elo` ahead, with the luck of a `Field` that has these `dice`."""
    rng = np.random.default_rng(seed)
    skill = ELO * NOISE * 2**0.5 * ndtri(expit(elo / ELO))
    field = Field((skill, 0), dice=dice, schedule=round_robin(2, 2, 200))

    def deals():
        results = field.play(rng)
        luck = np.zeros(results.deals) if dice is None else results.luck[:, 0] / 2
        return zip((results.places[:, :, 0] == 1).mean(axis=1).tolist(), luck.tolist(), strict=True)

    return _compare(deals, elo, runs, margin, adjusted=dice is not None)


def _compare(more_deals, elo: float, runs: int, margin: float, adjusted: bool) -> Comparisons:
    verdicts = Counter(dict.fromkeys(("better", "equal", "worse", "undecided"), 0))
    held = deals = 0
    for _ in range(runs):
        test = SequentialTest(margin, adjusted=adjusted)
        while not test.done:
            for score, luck in more_deals():
                test.add(score, luck)
        estimate = test.estimate()
        verdicts[test.verdict] += 1
        held += holds(estimate.low, elo, estimate.high)
        deals += test.deals
    shares = {verdict: count / runs for verdict, count in verdicts.items()}
    return Comparisons(shares, held / runs, deals / runs)
