"""Images of several float32 planes, laid out for lanes.

All arithmetic on them is in whole lanes. So a pixel's result does not depend on its place in a tile, to the last bit.
"""

import math
from typing import NamedTuple

from ..arrays import Array, Triple
from ..compiling.jit import helper
from ..compiling.lanes import LANES, prefetch
from .scratch import scratch

BLOCK = 2 * LANES
"""Columns that come from one set of lanes of the next coarser level. Rows are padded to a multiple of it."""


class Planes(NamedTuple):
    rows: Array  # (z, y, plane, padded x)
    width: int

    @property
    def shape(self) -> Triple:
        return self.rows.shape[0], self.rows.shape[1], self.width

    @property
    def row_count(self) -> int:
        return self.rows.shape[0] * self.rows.shape[1]


def padded_width(width: int) -> int:
    """With lanes to spare, and an odd number of blocks, so that the planes do not compete for lines of the cache."""
    return (-(-(width + LANES) // BLOCK) | 1) * BLOCK


def new_planes(*kinds: tuple[Triple, int]) -> list[Planes]:
    """For each shape and number of planes. Whoever fills them must fill the padding too, with any ordinary numbers."""
    sizes = [(depth, height, count, padded_width(width)) for (depth, height, width), count in kinds]
    room = scratch(sum(map(math.prod, sizes)))
    planes = []
    for size, (shape, _) in zip(sizes, kinds, strict=True):
        count = math.prod(size)
        planes.append(Planes(room[:count].reshape(size), shape[2]))
        room = room[count:]
    return planes


@helper
def clamped(index: int, count: int) -> int:
    return min(max(index, 0), count - 1)


@helper
def row_at(rows: Array, z: int, y: int) -> int:
    """Where a row starts in the flattened `rows`. Past the border, the last row repeats."""
    depth, height, planes, stride = rows.shape
    return (clamped(z, depth) * height + clamped(y, height)) * planes * stride


@helper
def fetch_part(flat: Array, row: int, planes: int, x: int, columns: int) -> None:
    """Fetch as much of a coming `row`, in order, as some columns of all its planes hold.

    Work that goes across the planes shows the processor no pattern, and would wait for memory half of its time.
    """
    for at in range(x * planes, (x + columns) * planes, LANES):
        prefetch(flat, row + at)


@helper
def repeat_ends(line: Array, first: int, width: int, reach: int) -> None:
    """Continue the `width` numbers from line[first] on both sides."""
    for step in range(reach):
        line[first - 1 - step] = line[first]
        line[first + width + step] = line[first + width - 1]
