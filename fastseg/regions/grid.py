"""What the kernels know of a prepared image."""

from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..compiling.jit import helper


class Grid(NamedTuple):
    """An image at its two scales: pixels, and the blocks of pixels called cells. A photo is one slice deep."""

    levels: Array  # uint16 (z, y, x, channel)
    mask: Array  # bool (z, y, x), or empty where every pixel takes part
    cell: tuple[int, int, int]  # pixels in a cell along each axis
    lab: bool  # whether colours are CIELAB, or else levels scaled to 0-100
    colours: Array  # float32 (channel, z, y, x), of each cell
    regions: Array  # uint32 (z, y, x): each cell's region; the region count itself stands for outside the mask

    def to_pixels(self, cells: Array) -> Array:
        """A new array that repeats each cell's value over its pixels."""
        for axis in (2, 1, 0):
            cells = cells.take(np.arange(self.levels.shape[axis]) // self.cell[axis], axis)
        return cells


@helper
def neighbours(i: int, z: int, y: int, x: int, depth: int, height: int, width: int) -> tuple[tuple[bool, int], ...]:
    """For each face of cell i at (z, y, x): whether a cell lies beyond it, and that cell's flat index."""
    return (
        (x > 0, i - 1),
        (x < width - 1, i + 1),
        (y > 0, i - width),
        (y < height - 1, i + width),
        (z > 0, i - width * height),
        (z < depth - 1, i + width * height),
    )


@helper
def in_box(boxes: Array, at: int, z: int, y: int, x: int) -> bool:
    """Whether boxes[at], three starts and three stops, holds a pixel."""
    return bool(
        boxes[at, 0] <= z < boxes[at, 3] and boxes[at, 1] <= y < boxes[at, 4] and boxes[at, 2] <= x < boxes[at, 5]
    )


@helper
def find_box(values: Array, boxes: Array, first: int, z: int, y: int, x: int) -> int:
    """Of the boxes from `first` on that have its value, the first that holds a pixel, or -1."""
    at = first
    while at < len(values) and values[at] == values[first]:
        if in_box(boxes, at, z, y, x):
            return at
        at += 1
    return -1
