"""Paint labels back to pixels, tile by tile."""

from typing import NamedTuple

import numpy as np

from .band import HALO, SIDE, TILE, Sites, decide_pixels, new_window
from .grid import Grid, in_box
from .jit import Array, helper, kernel


class Palette(NamedTuple):
    """What to write for each label."""

    values: Array  # int64
    boxes: Array  # (labels, 6), the whole image for a label with no box
    spare: Array  # for each region, the label of pixels that a box shuts out


@kernel
def tiles_near(regions: Array, changed: Array, slices: int) -> Array:
    """Flag (z, tile row, tile column) wherever the window, `slices` deep each way, holds a changed region."""
    depth, height, width = regions.shape
    dirty = np.zeros((depth, -(-height // TILE), -(-width // TILE)), np.bool_)
    for z in range(depth):
        for y in range(height):
            line = regions[z, y]
            for x in range(width):
                if changed[line[x]]:
                    for tz in range(max(z - slices, 0), min(z + slices + 1, depth)):
                        for ty in (max(y - HALO, 0) // TILE, min(y + HALO, height - 1) // TILE):
                            dirty[tz, ty, max(x - HALO, 0) // TILE] = True
                            dirty[tz, ty, min(x + HALO, width - 1) // TILE] = True
    return dirty


@helper
def _column_labels(cells: Array, z: int, top: int, slices: int, low: Array, high: Array) -> None:
    """The least and greatest label in each column of the windows in one row of tiles."""
    for x in range(len(low)):
        low[x] = high[x] = cells[z, top, x]
    for cz in range(max(z - slices, 0), min(z + slices + 1, len(cells))):
        for y in range(max(top - HALO, 0), min(top + TILE + HALO, cells.shape[1])):
            line = cells[cz, y]
            for x in range(len(low)):
                low[x], high[x] = min(low[x], line[x]), max(high[x], line[x])


@helper
def _survey(
    grid: Grid, cells: Array, corner: tuple[int, int, int], slices: int, seen: Array, lists: Array
) -> tuple[Array, Array, Array]:
    """The regions and labels in a window, in order of appearance, and each label's share of each cell."""
    depth, height, width = cells.shape
    z, top, left = corner[0] // grid.cell[0], corner[1], corner[2]
    regions, labels = 0, 0
    shares = np.zeros((2, SIDE, SIDE), np.float32)
    seen[-1] = True  # outside the mask
    for cz in range(max(z - slices, 0), min(z + slices + 1, depth)):
        weight = np.float32(1.5 - abs((corner[0] + 0.5) / grid.cell[0] - 0.5 - cz))
        for y in range(max(top, 0), min(top + SIDE, height)):
            at = 0
            for x in range(np.uint64(max(left, 0)), np.uint64(min(left + SIDE, width))):
                region, label = grid.regions[cz, y, x], cells[cz, y, x]
                if region == len(seen) - 1:
                    continue
                lists[0, regions] = region
                regions += not seen[region]
                seen[region] = True
                if labels == 0 or lists[1, at] != label:
                    lists[1, labels], at = label, 0
                    while lists[1, at] != label:
                        at += 1
                    labels = max(labels, at + 1)
                    if at == len(shares):
                        shares = np.concatenate((shares, np.zeros(shares.shape, np.float32)))
                shares[at, y - top, np.int64(x) - left] += weight
    for region in lists[0, :regions]:
        seen[region] = False
    return lists[0, :regions], lists[1, :labels], shares


@kernel
def paint(
    grid: Grid,
    cells: Array,
    sites: Sites,
    palette: Palette,
    dirty: Array,
    marks: Array,
    out: Array,
    start: int,
    stop: int,
) -> None:
    """Paint the dirty tiles in some rows of tiles. Boundaries follow the cells if there are no `sites`."""
    depth, height, width = out.shape
    cell, refine = grid.cell, len(sites.label) > 0
    slices, window = int(cell[0] > 1), new_window(cell, len(grid.colours))
    low, high = np.empty(cells.shape[2], np.int32), np.empty(cells.shape[2], np.int32)
    seen, lists = np.zeros(len(palette.spare) + 1, np.bool_), np.empty((2, 3 * SIDE * SIDE + 1), np.int32)
    winner = np.empty(window.place.shape[1], np.int32)
    plain, line = np.empty(dirty.shape[2], np.bool_), np.empty(width, out.dtype)
    for row in range(start, stop):
        cz, ty = divmod(row, dirty.shape[1])
        flags, first, last = dirty[cz, ty], width, 0
        for tx in range(len(flags)):
            if flags[tx]:
                first, last = min(first, tx * TILE * cell[2]), min((tx + 1) * TILE * cell[2], width)
        if last == 0:
            continue
        z0, z1 = cz * cell[0], min((cz + 1) * cell[0], depth)
        y0, y1 = ty * TILE * cell[1], min((ty + 1) * TILE * cell[1], height)
        _column_labels(cells, cz, ty * TILE, slices, low, high)
        for tx in range(len(flags)):
            x0, x1, label = tx * TILE * cell[2], min((tx + 1) * TILE * cell[2], width), low[tx * TILE]
            box = palette.boxes[label]
            same = flags[tx] and in_box(box, z0, y0, x0) and in_box(box, z1 - 1, y1 - 1, x1 - 1)
            for x in range(max(tx * TILE - HALO, 0), min((tx + 1) * TILE + HALO, len(low))):
                same &= (low[x] == label) & (high[x] == label)
            plain[tx] = same
            for x in range(x0, x1):
                line[np.uint64(x)] = palette.values[label]
        for z in range(z0, z1):
            tx = 0
            while tx < len(flags):
                x0, corner = tx * TILE * cell[2], (z, ty * TILE - HALO, tx * TILE - HALO)
                tx += 1
                if not flags[tx - 1]:
                    continue
                if plain[tx - 1]:
                    while tx < len(flags) and plain[tx]:
                        tx += 1
                    source = line[x0 : min(tx * TILE * cell[2], width)]
                    for y in range(y0, y1):
                        target = out[z, y, x0:]
                        for x in range(len(source)):
                            target[x] = source[x]
                    continue
                if refine:
                    nearby, labels, shares = _survey(grid, cells, corner, slices, seen, lists)
                    if len(labels) == 0:
                        continue
                    decide_pixels(window, grid, sites, nearby, labels, shares, corner, winner)
                for y in range(y0, y1):
                    at = (y - corner[1] * cell[1]) * window.pitch - corner[2] * cell[2]
                    for x in range(x0, min(x0 + TILE * cell[2], width)):
                        label = winner[np.uint64(at + x)] if refine else cells[z, y, x]
                        if not in_box(palette.boxes[label], z, y, x):
                            region = min(grid.regions[cz, y // cell[1], x // cell[2]], len(palette.spare) - 1)
                            label = palette.spare[region]
                        out[z, y, np.uint64(x)] = palette.values[np.uint32(label)]
            for y in range(y0, y1):
                own, target = marks[z, y, first:last], out[z, y, first:last]
                for x in range(len(own)):
                    target[x] = own[x] if own[x] != 0 else target[x]
                if grid.mask.size > 0:
                    inside = grid.mask[z, y, first:last]
                    for x in range(len(own)):
                        target[x] *= inside[x]
