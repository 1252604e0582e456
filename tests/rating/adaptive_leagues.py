"""Whole adaptive leagues of simulated bots, and the even ones that they are measured against."""

from dataclasses import dataclass

import numpy as np

from arena.rating import Results, field_weights, next_step, rate
from arena.rating._centre import centre
from tests.rating.leagues import results_of
from tests.rating.simulation import holds


def joined(results, more):
    """Both lots of deals, each a cluster of its own, and weighted as an adaptive league's."""
    tables = np.concatenate([results.tables, more.tables])
    luck = more.luck if results.luck is None else np.concatenate([results.luck, more.luck])
    places = np.concatenate([results.places, more.places])
    clusters = np.arange(len(tables), dtype=np.int32)
    return Results(more.bots, tables, places, clusters, more.score, luck, field_weights(tables))


def no_results(bots, seats):
    return results_of(bots, np.zeros((0, seats)), np.zeros((0, seats, seats)))


def play_adaptive(field, rng, **settings):
    """The results of a whole league, and its steps. The last of them is the stop."""
    results, steps, seed = no_results(len(field.elos), field.seats), [], int(rng.integers(2**32))
    while True:
        steps.append(next_step(results, seed=seed, **settings))
        if steps[-1].stop:
            return results, steps
        results = joined(results, field.play_tables(steps[-1].tables, rng))


def play_even(field, rng, **settings):
    """Everyone plays on alike, a quarter more at a time, until the same rule sees no open prize."""
    bots, deals = len(field.elos), 160 // field.seats**2
    results = no_results(bots, field.seats)
    while not (results.deals and next_step(results, **settings).stop):
        more = deals - results.deals // bots
        # Each base line-up is shifted through all the bots, as in a sampled round robin.
        bases = rng.random((more, bots)).argsort(axis=1)[:, None, : field.seats]
        tables = ((bases + np.arange(bots)[:, None]) % bots).reshape(-1, field.seats)
        results, deals = joined(results, field.play_tables(tables, rng)), deals * 5 // 4
    return results


@dataclass(frozen=True)
class Outcome:
    """One league against the truth. `held` says of each bot, best first, if its interval held."""

    matches: int
    wrong_prize: bool
    held: list[bool]


def judge(field, results, prizes, margin):
    """A prize is wrong if a bot ranked below its holder is truly `margin` stronger."""
    ratings, truth = rate(results, winners_curse=True), field.true_elos()
    order = list(ratings.parts[0])
    core = centre(ratings.evidence.fitted, np.arange(len(truth)), None)
    centred = 1500 + truth - truth[core].mean()
    return Outcome(
        results.deals * results.rotations,
        any(truth[order[place:]].max() > truth[order[place]] + margin for place in range(prizes)),
        [holds(ratings.bots[bot].low, centred[bot], ratings.bots[bot].high) for bot in order],
    )
