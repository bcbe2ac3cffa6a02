"""Which regions touch, and what is measured along each boundary."""

from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..compiling.jit import empty, f32, helper, i64, kernel, u32, u64, zeros
from ..graph.buckets import group_by

_AREA, _STEP, _LEAST_STEP = range(3)


class Boundaries(NamedTuple):
    """The edges between regions, in order of their lower end."""

    ends: Array
    area: Array
    mean_step: Array  # in colour, across the boundary
    least_step: Array


def adjacency(ids: Array, count: int, colours: Array, face_area: Array) -> Boundaries:
    """The boundaries between regions 0..count, given the area of a cell's face along each axis.

    A contact is a stretch of boundary along one row of cells.
    """
    room = _count_faces(ids) + 1
    pairs = np.empty((2, room), np.uint32)
    parts = np.empty((room, 3), np.float32)
    listed = slice(1, _list_contacts(ids, colours, face_area, pairs, parts) + 1)
    low, high = pairs[0, listed], pairs[1, listed]
    edge_of = np.empty(len(low), np.uint32)
    edges = _number_edges(low, high, count, edge_of)
    ends = np.empty((2, edges), np.uint32)
    measures = np.zeros((3, edges), np.float32)
    _sum_contacts(low, high, parts[listed], edge_of, ends, measures)
    return Boundaries(ends, measures[_AREA], measures[_STEP], measures[_LEAST_STEP])


@kernel
def _count_faces(ids: Array) -> int:
    """At least the number of faces between cells of different regions."""
    _, height, width = ids.shape
    flat = ids.reshape(-1)
    faces = 0
    for step in (height * width, width, 1):
        shifted = flat[step:]
        for i in range(len(shifted)):
            faces += flat[i] != shifted[i]
    return faces


@helper
def _add_contacts(
    own: Array, other: Array, squares: Array, face: float, at: Array, pairs: Array, parts: Array, count: int
) -> int:
    """List where two rows lie in different regions, merging repeats of a pair. Returns the index of the last entry.

    It has no branches, since those would mispredict.
    """
    found = u64(0)
    for x in range(len(other)):
        at[found] = x
        found += u64(own[x] != other[x])
    last = u64(count)
    low = high = u32(0)
    area = total = least = f32(0)
    for x in at[:found]:
        a, b = min(own[x], other[x]), max(own[x], other[x])
        is_new = (a != low) | (b != high)
        low, high = a, b
        last += u64(is_new)
        step = np.sqrt(squares[x])
        area = f32(not is_new) * area + face
        total = f32(not is_new) * total + face * step
        least = min(least + f32(is_new) * f32(1e30), step)
        pairs[0, last] = low
        pairs[1, last] = high
        parts[last, _AREA] = area
        parts[last, _STEP] = total
        parts[last, _LEAST_STEP] = least
    return i64(last)


@kernel
def _list_contacts(ids: Array, colours: Array, face_area: Array, pairs: Array, parts: Array) -> int:
    """Fill in each contact's lower and higher region and its measures, from entry 1 on. Returns their number."""
    depth, height, width = ids.shape
    squares = empty(width, np.float32)
    at = empty(width + 1, np.uint32)
    last = i64(0)
    for z in range(depth):
        for y in range(height):
            for axis in range(3):
                oz, oy, ox = z + (axis == 0), y + (axis == 1), int(axis == 2)
                if oz == depth or oy == height:
                    continue
                for c in range(len(colours)):
                    a, b = colours[c, z, y], colours[c, oz, oy, ox:]
                    for x in range(len(b)):
                        squares[x] = (a[x] - b[x]) * (a[x] - b[x]) + (squares[x] if c else f32(0))
                last = _add_contacts(ids[z, y], ids[oz, oy, ox:], squares, face_area[axis], at, pairs, parts, last)
    return last


@kernel
def _number_edges(low: Array, high: Array, count: int, edge_of: Array) -> int:
    """Give the contacts of each pair of regions one number. Returns how many pairs there are."""
    start, order = group_by(low, count)
    latest = zeros(count + 1, np.uint32)  # one past the number of the latest edge that ends in each region
    edges = u32(0)
    for region in range(count):
        earlier = edges
        for at in range(start[region], start[region + 1]):
            other = high[order[at]]
            is_new = latest[other] <= earlier
            edges = u32(edges + is_new)
            latest[other] = max(latest[other], u32(edges * is_new))
            edge_of[order[at]] = latest[other] - 1
    return i64(edges)


@kernel
def _sum_contacts(low: Array, high: Array, parts: Array, edge_of: Array, ends: Array, measures: Array) -> None:
    for edge in range(ends.shape[1]):
        measures[_LEAST_STEP, edge] = np.inf
    for i in range(len(edge_of)):
        edge = edge_of[i]
        ends[0, edge] = low[i]
        ends[1, edge] = high[i]
        measures[_AREA, edge] += parts[i, _AREA]
        measures[_STEP, edge] += parts[i, _STEP]
        measures[_LEAST_STEP, edge] = min(measures[_LEAST_STEP, edge], parts[i, _LEAST_STEP])
    for edge in range(ends.shape[1]):
        measures[_STEP, edge] /= measures[_AREA, edge]
