"""Watershed superpixels: one catchment basin for each minimum of the colour gradient."""

import numpy as np

from .grid import neighbours
from .jit import Array, kernel
from .union_find import number_sets, singletons, union


@kernel
def gradient(colours: Array, slope: Array, start: int, stop: int) -> None:
    """Squared central differences, summed over axes and channels, for some rows of `slope`."""
    channels, depth, height, width = colours.shape
    for row in range(start, stop):
        z, y = divmod(row, height)
        out = slope[z, y]
        for x in range(width):
            out[x] = 0
        for c in range(channels):
            line, front, back = (
                colours[c, z, y],
                colours[c, max(z - 1, 0), y],
                colours[c, min(z + 1, depth - 1), y],
            )
            above, below, right = (
                colours[c, z, max(y - 1, 0)],
                colours[c, z, min(y + 1, height - 1)],
                line[2:],
            )
            for x in range(width):
                out[x] += (front[x] - back[x]) ** 2 + (above[x] - below[x]) ** 2
            for x in range(width - 2):
                out[x + 1] += (right[x] - line[x]) ** 2
            out[0] += (line[min(1, width - 1)] - line[0]) ** 2
            out[-1] += (line[max(width - 2, 0)] - line[-1]) ** 2


@kernel
def watershed(colours: Array, slope: Array) -> tuple[Array, int]:
    """Let each pixel drain to a lower neighbour. Pixels that have none join their equals; inf joins nothing finite.

    Of several lower neighbours a pixel takes the nearest in colour, which puts a ridge on its own side of an edge.
    """
    depth, height, width = slope.shape
    flat, samples, parent = slope.reshape(-1), colours.reshape(len(colours), -1), singletons(slope.size)
    for z in range(depth):
        for y in range(height):
            for x in range(width):
                i = (z * height + y) * width + x
                own, drain, least = flat[np.uint64(i)], i, np.float32(np.inf)
                if own == np.inf:
                    continue
                for exists, j in neighbours(i, z, y, x, depth, height, width):
                    if exists:
                        gap = np.float32(0)
                        for c in range(len(samples)):
                            gap += abs(samples[c, np.uint64(i)] - samples[c, np.uint64(j)])
                        other = flat[np.uint64(j)]
                        # Ties in height drain towards the earlier pixel, which carries water over a plateau.
                        better = ((other < own) | ((other == own) & (j < i))) & (gap < least)
                        drain, least = (j, gap) if better else (drain, least)
                        if (other == own) & (gap == 0):
                            union(parent, np.uint32(i), np.uint32(j))
                union(parent, np.uint32(i), np.uint32(drain))
    return parent.reshape(slope.shape), number_sets(parent)
