"""Tiles, the squares of cells in which pixels are painted and repainted.

A tile's pixels depend on the labels within REACH cells of it and on nothing farther, which is what lets an editor
redo only the tiles near a change. Flags for tiles have the shape (z in cells, tile row, tile column).
"""

import numpy as np

from ..arrays import Array
from ..compiling.jit import empty, helper, kernel, u32, u64, zeros
from ..regions.grid import Grid

TILE = 12
"""Cells along a tile's side."""

REACH = 2

CLEAN, PLAIN, MIXED = range(3)
"""A tile needs no painting, has one label within reach, or has several."""


def tile_flags(grid: Grid, flag: int) -> Array:
    depth, height, width = grid.regions.shape
    return np.full((depth, -(-height // TILE), -(-width // TILE)), flag, np.uint8)


@helper
def _has_between(line: Array, lowest: np.uint32, highest: np.uint32) -> bool:
    found = False
    for x in range(len(line)):
        found |= (line[x] >= lowest) & (line[x] <= highest)
    return found


@kernel
def tiles_near(regions: Array, changed: Array, slices: int, flags: Array) -> None:
    """Flag the tiles that have a changed region within reach, or within `slices` of it along z."""
    depth, height, width = regions.shape
    is_changed = zeros(len(changed) + 1, np.bool_)  # outside the mask, nothing is
    lowest, highest = u32(len(changed)), u32(0)
    for region in range(len(changed)):
        is_changed[region] = changed[region]
        if changed[region]:
            lowest, highest = min(lowest, u32(region)), u32(region)
    for z in range(depth):
        for y in range(height):
            line = regions[z, y]
            # Regions are numbered in the order of the pixels, so this test, which vectorises, skips most lines.
            if not _has_between(line, lowest, highest):
                continue
            for x in range(width):
                if is_changed[line[x]]:
                    for tz in range(max(z - slices, 0), min(z + slices + 1, depth)):
                        for ty in (max(y - REACH, 0) // TILE, min(y + REACH, height - 1) // TILE):
                            flags[tz, ty, max(x - REACH, 0) // TILE] = PLAIN
                            flags[tz, ty, min(x + REACH, width - 1) // TILE] = PLAIN


def flags_near(grid: Grid, changed: Array) -> Array:
    """Flags for the tiles whose pixels depend on a changed region."""
    flags = tile_flags(grid, CLEAN)
    tiles_near(grid.regions, changed, int(grid.cell[0] > 1), flags)
    return flags


@kernel
def find_mixed(cells: Array, slices: int, flags: Array, totals: Array) -> None:
    """Of the flagged tiles, mark those with several labels within reach as MIXED.

    `totals` gets their number up to the end of each row of tiles.
    """
    total = 0
    depth, height, width = cells.shape
    low, high = empty(width, np.int32), empty(width, np.int32)
    for z in range(depth):
        for ty in range(flags.shape[1]):
            own = cells[z, ty * TILE]
            wanted = False
            for tx in range(flags.shape[2]):
                wanted |= flags[z, ty, tx] != CLEAN
            totals[z * flags.shape[1] + ty] = total
            if not wanted:
                continue
            for x in range(width):
                low[x] = high[x] = own[x]
            for cz in range(max(z - slices, 0), min(z + slices + 1, depth)):
                for y in range(max(ty * TILE - REACH, 0), min((ty + 1) * TILE + REACH, height)):
                    line = cells[cz, y]
                    for x in range(width):
                        low[x], high[x] = min(low[x], line[x]), max(high[x], line[x])
            for tx in range(flags.shape[2]):
                label = own[tx * TILE]
                same = True
                for x in range(u64(max(tx * TILE - REACH, 0)), u64(min((tx + 1) * TILE + REACH, width))):
                    same &= (low[x] == label) & (high[x] == label)
                if flags[z, ty, tx] != CLEAN and not same:
                    flags[z, ty, tx] = MIXED
                    total += 1
            totals[z * flags.shape[1] + ty] = total
