"""A graph's edges, indexed by node and measured. Throughout, `ends` is uint32 (2, edges)."""

from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..compiling.jit import helper, kernel, u32, u64
from .buckets import sort_into_groups


class Links(NamedTuple):
    """Node v's neighbours, and its edges to them, are start[v]:start[v + 1] of the other two arrays."""

    start: Array
    neighbour: Array
    edge: Array


def incidence(ends: Array, count: int) -> Links:
    """Index the edges by the nodes that they touch, in O(nodes + edges)."""
    start = np.zeros(count + 2, np.uint32)
    neighbour = np.empty(ends.size, np.uint32)
    edge = np.empty(ends.size, np.uint32)
    _incidence(ends, start, neighbour, edge)
    return Links(start[:-1], neighbour, edge)


@kernel
def _incidence(ends: Array, start: Array, neighbour: Array, edge: Array) -> None:
    edges = ends.shape[1]
    sort_into_groups(ends.reshape(-1), start, edge)
    for link in range(len(edge)):
        from_high = edge[link] >= edges
        edge[link] -= u32(edges * from_high)
        neighbour[link] = ends[u64(not from_high), edge[link]]


@helper
def add_gaps(values: Array, ends: Array, squared: bool, gaps: Array) -> None:
    """Add to each edge the absolute or squared differences between its ends, over the rows of `values`."""
    low, high = ends[0], ends[1]
    for row in range(len(values)):
        own = values[row]
        for edge in range(len(gaps)):
            gap = abs(own[low[edge]] - own[high[edge]])
            gaps[edge] += gap * gap if squared else gap


def edge_distances(values: Array, ends: Array) -> Array:
    """The Euclidean distance between the ends of each edge, over the rows of `values`."""
    distances = np.zeros(ends.shape[1], np.float32)
    _measure_distances(values, ends, distances)
    return distances


@kernel
def _measure_distances(values: Array, ends: Array, distances: Array) -> None:
    add_gaps(values, ends, True, distances)
    for edge in range(len(distances)):
        distances[edge] = np.sqrt(distances[edge])


@kernel
def add_degrees(ends: Array, weights: Array, sums: Array) -> None:
    """Add to each node the weights of its edges."""
    for side in range(2):
        nodes = ends[side]
        for edge in range(len(weights)):
            sums[nodes[edge]] += weights[edge]
