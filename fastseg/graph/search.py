"""Breadth-first search."""

import numpy as np

from ..arrays import Array
from ..compiling.jit import builder, empty, u64
from .links import Links


@builder
def count_hops(links: Links, starts: Array, is_open: Array, most: int, hops: Array) -> int:
    """Number the distinct `starts` 1, the open nodes beside those 2, and so on, in `hops` that come in as 0.

    It ends with the first round that brings the count to `most`. Returns that round's number, or 0 if it ran out.
    """
    queue = empty(len(hops) + 1, np.uint32)
    for at in range(len(starts)):
        queue[at], hops[starts[at]] = starts[at], 1
    first, size, turn = u64(0), u64(len(starts)), 1
    while first < size < most:
        last = size
        turn += 1
        for node in queue[first:last]:
            for other in links.neighbour[links.start[node] : links.start[node + 1]]:
                is_new = is_open[other] & (hops[other] == 0)
                queue[size] = other
                size += u64(is_new)
                hops[other] += turn * is_new
        first = last
    return turn if first < size < len(hops) else 0
