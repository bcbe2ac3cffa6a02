"""Where the boundary runs in a tile, and which regions and labels lie along it."""

from ..arrays import Array
from ..compiling.jit import f32, helper, u64
from ..regions.grid import Grid
from .tiles import REACH, TILE
from .window import Window

MOST_LABELS = 12
"""In one window. With more, its pixels keep their cells' labels."""


@helper
def boundary_box(cells: Array, z: int, top: int, left: int, slices: int) -> tuple[int, int, int, int]:
    """The part of a tile within a cell of any cell that has a neighbour with another label."""
    depth, height, width = cells.shape
    y0, x0, y1, x1 = height, width, 0, 0
    first, last = max(left - REACH, 0), min(left + TILE + REACH, width)
    bottom = min(top + TILE + REACH, height)
    for y in range(max(top - REACH, 0), bottom):
        own, below = cells[z, y, first:last], cells[z, min(y + 1, bottom - 1), first:]
        front, back = cells[max(z - slices, 0), y, first:], cells[min(z + slices, depth - 1), y, first:]
        differing = 0  # a bit for each cell of the row
        for x in range(len(own)):
            label = own[x]
            sideways = label != own[u64(min(x + 1, len(own) - 1))]
            differing |= (sideways | (label != below[x])) << x
        for x in range(len(own) * slices):
            differing |= ((own[x] != front[x]) | (own[x] != back[x])) << x
        if differing:
            lowest, highest = 0, len(own) - 1
            while not differing >> lowest & 1:
                lowest += 1
            while not differing >> highest & 1:
                highest -= 1
            y0, y1 = min(y0, y - 1), y + 3
            x0, x1 = min(x0, first + lowest - 1), max(x1, first + highest + 3)
    return max(y0, top), max(x0, left), min(y1, top + TILE, height), min(x1, left + TILE, width)


@helper
def survey(
    window: Window, grid: Grid, cells: Array, seen: Array, nearby: Array, labels: Array, shares: Array
) -> tuple[int, int]:
    """List a window's regions in `nearby` and its `labels`, in order of appearance, and return how many there are.

    `shares` gets each label's share of each cell. `seen` has a flag for each region, and is left all False.
    """
    z = window.z // grid.cell[0]
    slices = int(grid.cell[0] > 1)
    regions = count = at = 0
    latest = -1
    for cz in range(max(z - slices, 0), min(z + slices + 1, len(cells))):
        weight = f32(1.5 - abs((window.z + 0.5) / grid.cell[0] - 0.5 - cz))
        for y in range(window.rows):
            own = cells[cz, window.top + y, window.left :]
            ids = grid.regions[cz, window.top + y, window.left :]
            for x in range(window.columns):
                region = ids[x]
                if region == len(seen):  # outside the mask
                    continue
                nearby[u64(regions)] = region
                regions += not seen[region]
                seen[region] = True
                if own[x] != latest:
                    latest = labels[count] = own[x]
                    at = 0
                    while labels[at] != latest:
                        at += 1
                    if at == count and count <= MOST_LABELS:
                        count += 1
                        for cy in range(window.rows):
                            for cx in range(window.columns):
                                shares[at, cy, cx] = 0
                shares[u64(at), y, x] += weight
    for i in range(regions):
        seen[nearby[i]] = False
    return regions, count
