"""Int(C) of Felzenszwalb and Huttenlocher (2004): the heaviest edge in a region's own spanning tree.

Every cell needs one of its edges, so Int(C) is at least the heaviest of the cells' lightest. Edges up to that bound
are contracted without sorting, which leaves few for Kruskal. Weights are squared steps in colour.
"""

import numpy as np

from ...arrays import Array
from ...compiling.jit import empty, f32, helper, i64, kernel, u64
from ...compiling.lanes import at_most
from ...graph.kruskal import kruskal

_APART = 1e30  # the weight between cells of two regions, or past the end of a row


def internal_differences(regions: Array, count: int, colours: Array) -> Array:
    """Int(C) for each of regions 0..count, in the units of `colours` (channel, z, y, x). It is 0 in a single cell."""
    depth, height, width = regions.shape
    steps = np.array([1, width, height * width][: 2 + (depth > 1)])
    weights = np.empty((len(steps), regions.size), np.float32)
    heaviest = np.zeros(count + 1, np.float32)  # cells outside the mask are a region too
    _weigh_edges(regions, colours, weights)
    _bound_by_lightest(regions.reshape(-1), steps, weights, heaviest)

    room = weights.size + 1  # of which little is touched
    ends, left, region = np.empty((2, room), np.uint32), np.empty(room, np.float32), np.empty(room, np.uint32)
    parts, edges = _contract(regions.reshape(-1), steps, weights, heaviest, ends, left, region)
    _raise_to_heaviest(kruskal(ends, left[:edges], parts), region, left, heaviest)
    return np.sqrt(heaviest[:count])


@kernel
def _raise_to_heaviest(edges: Array, region: Array, weights: Array, heaviest: Array) -> None:
    for edge in edges:
        heaviest[region[edge]] = max(heaviest[region[edge]], weights[edge])


@kernel
def _weigh_edges(regions: Array, colours: Array, weights: Array) -> None:
    """From each cell to the one before it along x, y and perhaps z."""
    depth, height, width = regions.shape
    for axis in range(len(weights)):
        dz, dy, dx = int(axis == 2), int(axis == 1), int(axis == 0)
        for z in range(depth):
            for y in range(height):
                row = weights[axis, (z * height + y) * width :]
                skipped = width if z < dz or y < dy else dx
                for x in range(skipped):
                    row[x] = _APART
                out, own, other = row[skipped:width], regions[z, y, dx:], regions[max(z - dz, 0), max(y - dy, 0)]
                for x in range(len(out)):
                    out[x] = f32(0) if own[x] == other[x] else f32(_APART)
                for c in range(len(colours)):
                    a, b = colours[c, z, y, dx:], colours[c, max(z - dz, 0), max(y - dy, 0)]
                    for x in range(len(out)):
                        out[x] += (a[x] - b[x]) * (a[x] - b[x])


@helper
def _lower(lightest: Array, weights: Array) -> None:
    for i in range(len(weights)):
        lightest[i] = at_most(lightest[i], weights[i])


@kernel
def _bound_by_lightest(regions: Array, steps: Array, weights: Array, bound: Array) -> None:
    lightest = empty(len(regions), np.float32)
    for i in range(len(regions)):
        lightest[i] = _APART
    for axis in range(len(steps)):
        _lower(lightest, weights[axis])
        _lower(lightest, weights[axis, steps[axis] :])
    for i in range(len(regions)):
        bound[regions[i]] = max(bound[regions[i]], lightest[i] * f32(lightest[i] < f32(_APART)))


@helper
def _pick(weight: np.int32, limit: np.int32, joined: int, otherwise: int) -> int:
    """By the bits of two floats, which order as those do. A branch would mispredict."""
    is_over = (i64(limit) - i64(weight)) >> 63
    return i64(joined) + (is_over & (otherwise - i64(joined)))


@kernel
def _contract(
    regions: Array, steps: Array, weights: Array, bound: Array, ends: Array, left: Array, region: Array
) -> tuple[int, int]:
    """Each cell joins the part of an earlier one, over an edge within its region's `bound`, or starts a part.

    Lists the edges that are `left` between parts, and their `region`. Returns the numbers of parts and of those edges.
    """
    part = empty(len(regions), np.uint32)
    part[0] = 0
    bits, limits = weights.view(np.int32), bound.view(np.int32)
    along, down, deep = bits[0], bits[1], bits[-1]  # in a photo, the last two are the same
    own = parts = i64(0)
    for i in range(len(regions)):
        limit = limits[regions[i]]
        own = _pick(along[i], limit, own, parts)
        own = _pick(down[i], limit, part[u64(max(i - steps[1], 0))], own)
        part[i] = own = _pick(deep[i], limit, part[u64(max(i - steps[-1], 0))], own)
        parts += i64(own == parts)
    edges = u64(0)
    at = empty(len(regions) + 1, np.uint32)
    for axis in range(len(steps)):
        here, weight, holder = part[steps[axis] :], weights[axis, steps[axis] :], regions[steps[axis] :]
        found = u64(0)
        for i in range(len(here)):
            at[found] = i
            found += u64((part[i] != here[i]) & (weight[i] < f32(_APART)))
        for i in at[:found]:
            ends[0, edges], ends[1, edges] = part[i], here[i]
            left[edges], region[edges] = weight[i], holder[i]
            edges += u64(1)
    return i64(parts), i64(edges)
