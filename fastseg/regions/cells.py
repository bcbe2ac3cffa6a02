"""The coarse scale: how large regions and cells are, and the colour of each cell."""

import math
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..arrays import Array, Triple
from ..compiling.threads import in_bands
from .colour import to_colours
from .masks import count_islands
from .pool import pool


class Cells(NamedTuple):
    """Blocks of pixels, small enough that a region is several across."""

    size: Triple  # in pixels
    extent: tuple[float, ...]  # the same, in units of the spacing
    colours: Array  # float32 (channel, z, y, x)
    inside: Array | None  # whether any of a cell is inside the mask


@lru_cache(maxsize=64)
def region_steps(shape: tuple[int, ...], spacing: tuple[float, ...], count: float) -> list[float]:
    """The sides of `count` equal blocks that fill `shape`, each as near a cube in space as one to `shape` allows."""
    volume = math.prod(shape) / count

    def sides(length: float) -> list[float]:
        return [min(max(length / size, 1), extent) for size, extent in zip(spacing, shape, strict=True)]

    # A block's volume is a power of its length between the lengths at which a side meets a bound.
    bends = sorted({size * bound for size, extent in zip(spacing, shape, strict=True) for bound in (1, extent)})
    for short, long in pairwise(bends):
        small, large = math.prod(sides(short)), math.prod(sides(long))
        if small <= volume < large:
            return sides(short * (long / short) ** (math.log(volume / small) / math.log(large / small)))
    return sides(bends[0] if volume < 1 else bends[-1])


def cell_extent(size: Triple, spacing: tuple[float, ...]) -> tuple[float, ...]:
    return tuple(side * step for side, step in zip(size, spacing, strict=True))


def pool_cells(levels: Array, mask: Array | None, size: Triple, spacing: tuple[float, ...], lab: bool) -> Cells:
    """Average the levels over cells. Colours are CIELAB if `lab`, and else the levels scaled to 0-100."""
    inside = None
    if mask is not None:
        size, cover = _cells_within(mask, size)
        inside = cover > 0
    colours = pooled(levels, size)
    if inside is not None:
        np.divide(colours, cover, out=colours, where=inside)
    planes = colours.reshape(len(colours), -1)
    in_bands(to_colours, planes, lab, count=planes.shape[1], pixels=planes.size // 2)
    return Cells(size, cell_extent(size, spacing), colours, inside)


def _cells_within(mask: Array, size: Triple) -> tuple[Triple, Array]:
    """A cell size, halved until no cell bridges a gap in the mask, and the share of each cell that is inside."""
    islands = None if size == (1, 1, 1) else count_islands(mask)
    ones = mask.view(np.uint8)[..., None]
    while True:
        cover = pooled(ones, size)[0]
        if size == (1, 1, 1) or count_islands(cover > 0) == islands:
            return size, cover
        size = size[0] // 2 or 1, size[1] // 2 or 1, size[2] // 2 or 1


def pooled(pixels: Array, size: Triple) -> Array:
    """The means of `pixels` (z, y, x, channel) over blocks of a `size`, as float32 (channel, z, y, x)."""
    depth, height, width = (-(-extent // side) for extent, side in zip(pixels.shape, size, strict=False))
    means = np.empty((pixels.shape[3], depth, height, width), np.float32)
    in_bands(pool, pixels, size, means, count=depth * height, pixels=pixels.size // 5)
    return means
