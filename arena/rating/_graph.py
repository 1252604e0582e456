"""Graph algorithms on dense boolean matrices, in which an edge leads from a row to a column."""

import numpy as np

from arena.rating._scale import Bools, Ints


def reachable(edges: Bools) -> Bools:
    """Return whether a path leads from each row's node to each column's. A node reaches itself."""
    reach = edges | np.eye(len(edges), dtype=np.bool_)
    while not reach.all():
        steps = reach.astype(np.float32)
        further = steps @ steps > 0
        if np.array_equal(further, reach):
            break
        reach = further
    return reach


def groups(together: Bools) -> list[Ints]:
    """Return the equivalence classes of `together` that have two or more nodes, largest first."""
    leaders = [node for node, row in enumerate(together) if row.argmax() == node]
    classes = (np.flatnonzero(together[leader]) for leader in leaders)
    return sorted((members for members in classes if len(members) > 1), key=len, reverse=True)


def shortest_cycle(edges: Bools, start: int) -> tuple[int, ...]:
    """Return the nodes of the shortest cycle through `start`. Such a cycle must exist."""
    parents = np.full(len(edges), -1)
    frontier = np.array([start])
    while parents[start] < 0:
        found = np.flatnonzero(edges[frontier].any(axis=0) & (parents < 0))
        parents[found] = frontier[edges[np.ix_(frontier, found)].argmax(axis=0)]
        frontier = found
    backwards = [int(parents[start])]
    while backwards[-1] != start:
        backwards.append(int(parents[backwards[-1]]))
    return tuple(reversed(backwards))
