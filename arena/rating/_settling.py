"""Trace how the bots' ratings converged as more of a league's matches were played."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from arena.rating._centre import centre, check_anchor
from arena.rating._fit import Fit
from arena.rating._graph import groups
from arena.rating._luck import fit_results
from arena.rating._results import Results
from arena.rating._scale import CENTRE_ELO, ELO_PER_STRENGTH, Bools, Floats, Ints


@dataclass(frozen=True)
class Snapshot:
    """Each entrant's Elo after the division's first `matches`; None if it had yet to play."""

    matches: int
    elo: tuple[float | None, ...]


def settling(
    results: Results, order: ArrayLike | None = None, anchor: int | None = None, steps: int = 7
) -> list[Snapshot]:
    """Return up to `steps` snapshots of the ratings, each from twice the matches of the one before.

    The last snapshot uses every deal, and equals the result of `rate`. `order` lists the index of
    every deal once, earliest first. By default the deals are taken in the order given.
    """
    check_anchor(anchor, results.bots)
    everything = np.arange(results.deals)
    deals = everything if order is None else np.asarray(order, dtype=np.int64)
    if not np.array_equal(np.sort(deals), everything):
        raise ValueError(f"order must list each of the {results.deals} deals once")
    sizes = sorted({results.deals >> halvings for halvings in range(steps)} - {0})
    if not sizes:
        return []

    history = []
    for stop in sizes:
        fitted = fit_results(results, deals[:stop])
        history.append((stop * results.rotations, fitted.strengths, groups(fitted.connected)))
    final, central = _centred(fitted, anchor)
    return [
        Snapshot(matches, _aligned(strengths, parts, final, central))
        for matches, strengths, parts in history
    ]


def _centred(fitted: Fit, anchor: int | None) -> tuple[Floats, Bools]:
    """Return the ratings shifted so that the reference bots average 0, and a mask of those bots.

    The reference bots are those whose mean is shown as 1500 Elo. Each group of bots that matches
    link has its own, and is shifted separately.
    """
    strengths = fitted.strengths.copy()
    central = np.zeros(len(strengths), dtype=np.bool_)
    for part in groups(fitted.connected):
        core = centre(fitted, part, anchor)
        strengths[part] -= strengths[core].mean()
        central[core] = True
    return strengths, central


def _aligned(
    strengths: Floats, parts: list[Ints], final: Floats, central: Bools
) -> tuple[float | None, ...]:
    """Convert ratings fitted partway through a league to Elo, on the scale of the final ratings.

    They are shifted so that the reference bots, `central`, have their final mean. Choosing new
    reference bots for each snapshot would make every bot's curve jump.
    """
    elos: list[float | None] = [None] * len(strengths)
    for part in parts:
        reference = part[central[part]] if central[part].any() else part
        shift = (final[reference] - strengths[reference]).mean()
        for bot in part:
            elos[bot] = float(CENTRE_ELO + ELO_PER_STRENGTH * (strengths[bot] + shift))
    return tuple(elos)
