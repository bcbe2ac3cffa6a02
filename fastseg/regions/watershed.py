"""Watershed superpixels: one catchment basin for each minimum of the colour gradient."""

import numpy as np

from ..arrays import Array
from ..compiling.jit import empty, f32, kernel, u32, u64
from ..compiling.lanes import at_most
from ..compiling.threads import in_bands
from .cells import Cells
from .partitions import Partition


def basins(cells: Cells) -> Partition:
    """The watershed of the colour gradient, with a region for every local minimum."""
    slope = np.empty(cells.colours.shape[1:], np.float32)
    in_bands(gradient, cells.colours, slope, count=slope.shape[0] * slope.shape[1], pixels=slope.size)
    if cells.inside is not None:
        slope[~cells.inside] = np.inf
    regions = np.empty(slope.shape, np.uint32)
    return regions, watershed(slope, regions)


@kernel
def gradient(colours: Array, slope: Array, start: int, stop: int) -> None:
    """Squared Sobel differences in the plane, and central ones across it, summed over channels, for some rows."""
    channels, depth, height, width = colours.shape
    sums, steps = empty(width + 2, np.float32), empty(width + 2, np.float32)
    for row in range(start, stop):
        z, y = divmod(row, height)
        out = slope[z, y]
        for x in range(width):
            out[x] = 0
        for c in range(channels):
            line = colours[c, z, y]
            above, below = colours[c, z, max(y - 1, 0)], colours[c, z, min(y + 1, height - 1)]
            front, back = colours[c, max(z - 1, 0), y], colours[c, min(z + 1, depth - 1), y]
            for x in range(width):
                sums[x + 1] = above[x] + line[x] + line[x] + below[x]
                steps[x + 1] = below[x] - above[x]
            sums[0], sums[-1] = sums[1], sums[-2]
            steps[0], steps[-1] = steps[1], steps[-2]
            for x in range(width):
                across = sums[x + 2] - sums[x]
                down = steps[x] + steps[x + 1] + steps[x + 1] + steps[x + 2]
                deep = f32(4) * (back[x] - front[x])
                out[x] += across * across + down * down + deep * deep


@kernel
def watershed(slope: Array, drains: Array) -> int:
    """Let each pixel drain to its lowest neighbour, and leave its basin in `drains`. Returns the number of basins.

    A pixel at inf stays alone. Between equal heights water runs to the earlier pixel, which carries it over a plateau.
    """
    depth, height, width = slope.shape
    lowest = empty(width, np.float32)
    for z in range(depth):
        for y in range(height):
            line, drain = slope[z, y], drains[z, y]
            first = (z * height + y) * width
            for x in range(width):
                lowest[x] = line[x] if line[x] < np.inf else -1
                drain[x] = first + x
            # Earlier neighbours come first and win ties; later ones must be strictly lower.
            for dz, dy, dx in ((0, 0, -1), (0, -1, 0), (-1, 0, 0), (0, 0, 1), (0, 1, 0), (1, 0, 0)):
                if 0 <= z + dz < depth and 0 <= y + dy < height:
                    step = (dz * height + dy) * width + dx
                    skip = max(-dx, 0)
                    other = slope[z + dz, y + dy, max(dx, 0) :]
                    low, to = lowest[skip:], drain[skip:]
                    for x in range(width - abs(dx)):
                        better = (other[x] < low[x]) | ((other[x] == low[x]) & (step < 0))
                        to[x] ^= u32(to[x] ^ u32(first + skip + step + x)) * u32(better)  # no masked store
                        low[x] = at_most(low[x], other[x])
    flat = drains.reshape(-1)
    moving = True
    while moving:  # each sweep at least halves every path, and settles those that run its way
        moving = False
        for i in range(len(flat)):
            flat[i] = flat[flat[i]]
        for back in range(len(flat)):
            at = u64(len(flat) - 1 - back)
            flat[at] = beyond = flat[flat[at]]
            moving |= beyond != flat[beyond]
    basin = empty(len(flat), np.uint32)
    count = 0
    for i in range(len(flat)):
        basin[i] = count
        count += flat[i] == i
    for i in range(len(flat)):
        flat[i] = basin[flat[i]]
    return count
