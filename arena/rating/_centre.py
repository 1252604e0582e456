"""Choose the centre of a ranking: the bots whose mean rating is set to 1500.

A poorly measured bot is left out, since its uncertainty would widen everyone's interval.
"""

import numpy as np

from arena.rating._fit import Fit, difference_variances
from arena.rating._graph import groups
from arena.rating._scale import LEVEL, Ints

# Two bots are near if their gap is known to within three times the typical closest one.
NEAR_VARIANCE_RATIO = 9


def main_group(fitted: Fit, part: Ints) -> Ints:
    """Return the largest group of the bots in `part` whose rating gaps the results can all bound.

    Within such a group, chains of wins or ties lead both ways between any two bots. If there is no
    group of two or more, return all of `part`.
    """
    scored_on = fitted.scored_on[np.ix_(part, part)]
    candidates = [part[group] for group in groups(scored_on & scored_on.T)] or [part]
    return max(candidates, key=lambda group: (len(group), fitted.strengths[group].mean()))


def centre(fitted: Fit, part: Ints, anchor: int | None) -> Ints:
    """Return the bots whose mean is rated 1500 in `part`, a group of bots linked by matches.

    That is the anchor if it is in the part, and otherwise the largest well-measured group.
    """
    if anchor is not None and anchor in part:
        return np.array([anchor])
    group = main_group(fitted, part)
    distances = difference_variances(fitted.inverse_information[np.ix_(group, group)])
    closest = (distances + np.diag(np.full(len(group), np.inf))).min(axis=1)
    near = distances <= NEAR_VARIANCE_RATIO * np.median(closest) + LEVEL
    sizes = near.sum(axis=1)
    hub = np.where(sizes == sizes.max(), fitted.strengths[group], -np.inf).argmax()
    core: Ints = group[near[hub]]
    return core


def check_anchor(anchor: int | None, bots: int) -> None:
    """Raise ValueError unless `anchor` is None or the number of an entrant."""
    if anchor is not None and not 0 <= anchor < bots:
        raise ValueError(f"the anchor must be an entrant from 0 to {bots - 1}, not {anchor}")
