"""The scratch space in which the pixels around a piece of boundary are decided, and filters on it.

Buffers are flat, so that every loop is long and vectorises. A blank cell parts each row from the next and blank
margins lie before and after, so that filters need no tests at the borders.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Array, Triple
from ..compiling.jit import builder, f32, helper, u64, zeros
from ..compiling.lanes import (
    LANES,
    every,
    fetch_span,
    fill_from,
    first_aligned,
    load_every_third,
    load_levels,
    store_at,
)
from ..regions.colour import convert
from ..regions.grid import Grid
from .tiles import TILE

SIDE = TILE + 2
"""Cells along the side of the largest window."""

_VECTOR = 64  # loops run over whole multiples of this, and so have no remainder


class Window(NamedTuple):
    """A rectangle in one slice. Pixel (y, x) of it is entry margin + y × pitch + x of a buffer."""

    z: int  # in pixels
    top: int  # in cells, like the next three
    left: int
    rows: int
    columns: int
    pitch: int
    size: int
    margin: int


@helper
def window_over(cell: Triple, z: int, top: int, left: int, bottom: int, right: int) -> Window:
    pitch = (right - left + 1) * cell[2]
    size = (bottom - top) * cell[1] * pitch
    margin = cell[1] * (SIDE + 1) * cell[2]
    return Window(z, top, left, bottom - top, right - left, pitch, _padded(size), _padded(margin))


@helper
def _padded(size: int) -> int:
    return -(-size // _VECTOR) * _VECTOR


@builder
def new_buffers(cell: Triple, count: int) -> Array:
    largest = window_over(cell, 0, 0, 0, SIDE, SIDE)
    length = largest.size + 2 * largest.margin
    room = zeros(count * length + LANES, np.float32)
    # Vectors that straddle two cache lines take up to a third longer.
    first = first_aligned(room)
    return room[first : first + count * length].reshape((count, length))


@helper
def clear(window: Window, buffer: Array) -> None:
    """Zero the window and the margin after it. The margin before it is never written."""
    own = buffer[window.margin :]
    for i in range(window.size + window.margin):
        own[i] = 0


@helper
def _load_channel(levels: Array, first: int, step: int, count: int, plane: Array, at: int) -> None:
    """Copy `count` samples, and perhaps some more: to pixels that come later, or take no part."""
    has_room = first + step * (count + LANES) <= len(levels)
    if step == 3 and has_room:
        for x in range(0, count, LANES):
            store_at(plane, at + x, load_every_third(levels, first + 3 * x))
    elif step == 1 and has_room:
        for x in range(0, count, LANES):
            store_at(plane, at + x, load_levels(levels, first + x))
    else:
        for x in range(count):
            plane[u64(at + x)] = levels[u64(first + step * x)]


@helper
def fetch_pixels(window: Window, cell: Triple, image: Array, channels: int) -> None:
    """Ask for the window's part of an image ahead of its use. Its rows lie too far apart for the processor to guess."""
    height, width = image.shape[1:3]
    top, left = window.top * cell[1], window.left * cell[2]
    for y in range(top, min(top + window.rows * cell[1], height)):
        fetch_span(image, ((window.z * height + y) * width + left) * channels, window.columns * cell[2] * channels)


@helper
def load_pixels(window: Window, grid: Grid, colours: Array, inside: Array) -> None:
    """Fill `colours` as the grid has them, and `inside` with 1 for each pixel that takes part."""
    _, height, width, channels = grid.levels.shape
    top, left = window.top * grid.cell[1], window.left * grid.cell[2]
    count = min(window.columns * grid.cell[2], width - left)
    clear(window, inside)
    for c in range(channels):
        clear(window, colours[c])
    levels = grid.levels.reshape(-1)
    for y in range(top, min(top + window.rows * grid.cell[1], height)):
        at = window.margin + (y - top) * window.pitch
        first = ((window.z * height + y) * width + left) * channels
        for c in range(channels):
            _load_channel(levels, first + c, channels, count, colours[c], at)
        fill_from(inside, at, count, f32(1))
        store_at(inside, at + count, every(0))
        for x in range(count if grid.mask.size else 0):
            inside[u64(at + x)] = grid.mask[window.z, y, u64(left + x)]
    convert(colours, grid.lab, window.margin, window.margin + window.size)


@helper
def variance(window: Window, colours: Array, inside: Array) -> np.float32:
    """The mean squared distance from their mean colour of the pixels that take part."""
    flags = inside[window.margin :]
    count = f32(1e-6)
    for i in range(window.size):
        count += flags[i]
    squares = f32(0)
    for c in range(len(colours)):
        own = colours[c, window.margin :]
        total = f32(0)
        for i in range(window.size):
            total += flags[i] * own[i]
        mean = total / count
        for i in range(window.size):
            squares += flags[i] * (own[i] - mean) * (own[i] - mean)
    return squares / count


@helper
def locate(window: Window, cell: Triple, cell_y: Array, cell_x: Array) -> None:
    """Each pixel's place in the window, in cells, where a cell's centre is a whole number."""
    ys, xs = cell_y[window.margin :], cell_x[window.margin :]
    per_row = f32(1 / window.pitch)
    for i in range(window.size):
        middle = f32(np.int32(i)) + f32(0.5)
        row = np.floor(middle * per_row)
        ys[i] = (row + f32(0.5)) * f32(1 / cell[1]) - f32(0.5)
        xs[i] = (middle - row * f32(window.pitch)) * f32(1 / cell[2]) - f32(0.5)


@helper
def enlarge(window: Window, cell: Triple, cells: Array, buffer: Array) -> None:
    """Repeat each of `cells` (rows, columns) over its pixels."""
    clear(window, buffer)
    for cy in range(window.rows):
        for y in range(cy * cell[1], (cy + 1) * cell[1]):
            # Each store runs on into the next cell, or the blank one after it.
            first = window.margin + y * window.pitch
            for cx in range(window.columns):
                fill_from(buffer, first + cx * cell[2], cell[2], cells[cy, cx])
            store_at(buffer, first + window.columns * cell[2], every(0))


@helper
def blur(window: Window, source: Array, target: Array, inside: Array, step: int) -> None:
    """A 1-2-1 blur. No step is longer than a cell, so nothing jumps a gap in the mask."""
    m = window.margin
    before, own, after = source[m - step :], source[m:], source[m + step :]
    kept, out = inside[m:], target[m:]
    for i in range(window.size):
        out[i] = (before[i] + own[i] + own[i] + after[i]) * kept[i] * f32(0.25)


@helper
def link(window: Window, colours: Array, inside: Array, step: int, sharpness: float, links: Array) -> None:
    """How freely values flow between each pixel and the one `step` later."""
    m = window.margin
    out = links[m:]
    for c in range(len(colours)):
        own, other = colours[c, m:], colours[c, m + step :]
        for i in range(window.size):
            out[i] = (own[i] - other[i]) * (own[i] - other[i]) + (out[i] if c > 0 else f32(0))
    own, other = inside[m:], inside[m + step :]
    for i in range(window.size):
        out[i] = f32(0.2) * own[i] * other[i] / (f32(1) + f32(sharpness) * out[i])


@helper
def diffuse(window: Window, source: Array, target: Array, across: Array, down: Array, dx: int, dy: int) -> None:
    """One step of diffusion along the links `across` and `down`, to the entries `dx` and `dy` later."""
    m = window.margin
    own, out = source[m:], target[m:]
    left, leftward = source[m - dx :], across[m - dx :]
    right, rightward = source[m + dx :], across[m:]
    above, upward = source[m - dy :], down[m - dy :]
    below, downward = source[m + dy :], down[m:]
    for i in range(window.size):
        sideways = leftward[i] * (left[i] - own[i]) + rightward[i] * (right[i] - own[i])
        out[i] = own[i] + sideways + upward[i] * (above[i] - own[i]) + downward[i] * (below[i] - own[i])
