"""Connected parts of large graphs."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from engine.core.arrays import Bools, Ints


def connected(count: int, left: Ints, right: Ints) -> Ints:
    """For each node, the number of its part. The numbers run from 0 with no gap."""
    edges = coo_array((np.ones(len(left), bool), (left, right)), shape=(count, count))
    labels: Ints = connected_components(edges, directed=False)[1]
    return labels


def linked_parts(links: Ints, values: Ints | Bools) -> Ints:
    """The parts of a grid's nodes that are linked and have equal values. `links` is (4, N), with -1 for none."""
    count = len(values)
    joined = [(links[direction] >= 0) & (values[links[direction]] == values) for direction in (0, 1)]
    # Most nodes follow their neighbour along X, so each such run can be one node of a much smaller graph.
    follows = joined[0] & (links[0] == np.arange(1, count + 1))
    runs = np.concatenate([[0], np.cumsum(~follows[:-1])])[:count].astype(np.int32)
    along, across = np.flatnonzero(joined[0] & ~follows), np.flatnonzero(joined[1])
    left = runs[np.concatenate([along, across])]
    right = runs[np.concatenate([links[0, along], links[1, across]])]
    fresh = (np.diff(left, prepend=-1) != 0) | (np.diff(right, prepend=-1) != 0)
    return connected(int(runs[-1]) + 1 if count else 0, left[fresh], right[fresh])[runs]
