"""Give away the pieces of a labelling that nothing supports."""

import numpy as np

from ..arrays import Array
from ..compiling.jit import empty, full, kernel, u64, zeros
from .links import Links
from .union_find import number_pieces, singletons


def absorb_islands(ends: Array, links: Links, affinity: Array, labels: Array, anchored: Array) -> None:
    """Relabel each connected piece that has no `anchored` node after the kept piece it is most attached to."""
    if _any_adrift(links, labels, anchored):
        _absorb(ends, affinity, labels, anchored)


@kernel
def _any_adrift(links: Links, labels: Array, anchored: Array) -> bool:
    """Search from each node that is not anchored itself. That is quick where most are."""
    is_seen = zeros(len(labels), np.bool_)
    queue = empty(len(labels) + 1, np.uint32)
    for first in range(len(labels)):
        if anchored[first] or is_seen[first]:
            continue
        queue[0], is_seen[first] = first, True
        taken, size, is_held = u64(0), u64(1), False
        while taken < size:
            node = queue[taken]
            taken += u64(1)
            for other in links.neighbour[links.start[node] : links.start[node + 1]]:
                is_same = labels[other] == labels[first]
                is_held |= is_same & anchored[other]
                is_new = is_same & ~anchored[other] & ~is_seen[other]
                queue[size] = other
                size += u64(is_new)
                is_seen[other] |= is_new
        if not is_held:
            return True
    return False


@kernel
def _absorb(ends: Array, affinity: Array, labels: Array, anchored: Array) -> None:
    piece = singletons(len(labels))
    count = number_pieces(ends, labels, piece)
    kept = full(count, -1, np.int32)  # each piece's label, once it is certain
    for node in range(len(labels)):
        if anchored[node]:
            kept[piece[node]] = labels[node]
    shores = empty(ends.shape[1] + 1, np.uint32)
    found = u64(0)
    for edge in range(ends.shape[1]):
        shores[found] = edge
        found += u64(piece[ends[0, edge]] != piece[ends[1, edge]])
    offers = full(count, -1, np.int32)
    strongest = zeros(count, np.float32)
    spreading = True
    while spreading:
        for edge in shores[:found]:
            a, b = piece[ends[0, edge]], piece[ends[1, edge]]
            if (kept[a] < 0) != (kept[b] < 0):
                island, host = (a, b) if kept[a] < 0 else (b, a)
                if affinity[edge] > strongest[island]:
                    strongest[island] = affinity[edge]
                    offers[island] = kept[host]
        spreading = False
        for at in range(count):
            spreading |= offers[at] > kept[at]
            kept[at] = max(kept[at], offers[at])
    for node in range(len(labels)):
        if kept[piece[node]] >= 0:
            labels[node] = kept[piece[node]]
