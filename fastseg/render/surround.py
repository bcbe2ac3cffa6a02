"""The ring of pixels around a point, which tells what ground it lies on and whether it is thin."""

from functools import lru_cache

import numpy as np

from ..arrays import Array, Triple
from ..compiling.jit import f32, helper, u32, u64
from ..regions.grid import Grid

RING = 16
"""Pixels on a ring."""

_TURNS = (np.arange(RING) + 0.5) * 2 * np.pi / RING  # none lies on an axis, as many lines do
_CIRCLE = np.column_stack((np.sin(_TURNS), np.cos(_TURNS)))


@lru_cache(maxsize=64)
def ring_offsets(cell: Triple, radius: float) -> Array:
    """Rows of y and x in pixels, for a `radius` in cells."""
    return np.rint(_CIRCLE * (radius * cell[1], radius * cell[2])).astype(np.int64)


@helper
def read_ring(grid: Grid, offsets: Array, z: int, y: int, x: int, ring: Array, regions: Array) -> int:
    """Fill the first rows of `ring` with the levels of those pixels that take part, and list their `regions`."""
    _, height, width, channels = grid.levels.shape
    count = 0
    for at in range(RING):
        row, column = u64(y + offsets[at, 0]), u64(x + offsets[at, 1])
        if row < u64(height) and column < u64(width) and (grid.mask.size == 0 or grid.mask[z, row, column]):
            for c in range(channels):
                ring[count, c] = grid.levels[z, row, column, c]
            regions[count] = grid.regions[
                z // grid.cell[0], u32(row) // u32(grid.cell[1]), u32(column) // u32(grid.cell[2])
            ]
            count += 1
    return count


@helper
def quantile(values: Array, share: float) -> np.float32:
    """Of a few values. Counting ranks has no branches to mispredict, as sorting has."""
    found = f32(np.inf)
    for own in values:
        reached = 0
        for i in range(len(values)):
            reached += values[i] <= own
        found = min(found, own if reached >= share * len(values) else f32(np.inf))
    return found


@helper
def median_colour(ring: Array, scratch: Array, colour: Array) -> None:
    for c in range(len(colour)):
        for at in range(len(ring)):
            scratch[at] = ring[at, c]
        colour[c] = quantile(scratch[: len(ring)], 0.5)


@helper
def squared_gap(a: Array, b: Array) -> np.float32:
    total = f32(0)
    for c in range(len(b)):
        total += (f32(a[c]) - b[c]) * (f32(a[c]) - b[c])
    return total


@helper
def noise_of(ring: Array, ground: Array, scratch: Array) -> np.float32:
    """The variance of each channel about the `ground`, which a line hardly moves, but a second kind of ground does."""
    for at in range(len(ring)):
        scratch[at] = squared_gap(ring[at], ground)
    return quantile(scratch[: len(ring)], 0.75) / f32(1.3 * len(ground))  # about that quantile of χ²
