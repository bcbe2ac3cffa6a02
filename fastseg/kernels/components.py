"""Connected regions from a map of values."""

import numpy as np

from .grid import neighbours
from .jit import Array, helper, kernel
from .union_find import number_sets, singletons, union


@helper
def _relabel(ids: Array, parent: Array) -> int:
    count = number_sets(parent)
    flat = ids.reshape(-1)
    for i in range(len(flat)):
        flat[i] = parent[flat[i]]
    return count


@kernel
def components(values: Array) -> tuple[Array, int]:
    """Number the face-connected pieces of equal value in raster order. Returns the map and their count."""
    depth, height, width = values.shape
    ids = np.empty(values.shape, np.uint32)
    runs = np.uint32(0)
    for z in range(depth):
        for y in range(height):
            line, own = values[z, y], ids[z, y]
            own[0] = runs
            for x in range(1, width):
                runs = np.uint32(runs + (line[x] != line[x - 1]))
                own[x] = runs
            runs = np.uint32(runs + 1)
    parent = singletons(int(runs))
    starts = np.empty(width + 1, np.uint32)
    for z in range(depth):
        for y in range(height):
            line, own = values[z, y], ids[z, y]
            for oz, oy in ((z, y - 1), (z - 1, y)):
                if oz < 0 or oy < 0:
                    continue
                # Listing where two runs begin to overlap needs no branch, and those would mispredict.
                other, theirs = values[oz, oy], ids[oz, oy]
                count, joined = np.uint64(0), False
                for x in range(width):
                    same = line[x] == other[x]
                    starts[count] = x
                    count += np.uint64(same & ((not joined) | (own[x] != own[np.uint64(max(x - 1, 0))])))
                    joined = same
                for i in range(count):
                    union(parent, own[starts[i]], theirs[starts[i]])
    return ids, _relabel(ids, parent)


@kernel
def absorb_fragments(ids: Array, count: int, colours: Array, inside: Array, smallest: int) -> int:
    """Merge each piece of under `smallest` cells into the neighbour that it meets with the least contrast.

    `inside` is the mask, or empty; no merge crosses it. Renumbers `ids` in place and returns the new count.
    """
    depth, height, width = ids.shape
    flat, samples = ids.reshape(-1), colours.reshape(len(colours), -1)
    sizes = np.zeros(count, np.uint32)
    for i in range(len(flat)):
        sizes[flat[i]] += np.uint32(1)
    least, host = np.full(count, np.inf, np.float32), singletons(count)
    small = np.empty(width + 1, np.uint32)
    for z in range(depth):
        for y in range(height):
            line, found = ids[z, y], np.uint64(0)
            for x in range(width):
                small[found] = x
                found += np.uint64(sizes[line[x]] < smallest)
            for at in range(found):
                x = np.int64(small[at])
                i = (z * height + y) * width + x
                for exists, j in neighbours(i, z, y, x, depth, height, width):
                    if not exists or (len(inside) > 0 and inside[i] != inside[j]):
                        continue
                    own, other = flat[i], flat[j]
                    # Another fragment is the last resort, since the pair may still be too small.
                    cost = np.float32(1e6 * (sizes[other] < smallest))
                    for c in range(len(samples)):
                        cost += abs(samples[c, i] - samples[c, j])
                    better = (other != own) & (cost < least[own])
                    host[own] = other if better else host[own]
                    least[own] = cost if better else least[own]
    parent = singletons(count)
    for piece in range(count):
        union(parent, np.uint32(piece), host[piece])
    return _relabel(ids, parent)
