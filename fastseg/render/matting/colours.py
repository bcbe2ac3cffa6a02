"""The object's own colours where it is partly clear, with the old ground's taken out.

A pixel is αF + (1 − α)B. F and B are first guessed from the nearly pure pixels around, by a pyramid of weighted means.
Then both move, as little as they can, until they explain the pixel.
"""

import numpy as np

from ...arrays import Array
from ...compiling.jit import empty, f32, helper, kernel, u64
from ...photos import full_scale
from .blocks import Block, in_blocks

CELL = 4
"""The side of the pyramid's finest cells, in pixels."""
OBJECT, GROUND = 0, 4
"""Where each side's three sums of colour start in a cell. Its total weight follows them."""
_VALUES = 8

PURITY = 16
FROM_ABOVE = 2.0
"""What a cell takes from the next coarser level, in pure pixels."""
_MARGIN = 48


def fill_cutout(photo: Array, alpha: Array, cutout: Array) -> None:
    """Fill a blank RGBA picture from an RGB photo of the same dtype."""

    def work(block: Block) -> None:
        if not alpha[block.written].any():
            return
        pixels = np.ascontiguousarray(photo[block.read], np.float32)
        shares = np.ascontiguousarray(alpha[block.read])
        means = _means_of_sides(pixels, shares)
        rows, columns = block.inner
        colours = np.empty((rows.stop - rows.start, columns.stop - columns.start, 4), np.float32)
        is_whole = photo.dtype.kind == "u"
        explain(pixels, shares, means, rows.start, columns.start, full_scale(photo), is_whole, colours)
        cutout[block.written] = colours

    in_blocks(work, alpha.shape, _MARGIN)


def _means_of_sides(pixels: Array, alpha: Array) -> Array:
    """The finest cells, each with the mean colour of the object and of the ground in or around it."""
    levels = [np.zeros((-(-len(alpha) // CELL), -(-alpha.shape[1] // CELL), _VALUES), np.float32)]
    sum_sides(pixels, alpha, levels[0])
    while levels[-1].size > _VALUES:
        height, width, _ = levels[-1].shape
        levels.append(np.zeros((-(-height // 2), -(-width // 2), _VALUES), np.float32))
        pull_up(levels[-2], levels[-1])
    coarser = np.zeros((1, 1, _VALUES), np.float32)
    for level in reversed(levels):
        push_down(coarser, level)
        coarser = level
    return levels[0]


@kernel
def sum_sides(pixels: Array, alpha: Array, cells: Array) -> None:
    """A pixel counts for a side by a high power of its share in it, so mixed ones hardly do."""
    for y in range(alpha.shape[0]):
        for x in range(alpha.shape[1]):
            side = OBJECT if alpha[y, x] > 0.5 else GROUND
            share = max(alpha[y, x], f32(1) - alpha[y, x])
            weight = share**PURITY
            cell = cells[y // CELL, x // CELL]
            for channel in range(3):
                cell[side + channel] += weight * pixels[y, x, channel]
            cell[side + 3] += weight


@kernel
def pull_up(fine: Array, coarse: Array) -> None:
    for y in range(fine.shape[0]):
        for x in range(fine.shape[1]):
            for value in range(_VALUES):
                coarse[y // 2, x // 2, value] += fine[y, x, value]


@helper
def _between(position: int, ratio: int, count: int) -> tuple[int, int, np.float32]:
    """The two cells, each `ratio` wide, whose centres a position lies between, and the share of the second."""
    place = min(max((position + 0.5) / ratio - 0.5, 0.0), count - 1.0)
    first = int(place)
    return first, min(first + 1, count - 1), f32(place - first)


@helper
def _interpolate(cells: Array, y: int, x: int, ratio: int, values: Array) -> None:
    top, bottom, down = _between(y, ratio, cells.shape[0])
    left, right, across = _between(x, ratio, cells.shape[1])
    for value in range(_VALUES):
        upper = cells[top, left, value] + across * (cells[top, right, value] - cells[top, left, value])
        lower = cells[bottom, left, value] + across * (cells[bottom, right, value] - cells[bottom, left, value])
        values[value] = upper + down * (lower - upper)


@kernel
def push_down(coarse: Array, fine: Array) -> None:
    """Turn the sums of `fine` into means, with those of `coarse` where it has little of a side."""
    above = empty(_VALUES, np.float32)
    for y in range(fine.shape[0]):
        for x in range(fine.shape[1]):
            _interpolate(coarse, y, x, 2, above)
            for side in (OBJECT, GROUND):
                total = fine[y, x, side + 3] + f32(FROM_ABOVE) * above[side + 3]
                scale = f32(1) / total if total > 0 else f32(0)
                for value in range(side, side + 4):
                    fine[y, x, value] = (fine[y, x, value] + f32(FROM_ABOVE) * above[value]) * scale


@helper
def _unmixed(seen: np.float32, share: np.float32, near: Array, channel: int) -> np.float32:
    """A side that the block lacks is guessed to be the pixel itself."""
    front = near[OBJECT + channel] if near[OBJECT + 3] > 0 else seen
    ground = near[GROUND + channel] if near[GROUND + 3] > 0 else seen
    rest = f32(1) - share
    return front + share / (share * share + rest * rest) * (seen - share * front - rest * ground)


@kernel
def explain(
    pixels: Array, alpha: Array, means: Array, top: int, left: int, white: float, is_whole: bool, colours: Array
) -> None:
    """Fill `colours`, whose corner is at (top, left), with F and alpha. If `is_whole`, they are ready to truncate."""
    near = empty(_VALUES, np.float32)
    half, most = (f32(0.5), f32(white)) if is_whole else (f32(0), f32(np.inf))
    for row in range(colours.shape[0]):
        for column in range(colours.shape[1]):
            y, x = u64(top + row), u64(left + column)
            share, own = alpha[y, x], colours[row, column]
            own[3] = share * f32(white) + half
            is_seen = own[3] >= 1 if is_whole else share > 0  # what was cut away must not linger
            for channel in range(3):
                own[channel] = pixels[y, x, channel] * is_seen
            if is_seen and share < 1:
                _interpolate(means, top + row, left + column, CELL, near)
                for channel in range(3):
                    own[channel] = min(max(_unmixed(own[channel], share, near, channel), f32(0)), most) + half
