"""Shortest paths."""

import numpy as np

from ..arrays import Array
from ..compiling.jit import empty, i64, kernel
from .heap import pop, push
from .links import Links


def nearest_source(links: Links, lengths: Array, sources: Array) -> tuple[Array, Array]:
    """Each node's nearest non-negative entry of `sources` or -1, and its distance, in O(edges × log nodes)."""
    nearest = sources.copy()
    distance = np.empty(len(sources), np.float32)
    dijkstra(links, lengths, nearest, distance)
    return nearest, distance


@kernel
def dijkstra(links: Links, lengths: Array, nearest: Array, distance: Array) -> None:
    """`nearest_source`, in place."""
    bits = distance.view(np.uint32)
    heap = empty(len(nearest) + len(links.edge), np.int64)
    size = i64(0)
    for node in range(len(nearest)):
        distance[node] = 0 if nearest[node] >= 0 else np.inf
        if nearest[node] >= 0:
            size = push(heap, size, bits[node], node)
    while size > 0:
        queued, node, size = pop(heap, size)
        if queued != bits[node]:  # a shorter way was found since
            continue
        for link in range(links.start[node], links.start[node + 1]):
            other = links.neighbour[link]
            through = distance[node] + lengths[links.edge[link]]
            if through < distance[other]:
                distance[other] = through
                nearest[other] = nearest[node]
                size = push(heap, size, bits[other], i64(other))
