"""How much of each region a label holds in a picture, from a few of the region's pixels."""

import math

import numpy as np

from ..arrays import GOLDEN, Array, read_only
from ..compiling.jit import f32, helper, i64, kernel, u64, zeros
from ..compiling.threads import in_bands
from ..regions.grid import Grid
from ..regions.region_graph import Graph

_WITNESSES = 8  # for each region
_PIXELS_PER_WITNESS = 2  # as `in_bands` counts the work. Most miss the cache


def pick_witnesses(grid: Grid, graph: Graph) -> Array:
    """For each region, the flat indices of some pixels that are spread evenly through it."""
    count = min(_WITNESSES, max(math.ceil(graph.mean_size), 1))
    witnesses = np.empty((len(graph.size), count), np.uint32)
    _pick(grid, graph.size, witnesses)
    return witnesses


def held_shares(picture: Array, witnesses: Array, value: int, alias: int) -> Array:
    """The share of each region that shows a `value`, or its `alias`."""
    shares = np.empty(len(witnesses), np.float32)
    work = read_only(picture.reshape(-1)), witnesses, value, alias, shares
    in_bands(_count, *work, count=len(shares), pixels=_PIXELS_PER_WITNESS * witnesses.size)
    return shares


@helper
def _pixel_of(grid: Grid, cz: int, cy: int, cx: int) -> int:
    """A cell's middle pixel or, if that is outside the mask, another that is inside."""
    depth, height, width, _ = grid.levels.shape
    deep, tall, wide = grid.cell
    for turn in range(deep * tall * wide):
        z = min(cz * deep + (deep // 2 + turn // (tall * wide)) % deep, depth - 1)
        y = min(cy * tall + (tall // 2 + turn // wide) % tall, height - 1)
        x = min(cx * wide + (wide // 2 + turn) % wide, width - 1)
        if grid.mask.size == 0 or grid.mask[z, y, x]:
            break
    return (z * height + y) * width + x


@helper
def _place(pick: int) -> float:
    """Between this number and the next. At even steps, all of a square region's picks could lie in one column."""
    return pick + (pick * GOLDEN + 0.5) % 1


@kernel
def _pick(grid: Grid, size: Array, witnesses: Array) -> None:
    regions, count = witnesses.shape
    seen, picked = zeros(regions, np.int64), zeros(regions, np.int64)
    for cz in range(grid.regions.shape[0]):
        for cy in range(grid.regions.shape[1]):
            for cx, region in enumerate(grid.regions[cz, cy]):
                if region == regions:
                    continue
                seen[region] += 1
                while picked[region] < count and _place(picked[region]) * size[region] <= seen[region] * count:
                    witnesses[region, picked[region]] = _pixel_of(grid, cz, cy, cx)
                    picked[region] += 1


@kernel
def _count(picture: Array, witnesses: Array, value: int, alias: int, shares: Array, start: int, stop: int) -> None:
    count = witnesses.shape[1]
    for region in range(u64(start), u64(stop)):
        held = 0
        for at in range(count):
            own = i64(picture[u64(witnesses[region, at])])
            held += (own == value) | (own == alias)
        shares[region] = f32(held) / f32(count)
