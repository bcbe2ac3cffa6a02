"""Images of several float32 planes, laid out for lanes.

All arithmetic on them is in whole lanes. So a pixel's result does not depend on its place in a tile, to the last bit.
"""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Array, Triple
from ..compiling.jit import helper, u64
from ..compiling.lanes import LANES, every, larger, load_at, store_at
from .scratch import scratch

BLOCK = 2 * LANES
"""Columns that `add_product` takes at once. Rows are padded to a multiple of it."""

NO_FLOOR = -math.inf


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


def in_pairs(matrix: Array) -> Array:
    """As `add_product` takes its left side: with a row of zeros below an odd number of rows."""
    paired = np.zeros((len(matrix) + len(matrix) % 2, matrix.shape[1]), np.float32)
    paired[: len(matrix)] = matrix
    return paired


@helper
def clamped(index: int, count: int) -> int:
    return min(max(index, 0), count - 1)


@helper
def row_at(rows: Array, z: int, y: int) -> int:
    """Where a row starts in the flattened `rows`. Past the border, the last row repeats."""
    depth, height, planes, stride = rows.shape
    return (clamped(z, depth) * height + clamped(y, height)) * planes * stride


@helper
def repeat_ends(line: Array, first: int, width: int, reach: int) -> None:
    """Continue the `width` numbers from line[first] on both sides."""
    for step in range(reach):
        line[first - 1 - step] = line[first]
        line[first + width + step] = line[first + width - 1]


@helper
def add_product(
    left: Array, right: Array, right_start: int, right_step: int, out: Array, out_step: int, columns: int, floor: float
) -> None:
    """out = max(out + left @ right, floor). Those two are flat, with rows a step apart. `left` has rows in pairs."""
    least = every(floor)
    for column in range(0, columns, BLOCK):
        for row in range(0, len(left), 2):
            upper = row * out_step + column
            lower = upper + out_step
            upper_left, upper_right = load_at(out, upper), load_at(out, upper + LANES)
            lower_left, lower_right = load_at(out, lower), load_at(out, lower + LANES)
            for inner in range(left.shape[1]):
                at = right_start + inner * right_step + column
                first, second = load_at(right, at), load_at(right, at + LANES)
                above, below = every(left[u64(row), u64(inner)]), every(left[u64(row + 1), u64(inner)])
                upper_left = upper_left + above * first
                upper_right = upper_right + above * second
                lower_left = lower_left + below * first
                lower_right = lower_right + below * second
            store_at(out, upper, larger(upper_left, least))
            store_at(out, upper + LANES, larger(upper_right, least))
            store_at(out, lower, larger(lower_left, least))
            store_at(out, lower + LANES, larger(lower_right, least))
