"""The region adjacency graph, and what is measured over each region."""

from typing import NamedTuple

import numpy as np

from .buckets import group_by
from .jit import Array, builder, kernel, u32, u64


class Contacts(NamedTuple):
    """Pairs of neighbouring cells in different regions."""

    low: Array
    high: Array
    axis: Array
    contrast: Array


class Links(NamedTuple):
    """Node v's neighbours, and its edges to them, are start[v]:start[v + 1] of the other two arrays."""

    start: Array
    neighbour: Array
    edge: Array


@builder
def _contacts(ids: Array, colours: Array) -> Contacts:
    depth, height, width = ids.shape
    flat, steps = ids.reshape(-1), (height * width, width, 1)
    bound = 1
    for step in steps:
        shifted = flat[step:]
        for i in range(len(shifted)):
            bound += flat[i] != shifted[i]
    low, high = np.empty(bound, np.uint32), np.empty(bound, np.uint32)
    axes, contrast = np.empty(bound, np.uint8), np.empty(bound, np.float32)
    squares, at = np.empty(width, np.float32), np.empty(width + 1, np.uint32)
    count = u64(0)
    for z in range(depth):
        for y in range(height):
            for axis in range(3):
                oz, oy, ox = z + (axis == 0), y + (axis == 1), int(axis == 2)
                if oz == depth or oy == height:
                    continue
                own, other = ids[z, y], ids[oz, oy, ox:]
                for x in range(width):
                    squares[x] = 0
                for c in range(len(colours)):
                    a, b = colours[c, z, y], colours[c, oz, oy, ox:]
                    for x in range(len(b)):
                        squares[x] += (a[x] - b[x]) * (a[x] - b[x])
                found = u64(0)
                for x in range(len(other)):
                    at[found] = x
                    found += u64(own[x] != other[x])
                for x in at[:found]:
                    low[count], high[count] = min(own[x], other[x]), max(own[x], other[x])
                    axes[count], contrast[count] = axis, np.sqrt(squares[x])
                    count += u64(1)
    return Contacts(low[:count], high[:count], axes[:count], contrast[:count])


@kernel
def adjacency(ids: Array, count: int, colours: Array, face_area: Array) -> tuple[Array, Array]:
    """The edges between regions 0..count, in order of their lower end.

    Returns their ends (2, edges), and (3, edges) measures: the area of the shared boundary, the colour step
    across it integrated over that area, and the least such step.
    """
    contacts = _contacts(ids, colours)
    start, order = group_by(contacts.low, count)
    # A first pass numbers the edges. slot[v] is one past the number of the latest edge that ends in v.
    slot, edge_of = np.zeros(count + 1, np.uint32), np.empty(len(order), np.uint32)
    edges = u32(0)
    for region in range(count):
        earlier = edges
        for i in order[start[region] : start[region + 1]]:
            other = contacts.high[i]
            is_new = slot[other] <= earlier
            edges = u32(edges + is_new)
            slot[other] = max(slot[other], u32(edges * is_new))
            edge_of[i] = slot[other] - 1
    ends, measures = np.empty((2, int(edges)), np.uint32), np.zeros((3, int(edges)), np.float32)
    for edge in range(edges):
        measures[2, edge] = np.inf
    for i in range(len(edge_of)):
        edge, area = edge_of[i], face_area[contacts.axis[i]]
        ends[0, edge], ends[1, edge] = contacts.low[i], contacts.high[i]
        measures[0, edge] += area
        measures[1, edge] += area * contacts.contrast[i]
        measures[2, edge] = min(measures[2, edge], contacts.contrast[i])
    return ends, measures


@kernel
def incidence(ends: Array, count: int) -> Links:
    """Index the edges by the nodes that they touch."""
    flat, edges = ends.reshape(-1), ends.shape[1]
    start, edge = group_by(flat, count)
    neighbour = np.empty(len(edge), np.uint32)
    for link in range(len(edge)):
        from_high = edge[link] >= edges
        edge[link] -= edges * from_high
        neighbour[link] = ends[u64(not from_high), edge[link]]
    return Links(start, neighbour, edge)


@kernel
def edge_gaps(values: Array, ends: Array, squared: bool) -> Array:
    """For each edge, the absolute or squared differences between its ends, summed over the rows of `values`."""
    gaps, low, high = np.zeros(ends.shape[1], np.float32), ends[0], ends[1]
    for row in range(len(values)):
        own = values[row]
        for edge in range(len(gaps)):
            gap = abs(own[low[edge]] - own[high[edge]])
            gaps[edge] += gap * gap if squared else gap
    return gaps
